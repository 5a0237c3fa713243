export { countGroups, floorScale, gather, invert, narrow, orderByGroup, renumber, shift } from "../build/rows";
export { allocate, allocateZeroed, release } from "../memory";

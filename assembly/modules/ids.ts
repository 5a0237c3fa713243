export { countUp, fillMissing, gather, invert, listMissing, scatter, shiftIds } from "../ids/lists";
export { gatherBits, packBits } from "../ids/packing";
export { allocate, allocateZeroed, release } from "../memory";

export { extendChecksum } from "../checksum";
export { allocate, allocateZeroed, release } from "../memory";

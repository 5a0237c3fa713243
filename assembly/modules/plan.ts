export { allocate, allocateZeroed, release } from "../memory";
export { addHashes, hashIds, hashKeys, hashRowIds, hashRows, sampleRows } from "../plan/hashes";
export { estimate, mergeRegisters, observe } from "../plan/hyperloglog";

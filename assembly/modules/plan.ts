export { allocate, allocateZeroed, release } from "../memory";
export { addHashes, hashIds, hashKeys, hashRows, sampleRows } from "../plan/hashes";
export { estimate, mergeRegisters, observe } from "../plan/hyperloglog";

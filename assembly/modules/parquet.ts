export { decodeRuns, unpackStrings } from "../input/parquet-pages";
export { allocate, allocateZeroed, release } from "../memory";

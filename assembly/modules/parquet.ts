export { countLevels, decodeRuns, markValues, spreadValues, unpackStrings } from "../input/parquet-pages";
export { unsnappy } from "../input/snappy";
export { allocate, allocateZeroed, release } from "../memory";

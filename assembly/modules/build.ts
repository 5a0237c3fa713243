export { haveLength, packHex, unpackHex } from "../build/hex-keys";
export { addRowHashes, hashNumbers, hashTexts, keepLowHashes } from "../build/row-hashes";
export { countGroups, floorScale, gather, invert, narrow, orderByGroup, renumber, shift } from "../build/rows";
export { markCodes } from "../cube/packed";
export { shuffleIds } from "../ids/shuffle";
export { allocate, allocateZeroed, release } from "../memory";

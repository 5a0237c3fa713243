export { shift } from "../build/rows";
export { clearBytes, copyBytes } from "../cube/bytes";
export {
  copyKeys,
  examplesWithin,
  extendKeys,
  markKeys,
  numberHashed,
  rankKeys,
  replaceKeys,
  widenKeys,
} from "../cube/group";
export {
  addCounts,
  addRowValues,
  addSums,
  exactToDouble,
  keepExtremes,
  shiftDecimal,
  widenNumbers,
} from "../cube/measures";
export * from "../cube/order";
export { codesAscend, lookUp, markCodes, narrowValues, numberWidth, widenCodes } from "../cube/packed";
export { emptyLists, listIds, listNonZero, markRowIds, setsToRows } from "../cube/rows";
export { countKept, filterCodes, filterList, keepAll, listKept } from "../cube/select";
export { largestId, listedIds, storedEntries, storedSizes } from "../cube/set-column";
export { bitsetsToSets, markSets, uniteGroups, writeMarked } from "../cube/union";
export { allocate, allocateFilled, allocateZeroed, release, resize } from "../memory";
export { countFlat } from "../roaring/flat";
export { decodeCharacters, encodeCharacters } from "../rows/characters";
export * from "../rows/decode";
export { codesToIds, idsToCodes, markUnlistedIds, numberPresent } from "../rows/ids";
export { encodeNumberPage } from "../rows/numbers";
export { areRowsInOrder, orderRows } from "../rows/order";
export { markPresent, presenceToBits } from "../rows/presence";
export { rankIds } from "../rows/rank-ids";
export { encodeStream, streamBounds } from "../rows/stream";
export { copyText, measureText, renumberPage } from "../rows/text";

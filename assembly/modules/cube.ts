export { copyKeys, examplesWithin, extendKeys, numberDense, numberHashed, widenKeys } from "../cube/group";
export { addCounts, addSums, exactToDouble, keepExtremes, shiftDecimal, widenNumbers } from "../cube/measures";
export { codesAscend, lookUp, markCodes, narrowValues, numberWidth, widenCodes } from "../cube/packed";
export { emptyLists, listIds, listValues } from "../cube/rows";
export { filterCodes, filterList, keepAll, listBits } from "../cube/select";
export { largestId, listedIds, storedEntries, storedSizes } from "../cube/set-column";
export { countGroups, groupStarts, orderEntries, uniteGroups } from "../cube/union";
export { allocate, allocateFilled, allocateZeroed, release, resize } from "../memory";
export { countFlat } from "../roaring/flat";

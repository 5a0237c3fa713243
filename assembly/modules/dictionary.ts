export {
  freezeInterned,
  intern,
  internedBytes,
  internedCount,
  internedOffsets,
  startInterning,
} from "../intern/instance";
export { allocate, allocateZeroed, release } from "../memory";
export { addToEach, ascendingCount, copyPicks, measurePicks } from "../sort/keys";
export { mergeKeys } from "../sort/merge";
export { keysToNumbers, numbersToKeys } from "../sort/numbers";
export { sortKeys } from "../sort/radix-sort";
export { buildTrie, trieCapacity } from "../trie/build";
export { isTrieSound } from "../trie/check";
export { groupRanks } from "../trie/directory";
export { keyAt, keysAt } from "../trie/extract";
export { locate, lookUp } from "../trie/search";

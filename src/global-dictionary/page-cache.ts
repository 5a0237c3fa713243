import { TrieCache } from "../dictionary/paged/trie-cache.ts";
import { TriecubeError } from "../errors.ts";
import { describeValue } from "../kernel/utf8.ts";

/** The pages that all global dictionaries of this thread keep between calls. */
export const pageCache: TrieCache = /* @__PURE__ */ new TrieCache(2 ** 28);

/** Sets how many bytes all global dictionaries of this thread, together, keep between calls. It starts at 256 MiB. */
export function setDictionaryMemory(bytes: number): void {
  if (typeof bytes !== "number" || !(bytes >= 0)) {
    throw new TriecubeError("INVALID_ARGUMENT", `${describeValue(bytes)} is no memory budget. Give a number of bytes.`);
  }
  pageCache.budget = bytes;
}

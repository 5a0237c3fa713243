import { afterEach, beforeEach } from "vitest";
import { LIMITS } from "../../src/dictionary/limits.ts";
import { RUN_LIMITS } from "../../src/global-dictionary/limits.ts";
import { setDictionaryMemory } from "../../src/global-dictionary/page-cache.ts";

/** Makes a few thousand keys take many tries, pages, files and passes, in every test of the calling file. */
export function useSmallLimits() {
  const defaults = [{ ...LIMITS }, { ...RUN_LIMITS }];
  beforeEach(() => {
    Object.assign(LIMITS, { trieKeys: 50, fileBytes: 2048 });
    Object.assign(RUN_LIMITS, { pageNumbers: 37, fileNumbers: 300, scanNumbers: 90, windowNumbers: 700 });
  });
  afterEach(() => {
    Object.assign(LIMITS, defaults[0]);
    Object.assign(RUN_LIMITS, defaults[1]);
    setDictionaryMemory(2 ** 28);
  });
}

export const keysFrom = (first, count) => Array.from({ length: count }, (_, i) => `key-${first + i}`);

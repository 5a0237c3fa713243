import { pageCache } from "../../../global-dictionary/page-cache.ts";

/** How many tasks hold the cache down, and its budget before the first of them. */
const limited = { tasks: 0, usual: 0 };

/** Runs `work` with this thread's cache of dictionary pages within `bytes`, since a build's budget covers that too. */
export async function withPageLimit<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
  if (limited.tasks++ === 0) limited.usual = pageCache.budget;
  pageCache.budget = Math.min(limited.usual, bytes);
  try {
    return await work();
  } finally {
    if (--limited.tasks === 0) pageCache.budget = limited.usual;
  }
}

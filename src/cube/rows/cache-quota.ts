import type { MemoryPool } from "../../runtime/memory-pool.ts";

/** Of the budget, a little less than the cache of pages may take. */
const POOL_SHARE = 0.4;

/**
 * How much of the cache one scan may use. A scan that outgrows the cache would only push its own pages out, and leave
 * them to a full collection. So it keeps its first pages, which the next such scan finds, and lets the others go.
 */
export class CacheQuota {
  #left: number;

  constructor(pool: MemoryPool) {
    this.#left = pool.limit * POOL_SHARE;
  }

  /** Counts what the scan found in the cache or has just read, and says whether that may stay. */
  take(bytes: number): boolean {
    this.#left -= bytes;
    return this.#left >= 0;
  }
}

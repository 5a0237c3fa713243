/** A cache that gives memory back to its pool on request. */
export interface Evictable {
  /** When the entry that would go next was last used, by `MemoryPool.tick`. Absent if none can go. */
  oldestUse(): number | undefined;
  evictOldest(): void;
}

/**
 * The memory budget of one database, which its queries and caches share. Queries come first: what they take pushes
 * cached entries out. The pool only counts, so an operator that holds rows asks `hasRoom` before it takes more, and
 * on a refusal spills or works in passes.
 */
export class MemoryPool {
  readonly limit: number;
  readonly #caches = new Set<Evictable>();
  #working = 0;
  #cached = 0;
  #peak = 0;
  #clock = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  /** The bytes that queries and caches hold. */
  get used(): number {
    return this.#working + this.#cached;
  }

  /** The most that queries have held at once. */
  get peak(): number {
    return this.#peak;
  }

  /** What queries could still take, if the caches were emptied. */
  get available(): number {
    return Math.max(0, this.limit - this.#working);
  }

  hasRoom(bytes: number): boolean {
    return this.#working + bytes <= this.limit;
  }

  /** Counts bytes that a query takes or, if negative, gives back. */
  charge(bytes: number): void {
    this.#working += bytes;
    this.#peak = Math.max(this.#peak, this.#working);
    if (bytes > 0) this.#evict();
  }

  /** Counts bytes that a cache takes or, if negative, gives back. */
  chargeCache(bytes: number): void {
    this.#cached += bytes;
    if (bytes > 0) this.#evict();
  }

  addCache(cache: Evictable): void {
    this.#caches.add(cache);
  }

  removeCache(cache: Evictable): void {
    this.#caches.delete(cache);
  }

  /** Orders the uses of all caches' entries. */
  tick(): number {
    return ++this.#clock;
  }

  #evict(): void {
    while (this.used > this.limit && this.#cached > 0) {
      let oldest: { cache: Evictable; use: number } | undefined;
      for (const cache of this.#caches) {
        const use = cache.oldestUse();
        if (use !== undefined && (!oldest || use < oldest.use)) oldest = { cache, use };
      }
      if (!oldest) return;
      oldest.cache.evictOldest();
    }
  }
}

import type { Evictable, MemoryPool } from "./memory-pool.ts";

/** What an entry costs beside its data, so that countless tiny ones cannot pile up. */
const ENTRY_BYTES = 256;

export interface LruOptions<Value> {
  /** Counts the entries against a database's budget, which evicts them when queries need the room. */
  pool?: MemoryPool;
  /** The most bytes that this cache keeps, whatever room the pool has. */
  capacity?: number;
  /** What to count for each entry beside its data. */
  entryBytes?: number;
  /** An entry that is in use stays. */
  isInUse?(value: Value): boolean;
  /** Frees what the garbage collector cannot. */
  onEvict?(value: Value): void;
}

interface Entry<Value> {
  value: Value;
  bytes: number;
  lastUse: number;
}

/** Keeps the most recently used values within a number of bytes. */
export class LruCache<Key, Value> implements Evictable {
  /** Least recently used first. */
  readonly #entries = new Map<Key, Entry<Value>>();
  readonly #options: LruOptions<Value>;
  #capacity: number;
  #bytes = 0;
  #clock = 0;

  constructor(options: LruOptions<Value>) {
    this.#options = options;
    this.#capacity = options.capacity ?? Number.POSITIVE_INFINITY;
  }

  get bytes(): number {
    return this.#bytes;
  }

  get capacity(): number {
    return this.#capacity;
  }

  set capacity(bytes: number) {
    this.#capacity = bytes;
    this.makeRoom(0);
  }

  /** A time that compares with `oldestUse`. */
  tick(): number {
    return this.#options.pool?.tick() ?? ++this.#clock;
  }

  has(key: Key): boolean {
    return this.#entries.has(key);
  }

  keys(): Iterable<Key> {
    return this.#entries.keys();
  }

  get(key: Key): Value | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    entry.lastUse = this.tick();
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  /** Adds a value, which is evicted at once if it does not fit and is not in use. */
  set(key: Key, value: Value, dataBytes: number): void {
    this.delete(key);
    const bytes = dataBytes + (this.#options.entryBytes ?? ENTRY_BYTES);
    this.#entries.set(key, { value, bytes, lastUse: this.tick() });
    this.#bytes += bytes;
    this.#options.pool?.addCache(this);
    this.#options.pool?.chargeCache(bytes);
    this.makeRoom(0);
  }

  delete(key: Key): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    const { pool, onEvict } = this.#options;
    this.#entries.delete(key);
    this.#bytes -= entry.bytes;
    pool?.chargeCache(-entry.bytes);
    if (this.#entries.size === 0) pool?.removeCache(this);
    onEvict?.(entry.value);
  }

  clear(): void {
    for (const key of this.#entries.keys()) this.delete(key);
  }

  /** Evicts until `bytes` more are within the capacity. */
  makeRoom(bytes: number): void {
    while (this.#bytes + bytes > this.#capacity && this.#oldest()) this.evictOldest();
  }

  oldestUse(): number | undefined {
    return this.#oldest()?.[1].lastUse;
  }

  evictOldest(): void {
    const oldest = this.#oldest();
    if (oldest) this.delete(oldest[0]);
  }

  #oldest(): [Key, Entry<Value>] | undefined {
    for (const pair of this.#entries) if (!this.#options.isInUse?.(pair[1].value)) return pair;
    return undefined;
  }
}

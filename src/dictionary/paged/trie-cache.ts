import { LruCache } from "../../runtime/lru-cache.ts";

/** Up to this much is kept on first sight. Past it a block must come twice, so one pass over a forest copies nothing. */
const EAGER_BYTES = 1 << 24;
const MAX_REMEMBERED = 100_000;

/** Keeps recently used blocks within a budget. Any number of forests and stores may share one. */
export class TrieCache {
  readonly #held: LruCache<string, Uint8Array>;
  /** When each block that was not kept was last offered. */
  readonly #offered = new Map<string, number>();

  constructor(budgetBytes: number) {
    this.#held = new LruCache({ capacity: budgetBytes, entryBytes: 0 });
  }

  get byteLength(): number {
    return this.#held.bytes;
  }

  get budget(): number {
    return this.#held.capacity;
  }

  set budget(bytes: number) {
    this.#held.capacity = bytes;
  }

  peek(key: string): Uint8Array | undefined {
    return this.#held.get(key);
  }

  /** Offers a block. It is kept as a copy if it is a view that would hold on to more. */
  keep(key: string, block: Uint8Array): void {
    if (block.length > this.budget || this.#held.has(key)) return;
    if (!this.#deserves(key, block.length)) {
      if (this.#offered.size >= MAX_REMEMBERED) this.#offered.clear();
      this.#offered.set(key, this.#held.tick());
      return;
    }
    this.#offered.delete(key);
    this.#held.set(key, block.length < block.buffer.byteLength ? new Uint8Array(block) : block, block.length);
  }

  async get(key: string, load: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const block = this.peek(key) ?? (await load());
    this.keep(key, block);
    return block;
  }

  clear(): void {
    this.#held.clear();
    this.#offered.clear();
  }

  /** A block displaces others only if it came twice since the oldest was used. Repeated scans then keep a fixed share. */
  #deserves(key: string, size: number): boolean {
    const total = this.byteLength + size;
    if (total <= Math.min(this.budget, EAGER_BYTES)) return true;
    const lastOffer = this.#offered.get(key);
    return lastOffer !== undefined && (total <= this.budget || lastOffer > (this.#held.oldestUse() as number));
  }
}

/** Up to this much is kept on first sight. Past it a block must come twice, so one pass over a forest copies nothing. */
const EAGER_BYTES = 1 << 24;
const MAX_REMEMBERED = 100_000;

/** Keeps recently used blocks within a budget. Any number of forests and stores may share one. */
export class TrieCache {
  /** In order of use, the oldest first. */
  readonly #held = new Map<string, { block: Uint8Array; lastUse: number }>();
  /** When each block that was not kept was last offered. */
  readonly #offered = new Map<string, number>();
  #clock = 0;
  #budget: number;
  #byteLength = 0;

  constructor(budgetBytes: number) {
    this.#budget = budgetBytes;
  }

  get byteLength(): number {
    return this.#byteLength;
  }

  get budget(): number {
    return this.#budget;
  }

  set budget(bytes: number) {
    this.#budget = bytes;
    this.#trim();
  }

  peek(key: string): Uint8Array | undefined {
    const entry = this.#held.get(key);
    if (!entry) return undefined;
    entry.lastUse = ++this.#clock;
    this.#held.delete(key);
    this.#held.set(key, entry);
    return entry.block;
  }

  /** Offers a block. It is kept as a copy if it is a view that would hold on to more. */
  keep(key: string, block: Uint8Array): void {
    if (block.length > this.#budget || this.#held.has(key)) return;
    if (!this.#deserves(key, block.length)) {
      if (this.#offered.size >= MAX_REMEMBERED) this.#offered.clear();
      this.#offered.set(key, ++this.#clock);
      return;
    }
    this.#offered.delete(key);
    const own = block.length < block.buffer.byteLength ? new Uint8Array(block) : block;
    this.#held.set(key, { block: own, lastUse: ++this.#clock });
    this.#byteLength += block.length;
    this.#trim();
  }

  async get(key: string, load: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const block = this.peek(key) ?? (await load());
    this.keep(key, block);
    return block;
  }

  clear(): void {
    this.#held.clear();
    this.#offered.clear();
    this.#byteLength = 0;
  }

  /** A block displaces others only if it came twice since the oldest was used. Repeated scans then keep a fixed share. */
  #deserves(key: string, size: number): boolean {
    const total = this.#byteLength + size;
    if (total <= Math.min(this.#budget, EAGER_BYTES)) return true;
    const lastOffer = this.#offered.get(key);
    if (lastOffer === undefined) return false;
    const [oldest] = this.#held.values();
    return total <= this.#budget || lastOffer > oldest.lastUse;
  }

  #trim(): void {
    for (const [key, { block }] of this.#held) {
      if (this.#byteLength <= this.#budget) break;
      this.#held.delete(key);
      this.#byteLength -= block.length;
    }
  }
}

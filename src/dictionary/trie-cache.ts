/** Keeps the most recently used blocks within a budget. Any number of forests and stores may share one. */
export class TrieCache {
  /** In order of use, the oldest first. */
  readonly #blocks = new Map<string, Uint8Array>();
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
    const block = this.#blocks.get(key);
    if (block) {
      this.#blocks.delete(key);
      this.#blocks.set(key, block);
    }
    return block;
  }

  /** Keeps a block, as a copy if it is a view that would hold on to more. */
  keep(key: string, block: Uint8Array): void {
    if (block.length > this.#budget || this.#blocks.has(key)) return;
    this.#blocks.set(key, block.length < block.buffer.byteLength ? new Uint8Array(block) : block);
    this.#byteLength += block.length;
    this.#trim();
  }

  async get(key: string, load: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const block = this.peek(key) ?? (await load());
    this.keep(key, block);
    return block;
  }

  #trim(): void {
    for (const [key, block] of this.#blocks) {
      if (this.#byteLength <= this.#budget) break;
      this.#blocks.delete(key);
      this.#byteLength -= block.length;
    }
  }
}

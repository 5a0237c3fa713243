/** A sequence that can be read once, whose start can be looked at any number of times before that. */
export class Rewindable<Item> {
  readonly #items: AsyncIterator<Item>;
  readonly #copy: (item: Item) => Item;
  readonly #seen: Item[] = [];

  /** `copy` guards kept items from a source that uses its buffer again. */
  constructor(items: AsyncIterable<Item>, copy: (item: Item) => Item = (item) => item) {
    this.#items = items[Symbol.asyncIterator]();
    this.#copy = copy;
  }

  /** Keeps what it reads. */
  async *peek(): AsyncGenerator<Item> {
    for (let index = 0; ; index++) {
      if (index === this.#seen.length) {
        const next = await this.#items.next();
        if (next.done) return;
        this.#seen.push(this.#copy(next.value));
      }
      yield this.#seen[index];
    }
  }

  async *consume(): AsyncGenerator<Item> {
    try {
      yield* this.#seen.splice(0);
      for (let next = await this.#items.next(); !next.done; next = await this.#items.next()) yield next.value;
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.#items.return?.();
  }
}

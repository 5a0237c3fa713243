// Memory for fetched batches that is used again after their commit. V8 collects its whole heap for every 25 MB or so of
// new buffers, which took a fifth of the time of a stream that is catching up.

export class BlockPool {
  readonly #blockBytes: number;
  readonly #free: ArrayBuffer[] = [];
  readonly #lent = new WeakSet<ArrayBufferLike>();

  constructor(blockBytes: number) {
    this.#blockBytes = blockBytes;
  }

  /** The parts, end to end. */
  join(parts: readonly Uint8Array[], length: number): Buffer {
    // A stream that has caught up fetches little, and so lets go of the blocks one by one.
    const spare = this.#free.pop();
    if (length < this.#blockBytes / 2 || length > this.#blockBytes) return Buffer.concat(parts, length);
    const bytes = Buffer.from(spare ?? new ArrayBuffer(this.#blockBytes), 0, length);
    let at = 0;
    for (const part of parts) {
      bytes.set(part, at);
      at += part.length;
    }
    this.#lent.add(bytes.buffer);
    return bytes;
  }

  /** Takes back what `join` gave, of which no view may be read again. */
  release({ buffer }: Uint8Array): void {
    if (this.#lent.delete(buffer)) this.#free.push(buffer as ArrayBuffer);
  }
}

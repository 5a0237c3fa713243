import { taskBytes } from "../../../kernel/arena.ts";

const BLOCK_BYTES = 8 << 20;

/** Memory for the arrays of one row group after another. Fresh arrays would cost more in page faults than decoding does. */
export class GroupMemory {
  readonly #blocks: { bytes: Uint8Array; used: number }[] = [];
  #page = new Uint8Array();

  /** Bytes that may hold anything, aligned for any typed array. */
  take(length: number): Uint8Array {
    let block = this.#blocks.find(({ bytes, used }) => used + length <= bytes.length);
    if (!block) {
      // Blocks double from a small first one. A large array gets room for its like in the next group.
      const usual = Math.min(BLOCK_BYTES, 2 ** (16 + this.#blocks.length));
      block = { bytes: taskBytes(Math.max(usual, Math.ceil(length * 1.125))), used: 0 };
      this.#blocks.push(block);
    }
    const start = block.used;
    block.used += length + (-length & 7);
    return block.bytes.subarray(start, start + length);
  }

  copy(bytes: Uint8Array): Uint8Array {
    const copy = this.take(bytes.length);
    copy.set(bytes);
    return copy;
  }

  /** A copy that is valid only until the next page's. */
  copyPage(bytes: Uint8Array): Uint8Array {
    if (this.#page.length < bytes.length) this.#page = taskBytes(Math.ceil(bytes.length * 1.125));
    this.#page.set(bytes);
    return this.#page.subarray(0, bytes.length);
  }

  /** Lets the next row group overwrite every array. */
  reset(): void {
    for (const block of this.#blocks) block.used = 0;
  }
}

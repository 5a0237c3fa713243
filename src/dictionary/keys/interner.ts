import { dictionaryModule } from "../../kernel/generated/dictionary.ts";
import type { Utf8Column } from "../../kernel/utf8-column.ts";
import { sortKeysAt } from "./sort.ts";

/** Strings are copied in by windows of this many, which stay in the processor's cache. */
const WINDOW = 4096;
const MOST_RESERVED = 2 ** 29;

/** Gives each different string an id, from 0, in the order in which they first come. */
export class Interner {
  readonly #kernel = dictionaryModule.instantiate();

  /**
   * Reserves memory at once for strings of `expectedBytes`, their table and their sort. It costs nothing until it is
   * touched, while each growth can cost the caller a full collection of its heap.
   */
  constructor(expectedBytes = 0, expectedCount = 0) {
    const bytes = Math.min(expectedBytes, MOST_RESERVED);
    this.#kernel.release(this.#kernel.allocate(2 * bytes));
    this.#kernel.exports.startInterning(bytes / 2, expectedCount);
  }

  /** From now on no string is added, and one that is absent has the id `MISSING`. */
  freeze(): void {
    this.#kernel.exports.freezeInterned();
  }

  /** How many different strings there are. */
  get size(): number {
    return this.#kernel.exports.internedCount();
  }

  /** The id of each string. */
  add({ bytes, offsets }: Utf8Column): Uint32Array {
    const kernel = this.#kernel;
    const ids = new Uint32Array(offsets.length - 1);
    for (let start = 0; start < ids.length; start += WINDOW) {
      const end = Math.min(start + WINDOW, ids.length);
      kernel.scoped((scope) => {
        const found = scope.allocate(WINDOW * 4);
        const origin = scope.put(bytes.subarray(offsets[start], offsets[end])) - offsets[start];
        kernel.exports.intern(origin, scope.put(offsets.subarray(start, end + 1)), end - start, found);
        ids.set(kernel.u32(found, end - start), start);
      });
    }
    return ids;
  }

  /** The different strings by id, as views that go stale at the next `add`. */
  values(): Utf8Column {
    const kernel = this.#kernel;
    const offsets = kernel.u32(kernel.exports.internedOffsets() >>> 0, this.size + 1);
    return { bytes: kernel.u8(kernel.exports.internedBytes() >>> 0, offsets[this.size]), offsets };
  }

  /** The different strings in order, and the rank of each id. */
  sort(): ReturnType<typeof sortKeysAt> {
    const { exports } = this.#kernel;
    return this.#kernel.scoped((scope) => {
      const starts = scope.allocate(4 * this.size + 4);
      const offsets = exports.internedOffsets() >>> 0;
      this.#kernel.bytes.copyWithin(starts, offsets, offsets + 4 * this.size + 4);
      exports.addToEach(starts, this.size + 1, exports.internedBytes());
      return sortKeysAt(this.#kernel, scope, starts, this.size);
    });
  }
}

import { dictionaryModule } from "../../kernel/generated/dictionary.ts";
import type { Utf8Column } from "../../kernel/utf8-column.ts";
import type { DictionaryKernel } from "../scratch.ts";
import { sortKeysAt } from "./sort.ts";

/** Strings are copied in by windows of this many, which stay in the processor's cache. */
const WINDOW = 4096;
const MOST_RESERVED = 2 ** 29;

/** Gives each different string an id, from 0, in the order in which they first come. */
export class Interner {
  readonly #kernel: DictionaryKernel;
  readonly #address: number;

  /**
   * Reserves memory at once for strings of `expectedBytes`, their table and their sort. It costs nothing until it is
   * touched, while each growth can cost the caller a full collection of its heap. In a `kernel` that has other work, it must
   * be released.
   */
  constructor(expectedBytes = 0, expectedCount = 0, kernel: DictionaryKernel = dictionaryModule.instantiate()) {
    const bytes = Math.min(expectedBytes, MOST_RESERVED);
    kernel.release(kernel.allocate(2 * bytes));
    this.#kernel = kernel;
    this.#address = kernel.exports.startInterning(bytes / 2, expectedCount) >>> 0;
  }

  release(): void {
    this.#kernel.exports.endInterning(this.#address);
  }

  /** From now on no string is added, and one that is absent has the id `MISSING`. */
  freeze(): void {
    this.#kernel.exports.freezeInterned(this.#address);
  }

  /** How many different strings there are. */
  get size(): number {
    return this.#fields[0];
  }

  /** The count, and the addresses of the strings' bytes and offsets. */
  get #fields(): Uint32Array {
    return this.#kernel.u32(this.#address, 3);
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
        kernel.exports.intern(this.#address, origin, scope.put(offsets.subarray(start, end + 1)), end - start, found);
        ids.set(kernel.u32(found, end - start), start);
      });
    }
    return ids;
  }

  /** The different strings by id, as views that go stale at the next `add`. */
  values(): Utf8Column {
    const kernel = this.#kernel;
    const [count, bytes, address] = this.#fields;
    const offsets = kernel.u32(address, count + 1);
    return { bytes: kernel.u8(bytes, offsets[count]), offsets };
  }

  /** The different strings in order, and the rank of each id. */
  sort(): ReturnType<typeof sortKeysAt> {
    const kernel = this.#kernel;
    const [count, bytes, offsets] = this.#fields;
    return kernel.scoped((scope) => {
      const starts = scope.allocate(4 * count + 4);
      kernel.bytes.copyWithin(starts, offsets, offsets + 4 * count + 4);
      kernel.exports.addToEach(starts, count + 1, bytes);
      return sortKeysAt(kernel, scope, starts, count);
    });
  }
}

import { internModule } from "./generated/intern.ts";
import type { Utf8Column } from "./utf8-column.ts";

/** Strings are copied in by windows of this many, which stay in the processor's cache. */
const WINDOW = 4096;

/** Gives each different string an id, from 0, in the order in which they first come. */
export class Interner {
  readonly #kernel = internModule.instantiate();

  /** Reserves memory at once, as each growth can cost the caller a full collection of its heap. */
  constructor(reservedBytes = 0) {
    this.#kernel.exports.memory.grow(Math.ceil(reservedBytes / 2 ** 16));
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
}

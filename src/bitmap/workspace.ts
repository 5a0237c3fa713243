import { type BitmapExports, bitmapModule } from "../kernel/generated/bitmap.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { copyPortable, EMPTY, type Portable } from "./portable.ts";

const FIRST_CACHE_BYTES = 2 << 20;
/** The cache passes this size only for a single call whose operands are larger. */
export const CACHE_BYTES: number = 64 << 20;
/** A workspace whose memory has passed this size is left to the garbage collector when it falls idle. */
const IDLE_BYTES = 2 * CACHE_BYTES;

/** Unique across workspaces, so that no address outlives its memory. */
let lastEpoch = 0;

/**
 * A WASM instance whose memory caches operands. It owns no value: the cache fills from the bottom and is emptied at a
 * stroke by starting a new epoch, so nothing has to be freed or finalized.
 */
export class BitmapWorkspace {
  readonly kernel: Kernel<BitmapExports> = bitmapModule.instantiate();
  readonly exports: BitmapExports = this.kernel.exports;
  #epoch = ++lastEpoch;
  #base = 0;
  #capacity = 0;
  #used = 0;
  /** Bytes of this epoch that an earlier one held too. Temporaries add none, so they never grow the cache. */
  #reloaded = 0;

  /** The bytes that `load` would add to the cache. */
  missing(portable: Portable): number {
    return portable.epoch === this.#epoch ? 0 : portable.length;
  }

  /** Makes room for a call that adds `missing` bytes, or `total` bytes if the cache has to be emptied first. */
  reserve(missing: number, total: number): void {
    if (this.#used + missing <= this.#capacity) return;
    const wanted = this.#reloaded > this.#capacity / 2 ? Math.min(2 * this.#capacity, CACHE_BYTES) : 0;
    this.#epoch = ++lastEpoch;
    this.#used = this.#reloaded = 0;
    if (Math.max(wanted, total) <= this.#capacity) return;
    const capacity = Math.max(wanted, total + Math.min(total, FIRST_CACHE_BYTES), FIRST_CACHE_BYTES);
    this.kernel.release(this.#base);
    // If the allocation throws, the next call must not find a cache that is gone.
    this.#base = this.#capacity = 0;
    this.#base = this.kernel.allocate(capacity);
    this.#capacity = capacity;
    this.#noteGrowth();
  }

  /** The address of a bitmap for which room is reserved. */
  load(portable: Portable): number {
    if (portable.epoch !== this.#epoch) {
      if (portable.epoch !== 0) this.#reloaded += portable.length;
      portable.address = this.#base + this.#used;
      portable.epoch = this.#epoch;
      this.#used += portable.length;
      this.kernel.bytes.set(portable.bytes, portable.address);
    }
    return portable.address;
  }

  /** Reserved room above the loaded operands, aligned to 4, until the next `load`. Reserve 4 bytes more for it. */
  get scratch(): number {
    return this.#base + this.#used + (-this.#used & 3);
  }

  /** Copies out the bitmap of `size` members that a kernel has just written. */
  result(size: number): Portable {
    if (size === 0) return EMPTY;
    const length = this.exports.resultLength();
    if (length > FIRST_CACHE_BYTES) this.#noteGrowth();
    return copyPortable(this.view(this.exports.resultAddress() >>> 0, length), size);
  }

  view(address: number, length: number): Uint8Array {
    return this.kernel.bytes.subarray(address, address + length);
  }

  get oversized(): boolean {
    return this.kernel.bytes.length > IDLE_BYTES;
  }

  #noteGrowth(): void {
    if (this.oversized) queueMicrotask(loosen);
  }
}

let held: BitmapWorkspace | undefined;
let loose: WeakRef<BitmapWorkspace> | undefined;

/** WASM memory cannot shrink, so the way to give it back is to drop the instance. */
function loosen(): void {
  if (held) loose = new WeakRef(held);
  held = undefined;
}

/** The workspace, for one synchronous call that runs none of the caller's code in between. */
export function workspace(): BitmapWorkspace {
  if (!held) {
    held = loose?.deref() ?? new BitmapWorkspace();
    if (held.oversized) queueMicrotask(loosen);
  }
  return held;
}

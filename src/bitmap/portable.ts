export const RUN_COOKIE = 12347;
/** Masks of more keys than this nearly always overlap. */
const MASKED_KEYS = 8;

function u16(bytes: Uint8Array, offset: number): number {
  return bytes[offset] | (bytes[offset + 1] << 8);
}

/** One bitmap's valid portable Roaring bytes, which never change, and where WASM memory last held a copy. */
export class Portable {
  /** Holds the bitmap from `start` on. Small bitmaps share one. */
  readonly slab: Uint8Array;
  readonly start: number;
  readonly length: number;
  readonly size: number;
  /** The high 16 bits of the smallest and largest members. With no member, the first is above the last. */
  readonly firstKey: number;
  readonly lastKey: number;
  /** A bit for each key, modulo 32. Sets whose masks share no bit share no member. With many keys, all bits are set. */
  readonly keyMask: number;
  /** The copy at `address` is good while this is the workspace's epoch. Zero if there never was one. */
  epoch = 0;
  address = 0;

  constructor(slab: Uint8Array, start: number, length: number, size: number) {
    this.slab = slab;
    this.start = start;
    this.length = length;
    this.size = size;
    const { count } = this;
    const keys = start + this.descriptors;
    this.firstKey = size > 0 ? u16(slab, keys) : 65536;
    this.lastKey = size > 0 ? u16(slab, keys + 4 * (count - 1)) : -1;
    let mask = count > MASKED_KEYS ? -1 : 0;
    if (mask === 0) for (let i = 0; i < count; i++) mask |= 1 << slab[keys + 4 * i];
    this.keyMask = mask;
  }

  get hasRuns(): boolean {
    return u16(this.slab, this.start) === RUN_COOKIE;
  }

  /** The number of containers. */
  get count(): number {
    const { slab, start } = this;
    return this.hasRuns ? u16(slab, start + 2) + 1 : u16(slab, start + 4) | (slab[start + 6] << 16);
  }

  /** The offset of the containers' keys and cardinalities. */
  get descriptors(): number {
    return this.hasRuns ? 4 + ((this.count + 7) >> 3) : 8;
  }

  get bytes(): Uint8Array {
    return this.length === this.slab.length ? this.slab : this.slab.subarray(this.start, this.start + this.length);
  }
}

export const EMPTY: Portable = /* @__PURE__ */ new Portable(
  /* @__PURE__ */ Uint8Array.of(0x3a, 0x30, 0, 0, 0, 0, 0, 0),
  0,
  8,
  0,
);

/**
 * An ArrayBuffer costs more to make than most operations on small bitmaps, so those share slabs, as Node's Buffers do.
 * A live bitmap keeps its whole slab alive, which is why the smallest have slabs of their own size class.
 */
class Pool {
  readonly #slabBytes: number;
  #slab = new Uint8Array(0);
  #used = 0;

  constructor(slabBytes: number) {
    this.#slabBytes = slabBytes;
  }

  copy(bytes: Uint8Array, size: number): Portable {
    if (this.#used + bytes.length > this.#slab.length) {
      this.#slab = new Uint8Array(this.#slabBytes);
      this.#used = 0;
    }
    const start = this.#used;
    this.#slab.set(bytes, start);
    this.#used += bytes.length;
    return new Portable(this.#slab, start, bytes.length, size);
  }
}

const tinyPool = /* @__PURE__ */ new Pool(8 << 10);
const smallPool = /* @__PURE__ */ new Pool(64 << 10);

/** Copies valid bytes into memory that JavaScript owns. */
export function copyPortable(bytes: Uint8Array, size: number): Portable {
  if (bytes.length <= 512) return tinyPool.copy(bytes, size);
  if (bytes.length <= 8 << 10) return smallPool.copy(bytes, size);
  // Unlike `slice`, the constructor does not zero the copy first.
  return new Portable(new Uint8Array(bytes), 0, bytes.length, size);
}

// A hash table that gives each different byte string a code, from 1, in the order in which they first come.
import { allocate, allocateFilled, allocateZeroed, release, resize } from "../memory";
import { LEADING, sameBytes } from "./same-bytes";

/** How many strings are looked up at a time: enough for their cache misses to overlap. */
export const GROUP: u32 = 256;
/** A span is a string's address and length, as two u32. Address 0 is NULL, whose code is 0. */
export const SPAN: usize = 8;

/** A bucket is one cache line: eight hashes, filled in order and never 0, then their codes. */
const BUCKET_SHIFT: usize = 6;
const BUCKET: usize = 1 << BUCKET_SHIFT;
const CODES: usize = 32;
/** A table has 2 ** bits buckets. Small ones grow fourfold, as moving their slots costs more than the room. */
const FIRST_BITS: u32 = 6;
const LEAPING_BITS: u32 = 16;
/** Up to this size a table stays in the processor's cache. */
const CACHED_BITS: u32 = 12;
const ODD_1: u64 = 0x9e3779b97f4a7c15;
const ODD_2: u64 = 0xd6e8feb86659fd93;

const HASHES = memory.data(GROUP * 4, 16);
/** The places of some spans of a group, times four. */
const LISTED = memory.data(GROUP * 4 + 4, 16);
/** The offsets at which each guessed string starts and ends. */
const GUESSED = memory.data(GROUP * 8, 16);
const COLUMN_SPANS = memory.data(GROUP * 8, 16);

function absorb(state: u64, word: u64): u64 {
  const spread = word * ODD_2;
  return (state ^ spread ^ (spread >> 29)) * ODD_1;
}

export function hashOf(data: usize, length: usize): u32 {
  let a: u64;
  let b: u64;
  if (length <= 16) {
    a = ((load<u64>(data) & load<u64>(LEADING - length)) + u64(length)) * ODD_1;
    b = load<u64>(data, 8) & load<u64>(LEADING - length, 8);
  } else {
    const last = data + length - 16;
    a = u64(length);
    b = ODD_2;
    for (let at = data; at < last; at += 16) {
      a = inline.always(absorb(a, load<u64>(at)));
      b = inline.always(absorb(b, load<u64>(at, 8)));
    }
    a = inline.always(absorb(a, load<u64>(last)));
    b = inline.always(absorb(b, load<u64>(last, 8)));
  }
  return u32(((rotl<u64>(a, 32) ^ b) * ODD_2) >> 32) | 1;
}

/** A bit for each slot of a bucket that holds this hash. */
function slotsWith(bucket: usize, hash: u32): u32 {
  const wanted = i32x4.splat(hash);
  const low = i32x4.bitmask(i32x4.eq(v128.load(bucket), wanted));
  return u32(low | (i32x4.bitmask(i32x4.eq(v128.load(bucket, 16), wanted)) << 4));
}

function fillSlot(bucket: usize, vacant: u32, hash: u32, code: u32): void {
  const slot = bucket + (usize(ctz(vacant)) << 2);
  store<u32>(slot, hash);
  store<u32>(slot, code, CODES);
}

export function setSpan(span: usize, data: usize, length: usize): void {
  store<u32>(span, u32(data));
  store<u32>(span, u32(length), 4);
}

@unmanaged
export class Interner {
  // JavaScript reads the first three fields.
  count: u32;
  /** The strings as Arrow lays them out: code `k` lies between offsets `k - 1` and `k`. */
  bytes: usize;
  offsets: usize;
  private byteCapacity: usize;
  private offsetCapacity: u32;
  /** A hash's top bits choose its bucket, so growing writes in order. A full bucket spills to the next. */
  private buckets: usize;
  /** The allocation in which the buckets are aligned. */
  private block: usize;
  private bits: u32;
  /** The most strings that the table takes: four fifths of its slots. */
  private capacity: u32;
  /** Keeps the compiler from dropping loads that only warm the cache. */
  touched: u32;
  /** If set, a new string is not added, and has the code 0. */
  isFrozen: bool;

  static create(): Interner {
    const interner = changetype<Interner>(allocateZeroed(offsetof<Interner>()));
    interner.allocateTable(FIRST_BITS);
    store<u32>(interner.offsets, 0);
    interner.byteCapacity = 1024;
    interner.bytes = allocate(interner.byteCapacity);
    return interner;
  }

  destroy(): void {
    release(this.block);
    release(this.offsets);
    release(this.bytes);
    release(changetype<usize>(this));
  }

  get byteLength(): usize {
    return load<u32>(this.offsets + (usize(this.count) << 2));
  }

  /** The memory in use, for budgets. */
  get footprint(): usize {
    return (BUCKET << this.bits) + (usize(this.count) << 2) + this.byteLength;
  }

  /** Writes the codes of `count` strings in Arrow's layout. */
  internColumn(bytes: usize, offsets: usize, count: u32, codes: usize): void {
    for (let done: u32 = 0; done < count; done += GROUP) {
      const size = min(GROUP, count - done);
      for (let i: usize = 0; i < usize(size); i++) {
        const offset = offsets + ((usize(done) + i) << 2);
        setSpan(COLUMN_SPANS + i * SPAN, bytes + load<u32>(offset), load<u32>(offset, 4) - load<u32>(offset));
      }
      this.internSpans(COLUMN_SPANS, size, codes + (usize(done) << 2));
    }
  }

  /** Writes the codes of up to `GROUP` spans. */
  internSpans(spans: usize, count: u32, codes: usize): void {
    while (this.count + count > this.capacity) this.grow(this.bits + (this.bits < LEAPING_BITS ? 2 : 1));
    const end = usize(count) << 2;
    for (let i: usize = 0; i < end; i += 4) {
      const span = spans + (i << 1);
      store<u32>(i, inline.always(hashOf(load<u32>(span), load<u32>(span, 4))), HASHES);
    }
    this.confirm(spans, this.guess(end, codes), codes);
    let left: usize = 0;
    for (let i: usize = 0; i < end; i += 4) {
      const isThere = -u32(load<u32>(spans + (i << 1)) != 0);
      const code = load<u32>(codes + i) & isThere;
      store<u32>(codes + i, code);
      store<u32>(left, u32(i), LISTED);
      left += usize(u32(code == 0) & isThere) << 2;
    }
    this.probe(spans, left, codes);
  }

  /**
   * Gives each span the code of the first string with its hash in its own bucket, or 0, and lists those that have one.
   * Like `confirm`, it has no branch on what it finds: that would be mispredicted, and keep cache misses from overlapping.
   */
  private guess(end: usize, codes: usize): usize {
    const buckets = this.buckets;
    const shift = 32 - this.bits;
    if (this.bits > CACHED_BITS) {
      let touched: u32 = 0;
      for (let i: usize = 0; i < end; i += 4) {
        const bucket = buckets + (usize(load<u32>(i, HASHES) >> shift) << BUCKET_SHIFT);
        touched += load<u32>(bucket) + load<u32>(bucket, BUCKET);
      }
      this.touched = touched;
    }
    let found: usize = 0;
    for (let i: usize = 0; i < end; i += 4) {
      const hash = load<u32>(i, HASHES);
      const bucket = buckets + (usize(hash >> shift) << BUCKET_SHIFT);
      const slots = inline.always(slotsWith(bucket, hash));
      store<u32>(codes + i, load<u32>(bucket + (usize(ctz(slots) & 7) << 2), CODES) & -u32(slots != 0));
      store<u32>(found, u32(i), LISTED);
      found += usize(slots != 0) << 2;
    }
    return found;
  }

  /** Puts 0 in place of each listed guess that is wrong. */
  private confirm(spans: usize, found: usize, codes: usize): void {
    const offsets = this.offsets - 4;
    const bytes = this.bytes;
    for (let k: usize = 0; k < found; k += 4) {
      store<u64>(k << 1, load<u64>(offsets + (usize(load<u32>(codes + load<u32>(k, LISTED))) << 2)), GUESSED);
    }
    if (this.bits > CACHED_BITS) {
      let touched: u32 = 0;
      for (let k: usize = 0; k < found << 1; k += 8) {
        touched += load<u8>(bytes + load<u32>(k, GUESSED)) + load<u8>(bytes + load<u32>(k, GUESSED + 4) - 1);
      }
      this.touched = touched;
    }
    for (let k: usize = 0; k < found; k += 4) {
      const i = load<u32>(k, LISTED);
      const start = load<u32>(k << 1, GUESSED);
      const length = load<u32>(spans + (i << 1), 4);
      const isSame =
        load<u32>(k << 1, GUESSED + 4) - start == length &&
        inline.always(sameBytes(load<u32>(spans + (i << 1)), bytes + start, length));
      if (!isSame) store<u32>(codes + i, 0);
    }
  }

  /** Finds or adds the listed spans, none of which is NULL. */
  private probe(spans: usize, listed: usize, codes: usize): void {
    const buckets = this.buckets;
    const shift = 32 - this.bits;
    const wrap = (BUCKET << this.bits) - 1;
    for (let k: usize = 0; k < listed; k += 4) {
      const i = usize(load<u32>(k, LISTED));
      const data = usize(load<u32>(spans + (i << 1)));
      const length = usize(load<u32>(spans + (i << 1), 4));
      const hash = load<u32>(i, HASHES);
      let code: u32 = 0;
      for (let at = usize(hash >> shift) << BUCKET_SHIFT; ; at = (at + BUCKET) & wrap) {
        code = this.find(buckets + at, hash, data, length);
        if (code) break;
        const vacant = inline.always(slotsWith(buckets + at, 0));
        if (!vacant) continue;
        if (this.isFrozen) break;
        code = this.append(data, length);
        inline.always(fillSlot(buckets + at, vacant, hash, code));
        break;
      }
      store<u32>(codes + i, code);
    }
  }

  /** Gives each span that is not NULL a new code, with no look for an earlier one. Look-ups will not find these. */
  listSpans(spans: usize, count: u32, codes: usize): void {
    if (this.count + count > this.offsetCapacity) this.reserveOffsets(2 * (this.count + count));
    for (let i: usize = 0; i < usize(count) << 2; i += 4) {
      const data = usize(load<u32>(spans + (i << 1)));
      store<u32>(codes + i, data ? this.append(data, load<u32>(spans + (i << 1), 4)) : 0);
    }
  }

  /** A string's code if it is in this bucket, or 0. */
  @inline
  private find(bucket: usize, hash: u32, data: usize, length: usize): u32 {
    for (let slots = inline.always(slotsWith(bucket, hash)); slots; slots &= slots - 1) {
      const code = load<u32>(bucket + (usize(ctz(slots)) << 2), CODES);
      const offset = this.offsets + (usize(code - 1) << 2);
      const start = usize(load<u32>(offset));
      const known = this.bytes + start;
      if (load<u32>(offset, 4) - start == length && inline.always(sameBytes(data, known, length))) return code;
    }
    return 0;
  }

  @inline
  private append(data: usize, length: usize): u32 {
    const offset = this.offsets + (usize(this.count) << 2);
    const used = usize(load<u32>(offset));
    if (length > this.byteCapacity - used) this.reserveBytes(u64(used) + u64(length));
    const target = this.bytes + used;
    for (let at: usize = 0; at < length; at += 16) v128.store(target + at, v128.load(data + at));
    store<u32>(offset, u32(used + length), 4);
    return ++this.count;
  }

  /** Makes room for `needed` bytes of strings, and some more. */
  reserveBytes(needed: u64): void {
    this.byteCapacity = usize(min<u64>(needed + min<u64>(needed, 1 << 28), u32.MAX_VALUE));
    this.bytes = resize(this.bytes, this.byteCapacity);
  }

  /** Makes the table large enough for `count` strings. */
  reserveCount(count: u32): void {
    const bits: u32 = 32 - clz(((count + GROUP) * 5) >> 5);
    if (bits > this.bits) this.grow(bits);
  }

  private allocateTable(bits: u32): void {
    this.block = allocateFilled(usize(min<u64>((u64(BUCKET) << bits) + u64(BUCKET), u32.MAX_VALUE)));
    this.buckets = (this.block + BUCKET - 1) & ~(BUCKET - 1);
    this.bits = bits;
    this.capacity = (u32(32) << bits) / 5;
    if (this.capacity > this.offsetCapacity) this.reserveOffsets(this.capacity);
  }

  private reserveOffsets(count: u32): void {
    this.offsetCapacity = count;
    this.offsets = resize(this.offsets, usize(count + 1) << 2);
  }

  private grow(bits: u32): void {
    const oldBlock = this.block;
    const old = this.buckets;
    const oldEnd = old + (BUCKET << this.bits);
    this.allocateTable(bits);
    const buckets = this.buckets;
    const shift = 32 - this.bits;
    const wrap = (BUCKET << this.bits) - 1;
    for (let from = old; from < oldEnd; from += BUCKET) {
      for (let slot = from; slot < from + CODES && load<u32>(slot); slot += 4) {
        const hash = load<u32>(slot);
        let at = usize(hash >> shift) << BUCKET_SHIFT;
        while (load<u32>(buckets + at, CODES - 4)) at = (at + BUCKET) & wrap;
        inline.always(fillSlot(buckets + at, slotsWith(buckets + at, 0), hash, load<u32>(slot, CODES)));
      }
    }
    release(oldBlock);
  }
}

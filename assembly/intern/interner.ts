// A hash table that gives each different byte string a code, from 1, in the order in which they first come.
import { allocate, allocateZeroed, release, resize } from "../memory";

/** How many strings are looked up at a time: enough for their cache misses to overlap. */
export const GROUP: u32 = 256;
/** A span is a string's address and length, as two u32. Address 0 is NULL, whose code is 0. */
export const SPAN: usize = 8;

const FIRST_SLOT_BITS: u32 = 10;
/** Up to this many slots stay in the cache. They are kept sparse, so that nearly every first probe hits. */
const CACHED_SLOT_BITS: u32 = 16;
const ODD_1: u64 = 0x9e3779b97f4a7c15;
const ODD_2: u64 = 0xd6e8feb86659fd93;

/** The 16 bytes at `LEADING - n` keep a vector's first `n`. */
const LEADING = memory.data<i64>([-1, -1, 0, 0], 16) + 16;
const HASHES = memory.data(GROUP * 4, 16);
const CANDIDATES = memory.data(GROUP * 4, 16);
const COLUMN_SPANS = memory.data(GROUP * 8, 16);

function absorb(state: u64, word: u64): u64 {
  const spread = word * ODD_2;
  return (state ^ spread ^ (spread >> 29)) * ODD_1;
}

function hashOf(data: usize, length: usize): u32 {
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
  return u32(((rotl<u64>(a, 32) ^ b) * ODD_2) >> 32);
}

/** Whether `length` bytes are the same at two addresses. Reads up to 16 bytes past them. */
export function sameBytes(a: usize, b: usize, length: usize): bool {
  if (length <= 16) return !v128.any_true(v128.and(v128.xor(v128.load(a), v128.load(b)), v128.load(LEADING - length)));
  const last = length - 16;
  let difference = v128.xor(v128.load(a + last), v128.load(b + last));
  for (let at: usize = 0; at < last; at += 16) {
    difference = v128.or(difference, v128.xor(v128.load(a + at), v128.load(b + at)));
  }
  return !v128.any_true(difference);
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
  /** A slot is a hash and a code. A hash's top bits choose its slot, so growing writes the new table in order. */
  private slots: usize;
  private slotBits: u32;
  /** Keeps the compiler from dropping loads that only warm the cache. */
  touched: u32;

  static create(): Interner {
    const interner = changetype<Interner>(allocateZeroed(offsetof<Interner>()));
    interner.slotBits = FIRST_SLOT_BITS;
    interner.slots = allocateZeroed(usize(8) << FIRST_SLOT_BITS);
    interner.offsets = allocateZeroed(usize(2) << FIRST_SLOT_BITS);
    interner.byteCapacity = 1024;
    interner.bytes = allocate(interner.byteCapacity);
    return interner;
  }

  destroy(): void {
    release(this.slots);
    release(this.offsets);
    release(this.bytes);
    release(changetype<usize>(this));
  }

  /** Forgets every string, and keeps the room that they took. */
  clear(): void {
    memory.fill(this.slots, 0, usize(8) << this.slotBits);
    this.count = 0;
  }

  get byteLength(): usize {
    return load<u32>(this.offsets + (usize(this.count) << 2));
  }

  /** The memory in use, for budgets. */
  get footprint(): usize {
    return (usize(10) << this.slotBits) + this.byteLength;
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
    const sparseness: u32 = this.slotBits < CACHED_SLOT_BITS ? 3 : 1;
    const capacity = u32(1) << this.slotBits;
    if (this.count > capacity >> sparseness || this.count + GROUP >= capacity >> 1) this.grow();
    const end = usize(count) << 2;
    for (let i: usize = 0; i < end; i += 4) {
      const span = spans + (i << 1);
      store<u32>(i, inline.always(hashOf(load<u32>(span), load<u32>(span, 4))), HASHES);
    }
    if (this.slotBits > CACHED_SLOT_BITS) this.warm(end);
    this.probe(spans, end, codes);
  }

  /** Loads each string's slot, then its offset, then its bytes, in loops without branches so that misses overlap. */
  private warm(end: usize): void {
    const slots = this.slots;
    const offsets = this.offsets;
    const bytes = this.bytes;
    const shift = 32 - this.slotBits;
    for (let i: usize = 0; i < end; i += 4) {
      const hash = load<u32>(i, HASHES);
      const slot = slots + (usize(hash >> shift) << 3);
      store<u32>(i, load<u32>(slot, 4) & -u32(load<u32>(slot) == hash), CANDIDATES);
    }
    for (let i: usize = 0; i < end; i += 4) {
      store<u32>(i, load<u32>(offsets + (usize(load<u32>(i, CANDIDATES)) << 2)), CANDIDATES);
    }
    let touched: u32 = 0;
    for (let i: usize = 0; i < end; i += 4) {
      const stringEnd = bytes + load<u32>(i, CANDIDATES);
      touched += load<u8>(stringEnd - 1) + load<u8>(stringEnd - 32);
    }
    this.touched = touched;
  }

  private probe(spans: usize, end: usize, codes: usize): void {
    const slots = this.slots;
    const shift = 32 - this.slotBits;
    const wrap = (usize(8) << this.slotBits) - 1;
    for (let i: usize = 0; i < end; i += 4) {
      const data = usize(load<u32>(spans + (i << 1)));
      let code: u32 = 0;
      if (data) {
        const length = usize(load<u32>(spans + (i << 1), 4));
        const hash = load<u32>(i, HASHES);
        for (let at = usize(hash >> shift) << 3; ; at = (at + 8) & wrap) {
          code = load<u32>(slots + at, 4);
          if (!code) {
            code = this.append(data, length);
            store<u64>(slots + at, (u64(code) << 32) | u64(hash));
            break;
          }
          if (load<u32>(slots + at) != hash) continue;
          const offset = this.offsets + (usize(code - 1) << 2);
          const start = usize(load<u32>(offset));
          const known = this.bytes + start;
          if (load<u32>(offset, 4) - start == length && inline.always(sameBytes(data, known, length))) break;
        }
      }
      store<u32>(codes + i, code);
    }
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

  private reserveBytes(needed: u64): void {
    this.byteCapacity = usize(min<u64>(needed + min<u64>(needed, 1 << 28), u32.MAX_VALUE));
    this.bytes = resize(this.bytes, this.byteCapacity);
  }

  private grow(): void {
    const old = this.slots;
    const oldEnd = old + (usize(8) << this.slotBits);
    const bits = this.slotBits + 1;
    const size = usize(min<u64>(u64(8) << bits, u32.MAX_VALUE));
    const slots = allocateZeroed(size);
    for (let from = old; from < oldEnd; from += 8) {
      const slot = load<u64>(from);
      if (!slot) continue;
      let at = usize(u32(slot) >> (32 - bits)) << 3;
      while (load<u64>(slots + at)) at = (at + 8) & (size - 1);
      store<u64>(slots + at, slot);
    }
    release(old);
    this.slots = slots;
    this.slotBits = bits;
    this.offsets = resize(this.offsets, usize(2) << bits);
  }
}

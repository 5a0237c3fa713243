// Loops over the 8 KB bitset of one key.
import { CHUNK_BYTES, Container, cardinalityOf, dataOf, isArray, isRuns, runCountOf, runsOf } from "./format";
import { ONLY_LEFT, ONLY_RIGHT } from "./operation";

/** Counts the bits of `bytes`, a multiple of 32. */
export function countBits(bits: usize, bytes: usize): u64 {
  let even: u64 = 0;
  let odd: u64 = 0;
  for (const end = bits + bytes; bits < end; bits += 32) {
    even += popcnt(load<u64>(bits)) + popcnt(load<u64>(bits, 8));
    odd += popcnt(load<u64>(bits, 16)) + popcnt(load<u64>(bits, 24));
  }
  return even + odd;
}

export function countChunk(bits: usize): u32 {
  return u32(countBits(bits, CHUNK_BYTES));
}

export function setBit(bits: usize, value: u32): void {
  const byte = bits + (value >> 3);
  store<u8>(byte, u32(load<u8>(byte)) | (1 << (value & 7)));
}

export function setValues(bits: usize, values: usize, count: u32): void {
  // Neighbours often share a byte, so four distant quarters take turns and none waits for its own store.
  const quarter = (count >> 2) << 1;
  const last = values + (count << 1);
  for (const end = values + quarter; values < end; values += 2) {
    inline.always(setBit(bits, load<u16>(values)));
    inline.always(setBit(bits, load<u16>(values + quarter)));
    inline.always(setBit(bits, load<u16>(values + 2 * quarter)));
    inline.always(setBit(bits, load<u16>(values + 3 * quarter)));
  }
  for (values += 3 * quarter; values < last; values += 2) inline.always(setBit(bits, load<u16>(values)));
}

export function setRuns(bits: usize, runs: usize, count: u32): void {
  for (const end = runs + (count << 2); runs < end; runs += 4) {
    const first = u32(load<u16>(runs));
    const last = first + load<u16>(runs, 2);
    const lastWord = bits + ((last >> 6) << 3);
    let word = bits + ((first >> 6) << 3);
    let mask = u64.MAX_VALUE << first;
    for (; word < lastWord; word += 8) {
      store<u64>(word, load<u64>(word) | mask);
      mask = u64.MAX_VALUE;
    }
    store<u64>(word, load<u64>(word) | (mask & (u64.MAX_VALUE >> ~last)));
  }
}

function orChunk(bits: usize, other: usize): void {
  for (const end = bits + CHUNK_BYTES; bits < end; bits += 32, other += 32) {
    v128.store(bits, v128.or(v128.load(bits), v128.load(other)));
    v128.store(bits, v128.or(v128.load(bits, 16), v128.load(other, 16)), 16);
  }
}

export function orContainer(bits: usize, held: Container): void {
  if (isArray(held)) inline.always(setValues(bits, dataOf(held), cardinalityOf(held)));
  else if (isRuns(held)) setRuns(bits, runsOf(held), runCountOf(held));
  else orChunk(bits, dataOf(held));
}

/** One bit for each of four words that is not zero. */
function occupiedWords(words: usize): u64 {
  const zero = i64x2.splat(0);
  const empty = v128.shuffle<u32>(i64x2.eq(v128.load(words), zero), i64x2.eq(v128.load(words, 16), zero), 0, 2, 4, 6);
  return u64(i32x4.bitmask(empty) ^ 15);
}

/** Writes the positions of a chunk's bits as u16s, and up to 6 bytes of rubbish after them. Returns their end. */
export function extractValues(bits: usize, out: usize): usize {
  for (let block: usize = 0; block < CHUNK_BYTES; block += 512) {
    let occupied: u64 = 0;
    for (let word: u32 = 0; word < 64; word += 4)
      occupied |= inline.always(occupiedWords(bits + block + (word << 3))) << word;
    for (; occupied; occupied &= occupied - 1) {
      const offset = block + (usize(ctz(occupied)) << 3);
      const base = u64(offset << 3);
      let word = load<u64>(bits + offset);
      let at = out;
      out += usize(popcnt(word)) << 1;
      // Four at a time, wanted or not, so that the branch seldom depends on the data.
      do {
        store<u16>(at, base + ctz(word));
        word &= word - 1;
        store<u16>(at, base + ctz(word), 2);
        word &= word - 1;
        store<u16>(at, base + ctz(word), 4);
        word &= word - 1;
        store<u16>(at, base + ctz(word), 6);
        word &= word - 1;
        at += 8;
      } while (word);
    }
  }
  return out;
}

/** ORs four chunks into `bits` in one pass, which loads and stores `bits` once instead of four times. */
export function orFourChunks(bits: usize, a: usize, b: usize, c: usize, d: usize): void {
  for (let at: usize = 0; at < CHUNK_BYTES; at += 32) {
    const low = v128.or(v128.or(v128.load(a + at), v128.load(b + at)), v128.or(v128.load(c + at), v128.load(d + at)));
    const high = v128.or(
      v128.or(v128.load(a + at, 16), v128.load(b + at, 16)),
      v128.or(v128.load(c + at, 16), v128.load(d + at, 16)),
    );
    v128.store(bits + at, v128.or(low, v128.load(bits + at)));
    v128.store(bits + at, v128.or(high, v128.load(bits + at, 16)), 16);
  }
}

function countWordPair(left: usize, right: usize, either: bool): u64 {
  return popcnt(either ? load<u64>(left) | load<u64>(right) : load<u64>(left) & load<u64>(right));
}

function countChunkPair(left: usize, right: usize, either: bool): u32 {
  let count: u64 = 0;
  for (const end = left + CHUNK_BYTES; left < end; left += 32, right += 32) {
    count +=
      inline.always(countWordPair(left, right, either)) +
      inline.always(countWordPair(left + 8, right + 8, either)) +
      inline.always(countWordPair(left + 16, right + 16, either)) +
      inline.always(countWordPair(left + 24, right + 24, either));
  }
  return u32(count);
}

export function countCommonBits(left: usize, right: usize): u32 {
  return inline.always(countChunkPair(left, right, false));
}

export function countEitherBits(left: usize, right: usize): u32 {
  return inline.always(countChunkPair(left, right, true));
}

export function combineChunks(operation: u32, left: usize, right: usize, out: usize): void {
  // Every operation is an XOR of some of left, right and their AND, so one loop serves them all.
  const withLeft = i32x4.splat(operation & ONLY_LEFT ? -1 : 0);
  const withRight = i32x4.splat(operation & ONLY_RIGHT ? -1 : 0);
  const withBoth = i32x4.splat(-(popcnt(operation) & 1));
  for (let at: usize = 0; at < CHUNK_BYTES; at += 16) {
    const b = v128.load(right + at);
    const fromLeft = v128.and(v128.load(left + at), v128.xor(withLeft, v128.and(b, withBoth)));
    v128.store(out + at, v128.xor(fromLeft, v128.and(b, withRight)));
  }
}

/** Sets the bits of `edges` at which a run of `bits` starts, or has just ended. */
export function markEdges(bits: usize, edges: usize): void {
  let carry: u64 = 0;
  for (let at: usize = 0; at < CHUNK_BYTES; at += 8) {
    const word = load<u64>(bits + at);
    store<u64>(edges + at, word ^ ((word << 1) | carry));
    carry = word >> 63;
  }
}

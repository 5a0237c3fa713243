// Loops over the 8 KB bitset of one key.
import { CHUNK_BYTES, Container, cardinalityOf, dataOf, isArray, isRuns, runCountOf, runsOf } from "./format";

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
  // Neighbours often share a byte, so two distant halves take turns and neither waits for its own store.
  const half = count & ~1;
  for (const end = values + half; values < end; values += 2) {
    inline.always(setBit(bits, load<u16>(values)));
    inline.always(setBit(bits, load<u16>(values + half)));
  }
  if (count & 1) inline.always(setBit(bits, load<u16>(values + half)));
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

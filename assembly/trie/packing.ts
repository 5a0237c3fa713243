// Keys of one length, such as UUIDs, are packed whole: each byte becomes its index among the letters that its position
// allows, in as few bits as that takes, the highest bit first. Packed keys keep their order, and the trie holds those.
import { Keys } from "../sort/keys";

export const MAX_POSITIONS: u32 = 128;
/** No table makes a packed key and its spill longer. */
export const PACKED_ROOM: u32 = 2 * MAX_POSITIONS + 32;
/** An index has at most 7 bits, so that 8 of them fit a u64 beside an unfinished byte. */
const MAX_LETTERS: u32 = 128;

// The table starts with the alphabet in order, padded with its last letter.
/** For each byte value, 255 less its rank in the alphabet, or 0 if it is no letter. */
const RANKS: usize = MAX_LETTERS;
/** Then each 16 positions have three vectors. The first says at which bit each index ends, from the byte where they begin. */
const ENDS: usize = RANKS + 256;
const MASKS: usize = ENDS + 16;
/** The rank of the position's first letter, or where the mask is 0, its only byte. */
const FIRSTS: usize = ENDS + 32;
const VECTORS_BYTES: u32 = 48;

const LEAST = memory.data(MAX_POSITIONS, 16);
const GREATEST = memory.data(MAX_POSITIONS, 16);

export function packingTableSize(length: u32): u32 {
  return u32(ENDS) + ((length + 15) >> 4) * VECTORS_BYTES;
}

/** The address from which a position's fields are counted. */
function lane(table: usize, position: u32): usize {
  return table + (position >> 4) * VECTORS_BYTES + (position & 15);
}

/** The bits of the positions from `start` up to `end`. */
export function packedBits(table: usize, start: u32, end: u32): u32 {
  let bits: u32 = 0;
  for (let position = start; position < end; position++) bits += popcnt<u32>(load<u8>(lane(table, position), MASKS));
  return bits;
}

/** Writes the table for every `stride`th of some keys that lie end to end. Gives false if they have too many letters. */
export function learnPacking(keys: usize, count: u32, length: u32, stride: u32, table: usize): bool {
  const end = keys + count * length;
  memory.fill(table, 0, packingTableSize(length));
  for (let position: u32 = 0; position < length; position += 16) {
    let least = v128.load(keys + position);
    let greatest = least;
    for (let at = keys + position; at < end; at += length) {
      least = i8x16.min_u(least, v128.load(at));
      greatest = i8x16.max_u(greatest, v128.load(at));
    }
    v128.store(LEAST + position, least);
    v128.store(GREATEST + position, greatest);
  }
  for (let position: u32 = 0; position < length; position++) {
    if (load<u8>(LEAST + position) == load<u8>(GREATEST + position)) continue;
    store<u8>(table + load<u8>(LEAST + position), 1, RANKS);
    store<u8>(table + load<u8>(GREATEST + position), 1, RANKS);
    for (let at = keys + position; at < end; at += length * stride) store<u8>(table + load<u8>(at), 1, RANKS);
  }
  for (let byte: u32 = 0, rank: u32 = 0; byte < 256; byte++) {
    if (!load<u8>(table + byte, RANKS)) continue;
    if (rank == MAX_LETTERS) return false;
    memory.fill(table + rank, u8(byte), MAX_LETTERS - rank);
    store<u8>(table + byte, ~rank++, RANKS);
  }
  for (let position: u32 = 0, bit: u32 = 0; position < ((length + 15) & ~15); position++) {
    const least = load<u8>(LEAST + position);
    const first = 255 - u32(load<u8>(table + least, RANKS));
    const last = 255 - u32(load<u8>(table + load<u8>(GREATEST + position), RANKS));
    const bits = position < length ? 32 - clz(last - first) : 0;
    bit = (position & 15 ? bit : bit & 7) + bits;
    store<u8>(lane(table, position), bit, ENDS);
    store<u8>(lane(table, position), (u32(1) << bits) - 1, MASKS);
    store<u8>(
      lane(table, position),
      bits ? min(first, MAX_LETTERS - (1 << bits)) : position < length ? least : 0,
      FIRSTS,
    );
  }
  return true;
}

/** Looks each lane up in the bytes of `list` from `start` to `last`, a row of 16 at a time. Other lanes give 0. */
function lookUpLanes(list: usize, start: u32, last: u32, lanes: v128): v128 {
  const row = i8x16.splat(16);
  let indexes = i8x16.sub(lanes, i8x16.splat(i8(start)));
  let found = i8x16.splat(0);
  do {
    found = v128.or(found, i8x16.swizzle(v128.load(list + start), indexes));
    indexes = i8x16.sub(indexes, row);
    start += 16;
  } while (start <= last);
  return found;
}

/** Joins each four indexes into the bits of one lane. */
function joinFours(indexes: v128, masks: v128): v128 {
  const sizes = i8x16.add(masks, i8x16.splat(1));
  const low = i16x8.splat(0xff);
  const twos = i16x8.add(i16x8.mul(v128.and(indexes, low), i16x8.shr_u(sizes, 8)), i16x8.shr_u(indexes, 8));
  const twoSizes = i16x8.mul(v128.and(sizes, low), i16x8.shr_u(sizes, 8));
  return i32x4.dot_i16x8_s(twos, v128.or(i32x4.shr_u(twoSizes, 16), i32x4.splat(1 << 16)));
}

/** Packs a key, and 8 bytes may spill. Gives the end of what it wrote, or 0 if a position does not allow its byte. */
export function pack(table: usize, key: usize, length: u32, packed: usize): usize {
  const least: u32 = load<u8>(table);
  const greatest: u32 = load<u8>(table, MAX_LETTERS - 1);
  let pending: u64 = 0;
  let filled: u32 = 0;
  for (let done: u32 = 0, vectors = table; done < length; done += 16, vectors += VECTORS_BYTES) {
    const bytes = v128.load(key + done);
    const masks = v128.load(vectors, MASKS);
    const ranks = v128.not(inline.always(lookUpLanes(table + RANKS, least, greatest, bytes)));
    const wanted = i8x16.sub(v128.bitselect(bytes, ranks, i8x16.eq(masks, i8x16.splat(0))), v128.load(vectors, FIRSTS));
    const indexes = v128.and(wanted, masks);
    if (ctz(~i8x16.bitmask(i8x16.eq(indexes, wanted))) < i32(min(length - done, 16))) return 0;
    const fours = inline.always(joinFours(indexes, masks));
    const first: u32 = load<u8>(vectors, ENDS + 3);
    const second: u32 = load<u8>(vectors, ENDS + 7);
    const third: u32 = load<u8>(vectors, ENDS + 11);
    const fourth: u32 = load<u8>(vectors, ENDS + 15);
    pending = (pending << u64(first - filled)) | u64(u32(i32x4.extract_lane(fours, 0)));
    pending = (pending << u64(second - first)) | u64(u32(i32x4.extract_lane(fours, 1)));
    store<u64>(packed, Keys.reverseBytes(pending << u64(-second)));
    pending = (pending << u64(third - second)) | u64(u32(i32x4.extract_lane(fours, 2)));
    pending = (pending << u64(fourth - third)) | u64(u32(i32x4.extract_lane(fours, 3)));
    store<u64>(packed + (second >> 3), Keys.reverseBytes(pending << u64((second & ~7) - fourth)));
    packed += fourth >> 3;
    filled = fourth & 7;
  }
  return packed + u32(filled != 0);
}

/** Writes the key of `length` bytes that was packed, and 16 bytes may spill. */
export function unpack(table: usize, packed: usize, length: u32, key: usize): void {
  const lastRank = 255 - u32(load<u8>(table + load<u8>(table, MAX_LETTERS - 1), RANKS));
  const low = i16x8.splat(0xff);
  for (let done: u32 = 0, vectors = table; done < length; done += 16, vectors += VECTORS_BYTES) {
    // An index is among the 8 bits before its end: the last of one byte and the first of the next.
    const ends = v128.load(vectors, ENDS);
    const places = i8x16.shr_u(ends, 3);
    const before = i8x16.swizzle(v128.load(packed - 1), places);
    const after = i8x16.swizzle(v128.load(packed), places);
    const powers = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0);
    const shifts = i8x16.swizzle(powers, v128.and(ends, i8x16.splat(7)));
    const even = i16x8.mul(v128.or(i16x8.shl(before, 8), v128.and(after, low)), v128.and(shifts, low));
    const odd = i16x8.mul(v128.bitselect(i16x8.shr_u(after, 8), before, low), i16x8.shr_u(shifts, 8));
    const masks = v128.load(vectors, MASKS);
    const firsts = v128.load(vectors, FIRSTS);
    const ranks = i8x16.add(v128.and(v128.bitselect(i16x8.shr_u(even, 8), odd, low), masks), firsts);
    const letters = inline.always(lookUpLanes(table, 0, lastRank, ranks));
    v128.store(key + done, v128.bitselect(firsts, letters, i8x16.eq(masks, i8x16.splat(0))));
    packed += load<u8>(vectors, ENDS + 15) >> 3;
  }
}

/**
 * For a query that cannot be packed, writes a key that can, with none between the two. Tells whether that key is the
 * greater.
 */
export function nearestPackable(table: usize, length: u32, query: usize, queryLength: u32, key: usize): bool {
  // Once the two differ, the rest of the key is all least or all greatest letters.
  let order: i32 = 0;
  for (let at: u32 = 0; at < length; at++) {
    const wanted = order < 0 ? 256 : order > 0 || at >= queryLength ? -1 : i32(load<u8>(query + at));
    const mask: u32 = load<u8>(lane(table, at), MASKS);
    let letter = mask ? table + load<u8>(lane(table, at), FIRSTS) : lane(table, at) + FIRSTS;
    const last = letter + mask;
    if (order < 0) letter = last;
    while (letter < last && i32(load<u8>(letter)) < wanted) letter++;
    store<u8>(key + at, load<u8>(letter));
    if (!order) order = i32(load<u8>(letter)) - wanted;
  }
  return order > 0;
}

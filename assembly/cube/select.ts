// Choosing cells. `allowed` is a byte for each code, 1 or 0; `keep` is a bit for each cell.
import { countFlat } from "../roaring/flat";
import { cellAt, codeAt, codeMask } from "./packed";

/** Bit `byte >> 4` of lane `byte & 15`, for the 128 bytes from `first`: whether a code that ends so has the `outcome`. */
function nibbleTable(allowed: usize, codeCount: u32, first: u32, outcome: i8): v128 {
  let table = i8x16.splat(0);
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (let row: u32 = 0; row < 8; row++) {
    for (let start = first + (row << 4); start < codeCount; start += 256) {
      const exists = i8x16.lt_u(lanes, i8x16.splat(i8(min<u32>(codeCount - start, 16))));
      const found = v128.and(i8x16.eq(v128.load(allowed + start), i8x16.splat(outcome)), exists);
      table = v128.or(table, v128.and(found, i8x16.splat(i8(u32(1) << row))));
    }
  }
  return table;
}

/** A bit for each of 16 bytes that is in a pair of nibble tables. */
function inTables(bytes: v128, low: v128, high: v128): u64 {
  // A swizzle gives 0 where the index has its top bit, so each byte reads exactly one of the two tables.
  const lane = v128.and(bytes, i8x16.splat(i8(0x8f)));
  const row = v128.or(i8x16.swizzle(low, lane), i8x16.swizzle(high, v128.xor(lane, i8x16.splat(-128))));
  const bit = i8x16.swizzle(i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128), i8x16.shr_u(bytes, 4));
  return u64(i8x16.bitmask(i8x16.eq(v128.and(row, bit), bit)));
}

function filterBytes(codes: usize, words: usize, allowed: usize, codeCount: u32, keep: usize): void {
  const low = nibbleTable(allowed, codeCount, 0, 1);
  const high = nibbleTable(allowed, codeCount, 128, 1);
  for (let word: usize = 0; word < words; word++) {
    const kept = load<u64>(keep + (word << 3));
    if (!kept) continue;
    let passed: u64 = 0;
    for (let part: usize = 0; part < 64; part += 16)
      passed |= inline.always(inTables(v128.load(codes + (word << 6) + part), low, high)) << u64(part);
    store<u64>(keep + (word << 3), kept & passed);
  }
}

/** Those of some of 64 cells whose codes are allowed. */
function lookUpEach(cells: u64, codes: usize, width: usize, allowed: usize): u64 {
  const mask = inline.always(codeMask(width));
  let passed: u64 = 0;
  for (; cells; cells &= cells - 1) {
    const bit = ctz(cells);
    passed |= u64(load<u8>(allowed + codeAt(codes, width, mask, usize(bit)))) << bit;
  }
  return passed;
}

/** The low byte of a code settles most tests. Only the cells that it leaves in doubt are looked up. */
function filterPairs(codes: usize, words: usize, allowed: usize, codeCount: u32, keep: usize): void {
  const passLow = nibbleTable(allowed, codeCount, 0, 1);
  const passHigh = nibbleTable(allowed, codeCount, 128, 1);
  const failLow = nibbleTable(allowed, codeCount, 0, 0);
  const failHigh = nibbleTable(allowed, codeCount, 128, 0);
  const lowBytes = i16x8.splat(0xff);
  for (let word: usize = 0; word < words; word++, codes += 128) {
    const kept = load<u64>(keep + (word << 3));
    if (!kept) continue;
    let mayPass: u64 = 0;
    let mayFail: u64 = 0;
    for (let part: usize = 0; part < 64; part += 16) {
      const at = codes + (part << 1);
      const bytes = i8x16.narrow_i16x8_u(v128.and(v128.load(at), lowBytes), v128.and(v128.load(at, 16), lowBytes));
      mayPass |= inline.always(inTables(bytes, passLow, passHigh)) << u64(part);
      mayFail |= inline.always(inTables(bytes, failLow, failHigh)) << u64(part);
    }
    const doubtful = inline.always(lookUpEach(kept & mayPass & mayFail, codes, 2, allowed));
    store<u64>(keep + (word << 3), (kept & ~mayFail) | doubtful);
  }
}

/** Sets the first `count` bits. */
export function keepAll(keep: usize, count: usize): void {
  memory.fill(keep, 0xff, (count >> 6) << 3);
  if (count & 63) store<u64>(keep + ((count >> 6) << 3), (u64(1) << u64(count & 63)) - 1);
}

export function countKept(keep: usize, words: usize): u32 {
  return u32(countFlat(keep, words << 3));
}

/** Clears the bits of the cells whose code is not allowed. */
export function filterCodes(
  codes: usize,
  width: usize,
  count: usize,
  allowed: usize,
  codeCount: u32,
  keep: usize,
): void {
  const words = (count + 63) >> 6;
  if (width == 1) filterBytes(codes, words, allowed, codeCount, keep);
  else if (width == 2) filterPairs(codes, words, allowed, codeCount, keep);
  else {
    for (let at = keep; at < keep + (words << 3); at += 8, codes += width << 6)
      store<u64>(at, inline.always(lookUpEach(load<u64>(at), codes, width, allowed)));
  }
}

/** Writes `first` plus the position of each set bit of some words, and gives their end. Nothing goes past `limit`. */
function listBitsFrom(bits: usize, words: usize, first: u32, out: usize, limit: usize): usize {
  for (let word: usize = 0; word < words; word++) {
    let left = load<u64>(bits + (word << 3));
    const base = first + u32(word << 6);
    const next = out + (usize(popcnt(left)) << 2);
    if (next + 12 > limit) {
      for (; left; left &= left - 1, out += 4) store<u32>(out, base + u32(ctz(left)));
    } else if (left == u64.MAX_VALUE) {
      for (let four = i32x4.add(i32x4.splat(base), i32x4(0, 1, 2, 3)); out < next; out += 16) {
        v128.store(out, four);
        four = i32x4.add(four, i32x4.splat(4));
      }
    }
    // Four at a time, overshooting, mispredicts less than an exact loop.
    for (; out < next; out += 16) {
      store<u32>(out, base + u32(ctz(left)));
      left &= left - 1;
      store<u32>(out, base + u32(ctz(left)), 4);
      left &= left - 1;
      store<u32>(out, base + u32(ctz(left)), 8);
      left &= left - 1;
      store<u32>(out, base + u32(ctz(left)), 12);
      left &= left - 1;
    }
    out = next;
  }
  return out;
}

/** Writes the positions of the set bits among `words` 64-bit words, and gives how many there are. */
export function listBits(bits: usize, words: usize, out: usize): u32 {
  return u32((listBitsFrom(bits, words, 0, out, usize.MAX_VALUE) - out) >> 2);
}

/** Lists the `count` cells that are kept from `first` on, and leaves alone what another thread writes after them. */
export function listKept(keep: usize, words: usize, first: u32, out: usize, count: usize): void {
  listBitsFrom(keep, words, first, out, out + (count << 2));
}

/**
 * Copies the `count` items of a list for which the code of the matching cell of `codeCells` is allowed, and gives how
 * many those are. A null list counts from 0.
 */
export function filterList(
  list: usize,
  count: usize,
  codes: usize,
  width: usize,
  codeCells: usize,
  allowed: usize,
  out: usize,
): u32 {
  const mask = codeMask(width);
  let kept: u32 = 0;
  for (let i: usize = 0; i < count; i++) {
    store<u32>(out + (kept << 2), u32(cellAt(list, i)));
    kept += load<u8>(allowed + codeAt(codes, width, mask, cellAt(codeCells, i)));
  }
  return kept;
}

// Choosing cells. `allowed` is a byte for each code, 1 or 0; `keep` is a bit for each cell.
import { cellAt, codeAt, codeMask } from "./packed";

/** Bit `code >> 4` of lane `code & 15`, for the 128 codes from `first`. */
function nibbleTable(allowed: usize, codeCount: u32, first: u32): v128 {
  let table = i8x16.splat(0);
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (let row: u32 = 0; row < 8 && first + (row << 4) < codeCount; row++) {
    const start = first + (row << 4);
    const exists = i8x16.lt_u(lanes, i8x16.splat(i8(min<u32>(codeCount - start, 16))));
    table = v128.or(table, i8x16.shl(v128.and(v128.load(allowed + start), exists), row));
  }
  return table;
}

function filterBytes(codes: usize, words: usize, allowed: usize, codeCount: u32, keep: usize): void {
  const low = nibbleTable(allowed, codeCount, 0);
  const high = nibbleTable(allowed, codeCount, 128);
  const bits = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128);
  for (let word: usize = 0; word < words; word++) {
    const kept = load<u64>(keep + (word << 3));
    if (!kept) continue;
    let passed: u64 = 0;
    for (let part: usize = 0; part < 64; part += 16) {
      const vector = v128.load(codes + (word << 6) + part);
      // A swizzle gives 0 where the index has its top bit, so each code reads exactly one of the two tables.
      const lane = v128.and(vector, i8x16.splat(i8(0x8f)));
      const row = v128.or(i8x16.swizzle(low, lane), i8x16.swizzle(high, v128.xor(lane, i8x16.splat(-128))));
      const bit = i8x16.swizzle(bits, i8x16.shr_u(vector, 4));
      passed |= u64(i8x16.bitmask(i8x16.eq(v128.and(row, bit), bit))) << u64(part);
    }
    store<u64>(keep + (word << 3), kept & passed);
  }
}

/** Sets the first `count` bits. */
export function keepAll(keep: usize, count: usize): void {
  memory.fill(keep, 0xff, (count >> 6) << 3);
  store<u64>(keep + ((count >> 6) << 3), (u64(1) << u64(count & 63)) - 1);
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
  if (width == 1) {
    filterBytes(codes, words, allowed, codeCount, keep);
    return;
  }
  const mask = codeMask(width);
  for (let word: usize = 0; word < words; word++) {
    let passed: u64 = 0;
    for (let left = load<u64>(keep + (word << 3)); left; left &= left - 1) {
      const bit = ctz(left);
      passed |= u64(load<u8>(allowed + codeAt(codes, width, mask, (word << 6) + usize(bit)))) << bit;
    }
    store<u64>(keep + (word << 3), passed);
  }
}

/** Writes the positions of the set bits among `words` 64-bit words, and gives how many there are. */
export function listBits(bits: usize, words: usize, out: usize): u32 {
  let end = out;
  for (let word: usize = 0; word < words; word++) {
    let left = load<u64>(bits + (word << 3));
    const base = u32(word << 6);
    const next = end + (usize(popcnt(left)) << 2);
    // Four at a time, overshooting, mispredicts less than an exact loop.
    for (; end < next; end += 16) {
      store<u32>(end, base + u32(ctz(left)));
      left &= left - 1;
      store<u32>(end, base + u32(ctz(left)), 4);
      left &= left - 1;
      store<u32>(end, base + u32(ctz(left)), 8);
      left &= left - 1;
      store<u32>(end, base + u32(ctz(left)), 12);
      left &= left - 1;
    }
    end = next;
  }
  return u32((end - out) >> 2);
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

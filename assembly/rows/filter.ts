// A scan's filters. Each copies the rows that pass from a list to `out`, which may be the same place, and gives how many
// they are. A null list stands for all rows in order.
import { cellAt } from "../cube/packed";
import { storeMarked } from "./stream";

/** The count of a list that was made four rows at a time, without the rows past `count`. */
function countListed(out: usize, end: usize, count: u32): u32 {
  while (end > out && load<u32>(end - 4) >= count) end -= 4;
  return u32((end - out) >> 2);
}

/** `allowed` has a byte for each of `codeCount` codes, 1 or 0. */
export function selectRowsByCode(
  codes: usize,
  allowed: usize,
  codeCount: u32,
  rows: usize,
  count: u32,
  out: usize,
): u32 {
  if (!rows && codeCount <= 32) {
    const low = v128.load(allowed);
    const high = v128.load(allowed, 16);
    let numbers = i32x4(0, 1, 2, 3);
    let end = out;
    for (let at = codes; at < codes + (count << 2); at += 16) {
      // A swizzle gives 0 for an index past 15, so each code reads one of the tables.
      const four = v128.load(at);
      const passes = v128.or(i8x16.swizzle(low, four), i8x16.swizzle(high, i8x16.sub(four, i8x16.splat(16))));
      end = inline.always(storeMarked(numbers, i32x4.bitmask(i32x4.shl(passes, 31)), end));
      numbers = i32x4.add(numbers, i32x4.splat(4));
    }
    return countListed(out, end, count);
  }
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const row = cellAt(rows, i);
    store<u32>(out + (kept << 2), u32(row));
    kept += load<u8>(allowed + load<u32>(codes + (row << 2)));
  }
  return kept;
}

/** Keeps the codes from `least` to `least + span`. */
export function selectRowsByCodeRange(codes: usize, least: u32, span: u32, rows: usize, count: u32, out: usize): u32 {
  if (!rows) {
    const leasts = i32x4.splat(least);
    const spans = i32x4.splat(span);
    let numbers = i32x4(0, 1, 2, 3);
    let end = out;
    for (let at = codes; at < codes + (count << 2); at += 16) {
      end = inline.always(
        storeMarked(numbers, i32x4.bitmask(i32x4.le_u(i32x4.sub(v128.load(at), leasts), spans)), end),
      );
      numbers = i32x4.add(numbers, i32x4.splat(4));
    }
    return countListed(out, end, count);
  }
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const row = load<u32>(rows + (i << 2));
    store<u32>(out + (kept << 2), row);
    kept += u32(load<u32>(codes + (row << 2)) - least <= span);
  }
  return kept;
}

/** Keeps the numbers from `least` to `greatest`, and with `keepNulls` the NULLs. */
export function selectRowsByRange(
  numbers: usize,
  nulls: usize,
  least: i64,
  greatest: i64,
  keepNulls: bool,
  rows: usize,
  count: u32,
  out: usize,
): u32 {
  if (!rows) {
    const leasts = i64x2.splat(least);
    const greatests = i64x2.splat(greatest);
    const nullMarks = -u32(keepNulls);
    let numbersOfRows = i32x4(0, 1, 2, 3);
    let end = out;
    for (let i: u32 = 0; i < count; i += 4) {
      const low = v128.load(numbers + (i << 3));
      const high = v128.load(numbers + (i << 3), 16);
      const outside =
        i64x2.bitmask(v128.or(i64x2.gt_s(leasts, low), i64x2.gt_s(low, greatests))) |
        (i64x2.bitmask(v128.or(i64x2.gt_s(leasts, high), i64x2.gt_s(high, greatests))) << 2);
      const missing = nulls ? i8x16.bitmask(i8x16.shl(v128.load32_zero(nulls + i), 7)) : 0;
      end = inline.always(storeMarked(numbersOfRows, (~(outside | missing) | (missing & nullMarks)) & 15, end));
      numbersOfRows = i32x4.add(numbersOfRows, i32x4.splat(4));
    }
    return countListed(out, end, count);
  }
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const row = load<u32>(rows + (i << 2));
    const number = load<i64>(numbers + (row << 3));
    const isNull = nulls ? load<bool>(nulls + row) : false;
    store<u32>(out + (kept << 2), u32(row));
    kept += select<u32>(u32(keepNulls), u32(number >= least) & u32(number <= greatest), isNull);
  }
  return kept;
}

/** A set of ids is a table of `1 << bits` slots of 8 bytes, each of which holds an id plus one, or zero. */
function slotOf(table: usize, bits: u32, key: u64): usize {
  const last = (u32(1) << bits) - 1;
  let slot = (u32(key) * 0x9e3779b1) >> (32 - bits);
  while (load<u64>(table + (slot << 3)) && load<u64>(table + (slot << 3)) != key) slot = (slot + 1) & last;
  return table + (slot << 3);
}

/** Fills a zeroed set: a table, or with no `bits` a bit for each id from `least` on. */
export function fillIdSet(ids: usize, count: u32, least: u32, bits: u32, set: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const id = load<u32>(ids + (i << 2));
    if (bits) store<u64>(slotOf(set, bits, u64(id) + 1), u64(id) + 1);
    else store<u8>(set + ((id - least) >> 3), load<u8>(set + ((id - least) >> 3)) | (1 << u8((id - least) & 7)));
  }
}

/**
 * Keeps the ids in a set or, with `not`, outside it. The column is of 32-bit codes, or if it is `wide` of 64-bit ids
 * with `nulls`. The set's ids go from `least` to `least + span`, and its bit after those is clear.
 */
export function selectRowsByIdSet(
  column: usize,
  wide: bool,
  nulls: usize,
  set: usize,
  least: u32,
  span: u32,
  bits: u32,
  not: bool,
  keepNulls: bool,
  rows: usize,
  count: u32,
  out: usize,
): u32 {
  let kept: u32 = 0;
  if (!wide && !bits) {
    for (let i: u32 = 0; i < count; i++) {
      const row = cellAt(rows, i);
      const code = load<u32>(column + (row << 2));
      const bit = min(code - 1 - least, span + 1);
      const isIn = (u32(load<u8>(set + (bit >> 3))) >> (bit & 7)) & 1;
      store<u32>(out + (kept << 2), u32(row));
      kept += select<u32>(isIn ^ u32(not), u32(keepNulls), code);
    }
    return kept;
  }
  for (let i: u32 = 0; i < count; i++) {
    const row = cellAt(rows, i);
    const id = wide ? load<u32>(column + (row << 3)) : load<u32>(column + (row << 2)) - 1;
    const isNull = wide ? nulls != 0 && load<bool>(nulls + row) : id == u32.MAX_VALUE;
    const bit = min(id - least, span + 1);
    const isIn = bits
      ? u32(load<u64>(slotOf(set, bits, u64(id) + 1)) != 0)
      : (u32(load<u8>(set + (bit >> 3))) >> (bit & 7)) & 1;
    store<u32>(out + (kept << 2), u32(row));
    kept += select<u32>(u32(keepNulls), isIn ^ u32(not), isNull);
  }
  return kept;
}

/** Turns bytes that say which rows have a value into bytes that say which are NULL, or back, in place. */
export function invertFlags(flags: usize, count: usize): void {
  for (let at = flags; at < flags + count; at += 16) v128.store(at, v128.xor(v128.load(at), i8x16.splat(1)));
}

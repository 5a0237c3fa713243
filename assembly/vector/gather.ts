// Moves values by lists of row numbers.
import { bytesWith, listMarked, markKept } from "./marks";

/** In a list of rows, stands for a NULL, as on the missing side of an outer join. */
const NO_ROW: u32 = 0xffffffff;

function valueOr0<T>(values: usize, row: u32): T {
  return row == NO_ROW ? <T>0 : load<T>(values + usize(row) * sizeof<T>());
}

/** Four rows at a time, so that their loads overlap. */
function gatherAs<T>(values: usize, rows: usize, count: u32, out: usize): void {
  const end = rows + (usize(count) << 2);
  for (; rows + 16 <= end; rows += 16, out += 4 * sizeof<T>()) {
    const a = load<u32>(rows);
    const b = load<u32>(rows, 4);
    const c = load<u32>(rows, 8);
    const d = load<u32>(rows, 12);
    // Gaps are scattered, so a branch on each would often be mispredicted. They read row 0, and drop it.
    const keepA = ~(i32(a) >> 31);
    const keepB = ~(i32(b) >> 31);
    const keepC = ~(i32(c) >> 31);
    const keepD = ~(i32(d) >> 31);
    store<T>(out, load<T>(values + (a & keepA) * sizeof<T>()) & <T>keepA);
    store<T>(out, load<T>(values + (b & keepB) * sizeof<T>()) & <T>keepB, sizeof<T>());
    store<T>(out, load<T>(values + (c & keepC) * sizeof<T>()) & <T>keepC, 2 * sizeof<T>());
    store<T>(out, load<T>(values + (d & keepD) * sizeof<T>()) & <T>keepD, 3 * sizeof<T>());
  }
  for (; rows < end; rows += 4, out += sizeof<T>()) store<T>(out, valueOr0<T>(values, load<u32>(rows)));
}

/** `out[i] = values[rows[i]]`, or zero for NO_ROW. `width` is 1, 4 or 8 bytes. */
export function gatherValues(values: usize, width: u32, rows: usize, count: u32, out: usize): void {
  if (width == 8) gatherAs<i64>(values, rows, count, out);
  else if (width == 4) gatherAs<i32>(values, rows, count, out);
  else gatherAs<i8>(values, rows, count, out);
}

/** Like `gatherValues` for NULL flags, which may be absent. Tells whether any is set. */
export function gatherNulls(nulls: usize, rows: usize, count: u32, out: usize): bool {
  if (!nulls) return flagRowsWith(rows, count, NO_ROW, true, out);
  let any: u32 = 0;
  for (let i: usize = 0; i < count; i++) {
    const row = load<u32>(rows + (i << 2));
    const isGap = row >> 31;
    const flag = u32(load<u8>(nulls + (row & (isGap - 1)))) | isGap;
    store<u8>(out + i, flag);
    any |= flag;
  }
  return any != 0;
}

function scatterAs<T>(values: usize, rows: usize, count: u32, out: usize): void {
  for (let i: usize = 0; i < count; i++) {
    store<T>(out + usize(load<u32>(rows + (i << 2))) * sizeof<T>(), load<T>(values + i * sizeof<T>()));
  }
}

/** `out[rows[i]] = values[i]`. */
export function scatterValues(values: usize, width: u32, rows: usize, count: u32, out: usize): void {
  if (width == 8) scatterAs<u64>(values, rows, count, out);
  else if (width == 4) scatterAs<u32>(values, rows, count, out);
  else scatterAs<u8>(values, rows, count, out);
}

/** Lists the rows whose flag is set, if there are `flags`, and that are not NULL. Counts them. */
export function listTrueRows(flags: usize, nulls: usize, count: u32, out: usize): u32 {
  let at = out;
  for (let row: u32 = 0; row < count; row += 16) {
    at = inline.always(listMarked(inline.always(markKept(flags, nulls, row)), row, count, at));
  }
  return u32((at - out) >> 2);
}

/** Lists the rows whose 32-bit number is, or is not, `wanted`. Counts them. */
export function listRowsWith(numbers: usize, count: u32, wanted: u32, equal: bool, out: usize): u32 {
  let at = out;
  const flip = equal ? 0 : 0xffff;
  for (let row: u32 = 0; row < count; row += 16) {
    const marks = i8x16.bitmask(inline.always(bytesWith(numbers + (row << 2), wanted))) ^ flip;
    at = inline.always(listMarked(marks, row, count, at));
  }
  return u32((at - out) >> 2);
}

/** Writes `first`, `first + step` and so on. */
export function fillSequence(first: u32, step: u32, count: u32, out: usize): void {
  const steps = i32x4.splat(4 * step);
  let four = i32x4(first, first + step, first + 2 * step, first + 3 * step);
  let i: u32 = 0;
  for (; i + 4 <= count; i += 4, four = i32x4.add(four, steps)) v128.store(out + (usize(i) << 2), four);
  for (; i < count; i++) store<u32>(out + (usize(i) << 2), first + i * step);
}

/** Adds to 32-bit numbers, wrapping around: code 0 less one is NO_ROW. */
export function addToEach(values: usize, amount: i32, count: u32, out: usize): void {
  const amounts = i32x4.splat(amount);
  for (let at: usize = 0; at < usize(count) << 2; at += 16)
    v128.store(out + at, i32x4.add(v128.load(values + at), amounts));
}

/** Flags the rows whose 32-bit number is, or is not, `wanted`. Tells whether any is flagged. */
export function flagRowsWith(numbers: usize, count: u32, wanted: u32, equal: bool, out: usize): bool {
  const flip = i8x16.splat(equal ? 0 : -1);
  let any: u32 = 0;
  for (let row: u32 = 0; row < count; row += 16) {
    const flags = v128.xor(inline.always(bytesWith(numbers + (row << 2), wanted)), flip);
    v128.store(out + row, i8x16.neg(flags));
    any |= i8x16.bitmask(flags) & ((1 << min<u32>(16, count - row)) - 1);
  }
  return any != 0;
}

/**
 * Looks codes up, from `row` on, in tables of `1 << bits` codes each. `tables` has the address of each, or 0. It stops
 * at a code whose table is missing, and gives that row.
 */
export function translateInBlocks(codes: usize, row: u32, count: u32, tables: usize, bits: u32, out: usize): u32 {
  for (const last = (u32(1) << bits) - 1; row < count; row++) {
    const code = load<u32>(codes + (row << 2));
    const table = load<u32>(tables + ((code >> bits) << 2));
    if (!table) break;
    store<u32>(out + (row << 2), load<u32>(table + ((code & last) << 2)));
  }
  return row;
}

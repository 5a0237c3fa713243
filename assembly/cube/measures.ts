// Folding cells' numbers into their groups' 64-bit totals, which start as zeros.
//
// An exact sum is `low + carry * 2^64`, both signed, so the carry is zero whenever the sum fits 64 bits. A sum of
// doubles keeps its rounding error in the carry's place, so the order of additions all but never shows.
import { cellAt, numberAt } from "./packed";

const TWO_TO_64: f64 = 18446744073709551616.0;

function totalOf(groups: usize, index: usize): usize {
  return load<u32>(groups + (index << 2)) << 3;
}

export function addCounts(counts: usize, width: usize, cells: usize, groups: usize, count: usize, out: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const at = out + totalOf(groups, i);
    store<i64>(at, load<i64>(at) + numberAt(counts, width, cellAt(cells, i)));
  }
}

function addExact(lowAt: usize, carryAt: usize, low: i64, carry: i64): void {
  const before = load<i64>(lowAt);
  const after = before + low;
  store<i64>(lowAt, after);
  if (((before ^ after) & (low ^ after)) < 0) carry += (low >> 63) | 1;
  if (carry) store<i64>(carryAt, load<i64>(carryAt) + carry);
}

function addDouble(sumAt: usize, errorAt: usize, value: f64, error: f64): void {
  const before = load<f64>(sumAt);
  const after = before + value;
  const added = after - before;
  store<f64>(sumAt, after);
  if (abs(after) < Infinity)
    store<f64>(errorAt, load<f64>(errorAt) + error + (before - (after - added) + (value - added)));
}

export function addSums(
  lows: usize,
  lowWidth: usize,
  carries: usize,
  carryWidth: usize,
  cells: usize,
  groups: usize,
  count: usize,
  outLows: usize,
  outCarries: usize,
  doubles: bool,
): void {
  for (let i: usize = 0; i < count; i++) {
    const cell = cellAt(cells, i);
    const low = numberAt(lows, lowWidth, cell);
    const carry = numberAt(carries, carryWidth, cell);
    const at = totalOf(groups, i);
    if (doubles)
      inline.always(addDouble(outLows + at, outCarries + at, reinterpret<f64>(low), reinterpret<f64>(carry)));
    else inline.always(addExact(outLows + at, outCarries + at, low, carry));
  }
}

/** Keeps each group's least or greatest value among the cells whose `present` is not 0, and sets its `outPresent` byte. */
export function keepExtremes(
  values: usize,
  width: usize,
  present: usize,
  presentWidth: usize,
  cells: usize,
  groups: usize,
  count: usize,
  out: usize,
  outPresent: usize,
  doubles: bool,
  greatest: bool,
): void {
  // Flipping the magnitude of negative doubles orders their bits as integers; flipping all bits reverses the order.
  const magnitude: i64 = doubles ? i64.MAX_VALUE : 0;
  const direction: i64 = greatest ? -1 : 0;
  for (let i: usize = 0; i < count; i++) {
    const cell = cellAt(cells, i);
    if (!numberAt(present, presentWidth, cell)) continue;
    const group = load<u32>(groups + (i << 2));
    const value = numberAt(values, width, cell);
    const held = load<i64>(out + (group << 3));
    const better = (value ^ ((value >> 63) & magnitude) ^ direction) < (held ^ ((held >> 63) & magnitude) ^ direction);
    store<i64>(out + (group << 3), select<i64>(value, held, i32(better) | i32(!load<u8>(outPresent + group))));
    store<u8>(outPresent + group, 1);
  }
}

/**
 * Adds the listed rows' 64-bit values to all four totals of their groups in one pass. `groups` has every row's, not only
 * the listed ones'. `seen` gets a byte of 1 for each group that has a value.
 */
export function addRowValues(
  values: usize,
  rows: usize,
  count: usize,
  groups: usize,
  doubles: bool,
  counts: usize,
  sums: usize,
  carries: usize,
  leasts: usize,
  greatests: usize,
  seen: usize,
): void {
  const magnitude: i64 = doubles ? i64.MAX_VALUE : 0;
  for (let i: usize = 0; i < count; i++) {
    const row = cellAt(rows, i);
    const at = totalOf(groups, row);
    const value = load<i64>(values + (row << 3));
    const before = load<i64>(counts + at);
    store<i64>(counts + at, before + 1);
    if (doubles) inline.always(addDouble(sums + at, carries + at, reinterpret<f64>(value), 0));
    else inline.always(addExact(sums + at, carries + at, value, 0));
    const key = value ^ ((value >> 63) & magnitude);
    const least = load<i64>(leasts + at);
    const greatest = load<i64>(greatests + at);
    const isFirst = i32(before == 0);
    store<i64>(leasts + at, select<i64>(value, least, isFirst | i32(key < (least ^ ((least >> 63) & magnitude)))));
    store<i64>(
      greatests + at,
      select<i64>(value, greatest, isFirst | i32(key > (greatest ^ ((greatest >> 63) & magnitude)))),
    );
    store<u8>(seen + (at >> 3), 1);
  }
}

/** Multiplies exact 64-bit sums by ten, in place. */
export function shiftDecimal(lows: usize, carries: usize, count: usize): void {
  for (let at: usize = 0; at < count << 3; at += 8) {
    const low = load<i64>(lows + at);
    const carry = load<i64>(carries + at);
    for (let times = 1; times < 10; times++) addExact(lows + at, carries + at, low, carry);
  }
}

/** Turns exact 64-bit sums into doubles, in place. */
export function exactToDouble(lows: usize, carries: usize, count: usize, divisor: f64): void {
  for (let at: usize = 0; at < count << 3; at += 8) {
    store<f64>(lows + at, (f64(load<i64>(carries + at)) * TWO_TO_64 + f64(load<i64>(lows + at))) / divisor);
    store<i64>(carries + at, 0);
  }
}

export function widenNumbers(numbers: usize, width: usize, count: usize, out: usize): void {
  for (let i: usize = 0; i < count; i++) store<i64>(out + (i << 3), numberAt(numbers, width, i));
}

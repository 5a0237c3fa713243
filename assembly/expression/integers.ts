// Arithmetic on 64-bit integers. It stops where a result does not fit, and the caller goes on with numbers of any size.
import { integerAt, isSet, setInteger } from "./lanes";

/** What a division gives. src/expression/evaluate/integers.ts has the same list. */
export enum Rounding {
  TowardsZero = 0,
  Down = 1,
  Up = 2,
  HalfAway = 3,
  HalfEven = 4,
  Remainder = 5,
}

/** Whether the top bit of either lane is set. */
function hasSign(pair: v128): bool {
  return i64x2.bitmask(pair) != 0;
}

// These try two rows at a time, and look for the row to stop at only if one may have overflowed.

export function addIntegers(out: usize, a: usize, b: usize, skip: usize, count: u32): u32 {
  let overflows = i64x2.splat(0);
  for (let at: usize = 0; at < count << 3; at += 16) {
    const x = v128.load(a + at);
    const y = v128.load(b + at);
    const sums = i64x2.add(x, y);
    overflows = v128.or(overflows, v128.and(v128.xor(x, sums), v128.xor(y, sums)));
    v128.store(out + at, sums);
  }
  for (let row: u32 = 0; hasSign(overflows) && row < count; row++) {
    const sum = integerAt(out, row);
    if (((integerAt(a, row) ^ sum) & (integerAt(b, row) ^ sum)) < 0 && !isSet(skip, row)) return row;
  }
  return count;
}

export function subtractIntegers(out: usize, a: usize, b: usize, skip: usize, count: u32): u32 {
  let overflows = i64x2.splat(0);
  for (let at: usize = 0; at < count << 3; at += 16) {
    const x = v128.load(a + at);
    const y = v128.load(b + at);
    const differences = i64x2.sub(x, y);
    overflows = v128.or(overflows, v128.and(v128.xor(x, y), v128.xor(x, differences)));
    v128.store(out + at, differences);
  }
  for (let row: u32 = 0; hasSign(overflows) && row < count; row++) {
    const x = integerAt(a, row);
    if (((x ^ integerAt(b, row)) & (x ^ integerAt(out, row))) < 0 && !isSet(skip, row)) return row;
  }
  return count;
}

/** A little under 2^63, by more than a product of doubles can be off. */
const LARGEST_PRODUCT: f64 = 9.2e18;

export function multiplyIntegers(out: usize, a: usize, b: usize, skip: usize, count: u32): u32 {
  const half = i64x2.splat(0x80000000);
  let widths = i64x2.splat(0);
  let row: u32 = 0;
  for (; row + 2 <= count; row += 2) {
    const x = v128.load(a + (row << 3));
    const y = v128.load(b + (row << 3));
    widths = v128.or(widths, v128.or(i64x2.add(x, half), i64x2.add(y, half)));
    const lows = i64x2.extmul_low_i32x4_s(i32x4.shuffle(x, x, 0, 2, 0, 2), i32x4.shuffle(y, y, 0, 2, 0, 2));
    v128.store(out + (row << 3), lows);
  }
  if (v128.any_true(i64x2.shr_u(widths, 32))) row = 0;
  for (; row < count; row++) {
    const x = integerAt(a, row);
    const y = integerAt(b, row);
    if (abs(f64(x) * f64(y)) > LARGEST_PRODUCT && !isSet(skip, row)) return row;
    setInteger(out, row, x * y);
  }
  return count;
}

export function divideIntegers(out: usize, a: usize, b: usize, skip: usize, count: u32, rounding: Rounding): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const x = integerAt(a, row);
    const y = integerAt(b, row);
    if (y == 0 || x == i64.MIN_VALUE || y == i64.MIN_VALUE) {
      if (isSet(skip, row)) continue;
      return row;
    }
    // Many processors divide 32 bits several times as fast.
    let result = u64(x | y) >> 32 == 0 ? i64(u32(x) / u32(y)) : x / y;
    const rest = x - result * y;
    const away = ((x ^ y) >> 63) | 1;
    if (rounding == Rounding.Remainder) result = rest;
    else if (rounding == Rounding.Down) result -= i64(rest != 0) & i64(away < 0);
    else if (rounding == Rounding.Up) result += i64(rest != 0) & i64(away > 0);
    else if (rounding == Rounding.HalfAway) result += select<i64>(away, 0, abs(rest) >= abs(y) - abs(rest));
    setInteger(out, row, result);
  }
  return count;
}

/** Stops at a value that is not from `low` to `high`. */
export function findOutside(values: usize, skip: usize, count: u32, low: i64, high: i64): u32 {
  for (let row: u32 = 0; row < count; row++) {
    if (u64(integerAt(values, row) - low) > u64(high - low) && !isSet(skip, row)) return row;
  }
  return count;
}

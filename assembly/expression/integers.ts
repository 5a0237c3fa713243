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

export function addIntegers(out: usize, a: usize, b: usize, skip: usize, count: u32): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const x = integerAt(a, row);
    const y = integerAt(b, row);
    const sum = x + y;
    if (((x ^ sum) & (y ^ sum)) < 0 && !isSet(skip, row)) return row;
    setInteger(out, row, sum);
  }
  return count;
}

export function subtractIntegers(out: usize, a: usize, b: usize, skip: usize, count: u32): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const x = integerAt(a, row);
    const y = integerAt(b, row);
    const difference = x - y;
    if (((x ^ y) & (x ^ difference)) < 0 && !isSet(skip, row)) return row;
    setInteger(out, row, difference);
  }
  return count;
}

/** A little under 2^63, by more than a product of doubles can be off. */
const LARGEST_PRODUCT: f64 = 9.2e18;

export function multiplyIntegers(out: usize, a: usize, b: usize, skip: usize, count: u32): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const x = integerAt(a, row);
    const y = integerAt(b, row);
    const small = u64((x + 0x80000000) | (y + 0x80000000)) >> 32 == 0;
    if (!small && abs(f64(x) * f64(y)) > LARGEST_PRODUCT && !isSet(skip, row)) return row;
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

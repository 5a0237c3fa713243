// Divides integers below 2^51 as doubles, two rows at a time. A quotient of those is never so near a whole or a half that
// its nearest double would round otherwise. The functions give false at a larger integer or a divisor of zero.
import { Rounding } from "./integers";

/** Adding a small integer to this double's bits adds it to its value too. */
const BIAS: f64 = 6755399441055744;
const SPLITTER: f64 = 134217729;

/** All bits set in the rows of a pair that are skipped or past the last. */
function unwanted(skip: usize, row: u32, count: u32): v128 {
  const marks = i32(load<u16>(skip + row)) | (i32(row + 1 == count) << 8);
  return i64x2.ne(v128.and(i32x4.splat(marks), i64x2(1, 256)), i64x2.splat(0));
}

function asDoubles(integers: v128): v128 {
  return f64x2.sub(i64x2.add(integers, f64x2.splat(BIAS)), f64x2.splat(BIAS));
}

/** Has bits from the 52nd up where the integers are too large or the divisor is zero. */
function faults(x: v128, y: v128): v128 {
  const half = i64x2.splat(i64(1) << 51);
  return v128.or(v128.or(i64x2.add(x, half), i64x2.add(y, half)), i64x2.eq(y, i64x2.splat(0)));
}

/** The upper half of each double's digits, whose products are exact. */
function upperHalves(values: v128): v128 {
  const spread = f64x2.mul(values, f64x2.splat(SPLITTER));
  return f64x2.sub(spread, f64x2.sub(spread, values));
}

/** Gives quotients as in quotients.ts: the nearest double, and what that leaves over. */
export function divideToQuotients(out: usize, outLow: usize, a: usize, b: usize, skip: usize, count: u32): bool {
  let found = i64x2.splat(0);
  for (let row: u32 = 0; row < count; row += 2) {
    const ignored = inline.always(unwanted(skip, row, count));
    const above = v128.andnot(v128.load(a + (row << 3)), ignored);
    const below = v128.bitselect(i64x2.splat(1), v128.load(b + (row << 3)), ignored);
    found = v128.or(found, inline.always(faults(above, below)));
    const x = inline.always(asDoubles(above));
    const y = inline.always(asDoubles(below));
    const high = f64x2.div(x, y);
    const highTop = inline.always(upperHalves(high));
    const yTop = inline.always(upperHalves(y));
    const highRest = f64x2.sub(high, highTop);
    const yRest = f64x2.sub(y, yTop);
    const product = f64x2.mul(high, y);
    let error = f64x2.add(f64x2.sub(f64x2.mul(highTop, yTop), product), f64x2.mul(highTop, yRest));
    error = f64x2.add(f64x2.add(error, f64x2.mul(highRest, yTop)), f64x2.mul(highRest, yRest));
    // Adding zero turns -0 into 0.
    v128.store(out + (row << 3), f64x2.add(high, f64x2.splat(0)));
    v128.store(outLow + (row << 3), f64x2.div(f64x2.sub(f64x2.sub(x, product), error), y));
  }
  return !v128.any_true(i64x2.shr_u(found, 52));
}

/** Like `divideIntegers`. */
export function divideAsDoubles(out: usize, a: usize, b: usize, skip: usize, count: u32, rounding: Rounding): bool {
  let found = i64x2.splat(0);
  for (let row: u32 = 0; row < count; row += 2) {
    const above = v128.load(a + (row << 3));
    const below = v128.load(b + (row << 3));
    found = v128.or(found, v128.andnot(inline.always(faults(above, below)), inline.always(unwanted(skip, row, count))));
    const x = inline.always(asDoubles(above));
    const y = inline.always(asDoubles(below));
    const quotient = f64x2.div(x, y);
    let result = f64x2.trunc(quotient);
    if (rounding == Rounding.HalfAway) result = f64x2.sub(f64x2.trunc(f64x2.add(quotient, quotient)), result);
    else if (rounding == Rounding.Remainder) result = f64x2.sub(x, f64x2.mul(result, y));
    else if (rounding == Rounding.Down) result = f64x2.floor(quotient);
    else if (rounding == Rounding.Up) result = f64x2.ceil(quotient);
    v128.store(out + (row << 3), i64x2.sub(f64x2.add(result, f64x2.splat(BIAS)), f64x2.splat(BIAS)));
  }
  return !v128.any_true(i64x2.shr_u(found, 52));
}

// Comparisons. `orders` says which outcomes are true: its bits 0, 1 and 2 stand for less, equal and greater.
import { doubleAt, integerAt, setInteger } from "./lanes";

/** The masks of eight rows, as a byte each. */
function packMasks(a: v128, b: v128, c: v128, d: v128): v128 {
  const halves = i16x8.narrow_i32x4_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d));
  return i8x16.narrow_i16x8_s(halves, halves);
}

function outcomes(a: usize, b: usize, equality: bool): v128 {
  return equality ? i64x2.eq(v128.load(a), v128.load(b)) : i64x2.gt_s(v128.load(a), v128.load(b));
}

export function compareIntegers(out: usize, left: usize, right: usize, count: u32, orders: u32): void {
  // Every comparison is = or >, with its sides swapped or its result negated.
  const negated = popcnt(orders) == 2;
  const order = negated ? orders ^ 7 : orders;
  const equality = order == 2;
  const flip = i8x16.splat(i8(negated));
  let a = order == 1 ? right : left;
  let b = order == 1 ? left : right;
  for (let row: u32 = 0; row < count; row += 8, a += 64, b += 64) {
    const masks = inline.always(
      packMasks(
        outcomes(a, b, equality),
        outcomes(a + 16, b + 16, equality),
        outcomes(a + 32, b + 32, equality),
        outcomes(a + 48, b + 48, equality),
      ),
    );
    v128.store64_lane(out + row, v128.xor(v128.and(masks, i8x16.splat(1)), flip), 0);
  }
}

/** Integers that are in the order of some doubles. As in SQL, NaN equals itself and is greater than every number. */
export function rankDoubles(out: usize, doubles: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const value = doubleAt(doubles, row);
    const bits = reinterpret<i64>(abs(value));
    setInteger(out, row, Number.isNaN(value) ? i64.MAX_VALUE : select<i64>(-bits, bits, value < 0));
  }
}

/** Marks the rows whose value is in an ascending list, which is not empty. */
export function findIntegers(out: usize, values: usize, count: u32, list: usize, length: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const value = integerAt(values, row);
    let low: u32 = 0;
    for (let span = length; span > 1; span -= span >> 1) {
      low += select<u32>(span >> 1, 0, integerAt(list, low + (span >> 1)) <= value);
    }
    store<bool>(out + row, integerAt(list, low) == value);
  }
}

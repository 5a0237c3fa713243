// Arithmetic on doubles. It stops where finite operands give no finite result.
import { Rounding } from "./integers";
import { doubleAt, integerAt, isSet, setDouble, setInteger } from "./lanes";

/** src/expression/evaluate/doubles.ts has the same list. */
export enum Operator {
  Add = 0,
  Subtract = 1,
  Multiply = 2,
  Divide = 3,
  Remainder = 4,
}

export function isFault(operator: Operator, x: f64, y: f64): bool {
  return (Number.isFinite(x) && Number.isFinite(y)) || (operator >= Operator.Divide && y == 0 && !Number.isNaN(x));
}

export function calculateDoubles(out: usize, a: usize, b: usize, skip: usize, count: u32, operator: Operator): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const x = doubleAt(a, row);
    const y = doubleAt(b, row);
    let result: f64;
    if (operator == Operator.Multiply) result = x * y;
    else if (operator == Operator.Divide) result = x / y;
    else if (operator == Operator.Remainder) result = x % y;
    else result = operator == Operator.Add ? x + y : x - y;
    if (!Number.isFinite(result) && isFault(operator, x, y) && !isSet(skip, row)) return row;
    // Adding zero turns -0 into 0.
    setDouble(out, row, result + 0);
  }
  return count;
}

export function roundDouble(value: f64, rounding: Rounding): f64 {
  if (rounding == Rounding.Down) return floor(value);
  if (rounding == Rounding.Up) return ceil(value);
  if (rounding == Rounding.HalfEven) return nearest(value);
  const whole = trunc(value);
  return rounding == Rounding.HalfAway && abs(value - whole) >= 0.5 ? whole + copysign(1.0, value) : whole;
}

export function roundDoubles(out: usize, values: usize, count: u32, rounding: Rounding): void {
  for (let row: u32 = 0; row < count; row++) {
    setDouble(out, row, inline.always(roundDouble(doubleAt(values, row), rounding)) + 0);
  }
}

/** Divides integers by a power of ten that a double holds exactly. Stops at one that a double does not hold. */
export function divideSmallIntegers(out: usize, integers: usize, skip: usize, count: u32, divisor: f64): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const value = f64(integerAt(integers, row));
    if (divisor != 1 && abs(value) > f64.MAX_SAFE_INTEGER && !isSet(skip, row)) return row;
    setDouble(out, row, divisor == 1 ? value : value / divisor);
  }
  return count;
}

/** Makes integers of whole numbers that are each the sum of two doubles. Stops at one that does not fit. */
export function wholesToIntegers(out: usize, high: usize, low: usize, skip: usize, count: u32): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const value = doubleAt(high, row);
    if (abs(value) < 9.2e18) setInteger(out, row, i64(value) + i64(doubleAt(low, row)));
    else if (!isSet(skip, row)) return row;
  }
  return count;
}

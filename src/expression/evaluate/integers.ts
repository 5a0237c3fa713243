// Exact arithmetic on whole numbers, and so on the digits of decimals. The kernels work in 64 bits; a batch that
// outgrows them goes on in numbers of any size. NULLs are the caller's business.
import type { Whole } from "../../values/types.ts";
import * as whole from "../../values/whole.ts";
import type { Vector } from "../../vector/vector.ts";
import { type Compute, nonZero } from "../scalars/scalar.ts";
import { INTEGER } from "../tree.ts";
import { flatOf, integer, laneOf, type Operand } from "./operand.ts";
import { perRow } from "./per-row.ts";
import type { Rows } from "./rows.ts";

/** What a division gives, by the kernels' numbers. */
export const ROUNDINGS = { trunc: 0, floor: 1, ceil: 2, round: 3, "half to even": 4, remainder: 5 };

export type Rounding = keyof typeof ROUNDINGS;
type IntegerRounding = Exclude<Rounding, "half to even">;
type Loop = (out: number, a: number, b: number, skip: number, count: number, option: number) => number;

const WIDE_DIVISIONS: Record<IntegerRounding, (a: Whole, positive: Whole) => Whole> = {
  trunc: whole.quotient,
  floor: whole.divideDown,
  ceil: (a, b) => whole.negate(whole.divideDown(whole.negate(a), b)),
  round: whole.divideRounded,
  remainder: whole.remainder,
};

function calculate(a: Operand, b: Operand, rows: Rows, loop: Loop, wide: Compute, option = 0): Vector {
  if (a.kind !== "constant" || b.kind !== "constant") {
    const [left, right, out] = [laneOf(a, rows), laneOf(b, rows), rows.newLane()];
    const fits = left && right && loop(out, left, right, rows.skip, rows.length, option) === rows.length;
    if (fits) return flatOf(out, INTEGER, rows);
  }
  return perRow([a, b], rows, INTEGER, wide);
}

export const isInteger = (operand: Operand, value: number): boolean =>
  operand.kind === "constant" && operand.value === value;

export function addIntegers(a: Operand, b: Operand, rows: Rows): Vector {
  return isInteger(b, 0) ? (a as Vector) : calculate(a, b, rows, rows.exports.addIntegers, whole.addWholes);
}

export function subtractIntegers(a: Operand, b: Operand, rows: Rows): Vector {
  return calculate(a, b, rows, rows.exports.subtractIntegers, whole.subtractWholes);
}

export function multiplyIntegers(a: Operand, b: Operand, rows: Rows): Vector {
  return isInteger(b, 1) ? (a as Vector) : calculate(a, b, rows, rows.exports.multiplyIntegers, whole.multiplyWholes);
}

export function divideIntegers(a: Operand, b: Operand, rounding: IntegerRounding, rows: Rows): Vector {
  const wide = (x: Whole, y: Whole): Whole =>
    WIDE_DIVISIONS[rounding](nonZero(y) < 0 && rounding !== "remainder" ? whole.negate(x) : x, whole.absolute(y));
  const { exports } = rows;
  const loop: Loop = (...lanes) => (exports.divideAsDoubles(...lanes) ? rows.length : exports.divideIntegers(...lanes));
  return calculate(a, b, rows, loop, wide, ROUNDINGS[rounding]);
}

/** Multiplies by 10 to a power, and rounds if that is negative. */
export function shiftDigits(
  digits: Operand,
  exponent: number,
  rows: Rows,
  rounding: IntegerRounding = "round",
): Vector {
  const factor = integer(whole.powerOfTen(Math.abs(exponent)), rows);
  return exponent >= 0 ? multiplyIntegers(digits, factor, rows) : divideIntegers(digits, factor, rounding, rows);
}

/** The first value that is not from `low` to `high`, if there is one. */
export function firstOutside(numbers: Operand, low: Whole, high: Whole, rows: Rows): Whole | undefined {
  const lane = laneOf(numbers, rows);
  if (lane) {
    const [least, most] = [low < -(2n ** 63n) ? -(2n ** 63n) : low, high >= 2n ** 63n ? 2n ** 63n - 1n : high];
    const row = rows.exports.findOutside(lane, rows.skip, rows.length, BigInt(least), BigInt(most));
    return row < rows.length ? rows.arena.kernel.i64(lane, rows.length)[row] : undefined;
  }
  let found: Whole | undefined;
  perRow([numbers], rows, INTEGER, (value: Whole) => {
    if (value < low || value > high) found ??= value;
    return null;
  });
  return found;
}

// Arithmetic on doubles, and on quotients, which are pairs of them. NULLs are the caller's business.
import { decimalToDouble, doubleToDecimal, rescale } from "../../values/decimal.ts";
import { toWhole, type Whole } from "../../values/types.ts";
import { powerOfTen, subtractWholes } from "../../values/whole.ts";
import type { Vector } from "../../vector/vector.ts";
import { noFiniteResult, nonZero } from "../scalars/scalar.ts";
import { ExpressionError, faultOf } from "../sql-text.ts";
import { DOUBLE, INTEGER, QUOTIENT } from "../tree.ts";
import { ROUNDINGS, type Rounding } from "./integers.ts";
import { flatOf, laneOf, type Operand, type QuotientLanes, requireLane } from "./operand.ts";
import { perRow } from "./per-row.ts";
import type { Rows } from "./rows.ts";

/** By the kernels' numbers. */
const OPERATORS = ["+", "-", "*", "/", "%"];
/** The highest power of ten that a double holds exactly. */
const EXACT_SCALE = 22;
/** A pair of doubles has 31 digits, of which the last few may be rounding errors. */
const QUOTIENT_DIGITS = 24;

function fail(operator: string, lanes: number[], row: number, rows: Rows): never {
  const [a, b] = lanes.map((lane) => rows.arena.kernel.f64(lane, rows.length)[row]);
  if (operator === "/" || operator === "%") nonZero(b);
  throw noFiniteResult(operator, [a, b]);
}

export function calculateDoubles(operator: string, a: Operand, b: Operand, rows: Rows): Vector {
  const [left, right, out] = [requireLane(a, rows), requireLane(b, rows), rows.newLane()];
  const row = rows.exports.calculateDoubles(out, left, right, rows.skip, rows.length, OPERATORS.indexOf(operator));
  return row === rows.length ? flatOf(out, DOUBLE, rows) : fail(operator, [left, right], row, rows);
}

export function roundDoubles(doubles: Operand, rounding: Rounding, rows: Rows): Vector {
  const out = rows.newLane();
  rows.exports.roundDoubles(out, requireLane(doubles, rows), rows.length, ROUNDINGS[rounding]);
  return flatOf(out, DOUBLE, rows);
}

/** The doubles nearest to some decimals. */
export function digitsToDoubles(digits: Operand, scale: number, rows: Rows): Vector {
  const [lane, out] = [scale <= EXACT_SCALE && laneOf(digits, rows), rows.newLane()];
  const divisor = Number(powerOfTen(scale));
  if (lane && rows.exports.divideSmallIntegers(out, lane, rows.skip, rows.length, divisor) === rows.length) {
    return flatOf(out, DOUBLE, rows);
  }
  return perRow([digits], rows, DOUBLE, (value: Whole) => decimalToDouble(value, scale));
}

function newQuotients(rows: Rows): QuotientLanes {
  return { ...flatOf(rows.newLane(), QUOTIENT, rows), low: rows.newLane() };
}

/** A double that has no low part stands for the decimal that it prints as. */
export function asQuotients(doubles: Operand, rows: Rows): QuotientLanes {
  if ("low" in doubles) return doubles;
  const [data, low] = [requireLane(doubles, rows), rows.newLane()];
  const isConstant = doubles.kind === "constant";
  rows.exports.recoverDecimals(low, data, isConstant ? 1 : rows.length);
  if (isConstant) rows.exports.repeatFirst(low, rows.length);
  return { ...flatOf(data, QUOTIENT, rows), low };
}

export function keepFifteenDigits(doubles: Operand, rows: Rows): QuotientLanes {
  const out = newQuotients(rows);
  rows.exports.keepFifteenDigits(out.data, out.low, requireLane(doubles, rows), rows.length);
  return out;
}

export function digitsToQuotients(digits: Operand, scale: number, rows: Rows): QuotientLanes {
  const [lane, out] = [laneOf(digits, rows), newQuotients(rows)];
  if (lane) rows.exports.integersToQuotients(out.data, out.low, lane, rows.length);
  else {
    const nearest = (value: Whole): number => {
      if (Number.isFinite(Number(value))) return Number(value);
      throw new ExpressionError("This number has too many digits to be divided. Round it first.", "LIMIT");
    };
    const rest = (value: Whole): number => Number(subtractWholes(value, BigInt(Number(value))));
    [out.data, out.low] = [nearest, rest].map((part) => requireLane(perRow([digits], rows, DOUBLE, part), rows));
  }
  return shiftQuotients(out, -scale, rows);
}

/** Multiplies by 10 to a power. */
export function shiftQuotients(quotients: QuotientLanes, exponent: number, rows: Rows): QuotientLanes {
  if (exponent === 0) return quotients;
  const out = newQuotients(rows);
  rows.exports.shiftQuotients(out.data, out.low, quotients.data, quotients.low, rows.length, exponent);
  return out;
}

export function roundQuotients({ data, low }: QuotientLanes, rounding: Rounding, rows: Rows): QuotientLanes {
  const out = newQuotients(rows);
  rows.exports.roundQuotients(out.data, out.low, data, low, rows.length, ROUNDINGS[rounding]);
  return out;
}

export function calculateQuotients(operator: string, left: Operand, right: Operand, rows: Rows): QuotientLanes {
  const [a, b] = [asQuotients(left, rows), asQuotients(right, rows)];
  if (operator === "%") {
    const times = roundQuotients(calculateQuotients("/", a, b, rows), "trunc", rows);
    return calculateQuotients("-", a, calculateQuotients("*", times, b, rows), rows);
  }
  const out = newQuotients(rows);
  const lanes = [out.data, out.low, a.data, a.low, b.data, b.low] as const;
  const row = rows.exports.calculateQuotients(...lanes, rows.skip, rows.length, OPERATORS.indexOf(operator));
  return row === rows.length ? out : fail(operator, [a.data, b.data], row, rows);
}

/** The quotients of integers. */
export function divideExactly(a: Operand, b: Operand, rows: Rows): QuotientLanes {
  const [above, below, out] = [laneOf(a, rows), laneOf(b, rows), newQuotients(rows)];
  if (above && below && rows.exports.divideToQuotients(out.data, out.low, above, below, rows.skip, rows.length))
    return out;
  return calculateQuotients("/", digitsToQuotients(a, 0, rows), digitsToQuotients(b, 0, rows), rows);
}

/** Makes integers of whole numbers. */
export function wholesToIntegers(wholes: Operand, rows: Rows): Vector {
  const { data, low } = asQuotients(wholes, rows);
  const out = rows.newLane();
  const fits = rows.exports.wholesToIntegers(out, data, low, rows.skip, rows.length) === rows.length;
  if (fits) return flatOf(out, INTEGER, rows);
  const parts = [data, low].map((lane) => flatOf(lane, DOUBLE, rows));
  return perRow(parts, rows, INTEGER, (high: number, rest: number) => {
    if (!Number.isFinite(high)) throw faultOf("out of range", `${high} is no integer or decimal.`);
    if (Math.abs(high) < 10 ** QUOTIENT_DIGITS) return toWhole(BigInt(high) + BigInt(Math.round(rest)));
    // A short decimal, such as 0.5 or 1e30, is known to any number of places.
    const { digits, scale } = doubleToDecimal(high);
    const printed = rescale(digits, scale, 0);
    if (Math.abs(Number(subtractWholes(printed, BigInt(high))) - rest) <= Math.abs(high) * 1e-29) return printed;
    const remedy = "Keep fewer places, or divide last, as in round(a * 100.0 / b, 30).";
    throw new ExpressionError(`A quotient is known to ${QUOTIENT_DIGITS} digits. ${remedy}`, "LIMIT");
  });
}

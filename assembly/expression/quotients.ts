// Quotients of exact numbers, as sums of a high and a low double, which together have 31 digits (Dekker's method).
// That is enough to tell a true tie, such as 29 / 200 * 100, from a number beside one.
import { isFault, Operator, roundDouble } from "./doubles";
import { Rounding } from "./integers";
import { doubleAt, integerAt, isSet, setDouble } from "./lanes";

/** Each function here returns a high part, and leaves the low part in this. */
export let rest: f64 = 0;

const SPLITTER: f64 = 134217729;
/** Differences below this share of a number are rounding errors. */
const NOISE: f64 = 1e-28;
/** The errors that a subtraction of much larger numbers may have left in a number near 1. */
const LEAST_NOISE: f64 = 1e-20;
const MAX_EXPONENT = 300;
const POWERS = memory.data(16 * (MAX_EXPONENT + 1), 16);

function join(high: f64, low: f64): f64 {
  const sum = Number.isFinite(low) ? high + low : high;
  rest = Number.isFinite(low) ? low - (sum - high) : 0;
  return sum + 0;
}

function productError(a: f64, b: f64): f64 {
  const aTop = a * SPLITTER - (a * SPLITTER - a);
  const bTop = b * SPLITTER - (b * SPLITTER - b);
  return aTop * bTop - a * b + aTop * (b - bTop) + (a - aTop) * bTop + (a - aTop) * (b - bTop);
}

export function add(a: f64, aLow: f64, b: f64, bLow: f64): f64 {
  const sum = a + b;
  const ofB = sum - a;
  const result = inline.always(join(sum, a - (sum - ofB) + (b - ofB) + aLow + bLow));
  return abs(result) < abs(a) * NOISE ? join(0, 0) : result;
}

export function multiply(a: f64, aLow: f64, b: f64, bLow: f64): f64 {
  return inline.always(join(a * b, productError(a, b) + a * bLow + aLow * b));
}

function divide(a: f64, aLow: f64, b: f64, bLow: f64): f64 {
  const first = a / b;
  return inline.always(join(first, (a - first * b - productError(first, b) + aLow - first * bLow) / b));
}

/** Multiplies by 10 to a power. */
function shift(high: f64, low: f64, exponent: i32): f64 {
  if (exponent == 0) return join(high, low);
  if (load<f64>(POWERS) == 0) listPowers();
  const at = POWERS + (min(abs(exponent), MAX_EXPONENT) << 4);
  if (exponent > 0) return multiply(high, low, load<f64>(at), load<f64>(at, 8));
  return divide(high, low, load<f64>(at), load<f64>(at, 8));
}

function listPowers(): void {
  let power = join(1, 0);
  for (let exponent = 0; exponent <= MAX_EXPONENT; exponent++) {
    store<f64>(POWERS + (exponent << 4), power);
    store<f64>(POWERS + (exponent << 4), rest, 8);
    power = multiply(power, rest, 10, 0);
  }
}

function round(high: f64, low: f64, rounding: Rounding): f64 {
  // The fraction has the sign of the number, so it rounds as the number does.
  const whole = trunc(high);
  const wholeLow = whole == high ? roundDouble(low, high < 0 ? Rounding.Up : Rounding.Down) : 0;
  let fraction = high - whole + (low - wholeLow);
  const half = nearest(fraction * 2) / 2;
  const residue = whole == high ? low - (wholeLow + half) : high - whole - half + low;
  if (abs(residue) <= abs(high) * NOISE + (high == fraction && half == 0 ? 0 : LEAST_NOISE)) fraction = half;
  else if (fraction == half) fraction += copysign(0.25, residue);
  return join(whole, wholeLow + roundDouble(fraction, rounding));
}

function put(out: usize, outLow: usize, row: u32, high: f64): void {
  setDouble(out, row, high);
  setDouble(outLow, row, rest);
}

export function integersToQuotients(out: usize, outLow: usize, integers: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const value = integerAt(integers, row);
    put(out, outLow, row, inline.always(join(f64(value & ~0xffffffff), f64(u32(value)))));
  }
}

/** Whether a double is whole or at the edge of its range, so that its decimal digits are taken as they are. */
function isPlain(value: f64): bool {
  return !(abs(value) > 1e-280 && abs(value) < 1e280) || (value == trunc(value) && abs(value) <= f64.MAX_SAFE_INTEGER);
}

/** The power of ten of a number's first digit, or one less. */
function exponentOf(value: f64): i32 {
  return ((i32(reinterpret<u64>(abs(value)) >> 52) - 1023) * 78913) >> 18;
}

/** As PostgreSQL makes a numeric of a double. */
export function keepFifteenDigits(out: usize, outLow: usize, values: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const value = doubleAt(values, row);
    if (isPlain(value)) put(out, outLow, row, join(value, 0));
    else {
      let places = 14 - exponentOf(value);
      if (abs(shift(value, 0, places)) >= 1e15) places--;
      const digits = shift(value, 0, places);
      put(out, outLow, row, shift(round(digits, rest, Rounding.HalfAway), 0, -places));
    }
  }
}

/** The low part that makes a double the shortest decimal that reads back as it, as 0.1 for 0.1. */
function decimalRest(value: f64): f64 {
  if (isPlain(value)) return 0;
  const exponent = exponentOf(value);
  for (let places = 13 - exponent; places <= 16 - exponent; places++) {
    const digits = shift(value, 0, places);
    const gap = nearest(digits) - digits - rest;
    const low = ((gap - nearest(gap)) / digits) * value;
    if (value + low == value) return low;
  }
  return 0;
}

/** The low part that makes a double the decimal of up to 15 digits that it stands for, if there is one. */
export function restOfShortDecimal(value: f64): f64 {
  if (isPlain(value)) return 0;
  const digits = shift(value, 0, 13 - exponentOf(value));
  const low = ((nearest(digits) - digits - rest) / digits) * value;
  return value + low == value ? low : 0;
}

/** Takes a sum for a decimal of about 12 digits if it misses one by the rounding of its terms, as thirds may. */
export function settle(sum: f64): f64 {
  if (isPlain(sum)) return sum;
  const places = 11 - exponentOf(sum);
  const short = shift(nearest(shift(sum, 0, places)), 0, -places);
  return abs(short - sum) <= abs(sum) * f64.EPSILON ? short : sum;
}

export function recoverDecimals(outLow: usize, values: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) setDouble(outLow, row, decimalRest(doubleAt(values, row)));
}

/** Rounds doubles as the decimals that they print as, so that 1.005 gives 1.01 at two places. */
export function roundAtPlaces(out: usize, values: usize, count: u32, places: i32, rounding: Rounding): void {
  const factor = shift(1, 0, places);
  const isFactorExact = places >= 0 && rest == 0;
  for (let row: u32 = 0; row < count; row++) {
    const value = doubleAt(values, row);
    // The digits only settle a value that is within a rounding error of the divide.
    const below = inline.always(roundDouble(value * factor * (1 - 4 * f64.EPSILON), rounding));
    const above = inline.always(roundDouble(value * factor * (1 + 4 * f64.EPSILON), rounding));
    let result = below / factor + 0;
    if (below != above || !isFactorExact) {
      const moved = shift(value, decimalRest(value), places);
      const whole = round(moved, rest, rounding);
      result = shift(whole, rest, -places);
    }
    // A number that overflows when its point moves has no digits there to drop.
    setDouble(out, row, Number.isFinite(result) ? result : value);
  }
}

export function calculateQuotients(
  out: usize,
  outLow: usize,
  a: usize,
  aLow: usize,
  b: usize,
  bLow: usize,
  skip: usize,
  count: u32,
  operator: Operator,
): u32 {
  for (let row: u32 = 0; row < count; row++) {
    const x = doubleAt(a, row);
    const xLow = doubleAt(aLow, row);
    const y = doubleAt(b, row);
    const yLow = doubleAt(bLow, row);
    let result: f64;
    if (operator == Operator.Divide) result = inline.always(divide(x, xLow, y, yLow));
    else if (operator == Operator.Multiply) result = inline.always(multiply(x, xLow, y, yLow));
    else result = operator == Operator.Add ? add(x, xLow, y, yLow) : add(x, xLow, -y, -yLow);
    if (!Number.isFinite(result) && isFault(operator, x, y) && !isSet(skip, row)) return row;
    put(out, outLow, row, result);
  }
  return count;
}

export function shiftQuotients(out: usize, outLow: usize, a: usize, aLow: usize, count: u32, exponent: i32): void {
  for (let row: u32 = 0; row < count; row++) {
    put(out, outLow, row, shift(doubleAt(a, row), doubleAt(aLow, row), exponent));
  }
}

export function roundQuotients(out: usize, outLow: usize, a: usize, aLow: usize, count: u32, rounding: Rounding): void {
  for (let row: u32 = 0; row < count; row++) {
    put(out, outLow, row, round(doubleAt(a, row), doubleAt(aLow, row), rounding));
  }
}

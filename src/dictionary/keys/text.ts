// Dates and decimals are kept as text whose byte order is their own order.
import { TriecubeError } from "../../errors.ts";
import { describeValue } from "../../kernel/utf8.ts";

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;
/** A decimal's exponent is stored in three digits, with this added. */
const EXPONENT_BIAS = 500;
const NEGATIVE = "-";
const ZERO = "0";
const POSITIVE = "1";
/** Ends a negative decimal's digits, so that -0.12 comes after -0.123. */
const AFTER_DIGITS = ":";

export function refuseKey(value: unknown, expected: string): never {
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `${describeValue(value)} is not ${expected}. Convert it or leave it out.`,
  );
}

/** `YYYY-MM-DD`, from the same or from a `Date` at midnight UTC. Any other time of day could mean either of two days. */
export function dateToText(value: unknown): string {
  const date = typeof value === "string" ? new Date(`${value}T00:00Z`) : value;
  const iso = date instanceof Date && !Number.isNaN(date.getTime()) ? date.toISOString() : "";
  const day = iso.slice(0, 10);
  if (iso === `${day}T00:00:00.000Z` && (date === value || day === value)) return day;
  return refuseKey(value, "a date: YYYY-MM-DD, or a Date at midnight UTC");
}

const complement = (digits: string): string => digits.replace(/\d/g, (digit) => String(9 - Number(digit)));

/** A sign, the exponent that puts the point before the first digit, and the digits without zeros at either end. */
export function decimalToText(value: unknown): string {
  const match = ["string", "number", "bigint"].includes(typeof value) ? DECIMAL.exec(String(value)) : null;
  const [, sign, whole = "", fraction = "", power = "0"] = match ?? [];
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (all && first < 0) return ZERO;
  const exponent = whole.length - first + Number(power);
  if (!all || Math.abs(exponent) >= EXPONENT_BIAS) refuseKey(value, "a decimal between 1e-500 and 1e499 in size");
  let end = all.length;
  while (all[end - 1] === "0") end--;
  const magnitude = String(exponent + EXPONENT_BIAS).padStart(3, "0") + all.slice(first, end);
  return sign === "-" ? NEGATIVE + complement(magnitude) + AFTER_DIGITS : POSITIVE + magnitude;
}

/** Plain notation, with no zeros after the last digit of a fraction. */
export function textToDecimal(text: string): string {
  if (text === ZERO) return text;
  const isNegative = text[0] === NEGATIVE;
  const magnitude = isNegative ? complement(text.slice(1, -1)) : text.slice(1);
  const exponent = Number(magnitude.slice(0, 3)) - EXPONENT_BIAS;
  const digits = "0".repeat(Math.max(1 - exponent, 0)) + magnitude.slice(3).padEnd(exponent, "0");
  const point = Math.max(exponent, 1);
  return `${isNegative ? "-" : ""}${digits.slice(0, point)}${point < digits.length ? "." : ""}${digits.slice(point)}`;
}

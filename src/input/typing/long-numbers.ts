// Reads the numbers that have too many digits for the kernel, which has checked their spelling.
import { type Decimal, isRoundedByDouble, parseDecimal, rescale } from "../../values/decimal.ts";
import { MAX_STORED_DIGITS } from "../../values/type-names.ts";
import type { Whole } from "../../values/types.ts";
import { absolute, powerOfTen } from "../../values/whole.ts";

const NEGATIVE = /^[-−(]|-$/;

/** A number as JavaScript spells one. */
export function plainSpelling(spelling: string, decimalMark: string): string {
  const text = spelling.trim();
  const size = text.replace(decimalMark === "." ? /[^\d.e+-]|^-|-$/gi : /[^\d,e+-]|^-|-$/gi, "").replace(",", ".");
  return NEGATIVE.test(text) ? `-${size}` : size;
}

/** A number's digits at a scale, unless that drops some or makes more than `precision`. */
export function digitsAt(plain: string, precision: number, scale: number): Whole | undefined {
  const number = parseDecimal(plain);
  if (!number) return undefined;
  const digits = rescale(number.digits, number.scale, scale);
  const isExact = number.scale <= scale || rescale(digits, scale, number.scale) === number.digits;
  return isExact && absolute(digits) < powerOfTen(precision) ? digits : undefined;
}

/** Whether a double would round a number of more than 18 digits. */
export function losesDigits(plain: string): boolean {
  const number = plain.length > MAX_STORED_DIGITS ? parseDecimal(plain) : undefined;
  const count = ({ digits }: Decimal): number => String(absolute(digits)).replace(/0+$/, "").length;
  return number !== undefined && count(number) > MAX_STORED_DIGITS && isRoundedByDouble(number);
}

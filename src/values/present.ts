import type { Bitmap } from "../bitmap/bitmap.ts";
import { formatDate, formatTimestamp } from "./calendar.ts";
import { decimalToDouble, doubleToDecimal, formatDecimal, rescale } from "./decimal.ts";
import { formatInterval } from "./interval.ts";
import type { DataType, Interval, TypedValues, Value, Whole } from "./types.ts";
import { zoneOf } from "./zones.ts";

/** A value as users get it. */
export type ResultValue = null | string | number | bigint | boolean | Bitmap | ResultValue[];

/** Every decimal of up to 15 digits survives the trip through a double. */
const ALWAYS_EXACT = 1e15;
/** Past this many different values, remembering their text costs more than it saves. */
const MAX_REMEMBERED = 1 << 16;

/** The text of a value that is not NULL, as a cast to text gives it. */
export function formatValue(value: Value, type: DataType): string {
  switch (type.kind) {
    case "date":
      return formatDate(value as number);
    case "timestamp":
      return formatTimestamp(zoneOf(type).toLocal(value as Whole));
    case "decimal":
      return formatDecimal(value as Whole, type.scale);
    case "interval":
      return formatInterval(value as Interval);
    case "double":
      return type.quotient && Number.isFinite(value) ? formatPlain(value as number) : formatDouble(value as number);
    default:
      return String(value);
  }
}

function formatPlain(value: number): string {
  const { digits, scale } = doubleToDecimal(value);
  return formatDecimal(digits, scale);
}

/** As PostgreSQL prints it, which turns to an exponent sooner than JavaScript does. */
function formatDouble(value: number): string {
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-4 && size < 1e15)) return String(value);
  return value.toExponential().replace(/e([+-])(\d)$/, (_, sign, digit) => `e${sign}0${digit}`);
}

/**
 * A column as users get it: dates, timestamps and intervals as text, and numbers as `number`s if all of them are exact
 * as such, else as `bigint`s or decimal strings. The result may be the column's own array.
 */
export function present({ type, values }: TypedValues): ResultValue[] {
  switch (type.kind) {
    case "date":
    case "timestamp":
    case "interval":
      return formatAll(values, type);
    case "integer":
      return presentWholes(values as (Whole | null)[]);
    case "decimal":
      if (type.scale === 0) return presentWholes(values as (Whole | null)[]);
      if (!values.every((digits) => digits === null || survivesAsDouble(digits as Whole, type.scale))) {
        return formatAll(values, type);
      }
      return values.map((digits) => (digits === null ? null : decimalToDouble(digits as Whole, type.scale)));
    case "array":
      return presentArrays(values as (Value[] | null)[], type.element);
    default:
      return values as ResultValue[];
  }
}

function presentWholes(values: (Whole | null)[]): ResultValue[] {
  if (!values.some((value) => typeof value === "bigint")) return values;
  return values.map((value) => (value === null ? null : BigInt(value)));
}

function survivesAsDouble(digits: Whole, scale: number): boolean {
  if (digits < ALWAYS_EXACT && digits > -ALWAYS_EXACT && scale < 300) return true;
  const double = decimalToDouble(digits, scale);
  if (Math.abs(double) > Number.MAX_SAFE_INTEGER) return false;
  const printed = doubleToDecimal(double);
  return printed.scale <= scale && rescale(printed.digits, printed.scale, scale) === digits;
}

function formatAll(values: Value[], type: DataType): ResultValue[] {
  const texts = new Map<Value, string>();
  return values.map((value) => {
    if (value === null) return null;
    if (texts.size === MAX_REMEMBERED) return formatValue(value, type);
    let text = texts.get(value);
    if (text === undefined) {
      text = formatValue(value, type);
      texts.set(value, text);
    }
    return text;
  });
}

/** The elements of all the arrays are one column, so that they agree on how numbers look. */
function presentArrays(arrays: (Value[] | null)[], element: DataType): ResultValue[] {
  const items = present({ type: element, values: arrays.flatMap((array) => array ?? []) });
  let end = 0;
  return arrays.map((array) => {
    if (array === null) return null;
    end += array.length;
    return items.slice(end - array.length, end);
  });
}

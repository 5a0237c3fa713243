// How a value of one type becomes one of another.
import { dayOf, MICROS_PER_SECOND, parseTimestamp } from "../values/calendar.ts";
import { type Decimal, doubleToDecimal, parseDecimal, rescale, scaleOf } from "../values/decimal.ts";
import { formatValue } from "../values/present.ts";
import { isNumeric, typeName } from "../values/type-names.ts";
import { type DataType, toWhole, type Value, type Whole } from "../values/types.ts";
import { absolute, add, powerOfTen } from "../values/whole.ts";
import { widener } from "../values/widen.ts";
import { zoneNamed } from "../values/zones.ts";
import { parseInterval } from "./interval-text.ts";
import { ExpressionError, quoted } from "./sql-text.ts";

/** Converts a value that is not NULL, or throws. */
export type Converter = (value: Value) => Value;

/** The precision of computed decimals, which limits nothing. */
const NOMINAL_PRECISION = 38;
const FLOAT = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const ARRAY_ITEM = /\s*(?:"((?:[^"\\]|\\.)*)"\s*|([^\s",{}\\][^",{}\\]*)),/gsy;
const EXAMPLES: Partial<Record<DataType["kind"], string>> = {
  date: "2026-01-31",
  timestamp: "2026-01-31 23:59:59",
  interval: "1 month 2 days",
};

const unchanged: Converter = (value) => value;

export function unreadable(text: string, type: DataType, location?: number): ExpressionError {
  const example = EXAMPLES[type.kind];
  const remedy = example ? ` Write it like '${example}'.` : "";
  return new ExpressionError(`${quoted(text)} is not a valid ${type.kind}.${remedy}`, "INVALID_SQL", location);
}

/** Absent if no cast leads from one type to the other. Text with an offset is converted into `zone`. */
export function converter(from: DataType, to: DataType, zone = "UTC"): Converter | undefined {
  if (from.kind === "unknown") return unchanged;
  if (from.kind === "array" && to.kind === "array") {
    const convert = converter(from.element, to.element, zone);
    return convert && ((items) => (items as Value[]).map((item) => (item === null ? null : convert(item))));
  }
  if (from.kind === "text" && to.kind === "array") {
    const convert = converter({ kind: "array", element: from }, to, zone);
    return convert && ((text) => convert(parseArray(text as string)));
  }
  if (from.kind === "array" || from.kind === "bitmap") return from.kind === to.kind ? unchanged : undefined;
  if (to.kind === "array" || to.kind === "bitmap") return undefined;
  if (to.kind === "text") return (value) => formatValue(value, from);
  if (from.kind === "text") return (text) => fromText(text as string, to, zone);
  if (isNumeric(from) && isNumeric(to)) return betweenNumbers(from, to);
  if (from.kind === to.kind) return unchanged;
  if (from.kind === "date" && to.kind === "timestamp") return widener(from, to);
  if (from.kind === "timestamp" && to.kind === "date") return (micros) => dayOf(micros as Whole);
  if (from.kind === "boolean" && to.kind === "integer") return Number;
  return isNumeric(from) && to.kind === "boolean" ? (number) => number !== 0 : undefined;
}

/** Reads PostgreSQL's text for an array, such as `{a,"b c",NULL}`. */
export function parseArray(text: string): (string | null)[] {
  const body = /^\{(.*)\}$/s.exec(text.trim())?.[1].trim();
  if (body === "") return [];
  const items = [...`${body ?? ""},`.matchAll(ARRAY_ITEM)];
  if (body === undefined || items.reduce((length, [item]) => length + item.length, 0) <= body.length) {
    throw new ExpressionError(`${quoted(text)} is not a valid array. Write it like '{a,"b c"}'.`);
  }
  return items.map(([, inQuotes, bare]) => {
    if (inQuotes !== undefined) return inQuotes.replace(/\\(.)/gs, "$1");
    return /^null$/i.test(bare.trim()) ? null : bare.trim();
  });
}

function betweenNumbers(from: DataType, to: DataType): Converter {
  if (to.kind === "double") return widener(from, to) ?? unchanged;
  if (from.kind !== "double") return (digits) => fitDecimal({ digits: digits as Whole, scale: scaleOf(from) }, to);
  return (value) => {
    if (!Number.isFinite(value)) throw new ExpressionError(`${value} cannot be cast to ${typeName(to)}.`);
    const double = value as number;
    return to.kind === "decimal" ? fitDecimal(doubleToDecimal(double), to) : toWhole(BigInt(roundHalfToEven(double)));
  };
}

function roundHalfToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

function fitDecimal({ digits, scale }: Decimal, to: DataType): Whole {
  const fitted = rescale(digits, scale, scaleOf(to));
  if (to.kind === "decimal" && to.precision < NOMINAL_PRECISION && absolute(fitted) >= powerOfTen(to.precision)) {
    throw new ExpressionError(
      `${formatValue(fitted, to)} does not fit ${typeName(to)}. Raise the precision, or compute with ::double.`,
    );
  }
  return fitted;
}

function fromText(text: string, to: DataType, zone: string): Value {
  const value = read(text.trim(), to, zone);
  if (value === undefined) throw unreadable(text, to);
  return value;
}

function read(text: string, to: DataType, zone: string): Value | undefined {
  switch (to.kind) {
    case "boolean":
      if (/^(t|true|y|yes|on|1)$/i.test(text)) return true;
      return /^(f|false|n|no|off|0)$/i.test(text) ? false : undefined;
    case "double":
      if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
      if (/^nan$/i.test(text)) return Number.NaN;
      return FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) + 0 : undefined;
    case "decimal": {
      const decimal = parseDecimal(text);
      return decimal && fitDecimal(decimal, to);
    }
    case "date":
    case "timestamp": {
      const { micros, offsetSeconds } = parseTimestamp(text) ?? {};
      if (micros === undefined) return undefined;
      if (to.kind === "date") return dayOf(micros);
      if (offsetSeconds === undefined) return micros;
      return zoneNamed(zone).toLocal(add(micros, -offsetSeconds * MICROS_PER_SECOND));
    }
    case "interval":
      return parseInterval(text);
    default:
      return /^[+-]?\d+$/.test(text) ? parseDecimal(text)?.digits : undefined;
  }
}

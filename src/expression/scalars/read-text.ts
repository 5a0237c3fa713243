// Casts from text.
import { dayOf, MICROS_PER_SECOND, parseTimestamp } from "../../values/calendar.ts";
import { doubleToDecimal, parseDecimal, rescale } from "../../values/decimal.ts";
import { formatValue } from "../../values/present.ts";
import { MAX_DECLARED_DIGITS, typeName } from "../../values/type-names.ts";
import type { DataType, Value, Whole } from "../../values/types.ts";
import { absolute, addWholes, powerOfTen } from "../../values/whole.ts";
import { isZone, zoneNamed, zoneOf } from "../../values/zones.ts";
import { type ExpressionError, faultOf, quoted } from "../sql-text.ts";
import { parseInterval } from "./interval-text.ts";

const FLOAT = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const ARRAY_ITEM = /\s*(?:"((?:[^"\\]|\\.)*)"\s*|([^\s",{}\\][^",{}\\]*)),/gsy;
const ENDS_WITH_ZONE = /^(.{8,40}) ([a-z]+\/[\w/+-]+)$/i;
/** A double keeps this many digits of any decimal. */
const DOUBLE_DIGITS = 15;
const EXAMPLES: Partial<Record<DataType["kind"], string>> = {
  date: "2026-01-31",
  timestamp: "2026-01-31 23:59:59",
  interval: "1 month 2 days",
};

export function unreadable(text: string, type: DataType, location?: number): ExpressionError {
  const example = EXAMPLES[type.kind];
  const remedy = example ? ` Write it like '${example}'.` : "";
  return faultOf("invalid text", `${quoted(text)} is not a valid ${type.kind}.${remedy}`, location);
}

export function tooManyDigits(digits: Whole, type: DataType): ExpressionError {
  const remedy = "Raise the precision, or compute with ::double.";
  return faultOf("out of range", `${formatValue(digits, type)} does not fit ${typeName(type)}. ${remedy}`);
}

/** Reads PostgreSQL's text for an array, such as `{a,"b c",NULL}`. */
export function parseArray(text: string): (string | null)[] {
  const body = /^\{(.*)\}$/s.exec(text.trim())?.[1].trim();
  if (body === "") return [];
  const items = [...`${body ?? ""},`.matchAll(ARRAY_ITEM)];
  if (body === undefined || items.reduce((length, [item]) => length + item.length, 0) <= body.length) {
    throw faultOf("invalid text", `${quoted(text)} is not a valid array. Write it like '{a,"b c"}'.`);
  }
  return items.map(([, inQuotes, bare]) => {
    if (inQuotes !== undefined) return inQuotes.replace(/\\(.)/gs, "$1");
    return /^null$/i.test(bare.trim()) ? null : bare.trim();
  });
}

/** The timestamp of a type for a clock reading, which is on the type's own clock unless it came with an offset. */
export function timestampOf(clock: Whole, offsetSeconds: number | undefined, type: DataType): Whole {
  if (offsetSeconds === undefined) return zoneOf(type).toInstant(clock);
  const instant = addWholes(clock, -offsetSeconds * MICROS_PER_SECOND);
  return type.kind === "timestamp" && type.clock ? zoneNamed(type.zone ?? "UTC").toLocal(instant) : instant;
}

function readTimestamp(text: string, type: DataType): Whole | undefined {
  const [, time = text, zone] = ENDS_WITH_ZONE.exec(text) ?? [];
  const { micros, offsetSeconds } = parseTimestamp(time) ?? {};
  if (micros === undefined || (zone && !isZone(zone))) return undefined;
  if (type.kind === "date") return dayOf(micros);
  return zone ? timestampOf(zoneNamed(zone).toInstant(micros), 0, type) : timestampOf(micros, offsetSeconds, type);
}

function readDouble(text: string, isExact: boolean): number | undefined {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return Number.NaN;
  const value = FLOAT.test(text) ? Number(text) + 0 : Number.NaN;
  if (!Number.isFinite(value)) return undefined;
  const written = isExact && text.length > DOUBLE_DIGITS && parseDecimal(text);
  if (!written) return value;
  const { digits, scale } = doubleToDecimal(value);
  if (rescale(digits, scale, written.scale) === written.digits) return value;
  throw faultOf(
    "out of range",
    `${quoted(text)} has too many digits for a numeric with no scale. Give one, as in numeric(38, 2).`,
  );
}

/** Absent if the text does not spell a value of the type. */
export function readText(given: string, type: DataType): Value | undefined {
  const text = given.trim();
  switch (type.kind) {
    case "boolean":
      if (/^(t|true|y|yes|on|1)$/i.test(text)) return true;
      return /^(f|false|n|no|off|0)$/i.test(text) ? false : undefined;
    case "double":
      return readDouble(text, type.quotient === true);
    case "decimal": {
      const decimal = parseDecimal(text);
      const digits = decimal && rescale(decimal.digits, decimal.scale, type.scale);
      const isLimited = digits !== undefined && type.precision < MAX_DECLARED_DIGITS;
      if (isLimited && absolute(digits) >= powerOfTen(type.precision)) throw tooManyDigits(digits, type);
      return digits;
    }
    case "date":
    case "timestamp":
      return readTimestamp(text, type);
    case "interval":
      return parseInterval(text);
    case "text":
      return given;
    default:
      if (!/^[+-]?\d+$/.test(text)) return undefined;
      return text.length <= DOUBLE_DIGITS ? Number(text) + 0 : parseDecimal(text)?.digits;
  }
}

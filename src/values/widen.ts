import { joinTimestamp } from "./calendar.ts";
import { decimalToDouble, rescale, scaleOf } from "./decimal.ts";
import { isNumeric, isQuotient, isTemporal, MAX_STORED_DIGITS, sameType } from "./type-names.ts";
import type { ColumnType, DataType, Value, Whole } from "./types.ts";
import { isWide, wideDecimal } from "./wide-decimal.ts";
import { zoneOf } from "./zones.ts";

const precisionOf = (type: DataType): number => (type.kind === "decimal" ? type.precision : MAX_STORED_DIGITS);

/**
 * The narrowest type that takes values of both, if there is one. It sees types alone: whether every value still fits
 * 64 bits, or a double, is for the caller to check.
 */
export function widen(a: ColumnType, b: ColumnType): ColumnType | undefined;
export function widen(a: DataType, b: DataType): DataType | undefined;
export function widen(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === "unknown") return b;
  if (b.kind === "unknown") return a;
  if (sameType(a, b)) return isWide(b) ? b : a;
  if (a.kind === "array" && b.kind === "array") {
    const element = widen(a.element, b.element);
    return element && { kind: "array", element };
  }
  if (isTemporal(a) && isTemporal(b)) return timeRank(b) > timeRank(a) ? b : a;
  if (!isNumeric(a) || !isNumeric(b)) return undefined;
  const doubles = [a, b].filter(({ kind }) => kind === "double");
  if (doubles.length > 0) return doubles.every(isQuotient) ? doubles[0] : { kind: "double" };
  if (a.kind !== "decimal" && b.kind !== "decimal") return { kind: "integer" };
  const scale = Math.max(scaleOf(a), scaleOf(b));
  if (isWide(a) || isWide(b)) return wideDecimal(scale);
  const whole = Math.max(precisionOf(a) - scaleOf(a), precisionOf(b) - scaleOf(b));
  const most = Math.max(MAX_STORED_DIGITS, precisionOf(a), precisionOf(b));
  return { kind: "decimal", precision: Math.min(most, whole + scale), scale };
}

/** A date becomes a clock reading, that an instant, and an instant is rather shown in a zone than in UTC. */
function timeRank(type: DataType): number {
  if (type.kind !== "timestamp") return 0;
  return type.clock ? 1 : type.zone ? 3 : 2;
}

/** Turns a value that is not NULL into one of a wider type. Absent when the value stays as it is. */
export function widener(from: DataType, to: DataType): ((value: Value) => Value) | undefined {
  const [fromScale, toScale] = [scaleOf(from), scaleOf(to)];
  if (from.kind === "date" && to.kind === "timestamp") {
    return (days) => zoneOf(to).toInstant(joinTimestamp(days as number, 0));
  }
  if (from.kind !== "double" && to.kind === "double") return (digits) => decimalToDouble(digits as Whole, fromScale);
  return fromScale === toScale ? undefined : (digits) => rescale(digits as Whole, fromScale, toScale);
}

/** The same values in a wider type; `values` itself if they do not change. */
export function widenValues(values: Value[], from: DataType, to: DataType): Value[] {
  const convert = widener(from, to);
  return convert ? values.map((value) => (value === null ? null : convert(value))) : values;
}

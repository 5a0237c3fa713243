import { joinTimestamp } from "./calendar.ts";
import { decimalToDouble, rescale, scaleOf } from "./decimal.ts";
import { isNumeric, isTemporal, MAX_STORED_DIGITS, sameType } from "./type-names.ts";
import type { ColumnType, DataType, Value, Whole } from "./types.ts";

const wholeDigits = (type: ColumnType): number =>
  type.kind === "decimal" ? type.precision - type.scale : MAX_STORED_DIGITS;

/**
 * The narrowest type that takes values of both, if there is one. It sees types alone: whether every value still fits
 * 64 bits, or a double, is for the caller to check.
 */
export function widen(a: ColumnType, b: ColumnType): ColumnType | undefined {
  if (a.kind === "unknown") return b;
  if (b.kind === "unknown" || sameType(a, b)) return a;
  if (isTemporal(a) && isTemporal(b)) return { kind: "timestamp" };
  if (!isNumeric(a) || !isNumeric(b)) return undefined;
  if (a.kind === "double" || b.kind === "double") return { kind: "double" };
  if (a.kind !== "decimal" && b.kind !== "decimal") return { kind: "integer" };
  const scale = Math.max(scaleOf(a), scaleOf(b));
  const precision = Math.min(MAX_STORED_DIGITS, Math.max(wholeDigits(a), wholeDigits(b)) + scale);
  return { kind: "decimal", precision, scale };
}

/** Turns a value that is not NULL into one of a wider type. Absent when the value stays as it is. */
export function widener(from: DataType, to: DataType): ((value: Value) => Value) | undefined {
  const [fromScale, toScale] = [scaleOf(from), scaleOf(to)];
  if (from.kind === "date" && to.kind === "timestamp") return (days) => joinTimestamp(days as number, 0);
  if (from.kind !== "double" && to.kind === "double") return (digits) => decimalToDouble(digits as Whole, fromScale);
  return fromScale === toScale ? undefined : (digits) => rescale(digits as Whole, fromScale, toScale);
}

/** The same values in a wider type; `values` itself if they do not change. */
export function widenValues(values: Value[], from: DataType, to: DataType): Value[] {
  const convert = widener(from, to);
  return convert ? values.map((value) => (value === null ? null : convert(value))) : values;
}

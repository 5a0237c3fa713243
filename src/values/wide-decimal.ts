// A decimal column whose digits outgrow 64 bits is *wide*. Its values are packed as text that sorts as they do, so
// dictionaries and pages hold them as they hold any text. docs/format/segment.md has the spelling.
import { MAX_DECLARED_DIGITS } from "./type-names.ts";
import { type ColumnType, type DataType, toWhole, type Whole } from "./types.ts";

/** A column may have all its digits before the point on one day, and after it on another. */
export const MAX_WIDE_DIGITS = 2 * MAX_DECLARED_DIGITS;

/** The text starts with this plus the number of digits, or minus it for a negative value, in three digits. */
const MIDDLE = 500;

export const isWide = (type: DataType): boolean => type.kind === "decimal" && type.wide === true;

export function wideDecimal(scale: number, precision = MAX_DECLARED_DIGITS): ColumnType {
  return { kind: "decimal", precision, scale, wide: true };
}

/** What a negative value is counted up from, so that the least comes first. */
const offsetOf = (length: number): bigint => 10n ** BigInt(length);

export function toSortableText(digits: Whole): string {
  const text = String(digits);
  if (digits >= 0) return `${MIDDLE + text.length}${text}`;
  const length = text.length - 1;
  return `${MIDDLE - length}${String(offsetOf(length) + BigInt(digits)).padStart(length, "0")}`;
}

export function fromSortableText(text: string): Whole {
  const rest = BigInt(text.slice(3));
  return toWhole(text < String(MIDDLE) ? rest - offsetOf(text.length - 3) : rest);
}

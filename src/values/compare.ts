import { TriecubeError } from "../errors.ts";
import { intervalLength } from "./interval.ts";
import type { DataType, Interval, Value } from "./types.ts";

/** Negative, zero or positive, for two values of one type that are not NULL. */
export type Comparator = (a: Value, b: Value) => number;

/** Moves surrogates, which stand for the highest code points, above the other UTF-16 units. */
const codePointRank = (unit: number): number => (unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit);

/** Orders text by code point, as its UTF-8 bytes sort. */
export function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const left = a.charCodeAt(i);
    const right = b.charCodeAt(i);
    if (left !== right) return codePointRank(left) - codePointRank(right);
  }
  return a.length - b.length;
}

/** Also orders bigints and booleans. As in SQL, NaN equals itself and is greater than every number. */
function compareNumbers(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return a === b ? 0 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function compareArrays(a: Value[], b: Value[], compare: Comparator): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = a[i] === null || b[i] === null ? Number(a[i] === null) - Number(b[i] === null) : compare(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

function refuseBitmap(): never {
  throw new TriecubeError("INVALID_SQL", "Bitmaps cannot be compared, sorted or grouped. Use bitmap_count on them.");
}

export function comparator(type: DataType): Comparator {
  switch (type.kind) {
    case "text":
      return compareText as Comparator;
    case "interval":
      return (a, b) => compareNumbers(identityOf(a) as number, identityOf(b) as number);
    case "array": {
      const compare = comparator(type.element);
      return (a, b) => compareArrays(a as Value[], b as Value[], compare);
    }
    case "bitmap":
      return refuseBitmap();
    default:
      return compareNumbers as Comparator;
  }
}

/** A key for a `Map` or `Set`: values of one type have the same one exactly when they are equal. */
export function identityOf(value: Value): string | number | bigint | boolean | null {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return JSON.stringify(value.map((item) => (item === null ? null : `${identityOf(item)}`)));
  return "months" in value ? intervalLength(value as Interval) : refuseBitmap();
}

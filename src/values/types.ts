import type { Bitmap } from "../bitmap/bitmap.ts";

/** The type of a stored column. `unknown` is a column that has held only NULLs. */
export type ColumnType =
  /** `id` marks ids, which are read in one spelling: `101.0` as `101`. */
  | { kind: "text"; id?: true }
  | { kind: "integer" | "boolean" | "date" | "uint32" | "unknown" }
  /** A `quotient` comes from dividing exact numbers. It is held as a double, and rounds as the decimal it stands for. */
  | { kind: "double"; quotient?: true }
  /** An instant that is shown on the clock of `zone`, or else of UTC. With `clock`, a clock reading in no zone. */
  | { kind: "timestamp"; zone?: string; clock?: true }
  /** A `wide` column has values whose digits pass 64 bits. That changes how it is stored, and not what it means. */
  | { kind: "decimal"; precision: number; scale: number; wide?: true };

/** The type of an expression. */
export type DataType =
  | ColumnType
  | { kind: "interval" }
  | { kind: "array"; element: DataType }
  /** `column` is the distinct column that the ids came from; only ids of one `dictionary` can be combined. */
  | { kind: "bitmap"; column: string; dictionary: string };

/** A whole number: a `number` when that is exact, else a `bigint`, so that equal values are identical. */
export type Whole = number | bigint;

export interface Interval {
  months: number;
  days: number;
  microseconds: number;
}

/**
 * A value inside the engine. An integer is a `Whole`; a decimal is the `Whole` of its digits, without the point; a date
 * is days since 1970; a timestamp is the `Whole` microseconds since 1970.
 */
export type Value = null | string | number | bigint | boolean | Interval | Bitmap | Value[];

/** A column of values. */
export interface TypedValues {
  type: DataType;
  values: Value[];
}

/** A compiled expression over named columns. */
export interface RowExpression {
  type: DataType;
  /** The columns that it reads, by their names in the schema. */
  columns: string[];
  /** `inputs` follows `columns`, with `length` values in each. Neither side changes the arrays afterwards. */
  evaluate(inputs: Value[][], length: number): Value[];
}

export function toWhole(value: bigint): Whole {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

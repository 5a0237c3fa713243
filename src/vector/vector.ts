// The columns that a query works on. `data` and `nulls` are addresses in the query kernel's memory.
import type { DataType, Value } from "../values/types.ts";
import type { CodeBook } from "./code-book.ts";

/** The rows that a source aims to put in a batch: enough to hide JavaScript's share, few enough to stay in cache. */
export const BATCH_ROWS = 16_384;

/** The rows of a batch that is known to have no long text, which halves JavaScript's share again. */
export const LONG_BATCH_ROWS = 2 * BATCH_ROWS;

/** The most text that a vector of several rows may take to make. See `BatchTooLarge`. */
export const BATCH_TEXT_BYTES = 8 * 2 ** 20;

/** The longest text that each row of a long batch can have, and still be read at once. */
export const LONG_BATCH_VALUE_BYTES = (2 * BATCH_TEXT_BYTES) / LONG_BATCH_ROWS;

/** In a list of row numbers, stands for a NULL, as on the missing side of an outer join. */
export const NO_ROW = 0xffffffff;

interface Sized {
  type: DataType;
  length: number;
}

/**
 * One value for each row.
 * - `int64`: an integer, a decimal's digits, a date's days or a timestamp's microseconds.
 * - `double`: 8 bytes.
 * - `boolean`: a byte, 0 or 1.
 * - `text`: a span of 8 bytes, which is the address of its UTF-8 and then its length. Spans may share bytes.
 */
export interface FlatVector extends Sized {
  kind: "int64" | "double" | "boolean" | "text";
  data: number;
  /** A byte for each row, 1 for NULL; or 0 if no row is. A NULL row's data may be any number, or any valid span. */
  nulls: number;
}

/** A 32-bit code for each row: 0 for NULL, and `k` for value `k - 1` of the book. */
export interface CodedVector extends Sized {
  kind: "coded";
  data: number;
  book: CodeBook;
}

/** Integers from 0 up to `bound`, such as dense ids, in 32 bits each: 0 for NULL, else the integer plus one. */
export interface IdVector extends Sized {
  kind: "id";
  data: number;
  bound: number;
}

export interface ConstantVector extends Sized {
  kind: "constant";
  value: Value;
}

/** Bitmaps, arrays and intervals; and integers, decimals or timestamps of which one needs over 64 bits. */
export interface BoxedVector extends Sized {
  kind: "boxed";
  values: Value[];
}

/** The kind is only an encoding: one column may have another in each batch. A vector is never changed once made. */
export type Vector = FlatVector | CodedVector | IdVector | ConstantVector | BoxedVector;

/** Some rows, by the names of their columns. It is valid until its source is asked for the next. */
export interface Batch {
  length: number;
  columns: ReadonlyMap<string, Vector>;
}

/** Thrown by work on several rows that would make over `BATCH_TEXT_BYTES` of text. Its caller retries with fewer. */
export class BatchTooLarge extends Error {}

/** The flat kind that holds a type's values, if there is one. */
export function flatKindOf({ kind }: DataType): FlatVector["kind"] | undefined {
  if (kind === "text" || kind === "double" || kind === "boolean") return kind;
  return kind === "array" || kind === "bitmap" || kind === "interval" ? undefined : "int64";
}

/** The bytes of `data` for each row. */
export function widthOf(kind: (FlatVector | CodedVector | IdVector)["kind"]): 1 | 4 | 8 {
  return kind === "boolean" ? 1 : kind === "coded" || kind === "id" ? 4 : 8;
}

export function isFlat(vector: Vector): vector is FlatVector {
  return "nulls" in vector;
}

export function constantVector(value: Value, type: DataType, length: number): ConstantVector {
  return { kind: "constant", type, length, value };
}

/** Some consecutive rows, with no copy. */
export function sliceVector<Kind extends Vector>(vector: Kind, start: number, end: number): Kind {
  const length = end - start;
  if (length === vector.length) return vector;
  if (vector.kind === "constant") return { ...vector, length };
  if (vector.kind === "boxed") return { ...vector, length, values: vector.values.slice(start, end) };
  const data = vector.data + start * widthOf(vector.kind);
  if (!isFlat(vector)) return { ...vector, length, data };
  return { ...vector, length, data, nulls: vector.nulls && vector.nulls + start };
}

export function mapColumns(batch: Batch, length: number, change: (vector: Vector) => Vector): Batch {
  const columns = new Map<string, Vector>();
  for (const [name, vector] of batch.columns) columns.set(name, change(vector));
  return { length, columns };
}

export function sliceBatch(batch: Batch, start: number, end: number): Batch {
  if (end - start === batch.length) return batch;
  return mapColumns(batch, end - start, (vector) => sliceVector(vector, start, end));
}

// The columns of a request's result. They are typed arrays outside any kernel, and become vectors a batch at a time.
import { unpack } from "../../values/packed.ts";
import type { DataType, Value } from "../../values/types.ts";
import type { CodeBook } from "../../vector/code-book.ts";
import { vectorOf, vectorOfPacked } from "../../vector/convert.ts";
import type { Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";

/** `nulls` has a byte of 1 for each NULL. Bitmaps, booleans and sums past 64 bits are plain values. */
export type ResultColumn =
  { codes: Uint32Array; book: CodeBook } | { numbers: BigInt64Array | Float64Array; nulls?: Uint8Array } | Value[];

/** The groups from `start` up to `end`. */
export function resultVector(column: ResultColumn, type: DataType, start: number, end: number, arena: Arena): Vector {
  if (Array.isArray(column)) return vectorOf(column.slice(start, end), type, arena);
  if ("codes" in column) {
    return {
      kind: "coded",
      type,
      length: end - start,
      data: arena.put(column.codes.subarray(start, end)),
      book: column.book,
    };
  }
  const nulls = column.nulls ? arena.put(column.nulls.subarray(start, end)) : 0;
  return { ...vectorOfPacked(column.numbers.subarray(start, end), type, arena), nulls };
}

export function resultValues(column: ResultColumn): Value[] {
  if (Array.isArray(column)) return column;
  if ("codes" in column) return Array.from(column.codes, (code) => (code === 0 ? null : column.book.values[code - 1]));
  return unpack(column.numbers, { kind: "integer" }).map((number, group) => (column.nulls?.[group] ? null : number));
}

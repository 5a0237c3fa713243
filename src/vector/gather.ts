// Picks rows of vectors, and spells out their encodings.

import { bytesAt, ColumnBuffer } from "../kernel/utf8-column.ts";
import type { Value } from "../values/types.ts";
import { isWide } from "../values/wide-decimal.ts";
import { CodeBook } from "./code-book.ts";
import { valuesOf, vectorOf, vectorOfPacked } from "./convert.ts";
import {
  type Batch,
  type BoxedVector,
  type CodedVector,
  type FlatVector,
  isFlat,
  mapColumns,
  NO_ROW,
  sliceVector,
  type Vector,
  widthOf,
} from "./vector.ts";
import type { Arena } from "./workspace.ts";

/** The address of some 32-bit row numbers. */
export interface RowList {
  rows: number;
  length: number;
  /** Whether a row may be `NO_ROW`. */
  hasGaps?: boolean;
  /** The first row, if the others follow it one by one. Picking them then needs no copy. */
  start?: number;
}

/** A list of ascending rows. Rows that are ordered by day and id often leave one run. */
function ascending(rows: number, length: number, { kernel }: Arena): RowList {
  const listed = kernel.u32(rows, length);
  return { rows, length, start: listed[length - 1] - listed[0] === length - 1 ? listed[0] : undefined };
}

/** The listed rows. Text is not copied, so the result lasts only as long as `vector` does. */
export function gather(vector: Vector, list: RowList, arena: Arena): Vector {
  const { rows, length, hasGaps, start } = list;
  if (start !== undefined) return sliceVector(vector, start, start + length);
  if (vector.kind === "constant") {
    if (!hasGaps || vector.value === null) return { ...vector, length };
    const codes = Uint32Array.from(arena.kernel.u32(rows, length), (row) => Number(row !== NO_ROW));
    return {
      kind: "coded",
      type: vector.type,
      length,
      data: arena.put(codes),
      book: new CodeBook(vector.type, [vector.value]),
    };
  }
  if (vector.kind === "boxed") {
    const values = Array.from(arena.kernel.u32(rows, length), (row) => (row === NO_ROW ? null : vector.values[row]));
    return { ...vector, length, values };
  }
  const width = widthOf(vector.kind);
  const data = arena.allocate(width * length);
  arena.exports.gatherValues(vector.data, width, rows, length, data);
  if (!isFlat(vector) || !(vector.nulls || hasGaps)) return { ...vector, length, data };
  const nulls = arena.allocate(length);
  return { ...vector, length, data, nulls: arena.exports.gatherNulls(vector.nulls, rows, length, nulls) ? nulls : 0 };
}

export function gatherBatch(batch: Batch, list: RowList, arena: Arena): Batch {
  return mapColumns(batch, list.length, (vector) => gather(vector, list, arena));
}

/** The rows at which a condition is true. */
export function trueRows(condition: Vector, arena: Arena): RowList {
  const { data, nulls, length } = flatten(condition, arena) as FlatVector;
  const rows = arena.allocate(4 * length);
  const count = condition.type.kind === "unknown" ? 0 : arena.exports.listTrueRows(data, nulls, length, rows);
  return ascending(rows, count, arena);
}

/** A book's values, where row `k` is code `k + 1`. */
export function bookVector(book: CodeBook, arena: Arena): FlatVector | BoxedVector {
  const { packed, type } = book;
  return packed && !isWide(type) ? vectorOfPacked(packed, type, arena) : vectorOf(book.values, type, arena);
}

/** For a book that is too large to copy for the sake of one batch. */
function lookUpEach(vector: CodedVector, arena: Arena): FlatVector | BoxedVector {
  const { book, type, length } = vector;
  if (!book.packed || !("offsets" in book.packed) || isWide(book.type))
    return vectorOf(valuesOf(vector, arena), type, arena);
  const nulls = arena.allocateZeroed(length);
  const [codes, flags] = [arena.kernel.u32(vector.data, length), arena.kernel.u8(nulls, length)];
  const { offsets } = book.packed;
  const text = new ColumnBuffer(
    length,
    codes.reduce((sum, code) => sum + (code && offsets[code] - offsets[code - 1]), 0),
  );
  for (let row = 0; row < length; row++) {
    if (codes[row] === 0) {
      flags[row] = 1;
      text.push(text.byteLength);
    } else {
      const bytes = bytesAt(book.packed, codes[row] - 1);
      text.bytes.set(bytes, text.byteLength);
      text.push(text.byteLength + bytes.length);
    }
  }
  return { ...vectorOfPacked(text.column, type, arena), nulls };
}

/** The same values as a flat vector, unless they can only be boxed. */
export function flatten(vector: Vector, arena: Arena): FlatVector | BoxedVector {
  const { type, length } = vector;
  switch (vector.kind) {
    case "id": {
      const [data, nulls] = [arena.allocate(8 * length), arena.allocate(length)];
      const hasNull = arena.exports.idsToIntegers(vector.data, length, data, nulls);
      return { kind: "int64", type, length, data, nulls: hasNull ? nulls : 0 };
    }
    case "constant": {
      const one = vectorOf([vector.value], type, arena);
      if (one.kind === "boxed") return { ...one, length, values: new Array<Value>(length).fill(vector.value) };
      return gather(one, { rows: arena.allocateZeroed(4 * length), length }, arena) as FlatVector;
    }
    case "coded": {
      if (vector.book.size > (vector.book.packed ? 16 : 1) * length) return lookUpEach(vector, arena);
      const rows = arena.allocate(4 * length);
      arena.exports.addToEach(vector.data, -1, length, rows);
      const values = { ...bookVector(vector.book, arena), type };
      return gather(values, { rows, length, hasGaps: true }, arena) as FlatVector | BoxedVector;
    }
    case "boxed":
      return vectorOf(vector.values, type, arena);
    default:
      return vector;
  }
}

/** The rows from `start` up to `end`. */
export function rowRange(start: number, end: number, arena: Arena): RowList {
  const rows = arena.allocate(4 * (end - start));
  arena.exports.fillSequence(start, 1, end - start, rows);
  return { rows, length: end - start };
}

/** Picks from 32-bit numbers, such as other rows, at an address. */
export function gatherNumbers(numbers: number, { rows, length, start }: RowList, arena: Arena): number {
  if (start !== undefined) return numbers + 4 * start;
  const picked = arena.allocate(4 * length);
  arena.exports.gatherValues(numbers, 4, rows, length, picked);
  return picked;
}

/** The rows whose byte is zero. */
export function unflaggedRows(flags: number, length: number, arena: Arena): RowList {
  const rows = arena.allocate(4 * length);
  return ascending(rows, arena.exports.listTrueRows(0, flags, length, rows), arena);
}

/** The rows whose 32-bit number is not `unwanted`. */
export function rowsWithout(numbers: number, length: number, unwanted: number, arena: Arena): RowList {
  const rows = arena.allocate(4 * length);
  return ascending(rows, arena.exports.listRowsWith(numbers, length, unwanted, false, rows), arena);
}

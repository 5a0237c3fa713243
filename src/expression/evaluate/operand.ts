// What the nodes of an expression pass to each other: vectors, and two forms that only exist between nodes.
import { fits64Bits } from "../../values/packed.ts";
import type { DataType, Interval, Value, Whole } from "../../values/types.ts";
import { valuesOf } from "../../vector/convert.ts";
import { flatten } from "../../vector/gather.ts";
import {
  BATCH_TEXT_BYTES,
  BatchTooLarge,
  constantVector,
  type FlatVector,
  flatKindOf,
  isFlat,
  type Vector,
} from "../../vector/vector.ts";
import { ExpressionError } from "../sql-text.ts";
import { BOOLEAN, type Call, INTEGER } from "../tree.ts";
import type { Marks, Rows } from "./rows.ts";

/** A quotient whose `data` is the double nearest to it. */
export interface QuotientLanes extends FlatVector {
  /** What `data` leaves over, as doubles. */
  low: number;
  /** The integers that were divided, if that is how it came about. */
  ratio?: [Vector, Vector];
}

/** Intervals as integers, which spares an object for each row. */
export interface IntervalLanes {
  kind: "interval";
  type: DataType;
  length: number;
  nulls: Marks;
  /** Months, days and microseconds. */
  parts(): Vector[];
  /** Their whole length in microseconds, if there are no months and it is known without the parts. */
  span?: Vector;
}

export type Operand = Vector | QuotientLanes | IntervalLanes;

/** Computes a call from the values of its arguments. */
export type Implementation = (args: Operand[], rows: Rows, call: Call) => Operand;

export function flatOf(data: number, type: DataType, { length }: Rows, nulls: Marks = 0): FlatVector {
  return { kind: flatKindOf(type) ?? "int64", type, length, data, nulls };
}

export function truthsOf(marks: Marks, rows: Rows, nulls: Marks = 0): FlatVector {
  return flatOf(rows.bytesOf(marks), BOOLEAN, rows, nulls);
}

export function integer(value: Whole, { length }: Rows): Vector {
  return constantVector(value, INTEGER, length);
}

export function isNullOperand(operand: Operand): boolean {
  return operand.kind === "constant" && operand.value === null;
}

/** Spells out codes and ids. */
export function decoded(operand: Operand, rows: Rows): Operand {
  const isEncoded = operand.kind === "coded" || operand.kind === "id" || operand.kind === "boxed";
  return isEncoded ? flatten(operand, rows.arena) : operand;
}

/** The address of a value for each row, unless they can only be boxed. NULLs are the caller's business. */
export function laneOf(operand: Operand, rows: Rows): number | undefined {
  if (operand.kind === "interval" || operand.kind === "boxed") return undefined;
  if (operand.kind !== "constant") return (flatten(operand, rows.arena) as Partial<FlatVector>).data;
  const { value, type } = operand;
  const kind = flatKindOf(type);
  if (kind === "boolean") return value ? rows.not(0) : rows.bytesOf(0);
  if (kind === undefined || (kind === "int64" && value !== null && !fits64Bits(value as Whole))) return undefined;
  const { kernel } = rows.arena;
  const lane = rows.newLane();
  if (kind === "int64") kernel.i64(lane, 1)[0] = BigInt((value as Whole) ?? 0);
  else if (kind === "double") kernel.f64(lane, 1)[0] = value as number;
  else {
    const { data } = flatten({ ...operand, length: 1 }, rows.arena) as FlatVector;
    kernel.bytes.copyWithin(lane, data, data + 8);
  }
  rows.exports.repeatFirst(lane, rows.length);
  return lane;
}

/** For doubles, text, booleans, times and positions, which never need to be boxed. */
export function requireLane(operand: Operand, rows: Rows): number {
  const lane = laneOf(operand, rows);
  if (lane !== undefined) return lane;
  throw new ExpressionError("A number here is too large: it must fit 64 bits.", "LIMIT", undefined, "out of range");
}

export function nullsOf(operand: Operand, rows: Rows): Marks {
  switch (operand.kind) {
    case "constant":
      return operand.value === null ? rows.not(0) : 0;
    case "boxed":
      return operand.values.includes(null)
        ? rows.arena.put(new Uint8Array(operand.values.map((value) => Number(value === null))))
        : 0;
    case "id": {
      const marks = rows.newMarks();
      rows.exports.markCodeRange(marks, operand.data, rows.length, 0, 1);
      return marks;
    }
    case "coded":
      return nullsOf(operand.book.packed ? { ...operand, kind: "id", bound: 0 } : decoded(operand, rows), rows);
    default:
      return operand.nulls;
  }
}

/** The rows at which a condition has a value, true or false. */
export function rowsWhere(condition: Operand, value: boolean, rows: Rows): Marks {
  if (condition.kind === "constant") return condition.value === value ? rows.not(0) : 0;
  const { data, nulls } = decoded(condition, rows) as FlatVector;
  const truths = rows.andNot(data, nulls);
  return value ? truths : rows.not(rows.or(truths, nulls));
}

/** Makes some more rows NULL. */
function withNulls(operand: Operand, nulls: Marks, rows: Rows): Operand {
  if (!nulls) return operand;
  const plain = operand.kind === "interval" || operand.kind === "boxed" ? operand : flatten(operand, rows.arena);
  if (plain.kind !== "boxed") return { ...plain, nulls: rows.or(plain.nulls, nulls) };
  const marks = rows.arena.kernel.u8(nulls, rows.length);
  return { ...plain, values: plain.values.map((value, row) => (marks[row] ? null : value)) };
}

function boxIntervals(intervals: IntervalLanes, rows: Rows): Value[] {
  const [months, days, micros] = intervals.parts().map((part) => valuesOf(part, rows.arena));
  const absent = rows.arena.kernel.u8(rows.bytesOf(rows.or(intervals.nulls, rows.skipped)), rows.length);
  return months.map((_, row) => {
    if (absent[row]) return null;
    const interval = { months: months[row], days: days[row], microseconds: micros[row] };
    if (typeof months[row] !== "bigint" && typeof days[row] !== "bigint" && typeof micros[row] !== "bigint") {
      return interval as Interval;
    }
    throw new ExpressionError("This gives an interval that is too long.", "LIMIT");
  });
}

/** The form in which operators take it. */
export function asVector(operand: Operand, rows: Rows): Vector {
  const { type, length } = operand;
  if (operand.kind === "interval") return { kind: "boxed", type, length, values: boxIntervals(operand, rows) };
  return "low" in operand ? flatOf(operand.data, type, rows, operand.nulls) : operand;
}

/** Refuses to copy more text than a batch may hold. Spans can share bytes, so that may be far more than is there. */
export function requireTextRoom({ data, nulls, length }: FlatVector, rows: Rows): void {
  if (length > 1 && rows.exports.spanBytes(data, nulls, length) > 2 * BATCH_TEXT_BYTES) throw new BatchTooLarge();
}

/** One value for each row. */
export function rowValues(operand: Operand, rows: Rows): Value[] {
  const isLargeBook = operand.kind === "coded" && operand.book.packed && operand.book.size > 16 * rows.length;
  const vector = asVector(isLargeBook ? decoded(operand, rows) : operand, rows);
  if (isFlat(vector) && vector.kind === "text") requireTextRoom(vector, rows);
  return valuesOf(vector, rows.arena);
}

/** Makes a function give NULL where an argument is NULL. `compute` gets no codes, and skips those rows. */
export function nullOnNull(compute: Implementation): Implementation {
  return (given, rows, call) => {
    if (given.some(isNullOperand)) return constantVector(null, call.type, rows.length);
    const args = given.map((arg) => decoded(arg, rows));
    const nulls = args.reduce((marks, arg) => rows.or(marks, nullsOf(arg, rows)), 0);
    return withNulls({ ...compute(args, rows.skipping(nulls), call), type: call.type }, nulls, rows);
  };
}

// What a query asks of the row table. A request is plain data, so that it can be printed and sent to another thread.
import { type Expression, keyOf } from "../../expression/tree.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { DayRange, SegmentEntry } from "../segment/segment.ts";

/** A condition that the scan applies itself, passing over the segments and pages that cannot meet it. */
export type RowFilter = { column: string } & (
  | /** Any condition on one dimension or derived column. It sees the time column as the start of its grain. */
  { kind: "dimension"; condition: Expression }
  /** Of a column held as 64-bit integers, in its type's own units. Both ends are included, and NULL fails. */
  | { kind: "range"; least: bigint; greatest: bigint }
  /** Of a column of numbers, and only as the last filter: it drops rows that `limit` others come before. */
  | { kind: "contenders"; limit: number; descending: boolean; nullsFirst: boolean }
  /** Of text. It only saves work: some values that do not start so may pass too. */
  | { kind: "prefix"; prefix: string }
  /** Of a distinct column: the ids from `from` up to, but without, `to`. NULL counts as -1. */
  | { kind: "idRange"; from: number; to: number }
  /** Of a distinct column: the ids in an ascending list or, with `not`, outside it. NULL passes only with `nulls`. */
  | { kind: "ids"; ids: Uint32Array; not?: boolean; nulls?: boolean }
);

/** Equal for the same filters in any order. Of a list of ids it has only the length, and of a bitmap nothing. */
export function keyOfFilters(filters: RowFilter[]): string {
  const describe = (filter: RowFilter): string =>
    filter.kind === "dimension"
      ? keyOf(filter.condition)
      : JSON.stringify(Object.values(filter).map((part) => String(part instanceof Uint32Array ? part.length : part)));
  return [...new Set(filters.map(describe))].sort().join(" and ");
}

/** In a request's columns, stands for the time column as the start of its grain, which is far cheaper to read. */
export const GRAIN = "\0grain";

export interface RowRequest {
  /** Names among `rowColumns(schema)`, or `GRAIN`. A global distinct column comes as its ids, and any other as its values. */
  columns: string[];
  filters: RowFilter[];
  /** Only this one of `count` consecutive, about equal parts of the rows. */
  share?: { index: number; count: number };
  /** Set if an earlier query made much the same request, of just these segments or of others. Indexes then pay. */
  askedBefore?: "of these rows" | "of others";
}

/** Rows that a request would read, but whose segments cannot give them. */
export interface RowGap {
  days: DayRange[];
  /** Whether some of the rows have no day. */
  undated: boolean;
  /** The column that they lack. Absent if they have no row table at all. */
  column?: string;
}

/** One version of a cube, as plain data. With its store, it is all that another thread needs to scan it. */
export interface RowSource {
  /** The store's folder or URL, for messages. */
  location: string;
  schema: CubeSchema;
  segments: readonly SegmentEntry[];
  published?: boolean;
}

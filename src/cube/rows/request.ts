// What a query asks of the row table. A request is plain data, so that it can be printed and sent to another thread.
import type { Expression } from "../../expression/tree.ts";
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import type { Batch } from "../../vector/vector.ts";
import type { Workspace } from "../../vector/workspace.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { DayRange, SegmentEntry } from "../segment/segment.ts";

/** A condition that the scan applies itself, passing over the segments and pages that cannot meet it. */
export type RowFilter = { column: string } & (
  | /** Any condition on one dimension or derived column. It sees the time column as the start of its grain. */
  { kind: "dimension"; condition: Expression }
  /** Of a column held as 64-bit integers, in its type's own units. Both ends are included, and NULL fails. */
  | { kind: "range"; least: bigint; greatest: bigint }
  /** Of text. It only saves work: some values that do not start so may pass too. */
  | { kind: "prefix"; prefix: string }
  /** Of a distinct column: the ids from `from` up to, but without, `to`. NULL counts as -1. */
  | { kind: "idRange"; from: number; to: number }
  /** Of a distinct column: the ids in an ascending list or, with `not`, outside it. NULL passes only with `nulls`. */
  | { kind: "ids"; ids: Uint32Array; not?: boolean; nulls?: boolean }
);

export interface RowRequest {
  /** Names among `rowColumns(schema)`. A global distinct column comes as its ids, and any other as its values. */
  columns: string[];
  filters: RowFilter[];
  /** Only this one of `count` consecutive, about equal parts of the rows. */
  share?: { index: number; count: number };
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

export interface ScanContext {
  workspace: Workspace;
  checkpoint: Checkpoint;
}

/** The rows of one version of a cube. */
export interface RowTable {
  readonly source: RowSource;
  /** How many rows the cube has. */
  readonly count: number;
  /** About how many rows the days of a request have. */
  estimate(request: RowRequest): Promise<number>;
  /** What keeps a request from being answered, if anything does. */
  gap(request: RowRequest): Promise<RowGap | undefined>;
  /**
   * The rows that pass every filter, by day, then by main id, then by time. Segments that share a day follow each other,
   * each in that order. It throws UNANSWERABLE, naming the days and what reloads them, if the request has a gap.
   */
  scan(request: RowRequest, context: ScanContext): AsyncGenerator<Batch>;
}

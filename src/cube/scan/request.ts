import type { Expression } from "../../expression/tree.ts";
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import type { TypedValues, Value } from "../../values/types.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { RowTable } from "../rows/row-table.ts";
import type { ResultColumn } from "./result-columns.ts";

/** What to compute for each group. `filters` narrow the rows further, as SQL's FILTER does. */
export type Aggregate = { filters?: Expression[] } & (
  | { kind: "rows" }
  /** Of a measure. A sum has the measure's scale and is exact at any size. */
  | { kind: "count" | "sum" | "min" | "max"; column: string }
  /** Of a distinct column: how many ids, their `Bitmap`, or whether a row had a NULL id. */
  | { kind: "distinct" | "ids" | "nullId"; column: string }
);

/**
 * One grouped read of a cube. Expressions read dimensions and derived columns only, and see the time column as the
 * start of its grain.
 */
export interface AggregateRequest {
  /** Rows count if all of these are true. */
  filters: Expression[];
  keys: Expression[];
  aggregates: Aggregate[];
  /** Whether the result may be only some of the groups, with `rest` for the others. */
  inParts?: boolean;
}

/** What a request read from one segment. */
export interface SegmentRead {
  /** `YYYY-MM-DD..YYYY-MM-DD`, or `null` when the cube has no time column. */
  days: string | null;
  /** All the dimensions, if the row table stood in for a cuboid. */
  cuboid: string[];
  /** Set if it did: each row was then a cell. */
  rowTable?: true;
  cells: number;
}

/** How a request was answered. */
export interface ReadReport {
  segments: SegmentRead[];
  /** The cells that passed the filters. */
  cells: number;
  /** The ids that went into unions. */
  ids: number;
  /** Whether every distinct count came from stored counts, with no roll-up. */
  storedCounts: boolean;
}

/** One row for each group that has rows, in no set order; exactly one row if there are no keys. */
export interface AggregateResult {
  groups: number;
  /** The groups of each pass: a column for each key, then one for each aggregate. */
  parts: { length: number; columns: ResultColumn[] }[];
  /** Reading the rest adds to it. */
  report: ReadReport;
  /** Reads further groups. */
  rest?(): Promise<AggregateResult>;
}

/** One version of one cube, as SQL sees it. */
export interface CubeTable {
  readonly schema: CubeSchema;
  readonly rows: RowTable;
  aggregate(request: AggregateRequest, checkpoint?: Checkpoint): Promise<AggregateResult>;
  /** The newest stored copy of a lookup, in the order of its schema's `columns`. */
  lookup(name: string): Promise<TypedValues[]>;
  /** How many ids a distinct column's dictionary has: 0 if it has none. */
  idCount(column: string): number;
  /** Some ids, among which are those of a distinct column's `count` least values, or of its greatest. */
  extremeIds(column: string, count: number, greatest: boolean): Promise<Uint32Array>;
  /** The original values of a distinct column's ids. */
  decode(column: string, ids: Uint32Array): Promise<Value[]>;
  /** The same in bulk, for a column that has a dictionary. */
  decodePacked(column: string, ids: Uint32Array): Promise<PackedValues>;
  /** The ids of a distinct column's values, `null` for one that has none. */
  encode(column: string, values: Value[]): Promise<(number | null)[]>;
}

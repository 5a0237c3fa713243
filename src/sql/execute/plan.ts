// The physical plan: what to run, as plain data that can be printed or sent to another thread.
// Columns go by names that are unique in a plan. A column of dense ids is a column of integers.
import type { Expression } from "../../expression/tree.ts";
import type { DataType, Value } from "../../values/types.ts";
import type { PortableBatch } from "../../vector/portable.ts";
import type * as Cube from "./cube/nodes.ts";

export interface PlanColumn {
  name: string;
  type: DataType;
}

export interface NamedExpression {
  name: string;
  expression: Expression;
}

export interface SortKey {
  expression: Expression;
  descending: boolean;
  nullsFirst: boolean;
}

/** Aggregates skip NULLs, except `array_agg` and `first`. */
export type AggregateFunction =
  /** With no argument it counts rows; with several, the rows where none is NULL, or all if `withNulls`. */
  | { kind: "count"; withNulls?: boolean }
  /** A sum is exact, with its argument's scale. An average is a double. `min` and `max` also take booleans. */
  | { kind: "sum" | "avg" | "min" | "max" }
  /** The value of the first row by `order`, or of any row. */
  | { kind: "first" }
  /** With `continuous`, the argument is a double. */
  | { kind: "percentile"; fraction: number; continuous: boolean; descending: boolean }
  /** Of doubles. `root` gives the standard deviation. With two arguments, it is their covariance. */
  | { kind: "variance"; sample: boolean; root: boolean }
  /** The most frequent value, and of those the first in order. */
  | { kind: "mode"; descending: boolean }
  /** The arguments are text: the value and the separator before it. */
  | { kind: "string_agg" }
  | { kind: "array_agg" }
  /** The arguments are a time, as any 64-bit integer, and each step's condition. `window` has the time's unit. */
  | { kind: "window_funnel"; window: number; strictIncrease: boolean }
  /** A double: how long the first attempt to reach `step`, from 1, took. It is in seconds for a timestamp. */
  | { kind: "window_funnel_time"; window: number; strictIncrease: boolean; step: number }
  /** The bitmap of ids, which are integers. */
  | { kind: "bitmap_agg" }
  /** Of bitmaps. Over no rows they give the empty set, or 0. */
  | { kind: "bitmap_union" | "bitmap_union_count" | "bitmap_intersect" };

export interface AggregateCall extends PlanColumn {
  function: AggregateFunction;
  args: Expression[];
  distinct?: boolean;
  /** The arguments are evaluated only where it is true. */
  filter?: Expression;
  /** For `first`, `string_agg` and `array_agg`. */
  order?: SortKey[];
}

/** One end of a window's frame. */
export type FrameEdge =
  /** So many rows, or groups of peers, after the current one. Unbounded is an infinite number of rows. */
  | { unit: "rows" | "peers"; offset: number }
  /** Where `key`, which is the window's order in the type of `limit`, passes the current row's `limit`. */
  | { unit: "range"; key: SortKey; limit: Expression };

export type WindowFunction =
  | { kind: "row_number" | "rank" | "dense_rank" | "percent_rank" | "cume_dist" | "ntile" }
  | { kind: "lag" | "lead" }
  /** They count only the rows that pass the filter. A second argument is a place, which last_value counts from the end. */
  | { kind: "first_value" | "last_value" | "nth_value" }
  | AggregateFunction;

export interface WindowCall extends PlanColumn {
  function: WindowFunction;
  args: Expression[];
  distinct?: boolean;
  filter?: Expression;
  frame: [start: FrameEdge, end: FrameEdge];
}

export interface ValuesNode {
  kind: "values";
  columns: PlanColumn[];
  rows: Value[][];
}

/** Rows that one thread has worked out for the others. */
export interface BatchesNode {
  kind: "batches";
  columns: PlanColumn[];
  batches: PortableBatch[];
}

export interface FilterNode {
  kind: "filter";
  input: PhysicalPlan;
  condition: Expression;
}

/** Gives only its outputs. */
export interface ProjectNode {
  kind: "project";
  input: PhysicalPlan;
  outputs: NamedExpression[];
}

/** Gives the keys and the calls. With no keys it gives exactly one row; with no calls it is DISTINCT. */
export interface AggregateNode {
  kind: "aggregate";
  input: PhysicalPlan;
  keys: NamedExpression[];
  calls: AggregateCall[];
  /** How many rows each input row stands for, as a cuboid's cell does. NULL is 1. */
  weight?: Expression;
}

/**
 * Holds the right side in memory and streams the left, so the smaller side belongs on the right. `semi` and `anti`
 * give the left columns. `mark` adds to them the boolean `mark`: whether the row has a match.
 */
export interface JoinNode {
  kind: "join";
  type: "inner" | "left" | "right" | "full" | "semi" | "anti" | "mark";
  left: PhysicalPlan;
  right: PhysicalPlan;
  /** Both sides of a key have one type. With no keys, every pair is tried. */
  keys: { left: Expression; right: Expression; nullsEqual?: boolean }[];
  /** What a pair must also meet. */
  condition?: Expression;
  mark?: string;
  /** The comparison of `left IN (SELECT right ...)`. The mark is NULL where it is never true, but NULL for a match. */
  membership?: { left: Expression; right: Expression };
}

/** Ties keep their order. With `limit`, it keeps only the first rows, and holds few more. */
export interface SortNode {
  kind: "sort";
  input: PhysicalPlan;
  keys: SortKey[];
  limit?: number;
}

/** Drops most of the rows that `limit` others come before by `key`, and none that could be among the first. */
export interface ContendersNode {
  kind: "contenders";
  input: PhysicalPlan;
  key: SortKey;
  limit: number;
}

export interface LimitNode {
  kind: "limit";
  input: PhysicalPlan;
  offset: number;
  count?: number;
}

/** Adds its calls to the input's columns. Rows come out in no set order. */
export interface WindowNode {
  kind: "window";
  input: PhysicalPlan;
  partition: Expression[];
  order: SortKey[];
  calls: WindowCall[];
}

/** UNION ALL. Each input's columns are taken by position, and have the types of `columns`. */
export interface UnionNode {
  kind: "union";
  inputs: PhysicalPlan[];
  columns: PlanColumn[];
}

/** Runs its input once for all the nodes with this `id`. Each names the input's columns, by position, in its own way. */
export interface SharedNode {
  kind: "shared";
  id: number;
  input: PhysicalPlan;
  columns: PlanColumn[];
}

export type CubeNode =
  | Cube.CuboidScanNode
  | Cube.RowScanNode
  | Cube.LookupScanNode
  | Cube.DecodeIdsNode<PhysicalPlan>
  | Cube.EncodeIdsNode<PhysicalPlan>
  | Cube.TranslateIdsNode<PhysicalPlan>
  | Cube.TestIdsNode<PhysicalPlan>
  | Cube.MatchValuesNode<PhysicalPlan>
  | Cube.SeriesNode<PhysicalPlan>
  | Cube.RepeatNode<PhysicalPlan>
  | Cube.UnnestIdsNode<PhysicalPlan>
  | Cube.SplitSetsNode<PhysicalPlan>
  | Cube.JoinSetsNode<PhysicalPlan>
  | Cube.GroupSetsNode<PhysicalPlan>
  | Cube.AdaptiveNode<PhysicalPlan>
  | Cube.SubqueriesNode<PhysicalPlan>;

export type PhysicalPlan =
  | ValuesNode
  | BatchesNode
  | FilterNode
  | ProjectNode
  | AggregateNode
  | JoinNode
  | SortNode
  | ContendersNode
  | LimitNode
  | WindowNode
  | UnionNode
  | SharedNode
  | CubeNode;

// The logical plan: which rows a query means, as plain data. There is no projection. A subquery's columns are written
// out in whatever reads them, so that a cube under many subqueries sees the whole question.
import type { Column, Expression } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { AggregateFunction, FrameEdge, SortKey, WindowFunction } from "../execute/plan.ts";

/** An expression, and the column that holds its value from here on. */
export interface Assignment {
  slot: Column;
  expression: Expression;
}

export interface LogicalAggregate {
  slot: Column;
  /** `null_id` tells whether a row has no value of a distinct column. It is never NULL. */
  function: AggregateFunction | { kind: "null_id" };
  args: Expression[];
  distinct: boolean;
  /** Each sees only the rows that pass those before it. */
  filters: Expression[];
  order: SortKey[];
}

export interface LogicalWindow {
  slot: Column;
  function: WindowFunction;
  args: Expression[];
  distinct: boolean;
  filters: Expression[];
  partition: Expression[];
  order: SortKey[];
  frame: [start: FrameEdge, end: FrameEdge];
}

/** The rows of a cube that meet some conditions. `reference` is the index of a `CubeReference`. */
export interface Scan {
  kind: "scan";
  reference: number;
  filters: Expression[];
}

/** The newest copy of a lookup, with a slot for each of its columns. */
export interface LookupScan {
  kind: "lookup";
  cube: string;
  lookup: string;
  slots: Column[];
}

export interface Values {
  kind: "values";
  slots: Column[];
  rows: Value[][];
}

/** The result of a WITH query that runs once for all its mentions. `table` is an index into `Planner.sharedQueries`. */
export interface SharedScan {
  kind: "shared";
  table: number;
  slots: Column[];
  /** Set if nothing sees the order of its rows. */
  isUnordered?: boolean;
}

/** The different values of the `domain` of the join with this `id`, on whose right side it stands. */
export interface DomainScan {
  kind: "domain";
  id: number;
  slots: Column[];
}

/** Repeats each row for each value from a start to an end, by a step. */
export interface Series {
  kind: "series";
  input: LogicalPlan;
  slot: Column;
  bounds: Expression[];
}

export interface Filter {
  kind: "filter";
  input: LogicalPlan;
  conditions: Expression[];
}

export interface Join {
  kind: "join";
  /** `semi`, `anti` and `mark` give each left row at most once, with none of the right's columns. */
  type: "inner" | "left" | "right" | "full" | "semi" | "anti" | "mark";
  left: LogicalPlan;
  right: LogicalPlan;
  conditions: Expression[];
  /** For a side that an outer join pads with NULLs, a column that is true on its own rows. */
  leftPresent?: Column;
  rightPresent?: Column;
  /** Whether the row has a match or, with `membership`, the result of `left IN (SELECT right ...)`. */
  mark?: Column;
  membership?: [left: Expression, right: Expression];
  /** For LATERAL: the columns through which the right side reads the left. */
  parameters?: Assignment[];
  /** Expressions of the left side whose different values the right side reads. */
  domain?: { id: number; expressions: Expression[] };
}

/** One row for each group. With no keys, exactly one row. */
export interface Aggregation {
  kind: "aggregate";
  input: LogicalPlan;
  keys: Assignment[];
  calls: LogicalAggregate[];
}

/** ROLLUP and its kin. A set lists indexes of keys. A `grouping` has a bit for each of its keys that a set leaves out. */
export interface GroupingSets extends Omit<Aggregation, "kind"> {
  kind: "groupingSets";
  sets: number[][];
  groupings: { slot: Column; keys: number[] }[];
}

/** One row for each combination of the keys. What reads it reads nothing but them. */
export interface Distinct {
  kind: "distinct";
  input: LogicalPlan;
  keys: Expression[];
}

/** The first row by `order` of each combination of the keys. */
export interface DistinctOn {
  kind: "distinctOn";
  input: LogicalPlan;
  keys: Expression[];
  order: SortKey[];
}

export interface Windowing {
  kind: "window";
  input: LogicalPlan;
  calls: LogicalWindow[];
}

/** ORDER BY, OFFSET and LIMIT. */
export interface Ordering {
  kind: "order";
  input: LogicalPlan;
  keys: SortKey[];
  offset: number;
  count?: number;
}

/** UNION ALL. Each branch has an expression for each slot. */
export interface Union {
  kind: "union";
  slots: Column[];
  branches: { input: LogicalPlan; expressions: Expression[] }[];
}

export type LogicalPlan =
  | Scan
  | LookupScan
  | Values
  | SharedScan
  | DomainScan
  | Series
  | Filter
  | Join
  | Aggregation
  | GroupingSets
  | Distinct
  | DistinctOn
  | Windowing
  | Ordering
  | Union;

/** A result column. */
export interface Output {
  name: string;
  expression: Expression;
}

/** Expressions over the rows of a plan. */
export interface Query {
  plan: LogicalPlan;
  outputs: Output[];
}

/**
 * A query in an expression, where a call of its name stands for it. The call's arguments are the left side of IN, if
 * that is its form, and then the value of each parameter.
 */
export interface Subquery {
  form: "scalar" | "exists" | "in";
  query: Query;
  /** The columns through which it reads the query around it. */
  parameters: Column[];
  location?: number;
}

/** What a SELECT with no FROM reads. */
export const ONE_ROW: Values = { kind: "values", slots: [], rows: [[]] };

// The nodes of a physical plan that read cubes and dictionaries, or work on sets of ids.
import type { RowFilter, RowRequest } from "../../../cube/rows/request.ts";
import type { Aggregate } from "../../../cube/scan/request.ts";
import type { Expression } from "../../../expression/tree.ts";

// These repeat shapes of `../plan.ts`, which imports this file.
interface Named {
  name: string;
  type: Expression["type"];
}

/** Where a node reads: a cube, and which of the statement's mentions of it. */
export interface CubeSource {
  cube: string;
  reference: number;
}

/** A distinct column, whose dictionary gives ids their values. */
export interface IdSource extends CubeSource {
  column: string;
}

/** A condition on an id that needs no id's value. Its expressions read no column. */
export type IdTest =
  | { kind: "null" }
  /** `= value`, or `IN` an array. */
  | { kind: "values"; values: Expression; negated?: boolean }
  /** Whether the value is among the first `count` of its dictionary in an order. */
  | { kind: "first"; count: number; descending: boolean; nullsFirst: boolean }
  /** `IN` a subquery that gave a bitmap, and maybe a NULL too. */
  | { kind: "set"; ids: Expression; hasNull: Expression };

/** One grouped read of cuboids. Its expressions name columns as the schema does. */
export interface CuboidScanNode extends CubeSource {
  kind: "cuboidScan";
  filters: Expression[];
  keys: { name: string; expression: Expression }[];
  aggregates: (Named & { aggregate: Aggregate; filters: Expression[] })[];
}

/** A read of the row table. A global distinct column comes as its ids. */
export interface RowScanNode extends CubeSource {
  kind: "rowScan";
  columns: (Named & { stored: string })[];
  filters: RowFilter[];
  /** Rows stay where the test gives `wanted`. With `nullIsFalse`, a NULL outcome counts as false. */
  idFilters: { column: string; test: IdTest; wanted: boolean; nullIsFalse: boolean }[];
  /** Conditions that wait for a subquery. They only spare reading: a filter above the scan applies them. */
  hints: Expression[];
  /** Applied after all the other filters. */
  contenders?: RowFilter;
  /** Set if nothing tells equal rows apart, so that the scan may give just one of them. */
  ignoresRepeats: boolean;
  /** Set in one thread's piece of a plan. */
  share?: RowRequest["share"];
  askedBefore?: RowRequest["askedBefore"];
}

export interface LookupScanNode {
  kind: "lookupScan";
  cube: string;
  lookup: string;
  columns: Named[];
}

/** A node that gives its input's columns, and `column`. */
interface Extension<Plan> {
  input: Plan;
  column: Named;
}

/** What a pair of rows must meet. */
export interface Pairing {
  keys: { left: Expression; right: Expression; nullsEqual?: boolean }[];
  condition?: Expression;
}

/**
 * Rows that differ only in one id can travel as one row with the set of their ids. Joining and grouping by the id is
 * then algebra on a few bitmaps. A row whose set is NULL stands for one row with no id.
 */
export interface SetInput<Plan> {
  input: Plan;
  /** The name of the column of sets. */
  sets: string;
}

/** A subquery that runs before the plan. Calls of `names`, with no arguments, stand for its columns. */
export interface Precomputed<Plan> {
  names: string[];
  /** A `list` is an array of all rows' values. A `row` is NULL if there is none, and an error if there are several. */
  form: "row" | "list";
  /** The name of the subquery, if a plan that joins it has yet to be tried. */
  joinable?: string;
  input: Plan;
  location?: number;
}

/** The values of ids, or for a bitmap the array of them. */
export interface DecodeIdsNode<Plan> extends Extension<Plan> {
  kind: "decodeIds";
  ids: Expression;
  source: IdSource;
}

/** The ids of values, NULL for one that has none. */
export interface EncodeIdsNode<Plan> extends Extension<Plan> {
  kind: "encodeIds";
  values: Expression;
  source: IdSource;
}

/** The id that each id's value has in `target` or, if it has none there, the id plus the size of `target`. */
export interface TranslateIdsNode<Plan> extends Extension<Plan> {
  kind: "translateIds";
  ids: Expression;
  source: IdSource;
  target: IdSource;
}

export interface TestIdsNode<Plan> extends Extension<Plan> {
  kind: "testIds";
  ids: Expression;
  test: IdTest;
  source: IdSource;
}

/** Adds the outcome of a condition on an id's value, which is the one column that `condition` reads. */
export interface MatchValuesNode<Plan> extends Extension<Plan> {
  kind: "matchValues";
  ids: Expression;
  condition: Expression;
  source: IdSource;
}

/** A row for each value from a start to an end, by a step. */
export interface SeriesNode<Plan> extends Extension<Plan> {
  kind: "series";
  bounds: Expression[];
  location?: number;
}

/** Each row as often as `count` says. */
export interface RepeatNode<Plan> {
  kind: "repeat";
  input: Plan;
  count: Expression;
}

/** A row for each id of each set, with the id in place of the set. */
export interface UnnestIdsNode<Plan> extends SetInput<Plan> {
  kind: "unnestIds";
  column: Named;
}

/**
 * Cuts each set into the parts on which all tests agree, and adds their outcomes as columns. Rows where `hasNull` is
 * true also give a row with no set. `condition` reads only outcomes, and drops parts before they are made.
 */
export interface SplitSetsNode<Plan> extends SetInput<Plan> {
  kind: "splitSets";
  hasNull: string;
  /** If set, the parts are only counted, into this column, and the column of sets is left as it was. */
  sizes?: string;
  tests: { name: string; test: IdTest }[];
  condition?: Expression;
  source: IdSource;
}

/** Joins on the id as well as on the pairing. The id counts as NULL on a side where `present` is. */
export interface JoinSetsNode<Plan> extends Pairing {
  kind: "joinSets";
  type: "inner" | "left" | "right" | "full" | "semi" | "anti";
  left: Plan;
  right: Plan;
  sides: { sets: string; present: string }[];
  column: Named;
}

/** Groups by the id and some keys, giving each id's least or greatest values, or how many it has. */
export interface GroupSetsNode<Plan> extends SetInput<Plan> {
  kind: "groupSets";
  present: string;
  keys: { name: string; expression: Expression }[];
  calls: (Named & { kind: "min" | "max" | "count"; distinct: boolean; expression: Expression })[];
}

/**
 * Runs the first input, or else the second: if the first works on sets that turn out too small to pay, or gives fewer
 * than `rows`. Columns go by position.
 */
export interface AdaptiveNode<Plan> {
  kind: "adaptive";
  rows?: number;
  inputs: Plan[];
  columns: Named[];
}

/** Runs subqueries, each of which may read those before it, and then its input. */
export interface SubqueriesNode<Plan> {
  kind: "subqueries";
  subqueries: Precomputed<Plan>[];
  input: Plan;
  columns: Named[];
}

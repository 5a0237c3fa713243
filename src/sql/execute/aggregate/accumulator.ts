import type { Expression } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { gather, gatherNumbers, type RowList } from "../../../vector/gather.ts";
import type { Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { AggregateCall } from "../plan.ts";

/** Rows on their way into an aggregate. */
export interface GroupedRows {
  length: number;
  /** The address of each row's group. */
  groups: number;
  /** How many groups there are so far. */
  groupCount: number;
  /** The call's arguments, then its sort keys. */
  args: Vector[];
  /** The address of how many rows each stands for, in 64 bits; or 0 if each is one. */
  weights: number;
}

/** The state of an aggregate for all groups, as arrays indexed by group. */
export interface Accumulator {
  add(rows: GroupedRows, scratch: Arena): Promise<void>;
  /** A result for each group, including those that had no rows. It may be asked for each call that shares the state. */
  finish(call: AggregateCall, groupCount: number): Promise<Vector>;
}

/** Rows on their way into an aggregate, where each group is a run of them, in time order. */
export interface RunRows extends Pick<GroupedRows, "length" | "args"> {
  /** The address of each run's first row, and of the one after the last. A run may be empty. */
  bounds: number;
  count: number;
  /** Which of `args` are that time. */
  areTimes: boolean[];
}

/** Gives a result for each run. It may be asked for each call that shares the state. */
export type FinishRuns = (call: AggregateCall) => Vector | Promise<Vector>;

export type MergeValues = (a: Value, b: Value) => Value;

/** All that the engine knows of one aggregate function. */
export interface AggregateKind {
  create(call: AggregateCall, arena: Arena): Accumulator;
  /** If the rows are in the order of `by`, ascending, its result is its argument at the first of them, or the last. */
  edgeOf?(call: AggregateCall): { by: Expression | undefined; last: boolean } | undefined;
  /** What it can tell from runs at less cost than an accumulator, if anything. */
  ofRuns?(call: AggregateCall, runs: RunRows, scratch: Arena): FinishRuns | undefined;
  /** Calls with the same name for their state, and the same arguments, share it. By default it is the function's. */
  stateName?(call: AggregateCall): string;
  /** The call whose state gives this one's result at less cost. */
  simplify?(call: AggregateCall): AggregateCall;
  /** How many leading arguments make a row count for nothing by being NULL. By default, all. */
  required?: number;
  /** Whether a repeated value changes nothing. */
  ignoresRepeats?: boolean;
  /** Gives the result over two sets of rows from the results over each, neither of which is NULL. */
  merge?(call: Pick<AggregateCall, "type">): MergeValues;
  /** The function that does the same for many results, as of threads. */
  mergedBy?: "sum" | "min" | "max" | "bitmap_union";
}

export function pickRows(all: GroupedRows, rows: RowList, scratch: Arena): GroupedRows {
  if (rows.length === all.length) return all;
  const weights = all.weights && scratch.allocate(8 * rows.length);
  if (weights) scratch.exports.gatherValues(all.weights, 8, rows.rows, rows.length, weights);
  return {
    length: rows.length,
    groups: gatherNumbers(all.groups, rows, scratch),
    groupCount: all.groupCount,
    args: all.args.map((vector) => gather(vector, rows, scratch)),
    weights,
  };
}

export function rowWeight({ weights }: GroupedRows, row: number, { kernel }: Arena): number {
  return weights ? Number(kernel.i64(weights + 8 * row, 1)[0]) : 1;
}

// Aggregates of rows in memory: the cells that a cube gave, or an earlier result.
import { Bitmap } from "../../bitmap/bitmap.ts";
import type { Column, Expression } from "../../expression/tree.ts";
import { comparator } from "../../values/compare.ts";
import type { DataType, Value, Whole } from "../../values/types.ts";
import { add, multiply } from "../../values/whole.ts";
import { repeated } from "./frame.ts";
import { type Groups, subdivide } from "./groups.ts";
import { bitmapsOf, emptyBitmap, type IdCell, unionSize } from "./id-cell.ts";
import type { Statistic } from "./statistics.ts";

/** What every aggregate of SQL but a statistic comes down to. All of them skip NULLs. */
export type AggregateName = "count" | "sum" | "min" | "max" | "union" | "unionSize" | "intersection";

/** An aggregate in a query. Its result is the column `slot`. */
export interface AggregateCall {
  slot: Column;
  /** Of a distinct column, `ids` gives the bitmap and `nullId` whether a row had no id. */
  name: AggregateName | "ids" | "nullId" | "statistic";
  statistic?: Statistic;
  /** Absent for `count(*)`. */
  argument?: Expression;
  distinct: boolean;
  filters: Expression[];
}

export type Merge = (a: Value, b: Value) => Value;

function mergeOfValues(name: AggregateName, type: DataType): Merge {
  if (name === "union" || name === "unionSize") return (a, b) => (a as Bitmap).union(b as Bitmap);
  if (name === "intersection") return (a, b) => (a as Bitmap).intersection(b as Bitmap);
  if (name === "count" || name === "sum") {
    return type.kind === "double" ? (a, b) => (a as number) + (b as number) : (add as Merge);
  }
  const compare = comparator(type);
  return name === "min" ? (a, b) => (compare(a, b) <= 0 ? a : b) : (a, b) => (compare(a, b) >= 0 ? a : b);
}

/** Combines an aggregate's results over two sets of rows. NULL is the result over none. */
export function mergeOf(name: AggregateName, type: DataType): Merge {
  const merge = mergeOfValues(name, type);
  return (a, b) => (a === null ? b : b === null ? a : merge(a, b));
}

/** Each value as often as its row stands for. A row that an outer join made up has no weight, and counts once. */
export function weighted(values: Value[], weights: Value[], type: DataType): Value[] {
  return values.map((value, row) => {
    const weight = (weights[row] ?? 1) as number;
    if (value === null) return null;
    return type.kind === "double" ? (value as number) * weight : multiply(value as Whole, weight);
  });
}

/** NULL in place of each value that its group has had before. */
export function withoutRepeats(values: Value[], groups: Groups): Value[] {
  const kept = repeated(null, values.length);
  for (const row of subdivide(groups, values).firsts) kept[row] = values[row];
  return kept;
}

/** What `count` adds up. */
export function ones(values: Value[]): Value[] {
  return values.map((value) => (value === null ? null : 1));
}

const OF_ID_CELLS: Partial<Record<AggregateName, (cells: IdCell[]) => Value>> = {
  union: (cells) => Bitmap.union(bitmapsOf(cells)),
  unionSize,
  intersection: (cells) => (cells.length > 0 ? Bitmap.intersection(bitmapsOf(cells)) : emptyBitmap()),
};

/** One result of `type` for each group. For `count`, the values are counts. */
export function foldGroups(name: AggregateName, type: DataType, values: Value[], { groupOf, firsts }: Groups): Value[] {
  const ofCells = OF_ID_CELLS[name];
  if (ofCells) {
    const cells = firsts.map((): IdCell[] => []);
    for (let row = 0; row < values.length; row++) {
      if (values[row] !== null) cells[groupOf[row]].push(values[row] as IdCell);
    }
    return cells.map(ofCells);
  }
  const merge = mergeOf(name, type);
  const results = repeated(name === "count" ? 0 : null, firsts.length);
  for (let row = 0; row < values.length; row++) results[groupOf[row]] = merge(results[groupOf[row]], values[row]);
  return results;
}

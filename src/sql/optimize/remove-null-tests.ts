// `WHERE x IS NOT NULL` takes nothing from aggregates of `x` but the groups in which they saw no value. So a cuboid
// needs neither the bitmaps of a distinct column for it, nor the rows of a measure.
import { INTEGER, keyOf } from "../../expression/tree.ts";
import { aggregateOf, filtered } from "../logical/build.ts";
import { applied, testedForPresence, ZERO } from "../logical/compose.ts";
import type { LogicalAggregate, Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { rewriteUp } from "../logical/traverse.ts";

const SKIPS_NULLS = new Set(["count", "sum", "min", "max", "bitmap_agg"]);

export function removeNullTests(query: Query, planner: Planner): Query {
  return rewriteUp(query, (node) => {
    if (node.kind !== "aggregate" || node.input.kind !== "scan" || !node.input.filters.some(testedForPresence))
      return undefined;
    const { input: scan, keys } = node;
    const cube = planner.references[scan.reference];
    const [test, ...more] = scan.filters.filter((one) => !cube.overDimensions(one) && !cube.holdsForAllRows(one));
    const tested = test && more.length === 0 && !cube.readsRows ? testedForPresence(test) : undefined;
    if (!tested || !keys.every(({ expression }) => cube.overDimensions(expression))) return undefined;
    const isMeasure = cube.measureOf(tested) !== undefined;
    const skipsNulls = ({ function: { kind }, args }: LogicalAggregate): boolean =>
      SKIPS_NULLS.has(kind) && (args.length === 0 ? isMeasure : args.length === 1 && keyOf(args[0]) === keyOf(tested));
    if (!(isMeasure || cube.distinctOf(tested)) || !node.calls.every(skipsNulls)) return undefined;
    const input = { ...scan, filters: scan.filters.filter((one) => one !== test) };
    const calls = node.calls.map((call) => ({ ...call, args: [tested] }));
    if (keys.length === 0) return { plan: { ...node, input, calls } };
    const seen = { ...aggregateOf(planner, "count", INTEGER, [tested]), distinct: !isMeasure };
    return { plan: filtered({ ...node, input, calls: [...calls, seen] }, [applied(">", seen.slot, ZERO)]) };
  });
}

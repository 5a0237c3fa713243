// `row_number() OVER (...) = 1` keeps the first row of each partition, which takes no sort.
import { type Expression, keyOf } from "../../expression/tree.ts";
import { filtered } from "../logical/build.ts";
import { ONE } from "../logical/compose.ts";
import type { Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { replacementsOf, replacing, rewriteUp } from "../logical/traverse.ts";

export function keepFirstRows(query: Query, planner: Planner): Query {
  return rewriteUp(query, (node) => {
    if (node.kind !== "filter" || node.input.kind !== "window" || node.input.calls.length !== 1) return undefined;
    const { input, calls } = node.input;
    const [{ slot, function: computed, partition, order }] = calls;
    const picksFirst = (one: Expression): boolean =>
      one.kind === "call" &&
      ["=", "<="].includes(one.name) &&
      one.args.map(keyOf).join() === [slot, ONE].map(keyOf).join();
    if (computed.kind !== "row_number" || partition.length === 0 || !node.conditions.some(picksFirst)) return undefined;
    const replacements = replacementsOf([slot], [planner.opaque(ONE)]);
    const others = node.conditions.filter((one) => !picksFirst(one)).map(replacing(replacements));
    return { plan: filtered({ kind: "distinctOn", input, keys: partition, order }, others), replacements };
  });
}

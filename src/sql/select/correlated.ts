// A subquery that names columns of the query around it is planned and run for each combination of their values.
import { type Call, constant, type Expression, isCall, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { Planner } from "../planner.ts";
import { ONE_ROW, pick } from "../rows/frame.ts";
import { groupRows } from "../rows/groups.ts";

const MAX_RUNS = 2000;

/** Gives what a subquery's plan has in place of an expression of the outer query. */
export type StandIn = (outer: Expression) => Expression;

/** It keeps a `date_trunc`, which shows that a comparison with it cuts no grain. */
function unknownValueOf(planner: Planner, outer: Expression): Call {
  const { type } = outer;
  const unknown: Call = { kind: "call", name: planner.slot(type).name, type, args: [] };
  return isCall(outer, "date_trunc") ? { ...outer, args: [outer.args[0], unknown] } : unknown;
}

/** `plan` gives the subquery's value. If it asks for no stand-in, it is called once, and that is the result. */
export function planCorrelated(
  planner: Planner,
  plan: (standIn: StandIn) => Expression,
  location?: number,
): Expression {
  const inputs = new Map<string, { outer: Expression; unknown: Call }>();
  // This plan finds the inputs, the type and what cubes must hold. With inputs, it is never run.
  const planned = plan((outer) => {
    const input = inputs.get(keyOf(outer)) ?? { outer, unknown: unknownValueOf(planner, outer) };
    inputs.set(keyOf(outer), input);
    return input.unknown;
  });
  if (inputs.size === 0) return planned;
  const keys = [...inputs.keys()];
  const args = [...inputs.values()].map(({ outer }) => outer);
  return planner.evaluator.fetching(planned.type, args, async (columns, length) => {
    const { groupOf, firsts } = groupRows(columns, length);
    if (firsts.length > MAX_RUNS) {
      const message = `This subquery would run for ${firsts.length} different values of the query around it, and the limit is ${MAX_RUNS}. Group the subquery, and join it.`;
      throw planner.error("LIMIT", message, location);
    }
    const results: Value[] = [];
    for (const row of firsts) {
      const value = plan((outer) => constant(columns[keys.indexOf(keyOf(outer))][row], outer.type));
      results.push((await planner.evaluator.values(ONE_ROW, value))[0]);
    }
    return pick(results, Array.from(groupOf));
  });
}

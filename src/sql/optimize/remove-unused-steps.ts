// Drops a sort whose order nothing sees, and a DISTINCT under aggregates to which duplicates do not matter.
import type { LogicalPlan, Query } from "../logical/plan.ts";
import { ignoresDuplicates } from "../logical/properties.ts";
import { mapInputs } from "../logical/traverse.ts";

const TAKES_ROWS_IN_ORDER = new Set(["first", "string_agg", "array_agg"]);

/** Whether the order of a node's input shows in its result, given whether its own order is seen. */
function seesOrder(plan: LogicalPlan, isSeen: boolean): boolean {
  switch (plan.kind) {
    case "aggregate":
    case "groupingSets":
      return plan.calls.some((call) => TAKES_ROWS_IN_ORDER.has(call.function.kind) && call.order.length === 0);
    case "window":
      return plan.calls.some((call) => call.order.length === 0);
    case "order":
      return plan.keys.length === 0;
    case "distinctOn":
      return plan.order.length === 0;
    default:
      return isSeen && plan.kind !== "join" && plan.kind !== "distinct";
  }
}

function withoutDistinct(plan: LogicalPlan): LogicalPlan {
  if (plan.kind === "distinct") return withoutDistinct(plan.input);
  return plan.kind === "filter" ? { ...plan, input: withoutDistinct(plan.input) } : plan;
}

function trimmed(plan: LogicalPlan, isSeen: boolean): LogicalPlan {
  if (plan.kind === "order" && !isSeen && plan.offset === 0 && plan.count === undefined)
    return trimmed(plan.input, false);
  if (plan.kind === "shared") return { ...plan, isUnordered: !isSeen };
  const isBlind = (plan.kind === "aggregate" || plan.kind === "groupingSets") && plan.calls.every(ignoresDuplicates);
  return mapInputs(plan, (input) => {
    const rest = trimmed(input, seesOrder(plan, isSeen));
    return isBlind ? withoutDistinct(rest) : rest;
  });
}

export function removeUnusedSteps(query: Query): Query {
  return { ...query, plan: trimmed(query.plan, true) };
}

/** For a query whose rows may come in any order. */
export function withoutOrder(query: Query): Query {
  return { ...query, plan: trimmed(query.plan, false) };
}

// Rewrites a logical plan into one that means the same and costs less. Each rule is in the file of its name.
import type { LogicalPlan, Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { inputsOf } from "../logical/traverse.ts";
import { decorrelate } from "./decorrelate.ts";
import { expandGroupingSets } from "./expand-grouping-sets.ts";
import { factorConditions } from "./factor-conditions.ts";
import { keepFirstRows } from "./keep-first-rows.ts";
import { orderJoins } from "./order-joins.ts";
import { pushDownFilters } from "./push-down-filters.ts";
import { readEdgeDays } from "./read-edge-days.ts";
import { removeLookupJoins } from "./remove-lookup-joins.ts";
import { removeNullTests } from "./remove-null-tests.ts";
import { removeUnusedSteps } from "./remove-unused-steps.ts";
import { splitAggregates } from "./split-aggregates.ts";
import { splitTimeRanges } from "./split-time-ranges.ts";

/** A rewrite, and the kinds of node without which it has nothing to do. */
type Rule = [rewrite: (query: Query, planner: Planner) => Query, ...kinds: LogicalPlan["kind"][]];

const RULES: Rule[] = [
  [factorConditions, "filter", "join"],
  [keepFirstRows, "window"],
  [removeUnusedSteps, "order", "distinct", "shared"],
  [orderJoins, "join"],
  [pushDownFilters, "filter", "join"],
  [removeLookupJoins, "lookup"],
];

/** These look at each cube's access path, so they run again when one changes. */
const RULES_OF_ACCESS: Rule[] = [
  [splitAggregates, "aggregate", "groupingSets"],
  [expandGroupingSets, "groupingSets"],
  [removeNullTests, "aggregate", "groupingSets"],
  [splitTimeRanges, "aggregate", "groupingSets"],
  [readEdgeDays, "order", "aggregate"],
];

function kindsIn(plan: LogicalPlan, kinds = new Set<string>()): Set<string> {
  for (const input of inputsOf(plan)) kindsIn(input, kinds);
  return kinds.add(plan.kind);
}

function applyRules(rules: Rule[], planner: Planner, query: Query): Query {
  const present = kindsIn(query.plan);
  let rewritten = query;
  for (const [rewrite, ...kinds] of rules)
    if (kinds.some((kind) => present.has(kind))) rewritten = rewrite(rewritten, planner);
  return rewritten;
}

export function optimize(planner: Planner, query: Query): Query {
  return applyRules(RULES, planner, decorrelate(query, planner));
}

export function fitToAccessPaths(planner: Planner, query: Query): Query {
  return applyRules(RULES_OF_ACCESS, planner, query);
}

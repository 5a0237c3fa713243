// Rewrites a logical plan into one that means the same and costs less. Each rule is in the file of its name.
import type { Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { decorrelate } from "./decorrelate.ts";
import { expandGroupingSets } from "./expand-grouping-sets.ts";
import { keepFirstRows } from "./keep-first-rows.ts";
import { orderJoins } from "./order-joins.ts";
import { pushDownFilters } from "./push-down-filters.ts";
import { removeLookupJoins } from "./remove-lookup-joins.ts";
import { removeNullTests } from "./remove-null-tests.ts";
import { removeUnusedSteps } from "./remove-unused-steps.ts";
import { splitAggregates } from "./split-aggregates.ts";

type Rule = (query: Query, planner: Planner) => Query;

const RULES: Rule[] = [decorrelate, keepFirstRows, removeUnusedSteps, orderJoins, pushDownFilters, removeLookupJoins];

/** These look at each cube's access path, so they run again when one changes. */
const RULES_OF_ACCESS: Rule[] = [splitAggregates, expandGroupingSets, removeNullTests];

export function optimize(planner: Planner, query: Query): Query {
  return RULES.reduce((rewritten, rule) => rule(rewritten, planner), query);
}

export function fitToAccessPaths(planner: Planner, query: Query): Query {
  return RULES_OF_ACCESS.reduce((rewritten, rule) => rule(rewritten, planner), query);
}

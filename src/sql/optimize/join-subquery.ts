// Turns a LATERAL join, whose right side reads its left through parameters, into an ordinary one.
import type { Expression } from "../../expression/tree.ts";
import { filtered, joined } from "../logical/build.ts";
import { applied, isSame, TRUE } from "../logical/compose.ts";
import type { Assignment, Join, LogicalPlan } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import {
  mapExpressions,
  mentions,
  passedOn,
  planMentions,
  type Replacements,
  replacementsOf,
  replacing,
} from "../logical/traverse.ts";
import { expandGroupingSets } from "./expand-grouping-sets.ts";
import { resultsOfNoRows, unnestByDomain, unnestByEqualities } from "./unnest.ts";

export function isOneRow(plan: LogicalPlan): boolean {
  return plan.kind === "aggregate" && plan.keys.length === 0;
}

/** The right side without its parameters, and the conditions that pair its rows with the left's. */
interface Untied {
  right: LogicalPlan;
  ties: Expression[];
  domain?: Join["domain"];
  replacements?: Replacements;
}

/** Unless `keepsEmpty`, an aggregate with no keys at the top gives no row for a left row that matches nothing. */
function untie(planner: Planner, plan: LogicalPlan, assignments: Assignment[], keepsEmpty: boolean): Untied {
  const parameters = assignments.map(({ slot }) => slot);
  if (plan.kind === "filter" && !planMentions(plan.input, parameters)) {
    const ties = plan.conditions.filter((condition) => mentions(condition, parameters));
    return {
      right: filtered(
        plan.input,
        plan.conditions.filter((condition) => !ties.includes(condition)),
      ),
      ties,
    };
  }
  const simple = unnestByEqualities(planner, plan, parameters, !keepsEmpty);
  if (simple) return { right: simple.plan, ties: simple.keys.map((key, i) => applied("=", simple.outer[i], key)) };
  const domain = { id: planner.nextNumber(), expressions: assignments.map(({ expression }) => expression) };
  const { plan: right, keys, replacements } = unnestByDomain(planner, plan, parameters, domain.id, keepsEmpty);
  return { right, ties: keys.map((key, i) => isSame(parameters[i], key)), domain, replacements };
}

export function withoutParameters(planner: Planner, lateral: Join): { plan: LogicalPlan; replacements: Replacements } {
  const { parameters = [], ...join } = {
    ...lateral,
    right: expandGroupingSets({ plan: lateral.right, outputs: [] }).plan,
  };
  const values = replacementsOf(
    parameters.map(({ slot }) => slot),
    parameters.map(({ expression }) => expression),
  );
  const isAlways = join.conditions.every((condition) => condition.kind === "constant" && condition.value === true);
  const hasOneMatch = isOneRow(join.right) && (join.type === "inner" || (join.type === "left" && isAlways));
  const { right, ties, domain, replacements: inner = new Map() } = untie(planner, join.right, parameters, !hasOneMatch);
  if (hasOneMatch && join.right.kind === "aggregate") {
    const present = join.rightPresent ? replacementsOf([join.rightPresent], [TRUE]) : [];
    const replacements = new Map([...values, ...resultsOfNoRows(join.right), ...present]);
    const plan = { ...joined(planner, "left", [join.left, right], ties.map(replacing(values))), domain };
    return { plan: filtered(plan, join.conditions.map(replacing(replacements))), replacements };
  }
  const tied = { ...join, right, conditions: [...ties, ...join.conditions], domain };
  const plan = mapExpressions(tied, replacing(new Map([...values, ...inner])));
  return { plan, replacements: new Map([...values, ...passedOn(plan, 1, inner)]) };
}

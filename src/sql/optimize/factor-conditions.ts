// `(k and a) or (k and b)` is `k and (a or b)`, in which `k` can be a join's key or move to a cube.
import { junction } from "../../expression/bind/functions/junction.ts";
import { canFail, conjuncts, type Expression, isCall, keyOf } from "../../expression/tree.ts";
import { allOf } from "../logical/compose.ts";
import type { Query } from "../logical/plan.ts";
import { rewriteUp } from "../logical/traverse.ts";

function factored(condition: Expression): Expression[] {
  if (!isCall(condition, "or")) return [condition];
  const branches = condition.args.map(conjuncts);
  // What can fail stays behind the conditions that guard it.
  const common = branches[0].filter(
    (term) => !canFail(term) && branches.every((terms) => terms.some((other) => keyOf(other) === keyOf(term))),
  );
  if (common.length === 0) return [condition];
  const taken = new Set(common.map(keyOf));
  const rests = branches.map((terms) => allOf(terms.filter((term) => !taken.has(keyOf(term)))));
  return rests.some((rest) => rest.kind === "constant" && rest.value) ? common : [...common, junction("or", rests)];
}

export function factorConditions(query: Query): Query {
  return rewriteUp(query, (node) =>
    node.kind === "filter" || node.kind === "join"
      ? { plan: { ...node, conditions: node.conditions.flatMap(factored) } }
      : undefined,
  );
}

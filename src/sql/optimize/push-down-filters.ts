// Moves each condition as near to the cubes as its meaning allows.
import { type Call, canFail, columnsOf, conjuncts, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import { filtered } from "../logical/build.ts";
import { AMONG_FIRST, SUBQUERY, TRUE } from "../logical/compose.ts";
import type { Join, LogicalPlan, Query } from "../logical/plan.ts";
import { readsOnly } from "../logical/properties.ts";
import { mapInputs, replacementsOf, replacing } from "../logical/traverse.ts";

/** Splits conditions into those that `goes` takes, and the rest. */
function divided(conditions: Expression[], goes: (condition: Expression) => boolean): [Expression[], Expression[]] {
  const taken = conditions.filter(goes);
  return [taken, conditions.filter((condition) => !taken.includes(condition))];
}

function intoJoin(join: Join, above: Expression[]): LogicalPlan {
  const { type, left, right } = join;
  const [padsLeft, padsRight] = [type === "right" || type === "full", type === "left" || type === "full"];
  const keepsLeft = padsRight || type === "anti" || type === "mark";
  // A condition of ON may narrow a side unless its rows stay without a match; one from above, unless it is padded.
  const own = type === "inner" ? [...join.conditions, ...above] : join.conditions;
  const [ownLeft, notLeft] = divided(own, (one) => !keepsLeft && readsOnly(left, one));
  const [ownRight, conditions] = divided(notLeft, (one) => !padsLeft && readsOnly(right, one));
  const [aboveLeft, others] = divided(type === "inner" ? [] : above, (one) => !padsLeft && readsOnly(left, one));
  const [aboveRight, after] = divided(others, (one) => type === "right" && readsOnly(right, one));
  const sides = { left: push(left, [...ownLeft, ...aboveLeft]), right: push(right, [...ownRight, ...aboveRight]) };
  return filtered({ ...join, ...sides, conditions }, after);
}

/** A condition without its tests against a subquery or a dictionary, which fail on no value. */
function withoutLookups(condition: Expression): Expression {
  const isLookup = ({ name }: Call): boolean => name === AMONG_FIRST || name.startsWith(SUBQUERY);
  return rewrite(condition, (node) =>
    node.kind === "call" && isLookup(node) && !node.args.some(canFail) ? TRUE : undefined,
  );
}

/** Whether a condition reads nothing but some keys, so that it keeps or drops whole groups. */
function isOfKeys(condition: Expression, keys: Expression[]): boolean {
  const known = new Set(keys.map(keyOf));
  const rest = rewrite(condition, (node) => (known.has(keyOf(node)) ? TRUE : undefined));
  return keys.length > 0 && !canFail(withoutLookups(condition)) && columnsOf(rest).length === 0;
}

function push(plan: LogicalPlan, conditions: Expression[]): LogicalPlan {
  switch (plan.kind) {
    case "scan":
      return { ...plan, filters: [...plan.filters, ...conditions].flatMap(conjuncts) };
    case "filter":
      return push(plan.input, [...plan.conditions.flatMap(conjuncts), ...conditions]);
    case "join":
      return intoJoin(plan, conditions);
    case "distinct":
      return { ...plan, input: push(plan.input, conditions) };
    case "union": {
      const branches = plan.branches.map(({ input, expressions }) => {
        const within = replacing(replacementsOf(plan.slots, expressions));
        return { input: push(input, conditions.map(within)), expressions };
      });
      return { ...plan, branches };
    }
    case "aggregate": {
      const [slots, keys] = [plan.keys.map(({ slot }) => slot), plan.keys.map(({ expression }) => expression)];
      const [before, after] = divided(conditions, (one) => isOfKeys(one, slots));
      return filtered({ ...plan, input: push(plan.input, before.map(replacing(replacementsOf(slots, keys)))) }, after);
    }
    case "distinctOn":
    case "window": {
      const groupings = plan.kind === "window" ? plan.calls.map((call) => call.partition) : [plan.keys];
      const [before, after] = divided(conditions, (one) => groupings.every((keys) => isOfKeys(one, keys)));
      return filtered({ ...plan, input: push(plan.input, before) }, after);
    }
    default:
      return filtered(
        mapInputs(plan, (input) => push(input, [])),
        conditions,
      );
  }
}

export function pushDownFilters(query: Query): Query {
  return { ...query, plan: push(query.plan, []) };
}

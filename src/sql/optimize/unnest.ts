// Makes a subquery run once for all values of its parameters, in place of once for each. Its rows then carry keys that
// tell which values they belong to. The method is that of Neumann and Kemper, "Unnesting Arbitrary Queries" (2015).
import { type Column, columnsOf, constant, type Expression, INTEGER } from "../../expression/tree.ts";
import { filtered, joined, rowNumber } from "../logical/build.ts";
import { applied, isSame, ZERO } from "../logical/compose.ts";
import type { Aggregation, Join, LogicalPlan } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import {
  expressionsOf,
  mapExpressions,
  mentions,
  passedOn,
  planMentions,
  type Replacements,
  replacementsOf,
  replacing,
} from "../logical/traverse.ts";

export interface Keyed {
  plan: LogicalPlan;
  keys: Expression[];
  /** What the nodes above must read in place of what they did. */
  replacements: Replacements;
}

const ZERO_OF_NO_ROWS = new Set(["count", "bitmap_union_count", "window_funnel"]);

/** The results of an aggregate with no keys, where a left join has found no group of it. */
export function resultsOfNoRows({ calls }: Aggregation): Replacements {
  const filled = calls.filter(
    ({ function: { kind }, slot }) => ZERO_OF_NO_ROWS.has(kind) || slot.type.kind === "bitmap",
  );
  const slots = filled.map(({ slot }) => slot);
  const filledIn = (slot: Column): Expression =>
    slot.type.kind === "bitmap" ? applied("bitmap or empty", slot) : applied("coalesce", slot, ZERO);
  return replacementsOf(slots, slots.map(filledIn));
}

/** A node with one input, made to keep apart the rows of different keys. */
function perKey(
  planner: Planner,
  node: Extract<LogicalPlan, { input: LogicalPlan }>,
  keys: Expression[],
): Omit<Keyed, "replacements"> {
  switch (node.kind) {
    case "aggregate": {
      const added = keys.map((key) => planner.groupKey(key));
      return { plan: { ...node, keys: [...node.keys, ...added] }, keys: added.map(({ slot }) => slot) };
    }
    case "distinct":
    case "distinctOn":
      return { plan: { ...node, keys: [...keys, ...node.keys] }, keys };
    case "window":
      return {
        plan: { ...node, calls: node.calls.map((call) => ({ ...call, partition: [...keys, ...call.partition] })) },
        keys,
      };
    case "order": {
      const { input, offset, count } = node;
      if (offset === 0 && count === undefined) return { plan: node, keys };
      const call = rowNumber(planner, keys, node.keys);
      const bounds = offset > 0 ? [applied(">", call.slot, constant(offset, INTEGER))] : [];
      if (count !== undefined) bounds.push(applied("<=", call.slot, constant(offset + count, INTEGER)));
      return { plan: filtered({ kind: "window", input, calls: [call] }, bounds), keys };
    }
    default:
      return { plan: node, keys };
  }
}

/** The sides of a condition that equates a subquery's own rows with its parameters. */
function tieOf(condition: Expression, parameters: Column[]): { own: Expression; outer: Expression } | undefined {
  if (condition.kind !== "call" || condition.name !== "=") return undefined;
  const isOuter = (side: Expression): boolean => columnsOf(side).every((column) => mentions(column, parameters));
  const [own, outer] = condition.args.toSorted(
    (a, b) => Number(mentions(a, parameters)) - Number(mentions(b, parameters)),
  );
  return !mentions(own, parameters) && isOuter(outer) ? { own, outer } : undefined;
}

/**
 * Unnests a plan that only equalities tie to its parameters, by taking their own sides as keys. `outer` are the other
 * sides. An aggregate with no keys may only be at the top, and then gives no row for a key that has none.
 */
export function unnestByEqualities(
  planner: Planner,
  plan: LogicalPlan,
  parameters: Column[],
  isTop = true,
): (Omit<Keyed, "replacements"> & { outer: Expression[] }) | undefined {
  if (!planMentions(plan, parameters)) return { plan, keys: [], outer: [] };
  if (!("input" in plan) || (plan.kind === "aggregate" && plan.keys.length === 0 && !isTop)) return undefined;
  const tied = expressionsOf(plan).filter((expression) => mentions(expression, parameters));
  const ties = plan.kind === "filter" ? tied.flatMap((condition) => tieOf(condition, parameters) ?? []) : [];
  const below = ties.length === tied.length ? unnestByEqualities(planner, plan.input, parameters, false) : undefined;
  if (!below) return undefined;
  if (plan.kind !== "filter") return { ...below, ...perKey(planner, { ...plan, input: below.plan }, below.keys) };
  return {
    plan: filtered(
      below.plan,
      plan.conditions.filter((condition) => !tied.includes(condition)),
    ),
    keys: [...below.keys, ...ties.map(({ own }) => own)],
    outer: [...below.outer, ...ties.map(({ outer }) => outer)],
  };
}

/** Unnests any plan, by joining its leaves with the domain `id`: the different values that its parameters take. */
export function unnestByDomain(
  planner: Planner,
  root: LogicalPlan,
  parameters: Column[],
  id: number,
  keepsEmpty: boolean,
): Keyed {
  const within = ({ keys, replacements }: Keyed): Replacements =>
    new Map([...replacements, ...replacementsOf(parameters, keys)]);

  function domain(): Keyed {
    const slots = parameters.map((parameter) => planner.slotFor(parameter));
    return { plan: { kind: "domain", id, slots }, keys: slots, replacements: new Map() };
  }

  function ofJoin(join: Join): Keyed {
    const needsRight = join.leftPresent !== undefined || planMentions(join.right, parameters);
    const [left, right] = [unnest(join.left), needsRight ? unnest(join.right) : undefined];
    const same = right?.keys.map((key, i) => isSame(left.keys[i], key)) ?? [];
    const both = { ...left, replacements: new Map([...left.replacements, ...(right?.replacements ?? [])]) };
    const plan = mapExpressions(
      { ...join, left: left.plan, right: right?.plan ?? join.right },
      replacing(within(both)),
    ) as Join;
    const keys =
      right && join.leftPresent ? left.keys.map((key, i) => applied("coalesce", key, right.keys[i])) : left.keys;
    const replacements = new Map(
      [left, right].flatMap((side, i) => passedOn(plan, i, side?.replacements ?? new Map())),
    );
    return { plan: { ...plan, conditions: [...same, ...plan.conditions] }, keys, replacements };
  }

  function unnest(plan: LogicalPlan): Keyed {
    if (plan.kind === "union" && planMentions(plan, parameters)) {
      const keys = parameters.map((parameter) => planner.slotFor(parameter));
      const branches = plan.branches.map(({ input, expressions }) => {
        const branch = unnest(input);
        return { input: branch.plan, expressions: [...expressions.map(replacing(within(branch))), ...branch.keys] };
      });
      return { plan: { kind: "union", slots: [...plan.slots, ...keys], branches }, keys, replacements: new Map() };
    }
    if (plan.kind === "join" && planMentions(plan, parameters)) return ofJoin(plan);
    if (!("input" in plan) || !planMentions(plan, parameters)) {
      const values = domain();
      return { ...values, plan: joined(planner, "inner", [plan, values.plan]) };
    }
    const below = unnest(plan.input);
    const node = mapExpressions({ ...plan, input: below.plan }, replacing(within(below))) as typeof plan;
    const keyed = {
      ...perKey(planner, node, below.keys),
      replacements: new Map(passedOn(node, 0, below.replacements)),
    };
    if (plan.kind !== "aggregate" || plan.keys.length > 0 || (plan === root && !keepsEmpty)) return keyed;
    const all = domain();
    const same = all.keys.map((key, i) => isSame(key, keyed.keys[i]));
    return {
      plan: joined(planner, "left", [all.plan, keyed.plan], same),
      keys: all.keys,
      replacements: resultsOfNoRows(plan),
    };
  }

  return unnest(root);
}

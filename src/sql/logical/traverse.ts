// Ways over the nodes of a logical plan and their expressions.
import { type Column, columnsOf, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import type { FrameEdge, SortKey } from "../execute/plan.ts";
import { onlyIf } from "./compose.ts";
import type { Assignment, LogicalAggregate, LogicalPlan, LogicalWindow, Query } from "./plan.ts";

export type ExpressionRewrite = (expression: Expression) => Expression;

export function inputsOf(plan: LogicalPlan): LogicalPlan[] {
  if (plan.kind === "join") return [plan.left, plan.right];
  if (plan.kind === "union") return plan.branches.map(({ input }) => input);
  return "input" in plan ? [plan.input] : [];
}

export function mapInputs(plan: LogicalPlan, change: (input: LogicalPlan) => LogicalPlan): LogicalPlan {
  if (plan.kind === "join") return { ...plan, left: change(plan.left), right: change(plan.right) };
  if (plan.kind === "union") {
    return { ...plan, branches: plan.branches.map((branch) => ({ ...branch, input: change(branch.input) })) };
  }
  return "input" in plan ? { ...plan, input: change(plan.input) } : plan;
}

/** Changes each item's `expression`. */
export function mapEach<Item extends SortKey | Assignment | Query["outputs"][0]>(
  items: Item[],
  change: ExpressionRewrite,
): Item[] {
  return items.map((item) => ({ ...item, expression: change(item.expression) }));
}

export function mapCall<Call extends LogicalAggregate | LogicalWindow>(call: Call, change: ExpressionRewrite): Call {
  return {
    ...call,
    args: call.args.map(change),
    filters: call.filters.map(change),
    order: mapEach(call.order, change),
  };
}

export function mapWindow(call: LogicalWindow, change: ExpressionRewrite): LogicalWindow {
  const mapEdge = (edge: FrameEdge): FrameEdge =>
    edge.unit === "range" ? { unit: "range", key: mapEach([edge.key], change)[0], limit: change(edge.limit) } : edge;
  const [start, end] = call.frame;
  return { ...mapCall(call, change), partition: call.partition.map(change), frame: [mapEdge(start), mapEdge(end)] };
}

/** Changes the expressions of one node, and not those of its inputs. */
export function mapExpressions(plan: LogicalPlan, change: ExpressionRewrite): LogicalPlan {
  switch (plan.kind) {
    case "scan":
      return { ...plan, filters: plan.filters.map(change) };
    case "series":
      return { ...plan, bounds: plan.bounds.map(change) };
    case "filter":
      return { ...plan, conditions: plan.conditions.map(change) };
    case "join":
      return {
        ...plan,
        conditions: plan.conditions.map(change),
        membership: plan.membership && [change(plan.membership[0]), change(plan.membership[1])],
        parameters: plan.parameters && mapEach(plan.parameters, change),
        domain: plan.domain && { id: plan.domain.id, expressions: plan.domain.expressions.map(change) },
      };
    case "aggregate":
    case "groupingSets":
      return { ...plan, keys: mapEach(plan.keys, change), calls: plan.calls.map((call) => mapCall(call, change)) };
    case "distinct":
      return { ...plan, keys: plan.keys.map(change) };
    case "distinctOn":
      return { ...plan, keys: plan.keys.map(change), order: mapEach(plan.order, change) };
    case "window":
      return { ...plan, calls: plan.calls.map((call) => mapWindow(call, change)) };
    case "order":
      return { ...plan, keys: mapEach(plan.keys, change) };
    case "union":
      return { ...plan, branches: plan.branches.map((one) => ({ ...one, expressions: one.expressions.map(change) })) };
    default:
      return plan;
  }
}

/** The expressions that `map` would change. */
export function collectExpressions(map: (change: ExpressionRewrite) => unknown): Expression[] {
  const found: Expression[] = [];
  map((expression) => {
    found.push(expression);
    return expression;
  });
  return found;
}

export function expressionsOf(plan: LogicalPlan): Expression[] {
  return collectExpressions((change) => mapExpressions(plan, change));
}

export function mentions(expression: Expression, columns: Column[]): boolean {
  return columnsOf(expression).some(({ name }) => columns.some((other) => other.name === name));
}

/** The expressions that read each column, by its name. */
export function usesByColumn(expressions: Expression[]): Map<string, Expression[]> {
  const uses = new Map<string, Expression[]>();
  for (const expression of expressions) {
    for (const { name } of columnsOf(expression)) if (!uses.get(name)?.push(expression)) uses.set(name, [expression]);
  }
  return uses;
}

/** Whether any node of a plan reads one of the columns. */
export function planMentions(plan: LogicalPlan, columns: Column[]): boolean {
  const isRead = (expression: Expression): boolean => mentions(expression, columns);
  return expressionsOf(plan).some(isRead) || inputsOf(plan).some((input) => planMentions(input, columns));
}

/** Expressions, by the `keyOf` of those that they replace. */
export type Replacements = Map<string, Expression>;

export function replacementsOf(replaced: Expression[], values: Expression[]): Replacements {
  return new Map(replaced.map((expression, i) => [keyOf(expression), values[i]]));
}

export function replacing(replacements: Replacements): ExpressionRewrite {
  const change: ExpressionRewrite = (expression) =>
    rewrite(expression, (node) => {
      if (node.kind === "constant") return node;
      if (node.kind === "column") return replacements.get(keyOf(node));
      const args = node.args.map(change);
      const call = args.every((arg, i) => arg === node.args[i]) ? node : { ...node, args };
      return replacements.get(keyOf(call)) ?? call;
    });
  return replacements.size === 0 ? (expression) => expression : change;
}

/** A node's new form, and what the nodes above it must now read in place of what they did. */
export interface Rewritten {
  plan: LogicalPlan;
  replacements?: Replacements;
}

/** A rule that looks at one node, whose inputs it has already rewritten. */
export type NodeRule = (plan: LogicalPlan) => Rewritten | undefined;

/** The replacements that reach the nodes above `plan` from its input with this index. */
export function passedOn(plan: LogicalPlan, index: number, replacements: Replacements): [string, Expression][] {
  if (plan.kind === "aggregate" || plan.kind === "groupingSets" || plan.kind === "union") return [];
  const present = plan.kind === "join" && (index === 0 ? plan.leftPresent : plan.rightPresent);
  // On the rows that an outer join pads, a column is NULL, and so must be what replaces it.
  return [...replacements].map(([key, value]) => [
    key,
    present && value.kind !== "column" ? onlyIf([present], value) : value,
  ]);
}

const NO_REPLACEMENTS: Replacements = new Map();

function rewriteNode(given: LogicalPlan, rule: NodeRule): Required<Rewritten> {
  const inputs = inputsOf(given);
  const rewritten = inputs.map((input) => rewriteNode(input, rule));
  const below = rewritten.map((input) => input.replacements);
  let next = 0;
  let plan = rewritten.every((input, i) => input.plan === inputs[i])
    ? given
    : mapInputs(given, () => rewritten[next++].plan);
  let replacements = NO_REPLACEMENTS;
  if (plan.kind === "union" && below.some((some) => some.size > 0)) {
    // The branches that grouping sets become have the same slots, and may each replace them in their own way.
    const branches = plan.branches.map(({ input, expressions }, i) => ({
      input,
      expressions: expressions.map(replacing(below[i])),
    }));
    plan = { ...plan, branches };
  } else if (below.some((some) => some.size > 0)) {
    plan = mapExpressions(plan, replacing(new Map(below.flatMap((some) => [...some]))));
    replacements = new Map(below.flatMap((some, i) => passedOn(plan, i, some)));
  }
  const result = rule(plan);
  if (!result?.replacements) return { plan: result?.plan ?? plan, replacements };
  const change = replacing(result.replacements);
  const earlier = [...replacements].map(([key, value]) => [key, change(value)] as const);
  return { plan: result.plan, replacements: new Map([...earlier, ...result.replacements]) };
}

/** Applies a rule to every node of a query, from the leaves up. */
export function rewriteUp(query: Query, rule: NodeRule): Query {
  const { plan, replacements } = rewriteNode(query.plan, rule);
  return { plan, outputs: replacements.size === 0 ? query.outputs : mapEach(query.outputs, replacing(replacements)) };
}

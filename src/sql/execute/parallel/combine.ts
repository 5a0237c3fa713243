// What each piece of a plan computes, and how the pieces' results make the plan's.
import { callFunction } from "../../../expression/bind/functions/index.ts";
import { SqlText } from "../../../expression/sql-text.ts";
import { type Column, column, type Expression, INTEGER, keyOf } from "../../../expression/tree.ts";
import { AGGREGATE_KINDS } from "../aggregate/kinds.ts";
import { isDistinct } from "../aggregate/states.ts";
import type { RowScanNode } from "../cube/nodes.ts";
import type { AggregateCall, AggregateNode, NamedExpression, PhysicalPlan, PlanColumn, SortNode } from "../plan.ts";
import { type IsId, type PlanSplit, splitByAny, splitPlan, under } from "./split.ts";

export interface Division {
  split: PlanSplit;
  /** The keys by which the pieces' rows are grouped again. */
  mergeKeys?: NamedExpression[];
  /** The plan that gives the result from the pieces' rows, end to end. */
  combine(pieces: PhysicalPlan): PhysicalPlan;
}

const asColumn = ({ name, type }: PlanColumn): Column => column(name, type);
const passedOn = ({ name, expression }: NamedExpression): NamedExpression => ({
  name,
  expression: column(name, expression.type),
});

/** The calls whose results give this one's, and the expression that does it. */
function partsOf(call: AggregateCall): [AggregateCall[], Expression] {
  if (call.function.kind !== "avg") return [[call], asColumn(call)];
  const sum: AggregateCall = { ...call, name: `${call.name} sum`, type: call.args[0].type, function: { kind: "sum" } };
  const count: AggregateCall = { ...call, name: `${call.name} count`, type: INTEGER, function: { kind: "count" } };
  return [[sum, count], callFunction("average", [sum, count].map(asColumn), { text: new SqlText("") })];
}

/** Each piece aggregates its rows. With DISTINCT, the pieces must have no argument in common. */
function byMerging(node: AggregateNode, isId: IsId): Division | undefined {
  const parts = node.calls.map(partsOf);
  const calls = parts.flatMap(([own]) => own);
  const merges = calls.flatMap(({ name, type, function: { kind } }): AggregateCall[] => {
    const { mergedBy } = AGGREGATE_KINDS[kind];
    return mergedBy && type.kind !== "interval"
      ? [{ name, type, function: { kind: mergedBy }, args: [column(name, type)] }]
      : [];
  });
  if (merges.length < calls.length) return undefined;
  const distinct = calls.filter(isDistinct).map(({ args }) => args);
  const common = distinct[0]?.filter((arg) =>
    distinct.every((args) => args.some((other) => keyOf(other) === keyOf(arg))),
  );
  const split = under(
    { ...node, calls },
    common ? splitByAny(node.input, common, isId) : splitPlan(node.input, undefined, isId),
  );
  const keys = node.keys.map(passedOn);
  const outputs = [...keys, ...node.calls.map(({ name }, i) => ({ name, expression: parts[i][1] }))];
  return (
    split && {
      split,
      mergeKeys: node.keys,
      combine: (input) => ({ kind: "project", input: { kind: "aggregate", input, keys, calls: merges }, outputs }),
    }
  );
}

/** Each piece counts its rows for each value of the one argument that percentiles have. */
function byCounting(node: AggregateNode, isId: IsId): Division | undefined {
  const [expression] = node.calls[0]?.args ?? [];
  const countsValues = ({ function: { kind }, args, filter }: AggregateCall): boolean =>
    (kind === "percentile" || kind === "mode") && !filter && keyOf(args[0]) === keyOf(expression);
  if (!expression || !node.calls.every(countsValues)) return undefined;
  const value = { name: "\0value", expression };
  const count: AggregateCall = { name: "\0rows", type: INTEGER, function: { kind: "count" }, args: [] };
  const split = under({ ...node, keys: [...node.keys, value], calls: [count] }, splitPlan(node.input, undefined, isId));
  const calls = node.calls.map((call) => ({ ...call, args: [passedOn(value).expression] }));
  return (
    split && {
      split,
      combine: (input) => ({ kind: "aggregate", input, keys: node.keys.map(passedOn), calls, weight: asColumn(count) }),
    }
  );
}

/** Only plans that give far fewer rows than they read are worth dividing. */
export function dividePlan(node: AggregateNode | SortNode | RowScanNode, isId: IsId): Division | undefined {
  if (node.kind === "sort") {
    const split = node.limit === undefined ? undefined : under(node, splitPlan(node.input, undefined, isId));
    return split && { split, combine: (input) => ({ ...node, input }) };
  }
  const split = splitPlan(node, undefined, isId);
  if (split) return { split, combine: (pieces) => pieces };
  return node.kind === "rowScan" ? undefined : (byMerging(node, isId) ?? byCounting(node, isId));
}

// The steps that see rows in an order: ORDER BY and LIMIT, DISTINCT ON, and windows.
import { typeOf } from "../../cube/model/schema.ts";
import { GRAIN } from "../../cube/rows/request.ts";
import { BOOLEAN, constant, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import { isWide } from "../../values/wide-decimal.ts";
import type { FrameEdge, PhysicalPlan, SortKey, WindowCall } from "../execute/plan.ts";
import { filtered } from "../logical/build.ts";
import { AMONG_FIRST, bareCall } from "../logical/compose.ts";
import type { DistinctOn, LogicalWindow, Ordering, Windowing } from "../logical/plan.ts";
import { collectExpressions, expressionsOf, mapWindow, usesByColumn } from "../logical/traverse.ts";
import { pushDownFilters } from "../optimize/push-down-filters.ts";
import { adaptive } from "./combine.ts";
import { ALL_COPIES, type Demand, ofRows } from "./demand.ts";
import { argumentsOf, type GroupCall, groupRelation } from "./group.ts";
import type { Lowering } from "./lowering.ts";
import type { Relation } from "./relation.ts";
import { conditionOf, identityExpression, idsOf, resolve, sortKeysOf } from "./resolve.ts";

/** With a larger limit, too few rows are dropped to pay for a heap. */
const MOST_CONTENDERS = 1 << 16;

/** Has a scan under a sort drop the rows that cannot be among the first, so that their other columns are not decoded. */
function withContenders(
  { planner }: Lowering,
  plan: PhysicalPlan,
  { expression, ...direction }: SortKey,
  limit: number,
): PhysicalPlan {
  if (plan.kind !== "rowScan" || expression.kind !== "column" || limit === 0 || limit > MOST_CONTENDERS) return plan;
  const column = plan.columns.find(({ name }) => name === expression.name)?.stored;
  if (column === undefined || column === GRAIN) return plan;
  // Only the schema knows that a decimal is wide.
  const type = typeOf(planner.references[plan.reference].schema, column);
  const isNumber = ["integer", "decimal", "double", "date", "timestamp"].includes(type.kind) && !isWide(type);
  return isNumber ? { ...plan, contenders: { kind: "contenders", column, limit, ...direction } } : plan;
}

function planSorted(lowering: Lowering, node: Ordering, demand: Demand): Relation {
  const { offset, count } = node;
  const end = count === undefined ? undefined : offset + count;
  const wider = ofRows(demand, expressionsOf(node), end === undefined ? ALL_COPIES : Math.max(2, end));
  const relation = lowering.rows(node.input, wider);
  if (node.keys.length > 0) {
    const first = relation.ids.has(keyOf(node.keys[0].expression))
      ? undefined
      : relation.values.get(keyOf(node.keys[0].expression));
    if (end !== undefined && first)
      relation.plan = withContenders(lowering, relation.plan, { ...node.keys[0], expression: first }, end);
    relation.narrow(wider);
    if (end !== undefined && node.keys.slice(1).some(({ expression }) => idsOf(lowering, relation, expression))) {
      // Ids that only break ties are decoded for the few rows that can still be among the first.
      const [key] = sortKeysOf(lowering, relation, node.keys.slice(0, 1));
      relation.plan = { kind: "contenders", input: relation.plan, key, limit: end };
    }
    const keys = sortKeysOf(lowering, relation, node.keys);
    relation.plan = { kind: "sort", input: relation.plan, keys, limit: end };
  }
  if (offset > 0 || (count !== undefined && node.keys.length === 0))
    relation.plan = { kind: "limit", input: relation.plan, offset, count };
  relation.rows = Math.min(relation.rows, count ?? relation.rows);
  return relation;
}

/** How many of a dictionary's first values to try for each row that is wanted, and at least. */
const CANDIDATES = { aRow: 16, least: 256 };

/** The first rows by an id's value most likely have one of the dictionary's first values. That spares decoding the rest. */
export function planOrdering(lowering: Lowering, node: Ordering, demand: Demand): Relation {
  const sorted = planSorted(lowering, node, demand);
  const [key] = node.keys;
  const id = key && node.count !== undefined ? lowering.planner.idColumnOf(key.expression) : undefined;
  const count = Math.max(CANDIDATES.least, CANDIDATES.aRow * (node.offset + (node.count ?? 0)));
  if (!id || id.reference.table.idCount(id.column) < CANDIDATES.aRow * count || demand.pushdown === "columns")
    return sorted;
  const settings = [
    constant(count, INTEGER),
    ...[key.descending, key.nullsFirst].map((flag) => constant(flag, BOOLEAN)),
  ];
  const narrowed = filtered(node.input, [bareCall(AMONG_FIRST, BOOLEAN, [key.expression, ...settings])]);
  const tried = planSorted(lowering, { ...node, input: pushDownFilters({ plan: narrowed, outputs: [] }).plan }, demand);
  const logical = sorted.heldParts(demand.expressions);
  if (!logical.every((part) => tried.holds(part))) return sorted;
  return adaptive(lowering, tried, sorted, logical, node.count);
}

/** Each column that is asked for is the first of its group. All take the same row, as they have the same order. */
export function planDistinctOn(lowering: Lowering, node: DistinctOn, demand: Demand): Relation {
  const isKey = (expression: Expression): boolean => node.keys.some((key) => keyOf(key) === keyOf(expression));
  const input = lowering.rows(node.input, ofRows(demand, expressionsOf(node), 1));
  if (demand.pushdown === "columns") input.forgetDerived(demand.expressions);
  const asked = input.heldParts(demand.expressions, (part) => isKey(part) && demand.pushdown !== "columns");
  const order = node.order.filter(({ expression }) => !isKey(expression));
  const calls = asked.flatMap((slot): GroupCall | [] =>
    isKey(slot) ? [] : { slot, function: { kind: "first" }, args: [slot], distinct: false, filters: [], order },
  );
  return groupRelation(
    lowering,
    input,
    node.keys.map((expression) => ({ slot: expression, expression })),
    calls,
  );
}

/** Adds calls that have one partition and order. */
function addWindow(lowering: Lowering, relation: Relation, calls: LogicalWindow[]): void {
  const edgeOf = (edge: FrameEdge): FrameEdge =>
    edge.unit === "range"
      ? {
          unit: "range",
          key: sortKeysOf(lowering, relation, [edge.key])[0],
          limit: resolve(lowering, relation, edge.limit),
        }
      : edge;
  const partition = calls[0].partition.map((expression) => identityExpression(lowering, relation, expression));
  const order = sortKeysOf(lowering, relation, calls[0].order);
  const planned = calls.map((call) => {
    const { args, like } = argumentsOf(lowering, relation, call);
    const column = lowering.planner.slotFor(like?.expression ?? call.slot);
    const filter = conditionOf(lowering, relation, call.filters);
    const frame: WindowCall["frame"] = [edgeOf(call.frame[0]), edgeOf(call.frame[1])];
    return {
      column,
      like,
      call: {
        name: column.name,
        type: column.type,
        function: call.function,
        args,
        distinct: call.distinct,
        filter,
        frame,
      },
    };
  });
  relation.extend(
    { kind: "window", input: relation.plan, partition, order, calls: planned.map(({ call }) => call) },
    ...planned.map(({ column }) => column),
  );
  for (const [i, { column, like }] of planned.entries()) relation.hold(calls[i].slot, column, like);
}

export function planWindows(lowering: Lowering, node: Windowing, demand: Demand): Relation {
  const uses = usesByColumn(demand.expressions);
  const asked = node.calls.filter(({ slot }) => uses.has(slot.name));
  const inputsOf = (calls: LogicalWindow[]): Expression[] =>
    calls.flatMap((call) => collectExpressions((change) => mapWindow(call, change)));
  const relation = lowering.rows(node.input, ofRows(demand, inputsOf(asked)));
  const windows = new Map<string, LogicalWindow[]>();
  for (const call of asked) {
    const key = JSON.stringify([
      call.partition.map(keyOf),
      call.order.map((one) => ({ ...one, expression: keyOf(one.expression) })),
    ]);
    windows.set(key, [...(windows.get(key) ?? []), call]);
  }
  const groups = [...windows.values()];
  for (const [i, calls] of groups.entries()) {
    addWindow(lowering, relation.narrow(ofRows(demand, inputsOf(groups.slice(i).flat()))), calls);
  }
  return relation;
}

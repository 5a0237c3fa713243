// Which columns of its inputs a node reads, so that joins, filters and windows copy no others.
import { columnsOf, type Expression } from "../../expression/tree.ts";
import type { AggregateCall, PhysicalPlan, PlanColumn, WindowCall } from "./plan.ts";

/** The names of the columns that a consumer reads. Absent if it may read all. */
export type Needed = ReadonlySet<string> | undefined;

export function expressionsOfCall(call: AggregateCall | WindowCall): Expression[] {
  const edges = "frame" in call ? call.frame : [];
  const limits = edges.flatMap((edge) => (edge.unit === "range" ? [edge.key.expression, edge.limit] : []));
  const order = "order" in call ? (call.order ?? []) : [];
  return [...call.args, ...(call.filter ? [call.filter] : []), ...order.map((key) => key.expression), ...limits];
}

export function neededWith(needed: Needed, expressions: (Expression | undefined)[]): Needed {
  return (
    needed && new Set([...needed, ...expressions.flatMap((one) => (one ? columnsOf(one).map(({ name }) => name) : []))])
  );
}

export function onlyNeeded(columns: PlanColumn[], needed: Needed): PlanColumn[] {
  return needed ? columns.filter(({ name }) => needed.has(name)) : columns;
}

export function neededOfInputs(plan: PhysicalPlan, needed: Needed): Needed {
  const valuesOf = (list: { expression: Expression }[]): Expression[] => list.map(({ expression }) => expression);
  switch (plan.kind) {
    case "project":
      return neededWith(new Set(), valuesOf(plan.outputs));
    case "aggregate":
      return neededWith(new Set(), [...valuesOf(plan.keys), ...plan.calls.flatMap(expressionsOfCall), plan.weight]);
    case "filter":
      return neededWith(needed, [plan.condition]);
    case "sort":
      return neededWith(needed, valuesOf(plan.keys));
    case "contenders":
      return neededWith(needed, [plan.key.expression]);
    case "limit":
      return needed;
    case "window":
      return neededWith(needed, [...plan.partition, ...valuesOf(plan.order), ...plan.calls.flatMap(expressionsOfCall)]);
    case "join": {
      const pairs = plan.membership ? [...plan.keys, plan.membership] : plan.keys;
      return neededWith(needed, [plan.condition, ...pairs.flatMap(({ left, right }) => [left, right])]);
    }
    default:
      return undefined;
  }
}

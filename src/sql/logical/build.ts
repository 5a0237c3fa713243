// Short ways to make the nodes that several stages make.
import { conjuncts, type Expression, keyOf } from "../../expression/tree.ts";
import { decimalType, scaleOf } from "../../values/decimal.ts";
import { isNumeric } from "../../values/type-names.ts";
import type { DataType } from "../../values/types.ts";
import type { SortKey } from "../execute/plan.ts";
import type { Join, LogicalAggregate, LogicalPlan, LogicalWindow } from "./plan.ts";
import type { Planner } from "./planner.ts";

export function filtered(input: LogicalPlan, given: Expression[]): LogicalPlan {
  const conditions = given.flatMap(conjuncts).filter((one) => one.kind !== "constant" || one.value !== true);
  if (conditions.length === 0) return input;
  if (input.kind === "filter") return { ...input, conditions: [...input.conditions, ...conditions] };
  return { kind: "filter", input, conditions };
}

export function joined(
  planner: Planner,
  type: Join["type"],
  [left, right]: LogicalPlan[],
  conditions: Expression[] = [],
): Join {
  const join: Join = { kind: "join", type, left, right, conditions };
  if (type === "right" || type === "full") join.leftPresent = planner.slot("matched", { kind: "boolean" });
  if (type === "left" || type === "full") join.rightPresent = planner.slot("matched", { kind: "boolean" });
  return join;
}

export function aggregateOf(
  planner: Planner,
  kind: "count" | "min" | "max" | "first" | "bitmap_agg" | "null_id",
  type: DataType,
  args: Expression[] = [],
): LogicalAggregate {
  return { slot: planner.slot(kind, type), function: { kind }, args, distinct: false, filters: [], order: [] };
}

/** Equal for aggregates that are the same. */
export function aggregateKey({
  function: computed,
  distinct,
  args,
  filters,
  order,
}: Omit<LogicalAggregate, "slot">): string {
  const sorted = order.map(({ expression, descending, nullsFirst }) => [keyOf(expression), descending, nullsFirst]);
  return [Object.values(computed), distinct, args.map(keyOf), filters.map(keyOf), sorted].join("\n");
}

export function rowNumber(planner: Planner, partition: Expression[], order: SortKey[] = []): LogicalWindow {
  return {
    slot: planner.slot("row_number", { kind: "integer" }),
    function: { kind: "row_number" },
    args: [],
    distinct: false,
    filters: [],
    partition,
    order,
    frame: [
      { unit: "rows", offset: Number.NEGATIVE_INFINITY },
      { unit: "rows", offset: 0 },
    ],
  };
}

/** Sums of integers are decimals, as in PostgreSQL, so that dividing one keeps its fraction. */
export function sumType(type: DataType): DataType {
  return type.kind === "double" || type.kind === "interval" ? type : decimalType(scaleOf(type));
}

/** Whether a cast keeps every number, or its nearest double. */
export function widens(from: DataType, to: DataType): boolean {
  if (!isNumeric(from)) return false;
  return to.kind === "double" || (from.kind !== "double" && to.kind === "decimal" && to.scale >= scaleOf(from));
}

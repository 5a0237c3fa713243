// What can be told of a logical plan without running it.
import { type Column, columnsOf, type Expression } from "../../expression/tree.ts";
import type { Join, LogicalAggregate, LogicalPlan, Scan } from "./plan.ts";
import type { Planner } from "./planner.ts";
import { inputsOf } from "./traverse.ts";

/** Whether a join gives the columns of its right side. */
export function givesRight({ type }: Join): boolean {
  return type !== "semi" && type !== "anti" && type !== "mark";
}

/** Whether the rows of a plan have a column. */
export function provides(plan: LogicalPlan, column: Column): boolean {
  const is = (slot: Column | undefined): boolean => slot?.name === column.name;
  const isAmong = (items: { slot: Column }[]): boolean => items.some(({ slot }) => is(slot));
  switch (plan.kind) {
    case "scan":
      return column.name.endsWith(`@${plan.reference}`);
    case "join":
      if (is(plan.leftPresent) || is(plan.rightPresent) || is(plan.mark) || provides(plan.left, column)) return true;
      return givesRight(plan) && provides(plan.right, column);
    case "aggregate":
      return isAmong(plan.keys) || isAmong(plan.calls);
    case "groupingSets":
      return isAmong(plan.keys) || isAmong(plan.calls) || isAmong(plan.groupings);
    case "window":
      return isAmong(plan.calls) || provides(plan.input, column);
    case "series":
      return is(plan.slot) || provides(plan.input, column);
    default:
      return "slots" in plan ? plan.slots.some(is) : provides(plan.input, column);
  }
}

/** Whether an expression reads no column that a plan lacks. */
export function readsOnly(plan: LogicalPlan, expression: Expression): boolean {
  return columnsOf(expression).every((column) => provides(plan, column));
}

/** Whether a plan has a row for each row or each id of a cube. Such rows cost the less, the less is asked of them. */
export function isDetailed(planner: Planner, plan: LogicalPlan): boolean {
  if (plan.kind === "scan") return true;
  if (plan.kind === "aggregate") return plan.keys.some(({ expression }) => planner.idColumnOf(expression));
  if (plan.kind === "groupingSets" || plan.kind === "order") return false;
  return inputsOf(plan).some((input) => isDetailed(planner, input));
}

const BLIND_TO_DUPLICATES = new Set([
  ...["min", "max", "first", "null_id"],
  ...["bitmap_agg", "bitmap_union", "bitmap_union_count", "bitmap_intersect"],
]);

/** Whether an aggregate gives the same result when rows are repeated. */
export function ignoresDuplicates(call: Pick<LogicalAggregate, "function" | "distinct">): boolean {
  return call.distinct || BLIND_TO_DUPLICATES.has(call.function.kind);
}

/** The scans whose rows reach the top of a plan as they are, for a reader that tells apart so many `copies` of a row. */
export function scansUnder(plan: LogicalPlan, copies: number): Scan[] {
  if (plan.kind === "scan") return [plan];
  if (plan.kind === "join")
    return (givesRight(plan) ? [plan.left, plan.right] : [plan.left]).flatMap((side) => scansUnder(side, copies));
  return plan.kind === "filter" || (plan.kind === "distinct" && copies === 1) ? scansUnder(plan.input, copies) : [];
}

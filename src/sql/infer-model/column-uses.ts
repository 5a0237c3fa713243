// How a statement uses each column of its cubes.
import { columnsOf, type Expression } from "../../expression/tree.ts";
import type { BoundStatement } from "../bind/statement.ts";
import { splitCondition } from "../logical/compose.ts";
import type { LogicalAggregate, LogicalPlan, LogicalWindow } from "../logical/plan.ts";
import { expressionsOf, inputsOf } from "../logical/traverse.ts";

/** Counted once for each value, made a bitmap, totalled, or read in any other way. */
export type ColumnUse = "count" | "bitmap" | "total" | "value";

function useIn({ function: { kind }, distinct, args }: LogicalAggregate | LogicalWindow): ColumnUse {
  if (kind === "bitmap_agg") return "bitmap";
  if (distinct) return kind === "count" && args.length === 1 ? "count" : "value";
  return ["count", "sum", "avg", "min", "max"].includes(kind) ? "total" : "value";
}

/** By the columns' stored names. */
export function columnUses({ planner, query }: BoundStatement): Map<string, Set<ColumnUse>> {
  const uses = new Map<string, Set<ColumnUse>>();

  const add = (name: string, use: ColumnUse): unknown => uses.set(name, (uses.get(name) ?? new Set()).add(use));

  function noteLookedUp(expression: Expression): void {
    if (expression.kind !== "call") return;
    const type = expression.args[0]?.type;
    if (expression.name === "bitmap_contains" && type.kind === "bitmap") add(type.column, "value");
    expression.args.forEach(noteLookedUp);
  }

  function note(expression: Expression, use: ColumnUse): void {
    noteLookedUp(expression);
    const guarded = splitCondition(expression);
    if (guarded) {
      note(guarded.condition, "value");
      note(guarded.value, use);
      return;
    }
    for (const column of columnsOf(expression)) {
      const name = planner.referenceOf(column)?.nameOf(column);
      if (name !== undefined) add(name, column === expression ? use : "value");
    }
  }

  function visit(plan: LogicalPlan): void {
    const calls: (LogicalAggregate | LogicalWindow)[] = "calls" in plan ? plan.calls : [];
    const rest =
      "calls" in plan ? ({ ...plan, calls: calls.map((call) => ({ ...call, args: [] })) } as LogicalPlan) : plan;
    for (const call of calls) for (const argument of call.args) note(argument, useIn(call));
    for (const expression of expressionsOf(rest)) note(expression, "value");
    inputsOf(plan).forEach(visit);
  }

  for (const { plan, outputs } of [
    query,
    ...[...planner.subqueries.values(), ...planner.sharedQueries].map((one) => one.query),
  ]) {
    visit(plan);
    for (const { expression } of outputs) note(expression, "value");
  }
  return uses;
}

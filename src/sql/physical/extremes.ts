// The `min` and `max` of a cube's time, which cuboids know only as the start of its grain. That does for most uses.
import { type Call, column, constant, type Expression, keyOf, rewrite, TEXT } from "../../expression/tree.ts";
import type { LogicalAggregate } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { usesByColumn } from "../logical/traverse.ts";
import type { Demand } from "./demand.ts";
import { checkGrain } from "./refusals.ts";

/** A call, and the logical expression that its result is. */
export interface AskedCall {
  call: LogicalAggregate;
  result: Expression;
}

/** The smallest parts of an expression that read `slot`: calls that truncate it, or else the slot itself. */
function usesOf(expression: Expression, slot: Expression): Expression[] {
  if (expression.kind !== "call") return keyOf(expression) === keyOf(slot) ? [slot] : [];
  const { name, type, args } = expression;
  const truncates = (name === "cast" && type.kind === "date") || (name === "date_trunc" && args[0].kind === "constant");
  return truncates && args.some((one) => keyOf(one) === keyOf(slot))
    ? [expression]
    : args.flatMap((one) => usesOf(one, slot));
}

function fitToGrain(planner: Planner, call: LogicalAggregate, uses: Expression[], { pushdown }: Demand): AskedCall {
  const {
    function: { kind },
    args: [argument],
    slot,
  } = call;
  const isOfTime =
    (kind === "min" || kind === "max") && argument.kind === "column" && argument.type.kind === "timestamp";
  const reference = isOfTime ? planner.referenceOf(argument) : undefined;
  const time = reference?.schema.time;
  if (!isOfTime || !time || reference.readsRows || reference.nameOf(argument) !== time.column)
    return { call, result: slot };
  const replaced = (expression: Expression, by: Expression): Expression =>
    rewrite(expression, (node) => (keyOf(node) === keyOf(slot) ? { ...by, location: node.location } : undefined));
  for (const use of uses) checkGrain(planner, reference, replaced(use, column(time.column, slot.type)));
  // Truncating keeps order, so `date_trunc('month', min(ts))` is `min(date_trunc('month', ts))`, which takes fewer cells.
  const [only, ...others] = uses.flatMap((use) => usesOf(use, slot));
  if (only.kind === "call" && pushdown !== "columns" && others.every((other) => keyOf(other) === keyOf(only))) {
    return {
      call: { ...call, slot: planner.slot(kind, only.type), args: [replaced(only as Call, argument)] },
      result: only,
    };
  }
  return {
    call: { ...call, args: [planner.operate("date_trunc", constant(time.grain, TEXT), argument)] },
    result: slot,
  };
}

/** The calls that a demand reads, in a form that their cube's access path can answer. */
export function askedCalls(planner: Planner, calls: LogicalAggregate[], demand: Demand): AskedCall[] {
  const uses = usesByColumn(demand.expressions);
  return calls.flatMap((call) => {
    const own = uses.get(call.slot.name);
    return own ? fitToGrain(planner, call, own, demand) : [];
  });
}

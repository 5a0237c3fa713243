// Expressions that the planner makes, beside those that the user wrote.

import { callFunction } from "../expression/bind/functions/index.ts";
import { junction } from "../expression/bind/functions/junction.ts";
import { SqlText } from "../expression/sql-text.ts";
import { BOOLEAN, constant, type Expression, isCall } from "../expression/tree.ts";
import type { Planner } from "./planner.ts";

export const TRUE = constant(true, BOOLEAN);
export const FALSE = constant(false, BOOLEAN);

/** For functions of operands that already have their types, which therefore cannot fail. */
const NO_CONTEXT = { text: new SqlText("") };

/** Applies an operator or function to operands that may need converting, or may not fit. */
export function operate({ context }: Planner, name: string, ...args: Expression[]): Expression {
  try {
    return callFunction(name, args, context);
  } catch (error) {
    throw context.text.place(error, args.at(-1)?.location);
  }
}

export function not(condition: Expression): Expression {
  return callFunction("not", [condition], NO_CONTEXT);
}

export function isNull(expression: Expression): Expression {
  return { ...callFunction("is null", [expression], NO_CONTEXT), location: expression.location };
}

export function isPresent(expression: Expression): Expression {
  return not(isNull(expression));
}

/** The `x` of `x IS NOT NULL`. */
export function testedForPresence(condition: Expression): Expression | undefined {
  const negated = isCall(condition, "not") ? condition.args[0] : undefined;
  return negated && isCall(negated, "is null") ? negated.args[0] : undefined;
}

export function isNullConstant(expression: Expression): boolean {
  return expression.kind === "constant" && expression.value === null;
}

/** CASE, from conditions and results in turn and a last result. */
export function caseOf(args: Expression[]): Expression {
  return callFunction("case", args, NO_CONTEXT);
}

export function allOf(conditions: Expression[]): Expression {
  return junction("and", conditions);
}

/** A value where all conditions are true, and NULL elsewhere. */
export function onlyIf(conditions: Expression[], value: Expression): Expression {
  if (conditions.length === 0) return value;
  const args = [allOf(conditions), value, constant(null, value.type)];
  return { kind: "call", name: "case", type: value.type, args, location: value.location };
}

/** An expression that is neither folded into what reads it, nor taken for an equal one. */
export function opaque(planner: Planner, expression: Expression): Expression {
  const { type, location } = expression;
  return {
    kind: "call",
    name: planner.slot(type).name,
    type,
    args: [expression],
    location,
    apply: ([values]) => values,
  };
}

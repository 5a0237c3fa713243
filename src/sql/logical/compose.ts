// Expressions that the planner makes, beside those that the user wrote.
import { callFunction } from "../../expression/bind/functions/index.ts";
import { junction } from "../../expression/bind/functions/junction.ts";
import { SqlText } from "../../expression/sql-text.ts";
import { BOOLEAN, type Call, constant, type Expression, INTEGER, isCall, keyOf } from "../../expression/tree.ts";
import type { DataType } from "../../values/types.ts";

export const TRUE = constant(true, BOOLEAN);
export const FALSE = constant(false, BOOLEAN);
export const ZERO = constant(0, INTEGER);
export const ONE = constant(1, INTEGER);

const NO_CONTEXT = { text: new SqlText("") };

/** Applies an operator or function to operands that are known to fit it. */
export function applied(name: string, ...args: Expression[]): Expression {
  return callFunction(name, args, NO_CONTEXT);
}

/** A call that is neither checked nor folded. */
export function bareCall(name: string, type: DataType, args: Expression[], location?: number): Call {
  return { kind: "call", name, type, args, location };
}

export function not(condition: Expression): Expression {
  return applied("not", condition);
}

export function isNull(expression: Expression): Expression {
  return { ...applied("is null", expression), location: expression.location };
}

export function isPresent(expression: Expression): Expression {
  return not(isNull(expression));
}

/** The `x` of `x IS NOT NULL`. */
export function testedForPresence(condition: Expression): Expression | undefined {
  const negated = isCall(condition, "not") ? condition.args[0] : undefined;
  return negated && isCall(negated, "is null") ? negated.args[0] : undefined;
}

/** Equality under which NULL equals NULL. */
export function isSame(a: Expression, b: Expression): Expression {
  return not(applied("is distinct from", a, b));
}

/** The operands of `=` or of `IS NOT DISTINCT FROM`. */
export function equalityOf(condition: Expression): { sides: Expression[]; nullsEqual: boolean } | undefined {
  if (condition.kind !== "call") return undefined;
  if (condition.name === "=") return { sides: condition.args, nullsEqual: false };
  const [negated] = condition.args;
  const isSameness = condition.name === "not" && isCall(negated, "is distinct from");
  return isSameness ? { sides: negated.args, nullsEqual: true } : undefined;
}

export function isNullConstant(expression: Expression): boolean {
  return expression.kind === "constant" && expression.value === null;
}

export function allOf(conditions: Expression[]): Expression {
  return junction("and", conditions);
}

/** A value where all conditions are true, and NULL elsewhere. */
export function onlyIf(conditions: Expression[], value: Expression): Expression {
  if (conditions.length === 0) return value;
  return bareCall("case", value.type, [allOf(conditions), value, constant(null, value.type)], value.location);
}

/** Whether the argument at `index` of a CASE is one of its results, and no test. */
export function isResult(index: number, { args }: Call): boolean {
  return index % 2 === 1 || index === args.length - 1;
}

/** The condition under which a CASE takes one of the chosen results. Its tests still run one after another. */
export function guardOf(choice: Call, chosen: (result: Expression, index: number) => boolean): Expression {
  const { args } = choice;
  if (args.length === 3 && chosen(args[1], 1) && !chosen(args[2], 2)) return args[0];
  return applied("case", ...args.map((part, i) => (isResult(i, choice) ? (chosen(part, i) ? TRUE : FALSE) : part)));
}

/** A CASE that gives either one value or NULL, as that value and the condition for it. */
export function splitCondition(choice: Expression): { value: Expression; condition: Expression } | undefined {
  if (!isCall(choice, "case")) return undefined;
  const [value, ...others] = choice.args.filter((part, i) => isResult(i, choice) && !isNullConstant(part));
  if (!value || others.some((other) => keyOf(other) !== keyOf(value))) return undefined;
  return { value, condition: guardOf(choice, (result) => !isNullConstant(result)) };
}

/** Starts the name of a call that gives its argument, and only keeps it from being folded or taken for an equal one. */
export const OPAQUE = "opaque";

/** Starts the name of a call that stands for a subquery. */
export const SUBQUERY = "subquery";

/** A test of whether an id's value is among so many of its dictionary's least or, if descending, greatest. */
export const AMONG_FIRST = "among first";

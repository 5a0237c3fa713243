// Expressions after binding: every node has a type, and every conversion is a node.
import { typeName } from "../values/type-names.ts";
import type { DataType, Value } from "../values/types.ts";
import { ExpressionError, type SqlText } from "./sql-text.ts";

interface Typed {
  type: DataType;
  /** A byte offset into the SQL. */
  location?: number;
}

export interface Constant extends Typed {
  kind: "constant";
  value: Value;
  /** A quoted literal or a parameter, whose type its context may still change. */
  untyped?: true;
}

/** Any named input: a table's column, or a slot that the planner fills. */
export interface Column extends Typed {
  kind: "column";
  name: string;
}

/** Computes `length` values from as many of each argument. */
export type Apply = (args: Value[][], length: number) => Value[];

export interface Call extends Typed {
  kind: "call";
  name: string;
  args: Expression[];
  /** Absent for `and`, `or`, `case` and `coalesce`, which choose the arguments that they evaluate. */
  apply?: Apply;
  /** How many nodes it had when it was made, counting a shared one each time that it is used. */
  size?: number;
}

export type Expression = Constant | Column | Call;

/** What binding needs beside the names in scope. */
export interface Context {
  text: SqlText;
  parameters?: readonly unknown[];
  /** Timestamps are on this zone's clock. */
  zone?: string;
  /** Refuses the current time, for expressions whose results are stored. */
  timeless?: boolean;
}

export const BOOLEAN: DataType = { kind: "boolean" };
export const DATE: DataType = { kind: "date" };
export const DOUBLE: DataType = { kind: "double" };
export const INTEGER: DataType = { kind: "integer" };
export const INTERVAL: DataType = { kind: "interval" };
export const TEXT: DataType = { kind: "text" };
export const TIMESTAMP: DataType = { kind: "timestamp" };
export const UNKNOWN: DataType = { kind: "unknown" };

/** BETWEEN and CASE use an operand several times, so nesting them could otherwise take exponential time. */
const MAX_NODES = 1_000_000;

export function constant(value: Value, type: DataType): Constant {
  return { kind: "constant", type, value };
}

export function column(name: string, type: DataType, location?: number): Column {
  return { kind: "column", type, name, location };
}

export function isConstant(expression: Expression): expression is Constant {
  return expression.kind === "constant";
}

/** A call, or its value if the arguments are constants. */
export function call(name: string, type: DataType, args: Expression[], apply?: Apply, location?: number): Expression {
  if (apply && args.every(isConstant)) {
    try {
      const inputs = args.map(({ value }) => [value]);
      return constant(apply(inputs, 1)[0], type);
    } catch {
      // It may stand in a branch that is never taken. If it is taken, it fails again then.
    }
  }
  const size = args.reduce((total, arg) => total + (arg.kind === "call" ? (arg.size ?? 1) : 1), 1);
  if (size > MAX_NODES) throw new ExpressionError(`This expression has over ${MAX_NODES} parts. Simplify it.`, "LIMIT");
  return { kind: "call", type, name, args, apply, size, location };
}

/** A function of one value of each argument. Its parameters may be typed as the arguments' types imply. */
export type Scalar = (...values: never[]) => Value;

/** A call that sees one row at a time, NULLs included. */
export function rowwise(
  name: string,
  type: DataType,
  args: Expression[],
  compute: (row: Value[]) => Value,
): Expression {
  return call(name, type, args, (inputs, length) =>
    Array.from({ length }, (_, i) => compute(inputs.map((input) => input[i]))),
  );
}

/** A call that gives NULL if any argument is NULL. */
export function strict(name: string, type: DataType, args: Expression[], scalar: Scalar): Expression {
  const compute = scalar as (...values: Value[]) => Value;
  if (args.length === 1) return call(name, type, args, ([a]) => a.map((x) => (x === null ? null : compute(x))));
  if (args.length === 3) {
    return call(name, type, args, ([a, b, c]) =>
      a.map((x, i) => (x === null || b[i] === null || c[i] === null ? null : compute(x, b[i], c[i]))),
    );
  }
  if (args.length !== 2) return rowwise(name, type, args, (row) => (row.includes(null) ? null : compute(...row)));
  return call(name, type, args, ([a, b]) => a.map((x, i) => (x === null || b[i] === null ? null : compute(x, b[i]))));
}

const keys = new WeakMap<Expression, string>();

function valueKey(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(valueKey)}]`;
  return typeof value === "string" || typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Equal for trees that are the same but for their locations. */
export function keyOf(expression: Expression): string {
  if (expression.kind === "column") return JSON.stringify(expression.name);
  let key = keys.get(expression);
  if (key === undefined) {
    const type = typeName(expression.type);
    if (expression.kind === "constant") key = `${type} ${valueKey(expression.value)}`;
    else key = `${expression.name === "cast" ? type : expression.name}(${expression.args.map(keyOf)})`;
    keys.set(expression, key);
  }
  return key;
}

/** The inputs of an expression, each name once, in order of appearance. */
export function columnsOf(expression: Expression): Column[] {
  const found = new Map<string, Column>();
  const visit = (node: Expression): void => {
    if (node.kind === "call") node.args.forEach(visit);
    else if (node.kind === "column" && !found.has(node.name)) found.set(node.name, node);
  };
  visit(expression);
  return [...found.values()];
}

export function isCall(expression: Expression, name: string): expression is Call & { name: typeof name } {
  return expression.kind === "call" && expression.name === name;
}

/** The conditions that must all hold for this one to. */
export function conjuncts(expression: Expression): Expression[] {
  return isCall(expression, "and") ? expression.args.flatMap(conjuncts) : [expression];
}

/** Goes from the top down; a node that `replace` returns stands for the whole subtree. */
export function rewrite(expression: Expression, replace: (node: Expression) => Expression | undefined): Expression {
  const replaced = replace(expression);
  if (replaced || expression.kind !== "call") return replaced ?? expression;
  const args = expression.args.map((arg) => rewrite(arg, replace));
  return args.every((arg, i) => arg === expression.args[i]) ? expression : { ...expression, args };
}

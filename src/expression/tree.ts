// Expressions after binding: every node has a type, and every conversion is a node.
import { isTemporal, sameType, typeKey } from "../values/type-names.ts";
import type { DataType, Value } from "../values/types.ts";
import { widen } from "../values/widen.ts";
import { inZone } from "../values/zones.ts";
import type { SqlText } from "./sql-text.ts";

interface Typed {
  type: DataType;
  /** A byte offset into the SQL. */
  location?: number;
  /** A nested field that `->>` names. It keeps its type where that fits, and is text elsewhere, as SQL has it. */
  mayBeText?: true;
}

export interface Constant extends Typed {
  kind: "constant";
  value: Value;
  /** A quoted literal or a parameter, whose type its context may still change. */
  untyped?: true;
  /** The parameter that it stands for while a statement is described; for an array, those of its elements. */
  placeholder?: number | (number | undefined)[];
  /** The call that gave this quotient, which has more digits than a double holds. */
  source?: Call;
}

/** Any named input: a table's column, or a slot that the planner fills. */
export interface Column extends Typed {
  kind: "column";
  name: string;
}

/** `name` and the types of the call and its arguments say what it computes. See evaluate/functions.ts. */
export interface Call extends Typed {
  kind: "call";
  name: string;
  args: Expression[];
}

export type Expression = Constant | Column | Call;

/** What binding needs beside the names in scope. */
export interface Context {
  text: SqlText;
  parameters?: readonly unknown[];
  /** With this, parameters need no values. It starts with the types that are declared, and gets the others. */
  parameterTypes?: (DataType | undefined)[];
  /** The zone of the current time, and of timestamps that are made from text, dates or numbers. */
  zone?: string;
  /** Binding sets this when an expression takes the current time. */
  readsClock?: boolean;
  /** Refuses the current time, for expressions whose results are stored. */
  timeless?: boolean;
  /** Refuses an id where a number is wanted, for a caller that can read the column as numbers instead. */
  idsStayText?: boolean;
}

export const BOOLEAN: DataType = { kind: "boolean" };
export const DATE: DataType = { kind: "date" };
export const DOUBLE: DataType = { kind: "double" };
export const INTEGER: DataType = { kind: "integer" };
export const INTERVAL: DataType = { kind: "interval" };
export const TEXT: DataType = { kind: "text" };
export const TIMESTAMP: DataType = { kind: "timestamp" };
export const UNKNOWN: DataType = { kind: "unknown" };

/** PostgreSQL's `numeric` where no scale is fixed, as in a quotient or an average of exact numbers. */
export const QUOTIENT: DataType = { kind: "double", quotient: true };

/** The type of the timestamps that a statement makes. */
export function timestampIn({ zone }: Context): DataType {
  return inZone(TIMESTAMP, zone);
}

/** PostgreSQL's `timestamp without time zone`. Text with an offset is read into it by the statement's zone. */
export function clockIn({ zone }: Context): DataType {
  return inZone({ kind: "timestamp", clock: true }, zone);
}

export function constant(value: Value, type: DataType): Constant {
  return { kind: "constant", type, value };
}

export function column(name: string, type: DataType, location?: number): Column {
  return { kind: "column", type, name, location };
}

export function isConstant(expression: Expression): expression is Constant {
  return expression.kind === "constant";
}

const sizes = new WeakMap<Expression, number>();

/** The nodes of an expression, counting a shared one each time that it is used. */
export function nodeCount(expression: Expression): number {
  if (expression.kind !== "call") return 1;
  const size = sizes.get(expression) ?? expression.args.reduce((total, arg) => total + nodeCount(arg), 1);
  sizes.set(expression, size);
  return size;
}

/** The calls that give a value whatever their arguments' values are. */
const SAFE_CALLS = new Set([
  ...["and", "or", "not", "case", "coalesce", "nullif", "greatest", "least", "is null", "is distinct from", "in"],
  ...["=", "<>", "<", "<=", ">", ">=", "abs", "sign", "try_cast", "opaque", "starts_with", "ends_with", "contains"],
  ...["right", "strpos", "btrim", "ltrim", "rtrim", "||"],
  ...["date_trunc", "extract", "date_diff", "timezone", "to_char", "strftime", "upper", "lower", "length", "left"],
]);

/** Whether some values make it fail, so that it must not be evaluated on rows that a filter would keep from it. */
export function canFail(expression: Expression): boolean {
  if (expression.kind !== "call") return false;
  const { name, type, args } = expression;
  const from = args[0]?.type;
  const isSafe =
    SAFE_CALLS.has(name) ||
    (name === "cast" && (type.kind === "text" || isTemporal(from) || sameType(widen(from, type) ?? from, type))) ||
    (["+", "-", "*"].includes(name) && (type.kind === "integer" || type.kind === "decimal")) ||
    (name.endsWith("like") && args.slice(1).every(isConstant));
  return !isSafe || args.some(canFail);
}

/** The calls whose arguments do not tell their type. Nor do those of a timestamp, which may take the statement's zone. */
const TYPED_CALLS = new Set(["cast", "try_cast", "timezone"]);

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
    const type = typeKey(expression.type);
    if (expression.kind === "constant") key = `${type} ${valueKey(expression.value)}`;
    else {
      const isTyped = TYPED_CALLS.has(expression.name) || expression.type.kind === "timestamp";
      key = `${expression.name}${isTyped ? ` ${type}` : ""}(${expression.args.map(keyOf)})`;
    }
    keys.set(expression, key);
  }
  return key;
}

/** A bitmap has no key, and would lose its class on the way to another thread. */
export function hasBitmapConstant(expression: Expression): boolean {
  if (expression.kind === "call") return expression.args.some(hasBitmapConstant);
  return expression.kind === "constant" && expression.type.kind === "bitmap";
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

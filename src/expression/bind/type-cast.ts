// CAST and `::`, with SQL's names for types.
import type { Node, TypeCast, TypeName } from "libpg-query";
import { decimalType, MAX_DIGITS } from "../../values/decimal.ts";
import { suggestion } from "../../values/names.ts";
import type { DataType } from "../../values/types.ts";
import { namesOf } from "../parse/syntax.ts";
import { ExpressionError, quoted } from "../sql-text.ts";
import {
  BOOLEAN,
  type Context,
  clockIn,
  constant,
  DATE,
  DOUBLE,
  type Expression,
  INTEGER,
  INTERVAL,
  isConstant,
  QUOTIENT,
  TEXT,
  TIMESTAMP,
  timestampIn,
} from "../tree.ts";
import { call } from "./call.ts";
import { cast, coerce, exactDecimalType } from "./coercion.ts";
import { callFunction } from "./functions/index.ts";

const spelled = (type: DataType, ...names: string[]): [string, DataType][] => names.map((name) => [name, type]);

const TYPES = new Map([
  ...spelled(TEXT, "text", "varchar", "string", "name", "json", "jsonb", "uuid"),
  ...spelled(INTEGER, "int2", "int4", "int8", "tinyint", "hugeint"),
  ...spelled(DOUBLE, "float4", "float8", "double"),
  ...spelled(decimalType(0), "numeric"),
  ...spelled(BOOLEAN, "bool"),
  ...spelled(DATE, "date"),
  ...spelled(TIMESTAMP, "timestamp", "timestamptz", "datetime"),
  ...spelled(INTERVAL, "interval"),
]);

/** What to write in place of well-known types that are missing. */
const REMEDIES = new Map([
  ["bpchar", " Use text."],
  ["time", " For the time of day, use extract(hour from ts) or to_char(ts, 'HH24:MI:SS')."],
  ["money", " Use numeric, and to_char to show it."],
]);
const INTEGER_BITS = new Map([
  ["int4", 32],
  ["int8", 64],
]);

const nameOf = (syntax: TypeName = {}): string => namesOf(syntax.names).at(-1) as string;

const modifierOf = (node: Node): number =>
  "A_Const" in node && node.A_Const.ival ? (node.A_Const.ival.ival ?? 0) : -1;

export function typeCast(operand: Expression, syntax: TypeName, context: Context, how = "cast"): Expression {
  const name = nameOf(syntax);
  const modifiers = (syntax.typmods ?? []).map(modifierOf);
  const named = TYPES.get(name);
  if (!named) {
    const hint = REMEDIES.get(name) ?? suggestion(name, ["integer", "bigint", "boolean", ...TYPES.keys()]);
    throw new ExpressionError(`The type ${quoted(name)} is not supported.${hint}`, "UNSUPPORTED", syntax.location);
  }
  if (name === "uuid" && !syntax.arrayBounds) return callFunction("lower", [cast(operand, TEXT, context)], context);
  const timestamp = name === "timestamptz" ? timestampIn(context) : clockIn(context);
  const type =
    named.kind === "decimal" ? numericType(operand, modifiers, how) : named === TIMESTAMP ? timestamp : named;
  if (modifiers.length === 0 || named.kind === "decimal" || (named === TIMESTAMP && modifiers[0] === 6)) {
    return cast(operand, syntax.arrayBounds ? { kind: "array", element: type } : type, context, how);
  }
  if (type === TEXT && !syntax.arrayBounds && modifiers[0] > 0) {
    return callFunction("left", [cast(operand, TEXT, context), constant(modifiers[0], INTEGER)], context);
  }
  const remedy = type === INTERVAL ? "Put the units inside the quotes: interval '1 day 2 hours'." : "Leave it out.";
  throw new ExpressionError(`This modifier of ${name} is not supported. ${remedy}`, "UNSUPPORTED", syntax.location);
}

/** `('x' || md5(id))::bit(32)::int` is how PostgreSQL makes a number of a hash, and the only use of `bit` here. */
export function bitsAsInteger(
  { arg, typeName }: TypeCast,
  bind: (node: Node) => Expression,
  context: Context,
): Expression | undefined {
  const inner = arg && "TypeCast" in arg ? arg.TypeCast : {};
  const width = INTEGER_BITS.get(nameOf(typeName));
  if (!width || nameOf(inner.typeName) !== "bit") return undefined;
  const [count = 1] = (inner.typeName?.typmods ?? []).map(modifierOf);
  if (count < 1 || count > width) throw new ExpressionError(`This type holds from 1 to ${width} bits.`);
  const sizes = [count, width].map((size) => constant(size, INTEGER));
  return call("leading bits", INTEGER, [coerce(bind(inner.arg as Node), TEXT, context), ...sizes]);
}

/** With no precision, a cast to numeric keeps every digit of its operand. */
function numericType(operand: Expression, [precision, scale = 0]: number[], how: string): DataType {
  if (precision !== undefined) {
    if (precision >= 1 && precision <= MAX_DIGITS && scale >= 0 && scale <= precision) {
      return { kind: "decimal", precision, scale };
    }
    throw new ExpressionError(
      `A decimal's precision is from 1 to ${MAX_DIGITS}, and its scale from 0 to its precision.`,
    );
  }
  const from = operand.type.kind === "array" ? operand.type.element : operand.type;
  if (from.kind === "decimal") return from;
  if (from.kind === "text") return isConstant(operand) && how === "cast" ? exactDecimalType(operand) : QUOTIENT;
  return from.kind === "double" ? QUOTIENT : decimalType(0);
}

import type { A_Const } from "libpg-query";
import { decimalType, doubleToDecimal, MAX_DIGITS, parseDecimal } from "../../values/decimal.ts";
import { fits64Bits } from "../../values/packed.ts";
import { TypedParameter } from "../../values/typed-parameter.ts";
import { type DataType, toWhole, type Whole } from "../../values/types.ts";
import { multiplyWholes } from "../../values/whole.ts";
import { ExpressionError } from "../sql-text.ts";
import {
  BOOLEAN,
  type Constant,
  type Context,
  constant,
  DOUBLE,
  type Expression,
  INTEGER,
  isConstant,
  TEXT,
  timestampIn,
  UNKNOWN,
} from "../tree.ts";
import { call } from "./call.ts";
import { cast, isUntyped, typeOfAll } from "./coercion.ts";

const MAX_PARAMETERS = 65_535;

const untyped = ({ type, value }: Constant): Constant => ({ kind: "constant", type, value, untyped: true });

const wholeNumber = (value: Whole): Constant => constant(value, fits64Bits(value) ? INTEGER : decimalType(0));

/** The parser leaves out fields that are zero, false or empty. */
export function literal(node: A_Const): Constant {
  if (node.ival) return constant(node.ival.ival ?? 0, INTEGER);
  if (node.sval) return untyped(constant(node.sval.sval ?? "", TEXT));
  if (node.boolval) return constant(node.boolval.boolval ?? false, BOOLEAN);
  if (node.fval) return longNumber((node.fval.fval as string).replaceAll("_", ""));
  if (node.isnull) return constant(null, UNKNOWN);
  throw new ExpressionError("Bit strings are not supported.", "UNSUPPORTED");
}

/** Any number but a 32-bit integer. */
function longNumber(text: string): Constant {
  const [, sign, prefixed] = /^(-?)(0[box].*)$/i.exec(text) ?? [];
  const decimal = parseDecimal(prefixed ? sign + BigInt(prefixed) : text);
  if (!decimal) throw new ExpressionError(`A number may have ${MAX_DIGITS} digits on each side of its point.`, "LIMIT");
  return prefixed || /^-?\d+$/.test(text)
    ? wholeNumber(decimal.digits)
    : constant(decimal.digits, decimalType(decimal.scale));
}

export function instant(epochMilliseconds: number, context: Context): Constant {
  return constant(multiplyWholes(epochMilliseconds, 1000), timestampIn(context));
}

/** An array of literals is itself a literal: its context can still make them dates. */
export function array(items: Expression[], context: Context): Expression {
  const element = typeOfAll(items, "An array");
  if (element.kind === "array") throw new ExpressionError("Arrays of arrays are not supported.", "UNSUPPORTED");
  const elements = items.map((item) => cast(item, element, context));
  const result = call("array", { kind: "array", element }, elements);
  const open = items.every((item) => isUntyped(item) || item.type.kind === "unknown");
  if (!open || !isConstant(result)) return result;
  const placeholder = context.parameterTypes && items.map((item) => (item as Constant).placeholder as number);
  return { ...untyped(result), placeholder };
}

/** Stands for a parameter that has no value yet. It is text until its place gives it another type. */
function placeholderOf(number: number, types: (DataType | undefined)[]): Constant {
  if (number < 1 || number > MAX_PARAMETERS) throw new ExpressionError(`Parameters go from $1 to $${MAX_PARAMETERS}.`);
  types[number - 1] ??= TEXT;
  const bound = { ...constant(null, types[number - 1] as DataType), placeholder: number };
  return bound.type.kind === "text" ? { ...bound, untyped: true } : bound;
}

/** The value of `$number`. */
export function parameter(number: number, context: Context): Expression {
  if (context.parameterTypes) return placeholderOf(number, context.parameterTypes);
  const { parameters = [] } = context;
  if (number < 1 || number > parameters.length) {
    throw new ExpressionError(`There is no value for $${number}: the query was given ${parameters.length}.`);
  }
  const given = parameters[number - 1];
  const value = given instanceof TypedParameter ? given.value : given;
  const bind = (item: unknown): Constant => {
    const bound = scalarParameter(item, context);
    if (bound) return bound;
    const allowed = "a well-formed string, a number, a bigint, a boolean, a valid Date, null or an array of these";
    throw new ExpressionError(`The value of $${number} must be ${allowed}.`, "INVALID_ARGUMENT");
  };
  const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
  return isList ? array(Array.from(value as ArrayLike<unknown>, bind), context) : bind(value);
}

function scalarParameter(value: unknown, context: Context): Constant | undefined {
  if (value === null) return constant(null, UNKNOWN);
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : instant(value.getTime(), context);
  switch (typeof value) {
    case "string":
      return /[\ud800-\udfff]/u.test(value) ? undefined : untyped(constant(value, TEXT));
    case "boolean":
      return constant(value, BOOLEAN);
    case "bigint":
      return untyped(wholeNumber(toWhole(value)));
    case "number": {
      if (Number.isSafeInteger(value)) return untyped(constant(value + 0, INTEGER));
      if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return constant(value, DOUBLE);
      const { digits, scale } = doubleToDecimal(value);
      return untyped(constant(digits, decimalType(scale)));
    }
    default:
      return undefined;
  }
}

// The operators + - * / and %. Integers and decimals are exact; a quotient of decimals is a double.
import { decimalType, MAX_DIGITS, ratioToDouble, rescale, scaleOf } from "../../../values/decimal.ts";
import { scaleInterval } from "../../../values/interval.ts";
import { isNumeric } from "../../../values/type-names.ts";
import type { DataType, Interval, Whole } from "../../../values/types.ts";
import { absolute, add, multiply, negate, powerOfTen, quotient, remainder, subtract } from "../../../values/whole.ts";
import { ExpressionError } from "../../sql-text.ts";
import { type Context, constant, DOUBLE, type Expression, INTEGER, strict, UNKNOWN } from "../../tree.ts";
import { adapt, cast, commonType } from "../coercion.ts";
import { aliased, type Builder, expectCount, nonZero, wrongTypes } from "./signature.ts";
import { timeArithmetic } from "./time-arithmetic.ts";

/** A function of doubles that fails where finite arguments would give no finite result. */
export function checked(name: string, compute: (a: number, b: number) => number): (a: number, b?: number) => number {
  return (a, b) => {
    const result = compute(a, b as number);
    if (Number.isFinite(result) || !Number.isFinite(a) || !Number.isFinite(b ?? 0)) return result + 0;
    throw new ExpressionError(`${name} has no finite result for ${b === undefined ? a : `${a} and ${b}`}.`);
  };
}

function tooManyDigits(): never {
  throw new ExpressionError("This product has too many digits. Cast to double precision.", "LIMIT");
}

function boundedProduct(a: Whole, b: Whole): Whole {
  const product = multiply(a, b);
  return typeof product === "bigint" && absolute(product) >= powerOfTen(2 * MAX_DIGITS) ? tooManyDigits() : product;
}

const ON_DOUBLES: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / nonZero(b),
  "%": (a, b) => a % nonZero(b),
  div: (a, b) => Math.trunc(a / nonZero(b)),
};

/** On digits of one scale. */
const ON_DIGITS: Record<string, (a: Whole, b: Whole) => Whole> = {
  "+": add,
  "-": subtract,
  "/": (a, b) => ratioToDouble(a, nonZero(b)),
  "%": (a, b) => remainder(a, nonZero(b)),
  div: (a, b) => quotient(a, nonZero(b)),
};

function numberArithmetic(name: string, args: Expression[], context: Context): Expression {
  const common = commonType(args[0].type, args[1].type) as DataType;
  if (common.kind === "double") {
    const doubles = args.map((arg) => cast(arg, DOUBLE, context));
    return strict(name, DOUBLE, doubles, checked(name, ON_DOUBLES[name]));
  }
  const [left, right] = args.map(({ type }) => scaleOf(type));
  const exact = (scale: number): DataType => (common.kind === "decimal" ? decimalType(scale) : INTEGER);
  if (name === "*") {
    return left + right > MAX_DIGITS ? tooManyDigits() : strict(name, exact(left + right), args, boundedProduct);
  }
  const scale = Math.max(left, right);
  const operation = name === "/" && common.kind !== "decimal" ? "div" : name;
  const type = operation === "/" ? DOUBLE : exact(operation === "div" ? 0 : scale);
  const compute = ON_DIGITS[operation];
  if (left === right) return strict(name, type, args, compute);
  return strict(name, type, args, (a: Whole, b: Whole) => compute(rescale(a, left, scale), rescale(b, right, scale)));
}

/** The type of a numeric function's result, which is never narrower than an integer. */
export function resultType({ type }: Expression): DataType {
  return type.kind === "uint32" ? INTEGER : type;
}

function signed(name: string, operand: Expression, context: Context): Expression {
  const arg = adapt(operand, DOUBLE, context);
  if (!isNumeric(arg.type) && arg.type.kind !== "interval" && arg.type.kind !== "unknown")
    throw wrongTypes(name, [arg]);
  if (name === "+") return arg;
  const opposite = arg.type.kind === "interval" ? (interval: Interval) => scaleInterval(interval, -1) : negate;
  return strict(name, resultType(arg), [arg], opposite);
}

const arithmetic: Builder = (args, context, name) => {
  if (args.length === 1 && (name === "+" || name === "-")) return signed(name, args[0], context);
  expectCount(name, args, 2);
  const operands = args.map((arg, i) => (isNumeric(args[1 - i].type) ? adapt(arg, args[1 - i].type, context) : arg));
  if (operands.every(({ type }) => isNumeric(type) || type.kind === "unknown")) {
    return numberArithmetic(name, operands, context);
  }
  const result = timeArithmetic(name, operands, context);
  if (result) return result;
  if (operands.some(({ type }) => type.kind === "unknown")) return constant(null, UNKNOWN);
  throw wrongTypes(name, operands);
};

export const ARITHMETIC: Record<string, Builder> = {
  "+": arithmetic,
  "-": arithmetic,
  "*": arithmetic,
  "/": arithmetic,
  ...aliased("%", ["mod"], arithmetic),
  ...aliased("div", ["//"], arithmetic),
};

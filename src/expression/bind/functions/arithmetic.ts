// The operators + - * / and %. Integers and decimals are exact, and so is a quotient of them wherever it is rounded.
import { decimalType, MAX_DIGITS, scaleOf } from "../../../values/decimal.ts";
import { isNumeric, isQuotient } from "../../../values/type-names.ts";
import type { DataType } from "../../../values/types.ts";
import { ExpressionError } from "../../sql-text.ts";
import { type Context, constant, DOUBLE, type Expression, INTEGER, QUOTIENT, UNKNOWN } from "../../tree.ts";
import { call } from "../call.ts";
import { adapt, cast, commonType, idsAsNumbers } from "../coercion.ts";
import { aliased, type Builder, expectCount, wrongTypes } from "./signature.ts";
import { timeArithmetic } from "./time-arithmetic.ts";

function numberArithmetic(name: string, args: Expression[], context: Context): Expression {
  const common = commonType(args[0].type, args[1].type) as DataType;
  if (common.kind === "double") {
    const type = name === "div" && isQuotient(common) ? decimalType(0) : common;
    return call(
      name,
      type,
      args.map((arg) => cast(arg, common, context)),
    );
  }
  if (common.kind !== "decimal") return call(name, INTEGER, args);
  if (name === "/" || name === "div") return call(name, name === "/" ? QUOTIENT : decimalType(0), args);
  const scale = name === "*" ? scaleOf(args[0].type) + scaleOf(args[1].type) : common.scale;
  if (scale <= MAX_DIGITS) return call(name, decimalType(scale), args);
  throw new ExpressionError("This product has too many digits. Cast to double precision.", "LIMIT");
}

/** The type of a numeric function's result, which is never narrower than an integer. */
export function resultType({ type }: Expression): DataType {
  return type.kind === "uint32" ? INTEGER : type;
}

function signed(name: string, operand: Expression, context: Context): Expression {
  const arg = adapt(operand, DOUBLE, context);
  const { kind } = arg.type;
  if (!isNumeric(arg.type) && kind !== "interval" && kind !== "unknown") throw wrongTypes(name, [arg]);
  return name === "+" ? arg : call(name, resultType(arg), [arg]);
}

export const bindArithmetic: Builder = (args, context, name) => {
  if (args.length === 1 && (name === "+" || name === "-")) return signed(name, args[0], context);
  expectCount(name, args, 2);
  const operands = idsAsNumbers(args, context).map((arg, i) =>
    isNumeric(args[1 - i].type) ? adapt(arg, args[1 - i].type, context) : arg,
  );
  if (operands.every(({ type }) => isNumeric(type) || type.kind === "unknown")) {
    return numberArithmetic(name, operands, context);
  }
  const result = timeArithmetic(name, operands, context);
  if (result) return result;
  if (operands.some(({ type }) => type.kind === "unknown")) return constant(null, UNKNOWN);
  throw wrongTypes(name, operands);
};

/** Makes an integer a decimal, so that dividing it keeps the fraction. */
export function asNumeric(number: Expression, context: Context): Expression {
  const { kind } = number.type;
  return kind === "integer" || kind === "uint32" ? cast(number, decimalType(0), context) : number;
}

export const ARITHMETIC: Record<string, Builder> = {
  "+": bindArithmetic,
  "-": bindArithmetic,
  "*": bindArithmetic,
  "/": bindArithmetic,
  ...aliased("%", ["mod"], bindArithmetic),
  "//": (args, context) =>
    bindArithmetic(
      args,
      context,
      args.some(({ type }) => type.kind === "decimal" || type.kind === "double") ? "div" : "/",
    ),
  div: (args, context, name) => asNumeric(bindArithmetic(args, context, name), context),
  // The planner's, for avg: a sum over a count.
  average: (args, context) =>
    bindArithmetic(
      args.map((arg, i) => (i === 0 ? asNumeric(arg, context) : arg)),
      context,
      "/",
    ),
};

// Functions of numbers. As in PostgreSQL, those that round an integer give a number that divides with a fraction.
import { decimalType, scaleOf } from "../../../values/decimal.ts";
import { isNumeric, isQuotient } from "../../../values/type-names.ts";
import { boundedPlaces } from "../../evaluate/rounding.ts";
import { BOOLEAN, type Context, constant, DOUBLE, type Expression, INTEGER, isConstant } from "../../tree.ts";
import { call } from "../call.ts";
import { adapt, cast, coerce, unify } from "../coercion.ts";
import { asNumeric, bindArithmetic, resultType } from "./arithmetic.ts";
import { aliased, type Builder, expectCount, typed, wrongTypes } from "./signature.ts";

function numberArgument(name: string, arg: Expression, context: Context): Expression {
  const number = adapt(arg, decimalType(0), context);
  if (isNumeric(number.type) || number.type.kind === "unknown") return number;
  throw wrongTypes(name, [number]);
}

const rounding: Builder = (args, context, name) => {
  expectCount(name, args, 1, name === "round" || name === "trunc" ? 2 : 1);
  const number = numberArgument(name, args[0], context);
  const places = args[1] && coerce(args[1], INTEGER, context);
  const all = places ? [number, places] : [number];
  const { type } = number;
  if (type.kind === "double" && !isQuotient(type)) return call(name, DOUBLE, all);
  if (places && !isConstant(places)) return call(name, isQuotient(type) ? type : decimalType(scaleOf(type)), all);
  return call(name, decimalType(Math.max(0, boundedPlaces(places?.value ?? 0))), all);
};

/** The number of the bucket, among `count` of equal width from `low` to `high`; 0 and `count + 1` lie outside. */
const widthBucket: Builder = (args, context, name) => {
  expectCount(name, args, 4);
  const [value, low, high] = unify(
    args.slice(0, 3).map((arg) => numberArgument(name, arg, context)),
    name,
    context,
  );
  const count = coerce(args[3], INTEGER, context);
  const apply = (operator: string, a: Expression, b: Expression): Expression =>
    bindArithmetic([a, b], context, operator);
  const scaled = apply("*", asNumeric(apply("-", value, low), context), count);
  const below = cast(rounding([apply("/", scaled, apply("-", high, low))], context, "floor"), INTEGER, context);
  const [zero, one] = [0, 1].map((number) => constant(number, INTEGER));
  const bucket = call("least", INTEGER, [
    call("greatest", INTEGER, [apply("+", below, one), zero]),
    apply("+", count, one),
  ]);
  return call("case", INTEGER, [call("is null", BOOLEAN, [below]), constant(null, INTEGER), bucket]);
};

export const MATH: Record<string, Builder> = {
  round: rounding,
  trunc: rounding,
  floor: rounding,
  ...aliased("ceil", ["ceiling"], rounding),
  abs: (args, context, name) => {
    expectCount(name, args, 1);
    const number = numberArgument(name, args[0], context);
    return call(name, resultType(number), [number]);
  },
  sign: (args, context, name) => {
    expectCount(name, args, 1);
    const number = numberArgument(name, args[0], context);
    return call(name, number.type.kind === "double" && !isQuotient(number.type) ? DOUBLE : decimalType(0), [number]);
  },
  log: (args, context, name) =>
    args.length === 2
      ? typed([DOUBLE, DOUBLE], DOUBLE)(args, context, name)
      : typed([DOUBLE], DOUBLE)(args, context, "log10"),
  width_bucket: widthBucket,
};

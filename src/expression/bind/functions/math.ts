import {
  decimalToDouble,
  decimalType,
  doubleToDecimal,
  MAX_DIGITS,
  rescale,
  scaleOf,
} from "../../../values/decimal.ts";
import { isNumeric } from "../../../values/type-names.ts";
import type { Whole } from "../../../values/types.ts";
import { absolute, divideDown, divideRounded, negate, powerOfTen, quotient } from "../../../values/whole.ts";
import { ExpressionError } from "../../sql-text.ts";
import { type Context, DOUBLE, type Expression, INTEGER, isConstant, strict } from "../../tree.ts";
import { adapt, coerce } from "../coercion.ts";
import { checked, resultType } from "./arithmetic.ts";
import { aliased, type Builder, expectCount, typed, wrongTypes } from "./signature.ts";

type Division = (digits: Whole, divisor: Whole) => Whole;
type Rounding = (value: number) => number;

const MARGIN = 4 * Number.EPSILON;

function numberArgument(name: string, arg: Expression, context: Context): Expression {
  const number = adapt(arg, decimalType(0), context);
  if (isNumeric(number.type) || number.type.kind === "unknown") return number;
  throw wrongTypes(name, [number]);
}

const boundedPlaces = (places: Whole): number => Math.max(-MAX_DIGITS, Math.min(MAX_DIGITS, Number(places)));

/** Keeps `places` digits after the point, and gives the result at the scale `to`. */
function keepPlaces(digits: Whole, scale: number, places: number, to: number, divide: Division): Whole {
  if (places >= scale) return rescale(digits, scale, to);
  return rescale(divide(digits, powerOfTen(scale - places)), places, to);
}

/** A double is rounded as the decimal that it prints as, so that 201 / 200.0 gives 1.01 at two places. */
function roundDouble(value: number, places: number, divide: Division, quick: Rounding): number {
  if (places === 0) return quick(value) + 0;
  if (!Number.isFinite(value) || (places >= 0 && Number.isInteger(value))) return value;
  if (places > 0 && places < 16) {
    // Printing is slow, and only settles values that are within a rounding error of the divide.
    const factor = powerOfTen(places) as number;
    const rounded = quick(value * factor * (1 - MARGIN));
    if (Number.isFinite(rounded) && rounded === quick(value * factor * (1 + MARGIN))) return rounded / factor + 0;
  }
  const { digits, scale } = doubleToDecimal(value);
  const to = Math.max(0, Math.min(places, scale));
  return decimalToDouble(keepPlaces(digits, scale, places, to, divide), to);
}

/** `quick` does the same to a double at no places. */
function rounding(divide: Division, quick: Rounding, takesPlaces: boolean): Builder {
  return (args, context, name) => {
    expectCount(name, args, 1, takesPlaces ? 2 : 1);
    const number = numberArgument(name, args[0], context);
    const places = args[1] && coerce(args[1], INTEGER, context);
    const all = places ? [number, places] : [number];
    if (number.type.kind === "double") {
      return strict(name, DOUBLE, all, (value: number, kept: Whole = 0) =>
        roundDouble(value, boundedPlaces(kept), divide, quick),
      );
    }
    const scale = scaleOf(number.type);
    let to = places ? scale : 0;
    const isDecimal = number.type.kind === "decimal";
    if (isDecimal && places && isConstant(places)) to = Math.max(0, boundedPlaces((places.value as Whole) ?? 0));
    return strict(name, isDecimal ? decimalType(to) : INTEGER, all, (digits: Whole, kept: Whole = 0) =>
      keepPlaces(digits, scale, boundedPlaces(kept), to, divide),
    );
  };
}

const onDoubles = (count: number, compute: (a: number, b: number) => number): Builder => {
  return (args, context, name) =>
    typed(new Array(count).fill(DOUBLE), DOUBLE, checked(name, compute))(args, context, name);
};

const logarithm = (base: number, value: number): number => {
  if (base <= 0) throw new ExpressionError(`The base of a logarithm must be positive, but it is ${base}.`);
  return Math.log10(value) / Math.log10(base);
};

export const MATH: Record<string, Builder> = {
  round: rounding(divideRounded, (value) => Math.sign(value) * Math.round(Math.abs(value)), true),
  trunc: rounding(quotient, Math.trunc, true),
  floor: rounding(divideDown, Math.floor, false),
  ...aliased(
    "ceil",
    ["ceiling"],
    rounding((digits, divisor) => negate(divideDown(negate(digits), divisor)), Math.ceil, false),
  ),
  abs: (args, context, name) => {
    expectCount(name, args, 1);
    const number = numberArgument(name, args[0], context);
    return strict(name, resultType(number), [number], absolute);
  },
  sign: (args, context, name) => {
    expectCount(name, args, 1);
    const number = numberArgument(name, args[0], context);
    const type = number.type.kind === "double" ? DOUBLE : decimalType(0);
    return strict(name, type, [number], (value: Whole) => Math.sign(Number(value)));
  },
  ...aliased("power", ["pow", "^"], onDoubles(2, Math.pow)),
  sqrt: onDoubles(1, Math.sqrt),
  exp: onDoubles(1, Math.exp),
  ln: onDoubles(1, Math.log),
  log10: onDoubles(1, Math.log10),
  log: (args, context, name) => (args.length === 2 ? onDoubles(2, logarithm) : MATH.log10)(args, context, name),
};

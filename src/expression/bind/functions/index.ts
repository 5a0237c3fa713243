import { SCALARS } from "../../scalars/index.ts";
import { ExpressionError, quoted } from "../../sql-text.ts";
import { type Context, type Expression, TEXT } from "../../tree.ts";
import { cast } from "../coercion.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { ARRAYS } from "./arrays.ts";
import { BITMAPS } from "./bitmaps.ts";
import { COMPARISON } from "./comparison.ts";
import { LOGIC } from "./logic.ts";
import { MATH } from "./math.ts";
import { aliased, type Builder, typed } from "./signature.ts";
import { TEXT_FUNCTIONS } from "./text.ts";
import { TIME } from "./time.ts";
import { TIME_CONVERSION } from "./time-conversion.ts";

/** The functions whose signature says all that the binder needs. */
const OF_FIXED_TYPES = [...SCALARS].map(([name, { signature }]) =>
  signature
    ? aliased(name, signature.aliases ?? [], typed(signature.parameters, signature.result, signature.required))
    : {},
);

/** Every scalar function and operator, by name. */
export const FUNCTIONS: ReadonlyMap<string, Builder> = new Map(
  [
    ...OF_FIXED_TYPES,
    LOGIC,
    COMPARISON,
    ARITHMETIC,
    MATH,
    TEXT_FUNCTIONS,
    TIME,
    TIME_CONVERSION,
    ARRAYS,
    BITMAPS,
  ].flatMap(Object.entries),
);

export function callFunction(name: string, args: Expression[], context: Context): Expression {
  const build = FUNCTIONS.get(name);
  if (!build)
    throw new ExpressionError(`${quoted(name)} is not supported.`, "UNSUPPORTED", undefined, "undefined function");
  try {
    return build(args, context, name);
  } catch (error) {
    if (!args.some((arg) => arg.mayBeText)) throw error;
    return build(
      args.map((arg) => (arg.mayBeText ? cast(arg, TEXT, context) : arg)),
      context,
      name,
    );
  }
}

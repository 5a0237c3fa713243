import { ExpressionError, quoted } from "../../sql-text.ts";
import type { Context, Expression } from "../../tree.ts";
import { array } from "../literals.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { COMPARISON } from "./comparison.ts";
import { LIKE } from "./like.ts";
import { LOGIC } from "./logic.ts";
import { MATH } from "./math.ts";
import type { Builder } from "./signature.ts";
import { TEXT_FUNCTIONS } from "./text.ts";
import { TIME } from "./time.ts";
import { TIME_CONVERSION } from "./time-conversion.ts";
import { TO_CHAR } from "./to-char.ts";

/** Every scalar function and operator, by name. */
export const FUNCTIONS: ReadonlyMap<string, Builder> = new Map(
  [LOGIC, COMPARISON, ARITHMETIC, MATH, TEXT_FUNCTIONS, LIKE, TIME, TIME_CONVERSION, TO_CHAR, { array }].flatMap(
    Object.entries,
  ),
);

export function callFunction(name: string, args: Expression[], context: Context): Expression {
  const build = FUNCTIONS.get(name);
  if (build) return build(args, context, name);
  const hint = /^!?~\*?$/.test(name) ? " Use LIKE or ILIKE." : "";
  throw new ExpressionError(`${quoted(name)} is not supported.${hint}`, "UNSUPPORTED");
}

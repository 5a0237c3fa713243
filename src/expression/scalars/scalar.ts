// Functions of one row's JavaScript values. They suit work on strings and objects; numbers and times have kernels.
import type { DataType, Value, Whole } from "../../values/types.ts";
import { ExpressionError, faultOf } from "../sql-text.ts";

/** Its parameters may be typed as the arguments' types imply. */
export type Compute = (...values: never[]) => Value;

export interface Scalar {
  compute: Compute;
  /** Absent if the binder has a rule of its own for the function. */
  signature?: Signature;
  /** Whether it is called with NULLs, or else gives NULL for them. */
  takesNull?: boolean;
}

export interface Signature {
  parameters: DataType[];
  result: DataType;
  /** The parameters after this many may be left out. */
  required: number;
  aliases?: string[];
}

const MAX_TEXT_LENGTH = 2 ** 26;

export function scalar(
  parameters: DataType[],
  result: DataType,
  compute: Compute,
  more: Partial<Signature> = {},
): Scalar {
  return { compute, signature: { parameters, result, required: parameters.length, ...more } };
}

export function requireTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) {
    throw new ExpressionError(`This gives a value of over ${MAX_TEXT_LENGTH} characters.`, "LIMIT");
  }
}

export function nonZero<Divisor extends Whole>(divisor: Divisor): Divisor {
  if (divisor !== 0) return divisor;
  throw faultOf("division by zero", "Division by zero. To get NULL instead, divide by nullif(x, 0).");
}

export function noFiniteResult(name: string, args: number[]): ExpressionError {
  return faultOf("out of range", `${name} has no finite result for ${args.join(" and ")}.`);
}

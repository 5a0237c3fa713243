// What the writers of Arrow and Parquet share.
import { TriecubeError } from "../errors.ts";
import type { DataType, Value } from "../values/types.ts";

/** The most digits of a decimal that readers of either format take. */
export const DECIMAL_DIGITS = 38;
const DECIMAL_BOUND = 10n ** BigInt(DECIMAL_DIGITS);

/** Turns a value that is not NULL into what a library takes. */
export type ValueConversion = (value: Value) => unknown;

export const unchanged: ValueConversion = (value) => value;
export const toBigInt: ValueConversion = (value) => BigInt(value as number);

export function convertAll(values: Iterable<Value>, convert: ValueConversion): unknown[] {
  return Array.from(values, (value) => (value === null ? null : convert(value)));
}

/** A bitmap is written as the list of its ids. */
export function elementOf(type: Extract<DataType, { kind: "array" | "bitmap" }>): DataType {
  return type.kind === "array" ? type.element : { kind: "integer" };
}

/** Gives a decimal's digits, and refuses one that a reader would cut. */
export function decimalDigits(column: string, scale: number): ValueConversion {
  const refuse = (): never => {
    const finding = `The column ${JSON.stringify(column)} has over ${DECIMAL_DIGITS} digits, which this format cannot hold.`;
    throw new TriecubeError("LIMIT", `${finding} Round it, or cast it to double precision or text.`);
  };
  if (scale > DECIMAL_DIGITS) refuse();
  return (value) => {
    const digits = BigInt(value as number);
    return digits < DECIMAL_BOUND && digits > -DECIMAL_BOUND ? digits : refuse();
  };
}

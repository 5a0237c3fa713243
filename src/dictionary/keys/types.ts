// How JavaScript values become keys and come back, for each type of dictionary.
import { TriecubeError } from "../../errors.ts";
import { describeValue } from "../../kernel/utf8.ts";
import { decodeStrings, encodeStrings, type Utf8Column } from "../../kernel/utf8-column.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { fromKeyBytes, type PackedType, toKeyBytes } from "./bytes.ts";
import { dateToText, decimalToText, refuseKey, textToDecimal } from "./text.ts";

/** For each type of key, the values that a dictionary accepts and those that it gives back. */
export interface KeyTypes {
  text: { input: string; output: string };
  /** 64-bit and signed. */
  integer: { input: bigint | number; output: bigint };
  /** -0 is 0, and NaN comes last. */
  double: { input: number; output: number };
  /** Of any precision. 1.0 and 1.00 are one key, which comes back as "1". */
  decimal: { input: string | number | bigint; output: string };
  /** `YYYY-MM-DD`, or a `Date` at midnight UTC. */
  date: { input: string | Date; output: string };
}

/** The type of a dictionary's keys. */
export type KeyType = keyof KeyTypes;
/** A value that a dictionary of this type accepts. */
export type KeyInput<Type extends KeyType> = KeyTypes[Type]["input"];
/** A value that a dictionary of this type gives back. */
export type KeyOutput<Type extends KeyType> = KeyTypes[Type]["output"];
/** Many values: one by one, or packed as UTF-8 with offsets, a `BigInt64Array` or a `Float64Array`. */
export type KeyInputs<Type extends KeyType> = Iterable<KeyInput<Type>> | PackedValues;

/** In the order of their codes in stored bytes. */
export const KEY_TYPES: readonly KeyType[] = ["text", "integer", "double", "decimal", "date"];

function toInteger(value: unknown): bigint {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  return refuseKey(value, "a 64-bit integer: a bigint, or a whole number below 2^53");
}

function toDouble(value: unknown): number {
  return typeof value === "number" ? value : refuseKey(value, "a number");
}

function pack(values: readonly unknown[], type: KeyType): PackedValues {
  if (type === "integer") return new BigInt64Array(Array.from(values, toInteger));
  if (type === "double") return new Float64Array(Array.from(values, toDouble));
  if (type === "text") return encodeStrings(values as string[]);
  return encodeStrings(Array.from(values, type === "date" ? dateToText : decimalToText));
}

export function requireKeyType(type: unknown): KeyType {
  if (KEY_TYPES.includes(type as KeyType)) return type as KeyType;
  throw new TriecubeError("INVALID_ARGUMENT", `${describeValue(type)} is no type of key. Use ${KEY_TYPES.join(", ")}.`);
}

/** The type of a stored dictionary, which must be the one in `options` if they name one. */
export function expectKeyType<Type extends KeyType>(stored: KeyType, options: { type?: Type } | undefined): Type {
  if (options !== undefined && typeof options !== "object") {
    throw new TriecubeError("INVALID_ARGUMENT", `${describeValue(options)} is no object. Pass { type: "${stored}" }.`);
  }
  if (options?.type === undefined || requireKeyType(options.type) === stored) return stored as Type;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `This dictionary's keys are of type ${stored}, not ${options.type}. Pass { type: "${stored}" }.`,
  );
}

export function valuesToKeys(values: readonly unknown[], type: KeyType): Utf8Column {
  return toKeyBytes(pack(values, type));
}

export function valueToKey(value: unknown, type: KeyType): Uint8Array {
  return valuesToKeys([value], type).bytes;
}

/** Keys in packed form. Dates and decimals come as UTF-8. */
export function keysToPacked(keys: Utf8Column, type: KeyType): PackedValues {
  if (type === "decimal") return encodeStrings(keysToValues(keys, type));
  return fromKeyBytes(keys, type === "date" ? "text" : (type as PackedType));
}

export function keysToValues<Type extends KeyType>(keys: Utf8Column, type: Type): KeyOutput<Type>[] {
  if (type === "decimal") return decodeStrings(keys).map(textToDecimal);
  const packed = keysToPacked(keys, type);
  return "offsets" in packed ? decodeStrings(packed) : Array.from<bigint | number>(packed);
}

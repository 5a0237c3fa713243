import { TriecubeError } from "../errors.ts";
import { decodeStrings, encodeStrings } from "../kernel/utf8-column.ts";
import type { CodedColumn, PackedValues } from "./coded-column.ts";
import { formatValue } from "./present.ts";
import type { ColumnType, Value, Whole } from "./types.ts";
import { absolute } from "./whole.ts";
import { fromSortableText, isWide, MAX_WIDE_DIGITS, toSortableText } from "./wide-decimal.ts";

const HALF = 2 ** 32;
const WIDE_LIMIT = 10n ** BigInt(MAX_WIDE_DIGITS);

/** Whether a whole number fits a signed 64-bit integer. */
export function fits64Bits(value: Whole): boolean {
  return typeof value === "number" || BigInt.asIntN(64, value) === value;
}

/** Reading and writing 32-bit halves spares making a bigint for each value. */
function halvesOf(values: BigInt64Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.length * 2);
}

/** About the greatest size among some 64-bit integers. */
export function magnitudeOfIntegers(values: BigInt64Array): number {
  const halves = halvesOf(values);
  let largest = 0;
  for (let i = 0; i < halves.length; i += 2)
    largest = Math.max(largest, Math.abs(halves[i + 1] * HALF + (halves[i] >>> 0)));
  return largest;
}

export function unpack(values: PackedValues, type: ColumnType): Value[] {
  if ("offsets" in values) {
    return type.kind === "decimal" ? decodeStrings(values).map(fromSortableText) : decodeStrings(values);
  }
  const result = new Array<Value>(values.length);
  if (values instanceof Float64Array) {
    for (let i = 0; i < values.length; i++) result[i] = values[i];
    return result;
  }
  const halves = halvesOf(values);
  for (let i = 0; i < values.length; i++) {
    const number = halves[2 * i + 1] * HALF + (halves[2 * i] >>> 0);
    result[i] = Number.isSafeInteger(number) ? number : values[i];
  }
  return type.kind === "boolean" ? result.map(Boolean) : result;
}

function tooLong(value: Value, type: ColumnType): TriecubeError {
  const remedy = "Round it, or cast it to double precision.";
  return new TriecubeError("LIMIT", `${formatValue(value, type)} has too many digits for a stored column. ${remedy}`);
}

/** `values` holds no NULL. */
export function pack(values: Value[], type: ColumnType): PackedValues {
  if (type.kind === "text") return encodeStrings(values as string[]);
  if (!isWide(type)) return packNumbers(values, type);
  const outside = values.find((value) => absolute(value as Whole) >= WIDE_LIMIT);
  if (outside !== undefined) throw tooLong(outside, type);
  return encodeStrings((values as Whole[]).map(toSortableText));
}

/** Packs values in 8 bytes each. */
export function packNumbers(values: Value[], type: ColumnType): BigInt64Array | Float64Array {
  if (type.kind === "double") return new Float64Array(values as number[]);
  const packed = new BigInt64Array(values.length);
  const halves = halvesOf(packed);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== "bigint") {
      halves[2 * i] = Number(value);
      halves[2 * i + 1] = Math.floor(Number(value) / HALF);
    } else if (fits64Bits(value)) {
      packed[i] = value;
    } else {
      throw tooLong(value, type);
    }
  }
  return packed;
}

/** One value a row, NULLs included. */
export function expand({ codes, values }: CodedColumn, type: ColumnType): Value[] {
  const distinct = unpack(values, type);
  const rows = new Array<Value>(codes.length);
  for (let i = 0; i < codes.length; i++) rows[i] = codes[i] === 0 ? null : distinct[codes[i] - 1];
  return rows;
}

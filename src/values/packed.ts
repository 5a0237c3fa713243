import { TriecubeError } from "../errors.ts";
import { decodeStrings, encodeStrings } from "../kernel/utf8-column.ts";
import type { CodedColumn, PackedValues } from "./coded-column.ts";
import { formatValue } from "./present.ts";
import type { ColumnType, Value, Whole } from "./types.ts";

const HALF = 2 ** 32;

/** Whether a whole number fits a signed 64-bit integer. */
export function fits64Bits(value: Whole): boolean {
  return typeof value === "number" || BigInt.asIntN(64, value) === value;
}

/** Reading and writing 32-bit halves spares making a bigint for each value. */
function halvesOf(values: BigInt64Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.length * 2);
}

export function unpack(values: PackedValues, type: ColumnType): Value[] {
  if ("offsets" in values) return decodeStrings(values);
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

/** `values` holds no NULL. */
export function pack(values: Value[], type: ColumnType): PackedValues {
  if (type.kind === "text") return encodeStrings(values as string[]);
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
      const remedy = "Round it, or cast it to double precision.";
      throw new TriecubeError(
        "LIMIT",
        `${formatValue(value, type)} has too many digits for a stored column. ${remedy}`,
      );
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

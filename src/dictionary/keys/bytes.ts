// Packed values as keys, whose byte order is the values' order.

import { TriecubeError } from "../../errors.ts";
import { columnLength, type Utf8Column } from "../../kernel/utf8-column.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { withScratch } from "../scratch.ts";

export type PackedType = "text" | "integer" | "double";

const NUMBER_BYTES = 8;

export function packedType(values: PackedValues): PackedType {
  return values instanceof BigInt64Array ? "integer" : values instanceof Float64Array ? "double" : "text";
}

/** Text is its own key. A number takes 8 bytes; -0 is 0, and NaN is one value, after all others. */
export function toKeyBytes(values: PackedValues): Utf8Column {
  if ("offsets" in values) return values;
  const bytes = withScratch(values.byteLength, (kernel, scope) => {
    const numbers = scope.put(values);
    kernel.exports.numbersToKeys(numbers, values.length, values instanceof Float64Array);
    return kernel.u8(numbers, values.byteLength).slice();
  });
  const offsets = new Uint32Array(values.length + 1);
  for (let i = 1; i < offsets.length; i++) offsets[i] = i * NUMBER_BYTES;
  return { bytes, offsets };
}

export function fromKeyBytes(keys: Utf8Column, type: PackedType): PackedValues {
  if (type === "text") return keys;
  const count = columnLength(keys);
  const bytes = keys.bytes.subarray(keys.offsets[0], keys.offsets[count]);
  if (bytes.length !== count * NUMBER_BYTES) {
    throw new TriecubeError("CORRUPT", `A dictionary of ${type} keys holds keys of another type. Build it again.`);
  }
  return withScratch(bytes.length, (kernel, scope) => {
    const numbers = scope.put(bytes);
    kernel.exports.keysToNumbers(numbers, count, type === "double");
    return (type === "double" ? kernel.f64(numbers, count) : kernel.i64(numbers, count)).slice();
  });
}

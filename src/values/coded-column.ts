import type { Utf8Column } from "../kernel/utf8-column.ts";

export type Codes = Uint8Array | Uint16Array | Uint32Array;

/**
 * Values in bulk: text and wide decimals as UTF-8, doubles as they are, and every other type as 64-bit integers (a decimal's digits, a
 * date's days, a timestamp's microseconds, 0 or 1 for a boolean).
 */
export type PackedValues = Utf8Column | BigInt64Array | Float64Array;

/**
 * A column that holds each value once, so that parsing, look-ups and expressions run once a value and not once a row.
 * Code 0 is NULL and code `k` is value `k - 1`. Values may repeat, and some may be unused.
 */
export interface CodedColumn<Values = PackedValues> {
  codes: Codes;
  values: Values;
}

// Turns a raw column into values of a type, once for each different value.

import { taskCopy } from "../../kernel/arena.ts";
import { bytesAt, columnLength, decodeStrings, type Utf8Column } from "../../kernel/utf8-column.ts";
import { MICROS_PER_DAY } from "../../values/calendar.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import { scaleOf } from "../../values/decimal.ts";
import { pack } from "../../values/packed.ts";
import { isTemporal, MAX_STORED_DIGITS } from "../../values/type-names.ts";
import type { ColumnType, Whole } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { zoneNamed } from "../../values/zones.ts";
import { copyCodes, type InputKernel, Origin } from "../batch/batch-builder.ts";
import type { RawColumn } from "../batch/split.ts";
import { digitsAt, losesDigits, plainSpelling } from "./long-numbers.ts";
import { Kind } from "./survey.ts";

/** What became of a value, as in assembly/input/typing.ts. */
const Status = { Converted: 0, Deferred: 1, Blank: 2, Failed: 3 } as const;

export interface Conversion {
  type: ColumnType;
  /** The decimal mark or the order of dates, and that as the kernel takes it. */
  choice: string;
  style: number;
  zone: string;
  /** Whether a number of more than 18 digits fails where a double would round it. */
  keepsDigits?: boolean;
  /** Whether two spellings of one timestamp may stay two values. */
  mayRelist?: boolean;
}

export interface Converted extends CodedColumn {
  /** If any value failed, 1 for each raw value that did. Their rows are NULL. */
  failed?: Uint8Array;
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const spellingAt = (values: Utf8Column, index: number): string => decoder.decode(bytesAt(values, index));

/** Keeps text as it is. A float too large to be exact fails, as it may stand for any of several ids. */
export function convertToText({ codes, values }: RawColumn, origins: number): Converted {
  if (!(origins & (Origin.HugeDouble | Origin.HugeSingle))) return { codes, values };
  const limit = 2 ** (origins & Origin.HugeSingle ? 24 : 53);
  const isHuge = (text: string) => /[.e]/i.test(text) && Math.abs(Number(text)) >= limit;
  return { codes, values, failed: Uint8Array.from(decodeStrings(values), (text) => Number(isHuge(text))) };
}

function boundsOf(type: ColumnType): [bigint, bigint] {
  if (type.kind === "uint32") return [0n, 2n ** 32n - 1n];
  if (type.kind !== "decimal" || type.precision > MAX_STORED_DIGITS) return [-(2n ** 63n), 2n ** 63n - 1n];
  return [1n - 10n ** BigInt(type.precision), 10n ** BigInt(type.precision) - 1n];
}

/** Lets the runtime round the doubles that have too many digits for the kernel. */
function roundDeferred(values: Utf8Column, statuses: Uint8Array, doubles: Float64Array, decimalMark: string): void {
  for (let i = statuses.indexOf(Status.Deferred); i >= 0; i = statuses.indexOf(Status.Deferred, i + 1)) {
    // Adding 0 makes -0 the same value as 0.
    doubles[i] = Number(plainSpelling(spellingAt(values, i), decimalMark)) + 0;
  }
}

/** Fails the numbers that `fails` picks out by their plain spelling, and gives whether there were any. */
function failWhere(
  values: Utf8Column,
  statuses: Uint8Array,
  decimalMark: string,
  fails: (plain: string, index: number) => boolean,
): boolean {
  for (let i = 0; i < statuses.length; i++) {
    if (statuses[i] < Status.Blank && fails(plainSpelling(spellingAt(values, i), decimalMark), i))
      statuses[i] = Status.Failed;
  }
  return statuses.includes(Status.Failed);
}

const failuresOf = (statuses: Uint8Array): Uint8Array => statuses.map((status) => Number(status === Status.Failed));

function convertWide(kernel: InputKernel, raw: RawColumn, { type, choice, style }: Conversion): Converted {
  const count = columnLength(raw.values);
  const { precision, scale } = type as ColumnType & { kind: "decimal" };
  // Reading them as doubles tells numbers from blanks and misfits.
  const statuses = kernel.scoped((scope) => {
    const text = [scope.put(raw.values.bytes), scope.put(raw.values.offsets)] as const;
    const [doubles, out] = [scope.allocate(count * 8), scope.allocate(count)];
    kernel.exports.convert(...text, count, Kind.Double, style, 0, 0n, 0n, doubles, out);
    return kernel.u8(out, count).slice();
  });
  const [values, codeOf]: [Whole[], Uint32Array] = [[], new Uint32Array(count + 1)];
  const hasFailed = failWhere(raw.values, statuses, choice, (plain, index) => {
    const digits = digitsAt(plain, precision, scale);
    if (digits !== undefined) codeOf[index + 1] = values.push(digits);
    return digits === undefined;
  });
  const codes = raw.codes.map((code) => codeOf[code]);
  return { codes, values: pack(values, type), failed: hasFailed ? failuresOf(statuses) : undefined };
}

/** Converts to any type but text. Blank values become NULL. */
export function convert(kernel: InputKernel, raw: RawColumn, conversion: Conversion): Converted {
  const { type, choice, style, zone, keepsDigits } = conversion;
  if (isWide(type)) return convertWide(kernel, raw, conversion);
  const { exports } = kernel;
  const count = columnLength(raw.values);
  const rows = raw.codes.length;
  const isDouble = type.kind === "double";
  const kind = isTemporal(type)
    ? Kind.Time
    : isDouble
      ? Kind.Double
      : type.kind === "boolean"
        ? Kind.Boolean
        : Kind.Exact;
  return kernel.scoped((scope) => {
    const values = scope.allocate(count * 8);
    const statuses = scope.allocate(count);
    const text = [scope.put(raw.values.bytes), scope.put(raw.values.offsets)] as const;
    const occurred = exports.convert(...text, count, kind, style, scaleOf(type), ...boundsOf(type), values, statuses);
    const hasDeferred = occurred & (1 << Status.Deferred);
    if (isDouble && hasDeferred)
      roundDeferred(raw.values, kernel.u8(statuses, count), kernel.f64(values, count), choice);
    const isRounded = isDouble && keepsDigits && failWhere(raw.values, kernel.u8(statuses, count), choice, losesDigits);
    if (kind === Kind.Time && (type.kind === "date" || !zoneNamed(zone).isUtc)) {
      // A date is the day of a clock reading, and a timestamp is an instant. Only times with an offset are instants yet.
      const isDate = type.kind === "date";
      const shifted = scope.allocate(count * 8);
      kernel.bytes.copyWithin(shifted, values, values + count * 8);
      if (!isDate) zoneNamed(zone).toInstants(kernel.i64(shifted, count));
      else if (hasDeferred) zoneNamed(zone).localize(kernel.i64(shifted, count));
      const [ofInstants, ofClocks] = isDate ? [shifted, values] : [values, shifted];
      exports.cutTimes(ofInstants, ofClocks, statuses, count, isDate ? BigInt(MICROS_PER_DAY) : 1n, values);
    }

    const areAllTimestamps = type.kind === "timestamp" && occurred < 1 << Status.Blank;
    if (conversion.mayRelist && areAllTimestamps)
      return { codes: raw.codes, values: taskCopy(kernel.i64(values, count)) };
    const map = scope.allocate((count + 1) * 4);
    const kept = exports.keepDifferent(values, statuses, count, map);
    const shift = exports.shiftFor(kept);
    const codes = scope.put(raw.codes);
    if (kept < count) exports.mapCodes(codes, Math.log2(raw.codes.BYTES_PER_ELEMENT), rows, map, codes, shift);
    const hasFailed = isRounded || occurred & (1 << Status.Failed);
    return {
      codes: copyCodes(kernel, codes, shift, rows),
      values: (isDouble ? kernel.f64(values, kept) : kernel.i64(values, kept)).slice(),
      failed: hasFailed ? failuresOf(kernel.u8(statuses, count)) : undefined,
    };
  });
}

// Typed columns: taking rows from them, and widening their types.

import { takeKeys } from "../../dictionary/keys/sort.ts";
import { TriecubeError } from "../../errors.ts";
import type { Utf8Column } from "../../kernel/utf8-column.ts";
import type { CodedColumn, Codes, PackedValues } from "../../values/coded-column.ts";
import { isRoundedByDouble, scaleOf } from "../../values/decimal.ts";
import { fits64Bits, magnitudeOfIntegers, pack, unpack } from "../../values/packed.ts";
import { formatValue } from "../../values/present.ts";
import { typeName } from "../../values/type-names.ts";
import type { ColumnType, Value, Whole } from "../../values/types.ts";
import { isWide, wideDecimal } from "../../values/wide-decimal.ts";
import { widen, widener } from "../../values/widen.ts";
import { concatNumbers, gatherElements, groupRows, renumber, shift, usesEveryValue } from "./loops.ts";

export interface TableColumn extends CodedColumn {
  type: ColumnType;
  /** The rows as the input spells them, kept while the column may yet turn out to be text. */
  raw?: CodedColumn<Utf8Column>;
}

/** Named columns of equal length. */
export interface Table {
  rows: number;
  columns: Map<string, TableColumn>;
}

const TEXT: ColumnType = { kind: "text" };
/** A little under 2 ** 63, as magnitudes are rounded. */
const SURELY_64_BITS = 9.2e18;

/** The narrowest type that takes the values of both. */
export const unifyTypes = (a: ColumnType, b: ColumnType): ColumnType =>
  widen(a, b) ?? [a, b].find(({ kind }) => kind === "text") ?? TEXT;

export const countValues = (values: PackedValues | Uint32Array): number =>
  "offsets" in values ? values.offsets.length - 1 : values.length;

function sliceValues<Values extends PackedValues | Uint32Array>(values: Values, start: number, end: number): Values {
  if (!("offsets" in values)) return values.subarray(start, end) as Values;
  const offsets = values.offsets.subarray(start, end + 1) as Uint32Array;
  return {
    bytes: values.bytes.subarray(offsets[0], offsets[end - start]),
    offsets: shift(offsets, -offsets[0]),
  } as Values;
}

/** Cuts a column into runs of the given lengths, each with only the values that its rows have. */
export function splitColumn<Values extends PackedValues | Uint32Array>(
  { codes, values }: CodedColumn<Values>,
  runs: readonly number[],
): CodedColumn<Values>[] {
  if (runs.length === 1 && usesEveryValue(codes, countValues(values))) return [{ codes, values }];
  const { codes: renumbered, used, ends } = renumber(codes, countValues(values), runs);
  const kept = ("offsets" in values ? takeKeys(values, used) : gatherElements(values, used)) as Values;
  let row = 0;
  return runs.map((length, i) => {
    row += length;
    return { codes: renumbered.subarray(row - length, row), values: sliceValues(kept, ends[i - 1] ?? 0, ends[i]) };
  });
}

/** The codes of columns one after another, for their values one after another. */
export function concatCodes(columns: readonly CodedColumn[]): Codes {
  if (columns.length === 1) return columns[0].codes;
  let before = 0;
  const shifted = columns.map(({ codes, values }) => {
    before += countValues(values);
    return shift(concatNumbers([codes]), before - countValues(values), 1);
  });
  return concatNumbers(shifted);
}

function mapCodes({ columns }: Table, rows: number, change: (codes: Codes) => Codes): Table {
  const changed = new Map<string, TableColumn>();
  for (const [name, { raw, ...column }] of columns) {
    changed.set(name, { ...column, codes: change(column.codes), raw: raw && { ...raw, codes: change(raw.codes) } });
  }
  return { rows, columns: changed };
}

/** The listed rows, in the order of the list. */
export function takeRows(table: Table, rows: Uint32Array): Table {
  return mapCodes(table, rows.length, (codes) => gatherElements(codes, rows));
}

/** The rows whose mark is 0 and not 1. */
export function dropRows(table: Table, marks: Uint32Array): Table {
  const { sizes, order } = groupRows(marks, 2);
  const kept = sizes[0];
  return order ? takeRows(table, order.subarray(0, kept)) : mapCodes(table, kept, (codes) => codes.subarray(0, kept));
}

/** How large the values of an exact column are. */
export interface Extent {
  scale: number;
  /** About the greatest size of their digits; infinite for a wide column. */
  magnitude: number;
}

export function extentOf({ type, values }: Omit<TableColumn, "codes">): Extent {
  const isExact = type.kind === "integer" || type.kind === "decimal";
  const magnitude = isWide(type) ? Infinity : isExact ? magnitudeOfIntegers(values as BigInt64Array) : 0;
  return { scale: scaleOf(type), magnitude };
}

/** Whether values need more than 64 bits once they are decimals of `type`. */
export function outgrows({ scale, magnitude }: Extent, type: ColumnType): boolean {
  if (type.kind !== "decimal") return false;
  return magnitude * 10 ** (type.scale - scale) > (type.scale === scale ? 2 ** 63 : SURELY_64_BITS);
}

/** Whether `widened`, of type `to`, is stored with no digit of a whole number or a wide decimal lost. */
function survives(value: Value, from: ColumnType, widened: Value, to: ColumnType): boolean {
  if (to.kind !== "double") return isWide(to) || fits64Bits(widened as Whole);
  if (isWide(from)) return !isRoundedByDouble({ digits: value as Whole, scale: scaleOf(from) });
  return from.kind !== "integer" || typeof value !== "bigint" || BigInt(widened as number) === value;
}

/** A column in a type that `unifyTypes` gave. With no `raw`, values become text as CAST spells them. */
export function widenColumn(name: string, column: TableColumn, type: ColumnType): CodedColumn {
  const { codes, values, type: from } = column;
  if (from.kind === "unknown") return { codes, values: pack([], type) };
  if (type.kind === "text" && from.kind !== "text") {
    const spell = (value: Value): string => formatValue(value, from);
    return column.raw ?? { codes, values: pack(unpack(values, from).map(spell), type) };
  }
  const convert = widener(from, type);
  if (!convert && isWide(from) === isWide(type)) return { codes, values };
  const widened = unpack(values, from).map((value) => {
    const converted = convert ? convert(value) : value;
    if (survives(value, from, converted, type)) return converted;
    throw new TriecubeError(
      "INVALID_INPUT",
      `Other rows make the column "${name}" ${typeName(type)}, which cannot hold its value ${formatValue(value, from)} exactly. Give it a type in the model: decimal(38,s) or text to keep every digit, or double to round.`,
    );
  });
  return { codes, values: pack(widened, type) };
}

/** A table with each column in the type that `typeOf` gives, which turns wide where the values need that. */
export function widenTable({ rows, columns }: Table, typeOf: (name: string) => ColumnType): Table {
  const widened = new Map<string, TableColumn>();
  for (const [name, column] of columns) {
    const wanted = typeOf(name);
    const type = !isWide(wanted) && outgrows(extentOf(column), wanted) ? wideDecimal(scaleOf(wanted)) : wanted;
    widened.set(name, { ...widenColumn(name, column, type), type });
  }
  return { rows, columns: widened };
}

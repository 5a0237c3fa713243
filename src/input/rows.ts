// Reads JavaScript objects, by spelling their values as a file would.
import { encodeStrings } from "../kernel/utf8-column.ts";
import { type BatchBuilder, Origin } from "./batch-builder.ts";
import { columnKey, MAX_COLUMNS, tooManyColumns } from "./column-names.ts";
import type { Feed } from "./reading.ts";
import type { Layout } from "./split.ts";

export const NESTED_VALUE = "The value is nested. Flatten it, or leave the column out of the model.";
export const REPEATED_KEY = "The row has this key twice, perhaps in another letter case.";
export const HALF_A_PAIR = "The text has half of a surrogate pair, which is no character.";

const SURROGATE = /\p{Cs}/u;
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const hexOf = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Bytes are their text if they are UTF-8, else `\x` and their digits, so that no two values become one. */
function spellBytes(bytes: Uint8Array): string {
  try {
    const text = strictDecoder.decode(bytes);
    if (!text.startsWith("\\x")) return text;
  } catch {}
  return `\\x${hexOf(bytes)}`;
}

const isScalar = (value: unknown) =>
  typeof value === "object"
    ? value === null || value instanceof Date || value instanceof Uint8Array
    : typeof value !== "function" && typeof value !== "symbol";

/** Adds flat JavaScript values to a column. */
export function appendValues(builder: BatchBuilder, index: number, values: ArrayLike<unknown>): void {
  const texts: string[] = new Array(values.length);
  const validity = new Uint8Array((values.length + 7) >> 3);
  let origins = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === null || value === undefined) {
      texts[row] = "";
      continue;
    }
    validity[row >> 3] |= 1 << (row & 7);
    if (typeof value === "string" || value instanceof Uint8Array) {
      origins |= Origin.String;
      texts[row] = typeof value === "string" ? value : spellBytes(value);
    } else if (typeof value === "number" && !Number.isSafeInteger(value)) {
      const isHuge = Number.isInteger(value);
      origins |= Origin.Scalar | Origin.Float | (isHuge ? Origin.HugeDouble : 0);
      texts[row] = isHuge ? value.toExponential() : String(value);
    } else {
      origins |= Origin.Scalar;
      texts[row] = value instanceof Date ? value.toISOString() : String(value);
    }
  }
  const { bytes, offsets } = encodeStrings(texts);
  const { kernel } = builder;
  kernel.scoped((scope) => {
    const column = builder.column(index);
    kernel.exports.appendStrings(column, scope.put(bytes), scope.put(offsets), texts.length, scope.put(validity), 0);
  });
  builder.addOrigins(index, origins);
}

const isRow = (row: unknown): row is Record<string, unknown> =>
  typeof row === "object" && row !== null && !Array.isArray(row);

/** The keys of the first rows. */
export function rowsLayout(name: string, rows: unknown[]): Layout {
  const flat = new Set<string>();
  const nested = new Set<string>();
  for (const row of rows.filter(isRow)) for (const key in row) (isScalar(row[key]) ? flat : nested).add(key);
  if (flat.size + nested.size > MAX_COLUMNS) throw tooManyColumns(name);
  const seen = new Set<string>();
  const unique = (keys: Set<string>) =>
    [...keys].filter((key) => seen.size < seen.add(columnKey(key)).size).map((key) => key.trim());
  return { format: "rows", nested: unique(nested), columns: unique(flat) };
}

function faultOf(value: unknown): string | undefined {
  if (typeof value === "string") return SURROGATE.test(value) ? HALF_A_PAIR : undefined;
  if (value instanceof Date && Number.isNaN(value.getTime())) return "The Date is invalid.";
  return isScalar(value) ? undefined : NESTED_VALUE;
}

function describeRow(row: unknown): string {
  if (!isRow(row)) return String(row);
  const flatten = (value: unknown) => (typeof value === "bigint" || !isScalar(value) ? String(value) : value);
  return JSON.stringify(Object.fromEntries(Object.entries(row).map(([key, value]) => [key, flatten(value)])));
}

export function rowsFeed(lists: (isSample: boolean) => AsyncIterable<unknown[]>): Feed {
  return async function* (reading) {
    const { builder, names, report, split } = reading;
    const wanted = new Map(names.map((name, index) => [columnKey(name), index]));
    const columnOfKey = new Map<string, number>();
    const route = (key: string) => {
      if (columnOfKey.size === MAX_COLUMNS) throw tooManyColumns(split.name);
      const column = wanted.get(columnKey(key)) ?? -1;
      columnOfKey.set(key, column);
      report.unseen = report.unseen.filter((name) => name !== names[column]);
      return column;
    };
    /** Puts a row's values at `at` in their columns, or says what is wrong with it. */
    const place = (row: unknown, columns: unknown[][], at: number) => {
      if (!isRow(row)) return { reason: "A row must be an object with a key for each column." };
      for (const key in row) {
        const column = columnOfKey.get(key) ?? route(key);
        if (column < 0) continue;
        const reason = columns[column][at] === undefined ? faultOf(row[key]) : REPEATED_KEY;
        if (reason) return { column: key, reason };
        columns[column][at] = row[key];
      }
    };

    report.unseen = names;
    for await (const rows of lists(reading.sampleRows !== undefined)) {
      const columns = names.map(() => new Array(rows.length).fill(undefined));
      let count = 0;
      let goesOn = true;
      for (let i = 0; i < rows.length && goesOn; i++) {
        const fault = place(rows[i], columns, count);
        report.lines++;
        if (fault) {
          for (const values of columns) values[count] = undefined;
          goesOn = reading.reject({ line: report.lines, ...fault, row: describeRow(rows[i]) });
        } else {
          builder.countRows(report.lines, 1);
          count++;
        }
      }
      for (const [index, values] of columns.entries()) appendValues(builder, index, values.slice(0, count));
      if (!goesOn) return;
      yield 0;
    }
  };
}

// Reads JavaScript objects, by spelling their values as a file would.
import { appendValues, isScalar } from "../batch/append-values.ts";
import { columnKey, MAX_COLUMNS, tooManyColumns } from "../batch/column-names.ts";
import type { Feed } from "../batch/reading.ts";
import type { Layout } from "../batch/split.ts";

export const NESTED_VALUE = "The value is nested. Flatten it, or leave the column out of the model.";
export const REPEATED_KEY = "The row has this key twice, perhaps in another letter case.";
export const HALF_A_PAIR = "The text has half of a surrogate pair, which is no character.";

const SURROGATE = /\p{Cs}/u;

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

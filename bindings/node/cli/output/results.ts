import { type Command, Option } from "commander";
import { CsvWriter } from "../../../../src/output/csv.ts";
import { toJson } from "../../../../src/output/json.ts";
import { counted } from "../../../../src/output/units.ts";
import type { QueryResult } from "../../../../src/sql/index.ts";
import { TableWriter } from "./table.ts";
import { note, print } from "./terminal.ts";

type Columns = QueryResult["columns"];
type Rows = QueryResult["rows"];
type Batches = Iterable<Rows> | AsyncIterable<Rows>;

export interface OutputOptions {
  format: "table" | "csv" | "json";
  raw?: boolean;
}

/** Keeps each write well below the longest string. */
const LINES_A_WRITE = 10_000;

/** The `--format` option. */
export function formatOption(formats: OutputOptions["format"][]): Option {
  return new Option("-f, --format <format>", "how to print the result").choices(formats).default(formats[0]);
}

/** Gives a command the options that `printResult` takes. */
export function withOutputOptions(command: Command, formats: OutputOptions["format"][] = ["table", "csv", "json"]) {
  return command
    .addOption(formatOption(formats))
    .option("--raw", "in CSV, leave text as it is, even if a spreadsheet or terminal would run it");
}

async function printLines<Item>(items: Item[], toLine: (item: Item) => string): Promise<void> {
  for (let start = 0; start < items.length; start += LINES_A_WRITE) {
    await print(
      items
        .slice(start, start + LINES_A_WRITE)
        .map(toLine)
        .join(""),
    );
  }
}

async function printTable(columns: Columns, batches: Batches): Promise<void> {
  const table = new TableWriter(columns);
  const printBatch = async (rows: Rows): Promise<void> => printLines(await table.lines(rows), (line) => `${line}\n`);
  for await (const rows of batches) await printBatch(rows);
  // Prints the header if there was no batch.
  await printBatch([]);
}

async function printCsv(columns: Columns, batches: Batches, raw: boolean): Promise<void> {
  const csv = new CsvWriter(raw);
  const toLine = (row: Rows[number]): string =>
    `${columns.map(({ name, type }) => csv.field(row[name], type === "text")).join(",")}\n`;
  await print(`${columns.map(({ name }) => csv.field(name, true)).join(",")}\n`);
  for await (const rows of batches) await printLines(rows, toLine);
  if (csv.altered > 0) {
    note(`Altered ${counted(csv.altered, "value")} that a spreadsheet or terminal would run. Add --raw to keep them.`);
  }
}

async function printJson(columns: Columns, batches: Batches): Promise<void> {
  // An object would put keys that look like integers first.
  const keys = columns.map(({ name }) => toJson(name));
  let count = 0;
  const toLine = (row: Rows[number]): string =>
    `${count++ === 0 ? "[" : ","}\n{${columns.map(({ name }, i) => `${keys[i]}:${toJson(row[name])}`).join(",")}}`;
  for await (const rows of batches) await printLines(rows, toLine);
  await print(count === 0 ? "[]\n" : "\n]\n");
}

/** Prints rows as they come, so that a long result is never held whole. */
export function printBatches(
  columns: Columns,
  batches: Batches,
  { format, raw = false }: OutputOptions,
): Promise<void> {
  if (format === "table") return printTable(columns, batches);
  return format === "csv" ? printCsv(columns, batches, raw) : printJson(columns, batches);
}

/** Prints a result to standard output. */
export function printResult({ columns, rows }: QueryResult, options: OutputOptions): Promise<void> {
  return printBatches(columns, [rows], options);
}

/** Prints figures of our own as a table. Each column is a heading, its side, and how to show an item. */
export function printSummary<Item>(
  items: readonly Item[],
  columns: [heading: string, side: "left" | "right", show: (item: Item) => string][],
): Promise<void> {
  return printTable(
    columns.map(([name, side]) => ({ name, type: side === "right" ? "integer" : "text" })),
    [items.map((item) => Object.fromEntries(columns.map(([name, , show]) => [name, show(item)])))],
  );
}

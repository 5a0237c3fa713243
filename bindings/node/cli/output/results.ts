import { type Command, Option } from "commander";
import { CsvWriter } from "../../../../src/output/csv.ts";
import {
  type Columns,
  csvPieces,
  jsonPieces,
  type ResultRows,
  type RowBatches,
} from "../../../../src/output/text-formats.ts";
import type { QueryResult } from "../../../../src/sql/index.ts";
import { counted } from "../../../../src/values/units.ts";
import { TableWriter } from "./table.ts";
import { note, print } from "./terminal.ts";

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

export const rawOption = (): Option =>
  new Option("--raw", "in CSV, leave text as it is, even if a spreadsheet or terminal would run it");

/** Gives a command the options that `printResult` takes. */
export function withOutputOptions(command: Command, formats: OutputOptions["format"][] = ["table", "csv", "json"]) {
  return command.addOption(formatOption(formats)).addOption(rawOption());
}

export async function* tablePieces(columns: Columns, batches: RowBatches): AsyncGenerator<string, void> {
  const table = new TableWriter(columns);
  async function* piecesOf(rows: ResultRows): AsyncGenerator<string, void> {
    const lines = await table.lines(rows);
    for (let start = 0; start < lines.length; start += LINES_A_WRITE) {
      yield `${lines.slice(start, start + LINES_A_WRITE).join("\n")}\n`;
    }
  }
  for await (const rows of batches) yield* piecesOf(rows);
  // Gives the header if there was no batch.
  yield* piecesOf([]);
}

export async function printPieces(pieces: AsyncIterable<string | Uint8Array>): Promise<void> {
  for await (const piece of pieces) await print(piece);
}

export function noteAltered({ altered }: CsvWriter): void {
  if (altered === 0) return;
  note(`Altered ${counted(altered, "value")} that a spreadsheet or terminal would run. Add --raw to keep them.`);
}

/** Prints rows as they come, so that a long result is never held whole. */
export async function printBatches(columns: Columns, batches: RowBatches, options: OutputOptions): Promise<void> {
  if (options.format === "table") return printPieces(tablePieces(columns, batches));
  if (options.format === "json") return printPieces(jsonPieces(columns, batches));
  const csv = new CsvWriter(options.raw === true);
  await printPieces(csvPieces(columns, batches, csv));
  noteAltered(csv);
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
  return printBatches(
    columns.map(([name, side]) => ({ name, type: side === "right" ? "integer" : "text" })),
    [items.map((item) => Object.fromEntries(columns.map(([name, , show]) => [name, show(item)])))],
    { format: "table" },
  );
}

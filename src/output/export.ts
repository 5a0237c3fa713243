// A result as the bytes of a file. Each format's library loads on first use.
import { boolean, instance, optional, picklist } from "valibot";
import type { ColumnarResult, QueryOptions } from "../sql/index.ts";
import { presentColumns, resultOf } from "../sql/result.ts";
import { requireOptions } from "../values/options.ts";
import { CsvWriter } from "./csv.ts";
import { type Columns, csvPieces, jsonPieces, type ResultRows } from "./text-formats.ts";

export const EXPORT_FORMATS = ["csv", "json", "arrow", "arrow-stream", "parquet"] as const;

/** `arrow` is Arrow's file format, also called Feather. `arrow-stream` can be read before it has ended. */
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** How to export a result. */
export interface ExportOptions extends QueryOptions {
  format: ExportFormat;
  /** In CSV, leaves text as it is, even if a spreadsheet would run it. */
  raw?: boolean;
}

/** Checks the options, and gives the function that exports by them. */
export function exporter(options: ExportOptions): (result: ColumnarResult) => AsyncGenerator<Uint8Array, void> {
  requireOptions(
    "export",
    { ...options, format: options?.format },
    {
      format: picklist(EXPORT_FORMATS, `one of ${EXPORT_FORMATS.join(", ")}`),
      raw: optional(boolean("true or false")),
      signal: optional(instance(AbortSignal, "an AbortSignal")),
    },
  );
  return (result) => exportResult(result, options.format, new CsvWriter(options.raw === true));
}

/** A result's columns and rows as users get them. */
export function presentBatches({ columns, batches }: ColumnarResult): [Columns, AsyncIterable<ResultRows>] {
  async function* rows(): AsyncGenerator<ResultRows> {
    for await (const values of batches) yield (await resultOf<ResultRows[number]>(columns, [values])).rows;
  }
  return [presentColumns(columns), rows()];
}

export async function* utf8Bytes(pieces: AsyncIterable<string>): AsyncGenerator<Uint8Array, void> {
  const encoder = new TextEncoder();
  for await (const piece of pieces) yield encoder.encode(piece);
}

export async function* exportResult(
  result: ColumnarResult,
  format: ExportFormat,
  csv = new CsvWriter(false),
): AsyncGenerator<Uint8Array, void> {
  if (format === "csv") return yield* utf8Bytes(csvPieces(...presentBatches(result), csv));
  if (format === "json") return yield* utf8Bytes(jsonPieces(...presentBatches(result)));
  const columns = presentColumns(result.columns).map(({ name }, i) => ({ name, type: result.columns[i].type }));
  if (format === "parquet") yield* (await import("./parquet.ts")).parquetBytes({ ...result, columns });
  else yield* (await import("./arrow.ts")).arrowBytes({ ...result, columns }, format === "arrow");
}

// Where a query's result goes, and in which format.
import { statSync } from "node:fs";
import { extname } from "node:path";
import { type Command, Option } from "commander";
import { TriecubeError } from "../../../../src/errors.ts";
import { CsvWriter } from "../../../../src/output/csv.ts";
import { EXPORT_FORMATS, type ExportFormat, exportResult, presentBatches } from "../../../../src/output/export.ts";
import type { ColumnarResult } from "../../../../src/sql/index.ts";
import { writeOutputFile } from "./file.ts";
import { noteAltered, printPieces, rawOption, tablePieces } from "./results.ts";

export interface DestinationOptions {
  format?: ExportFormat | "table";
  output?: string;
  raw?: boolean;
}

const FORMAT_OF_EXTENSION = new Map<string, ExportFormat>([
  [".csv", "csv"],
  [".json", "json"],
  [".parquet", "parquet"],
  [".arrow", "arrow"],
  [".feather", "arrow"],
  [".arrows", "arrow-stream"],
]);
const TEXT_FORMATS = ["table", "csv", "json"];

export function withDestinationOptions(command: Command): Command {
  const format = new Option("-f, --format <format>", "the result's format (default: by the output's name, or table)");
  return command
    .addOption(format.choices(["table", ...EXPORT_FORMATS]))
    .option("-o, --output <file>", "write the result to this file")
    .addOption(rawOption());
}

function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return a?.isFile() === true && a.ino === b?.ino && a.dev === b.dev;
}

/** Checks the options before the query runs, and gives the function that writes its result. */
export function resultWriter(input: string, options: DestinationOptions): (result: ColumnarResult) => Promise<void> {
  const output = options.output === "-" ? undefined : options.output;
  const format = options.format ?? FORMAT_OF_EXTENSION.get(extname(output ?? "").toLowerCase()) ?? "table";
  if (output === undefined && process.stdout.isTTY && !TEXT_FORMATS.includes(format)) {
    throw new TriecubeError("INVALID_ARGUMENT", `A terminal cannot show ${format}. Add --output and a file's name.`);
  }
  if (output !== undefined && isSameFile(output, input)) {
    throw new TriecubeError("INVALID_ARGUMENT", `${output} is the file that the query reads. Give --output another.`);
  }
  return async (result) => {
    const csv = new CsvWriter(options.raw === true);
    const pieces = format === "table" ? tablePieces(...presentBatches(result)) : exportResult(result, format, csv);
    await (output === undefined ? printPieces(pieces) : writeOutputFile(output, pieces));
    noteAltered(csv);
  };
}

import type { InputOptions } from "../../../input/index.ts";
import type { CsvShape } from "./cut-text.ts";
import type { RecordFormat } from "./records.ts";

/** The options that say how a stream is spelled. */
export interface FormatOptions extends Pick<InputOptions, "columns" | "delimiter" | "quoting"> {
  /** By default JSON Lines if one of the first two lines is an object, else CSV. A topic is JSON unless `columns` is given. */
  format?: "jsonl" | "csv";
}

const DELIMITERS = [",", "\t", ";", "|"];

const withoutQuoted = (line: Uint8Array): string => new TextDecoder().decode(line).replace(/"[^"]*"/g, "");

/** The format of CSV whose first line is `line`: its header, or its first row if `columns` names the fields. */
export function csvFormat(
  line: Uint8Array,
  { columns, delimiter: given, quoting = "double" }: FormatOptions,
): RecordFormat {
  const fields = (mark: string): number => withoutQuoted(line).split(mark).length;
  const delimiter =
    given?.replace(/^\\t$/, "\t") ?? DELIMITERS.reduce((best, mark) => (fields(mark) > fields(best) ? mark : best));
  const names = columns?.map((name) => (name.includes(delimiter) ? `"${name}"` : name)).join(delimiter);
  return {
    kind: "csv",
    delimiter,
    quoting,
    header: names === undefined ? line.slice() : new TextEncoder().encode(`${names}\n`),
  };
}

export function csvShapeOf({ delimiter, quoting, header }: RecordFormat & { kind: "csv" }): CsvShape {
  return { delimiter: delimiter.charCodeAt(0), quoting, width: withoutQuoted(header).split(delimiter).length };
}

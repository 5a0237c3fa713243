// Finds a CSV file's delimiter and header from its first rows.
import { TriecubeError } from "../../../errors.ts";
import { isUuid } from "../../../values/id-spellings.ts";
import type { InputKernel } from "../../batch/batch-builder.ts";
import { columnKey, MAX_COLUMNS, tooManyColumns, uniqueNames } from "../../batch/column-names.ts";
import type { CsvLayout } from "../../batch/split.ts";
import type { TextCoding } from "../../source/byte-reader.ts";
import type { InputOptions } from "../../source/inputs.ts";
import { type Head, invalidEncoding, LINE_FEED } from "../text-scanner.ts";
import { fits, type PeekedRow, peekRows } from "./peek.ts";
import { findQuoting } from "./quoting.ts";

/** The last is Hive's. */
const DELIMITERS = [",", ";", "\t", "|", "\x01"];
const ROWS_TO_LOOK_AT = 100;
const MAX_TITLE_ROWS = 30;
const DATE = /^\d{1,4}([-/.])\d\d?\1\d{1,4}(?:$|[ T]\d)/;
const NUMBER = /^[-+]?\d[\d.,]*$/;
const EPOCH = /^1\d{9}(?:\d{3}){0,3}(?:\.\d+)?$/;
/** A year, or what pandas calls a first column that has no name. */
const NUMBER_AS_NAME = /^(?:0|(?:19|20)\d\d)$/;

interface Dialect {
  delimiter: string;
  padded: boolean;
  header: PeekedRow;
  body: PeekedRow[];
  width: number;
  /** How many of the rows below have that width. */
  score: number;
}

const filled = (row: PeekedRow) => row.cells.filter(Boolean).length;
const filledWidth = (row: PeekedRow) => row.cells.findLastIndex(Boolean) + 1;
const isValue = (cell: string) => NUMBER.test(cell) || DATE.test(cell);

function lastLine(text: Uint8Array): string {
  return (
    new TextDecoder()
      .decode(text)
      .split(/[\r\n]/)
      .findLast(Boolean) ?? ""
  );
}

const isId = (cell: string): boolean => isUuid(cell) || /^[\w.+-]+@[\w-]+\.[\w.-]+$/.test(cell);

/** The words of a first row that later rows have in the same place, unless one stands over numbers or dates, as a name does. */
function recurringWords(cells: string[], body: PeekedRow[]): string[] {
  const names = new Set(cells.map(columnKey));
  const isHeaderAgain = (row: string[]) => row.every((cell) => names.has(columnKey(cell)));
  const rows = body.map((row) => row.cells).filter((row) => row.length === cells.length && !isHeaderAgain(row));
  const words = [...cells.entries()].filter(([, cell]) => cell && !isValue(cell));
  if (words.some(([index]) => rows.some((row) => isValue(row[index])))) return [];
  return words.filter(([index, word]) => rows.some((row) => row[index] === word)).map(([, word]) => word);
}

/** A value that shows the first row to be data. Later columns may well be named by numbers, as in a pivot table. */
function valueInHeader({ cells }: PeekedRow, body: PeekedRow[]): string | undefined {
  const below = body[0]?.cells ?? [];
  const date = cells.find((cell, index) => DATE.test(cell) && DATE.test(below[index] ?? ""));
  if (date) return `date ${date}`;
  const id = cells.find((cell, index) => isId(cell) && isId(below[index] ?? ""));
  if (id) return `id ${id}`;
  const isNumber = (cell: string, index: number) => NUMBER.test(cell) && NUMBER.test(below[index] ?? "");
  if (isNumber(cells[0], 0) && !NUMBER_AS_NAME.test(cells[0])) return `number ${cells[0]}`;
  const epoch = cells.find((cell, index) => EPOCH.test(cell) && EPOCH.test(below[index] ?? ""));
  if (epoch) return `time ${epoch}`;
  // A column may be named as one of its values is, but hardly two, or one beside a number.
  const recurring = recurringWords(cells, body);
  return recurring.length + Number(cells.some(isNumber)) > 1 ? `value ${recurring[0]} of a later row` : undefined;
}

/** The width of the rows. It differs from the header's when only one of the two ends with a delimiter. */
function rowWidth(header: PeekedRow, body: PeekedRow[]): number {
  const named = filledWidth(header);
  const width = body[0]?.cells.length ?? header.cells.length;
  const isRegular = body.every((row) => row.cells.length === width && filledWidth(row) <= named);
  const hasSpareEnd = width === header.cells.length + 1 && body.length > 1;
  return isRegular && (width === named || hasSpareEnd) ? width : header.cells.length;
}

/** Whether the row at `index` is too unlike the one at `header` to be the header itself. */
function isTitle(rows: PeekedRow[], index: number, header: number): boolean {
  const [row, names] = [rows[index], rows[header]];
  // Names of groups of columns are spread over the width, as is a header that only leaves its first column unnamed.
  if (filledWidth(row) >= filledWidth(names)) return filled(row) * 2 <= filled(names) && filled(names) > 2;
  const isSetApart = names.lines - row.lines > header - index;
  return filled(row) * 2 <= filled(names) || isSetApart || row.cells[0].startsWith("#") || row.cells.some(isValue);
}

/** The header is the last row of names that has only titles above it, or else the first row. */
function bestDialect(rows: PeekedRow[], delimiter: string, padded: boolean): Dialect | undefined {
  for (let index = Math.min(MAX_TITLE_ROWS, rows.length - 1); index >= 0; index--) {
    const header = rows[index];
    if (header.cells.length < 2 || !rows.slice(0, index).every((_, above) => isTitle(rows, above, index))) continue;
    const body = rows.slice(index + 1);
    const width = rowWidth(header, body);
    const score = body.filter((row) => row.cells.length === width).length;
    const isNames = filled(header) > 1 && !header.cells.some(isValue);
    if (index === 0 || (isNames && score * 2 > body.length)) return { delimiter, padded, header, body, width, score };
  }
  return undefined;
}

function findDialect(
  kernel: InputKernel,
  text: Uint8Array,
  isLast: boolean,
  { delimiter: given, quoting = "double" }: InputOptions,
): Dialect | undefined {
  const peek = (delimiter: string, padded: boolean) =>
    peekRows(kernel, text, { delimiter, padded, quoting, width: 0 }, ROWS_TO_LOOK_AT, isLast);
  const present = given ? [given] : DELIMITERS.filter((delimiter) => text.includes(delimiter.charCodeAt(0)));
  const dialects = present.flatMap((delimiter) => {
    const rows = peek(delimiter, false);
    const header = rows.find((row) => row.cells.length > 1);
    const line = lastLine(text.subarray(0, header?.end)).trimEnd();
    const padded = line.includes(`${delimiter} `) && line.split(delimiter).every((cell, i) => !i || /^ |^$/.test(cell));
    return bestDialect(padded ? peek(delimiter, true) : rows, delimiter, padded) ?? [];
  });
  const [best] = dialects.sort((a, b) => b.score - a.score || b.width - a.width);
  if (best) return best;
  const [header, ...body] = peek(given ?? ",", false);
  return header && { delimiter: given ?? ",", padded: false, header, body, width: header.cells.length, score: 0 };
}

/** Whether a row only has a dash under each letter of the names, as SQL Server's sqlcmd prints. */
function underlines({ cells: names }: PeekedRow, row?: PeekedRow): boolean {
  const dashes = names.map((name) => "-".repeat(name.length));
  return dashes.some(({ length }) => length > 2) && `${row?.cells}` === `${dashes}`;
}

/** The columns in which a cell starts as JSON does. */
function columnsWithJson(columns: string[], rows: PeekedRow[]): string[] {
  return columns.filter((_, index) => rows.some(({ cells }) => /^(?:\[\s*)?\{\s*\\?"/.test(cells[index] ?? "")));
}

/** The delimiter is the one that gives most rows a field for each of `options.columns`. */
function headerlessLayout(
  kernel: InputKernel,
  name: string,
  head: Head,
  coding: TextCoding,
  options: InputOptions,
  lines: number,
): CsvLayout | undefined {
  const { text, isWhole } = head;
  const columns = uniqueNames(options.columns as string[]);
  const width = columns.length;
  const trials = (options.delimiter ? [options.delimiter] : DELIMITERS).map((delimiter) => {
    const tried = { delimiter, padded: false, width, quoting: "double" } as const;
    const syntax = { ...tried, quoting: options.quoting ?? findQuoting(kernel, text, isWhole, tried, "") };
    const rows = peekRows(kernel, text, syntax, ROWS_TO_LOOK_AT, isWhole);
    return { syntax, rows, found: rows[0]?.cells.length ?? 0, score: rows.filter((row) => fits(row, width)).length };
  });
  const [{ syntax, rows, found, score }] = trials.sort((a, b) => b.score - a.score || b.found - a.found);
  if (!found) return undefined;
  if (!score) {
    const finding = `The row has ${found} field${found === 1 ? "" : "s"}, but --columns (columns in the API) names ${width}.`;
    throw new TriecubeError("INVALID_INPUT", `${name}, line ${lines + 1}: ${finding} Name every field.`);
  }
  // Some of a folder's files may have a header after all.
  const hasHeader = rows[0].cells.map(columnKey).join() === columns.map(columnKey).join();
  return {
    format: "csv",
    ...coding,
    ...syntax,
    columns,
    json: columnsWithJson(columns, rows),
    start: head.start,
    lines,
    isDivisible: text.includes(LINE_FEED),
    header: hasHeader && width > 1 ? lastLine(text.subarray(0, rows[0].end)) : "",
  };
}

/** Gives `undefined` if the head has no whole row. */
export function csvLayout(
  kernel: InputKernel,
  name: string,
  head: Head,
  coding: TextCoding,
  options: InputOptions,
): CsvLayout | undefined {
  // Excel takes a first line such as `sep=;` as the delimiter.
  const hint = /^"?sep=([ -~\t])"?(?:\r\n?|\n)/i.exec(new TextDecoder().decode(head.text.subarray(0, 10)));
  const skipped = hint?.[0].length ?? 0;
  const text = head.text.subarray(skipped);
  const hinted = { ...options, delimiter: options.delimiter ?? hint?.[1] };
  if (options.columns)
    return headerlessLayout(
      kernel,
      name,
      { ...head, text, start: head.start + skipped },
      coding,
      hinted,
      Number(skipped > 0),
    );
  const dialect = findDialect(kernel, text, head.isWhole, hinted);
  if (!dialect) return undefined;
  const { delimiter, padded, header, body, width } = dialect;
  if (width > MAX_COLUMNS) throw tooManyColumns(name);
  const top = underlines(header, body[0]) ? body[0] : header;
  const lines = top.lines + Number(skipped > 0);
  const refuse = (reason: string) => new TriecubeError("INVALID_INPUT", `${name}, line ${lines}: ${reason}`);
  if (header.cells.some((cell) => /[\ufffd\0]/.test(cell))) throw refuse(invalidEncoding(coding.encoding));
  const value = valueInHeader(header, body);
  if (value)
    throw refuse(
      `The first row holds the ${value}, so it is no header. Add a row of column names, or give them with --columns (columns in the API).`,
    );

  const used = Math.min(width, Math.max(filledWidth(header), ...body.map(filledWidth)));
  // A CRLF is left whole, for a scanner that starts at its line feed would count another line.
  const end = top.end + Number(text[top.end] === LINE_FEED && text[top.end - 1] !== LINE_FEED);
  const headerLine = lastLine(text.subarray(0, header.end));
  const syntax = { delimiter, padded, width, quoting: "double" } as const;
  const columns = uniqueNames(header.cells.slice(0, used));
  return {
    format: "csv",
    ...coding,
    columns,
    json: columnsWithJson(columns, body),
    start: head.start + skipped + end,
    lines,
    isDivisible: text[end - 1] === LINE_FEED,
    ...syntax,
    quoting: options.quoting ?? findQuoting(kernel, text.subarray(end), head.isWhole, syntax, headerLine),
    header: width > 1 ? headerLine : "",
  };
}

// Rows as CSV or JSON, a piece at a time, so that a long result is never held whole.
import type { ResultValue } from "../values/present.ts";
import type { CsvWriter } from "./csv.ts";
import { toJson } from "./json.ts";

export type Columns = { name: string; type: string }[];
export type ResultRows = Record<string, ResultValue>[];
export type RowBatches = Iterable<ResultRows> | AsyncIterable<ResultRows>;

/** About how many characters make a piece. */
const PIECE_LENGTH = 1 << 18;

/** Joins lines into pieces. `head` waits for the first rows, so that a query that fails at once has written nothing. */
async function* inPieces(
  head: string,
  batches: RowBatches,
  toLine: (row: ResultRows[number]) => string,
  tail: () => string = () => "",
): AsyncGenerator<string, void> {
  let piece = head;
  for await (const rows of batches) {
    for (const row of rows) {
      piece += toLine(row);
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = "";
    }
  }
  yield piece + tail();
}

export function csvPieces(columns: Columns, batches: RowBatches, csv: CsvWriter): AsyncGenerator<string, void> {
  const header = `${columns.map(({ name }) => csv.field(name, true)).join(",")}\n`;
  const toLine = (row: ResultRows[number]): string =>
    `${columns.map(({ name, type }) => csv.field(row[name], type === "text")).join(",")}\n`;
  return inPieces(header, batches, toLine);
}

/** An array of objects, one a line, between `before` and `after`. */
export function jsonPieces(
  columns: Columns,
  batches: RowBatches,
  before = "",
  after = "",
): AsyncGenerator<string, void> {
  // An object would put keys that look like integers first.
  const keys = columns.map(({ name }) => toJson(name));
  let count = 0;
  const toLine = (row: ResultRows[number]): string =>
    `${count++ === 0 ? "" : ","}\n{${columns.map(({ name }, i) => `${keys[i]}:${toJson(row[name])}`).join(",")}}`;
  return inPieces(`${before}[`, batches, toLine, () => `${count === 0 ? "" : "\n"}]${after}\n`);
}

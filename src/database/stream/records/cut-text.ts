// Finds where records end in text, without reading their fields.
import { LINE_FEED } from "../../../input/formats/text-scanner.ts";
import type { InputOptions } from "../../../input/index.ts";
import { CARRIAGE_RETURN } from "./records.ts";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 32;
/** A quoted field that has more lines than this is taken for a quote that was never closed. */
const MOST_LINES_IN_A_FIELD = 1000;

export const UNCLOSED_QUOTE = "A quote in this row is never closed. Close it, or double it.";

/** The whole records at the start of some text. */
export interface Cut {
  ends: number[];
  /** The lines before each record. */
  lines: number[];
  /** The lines of them all. */
  lineCount: number;
  /** Where the next line ends, if that opens a quote that is never closed. */
  badEnd?: number;
}

export function cutLines(text: Uint8Array): Cut {
  const ends: number[] = [];
  for (let at = text.indexOf(LINE_FEED); at >= 0; at = text.indexOf(LINE_FEED, at + 1)) ends.push(at + 1);
  return { ends, lines: ends.map((_, line) => line), lineCount: ends.length };
}

/** How a table's rows look. */
export interface CsvShape {
  delimiter: number;
  quoting: InputOptions["quoting"];
  /** The fields of a row, or 0 before the header. */
  width: number;
}

/**
 * Follows the CSV record at `start` through its quotes. Gives its end and its lines, "open" if the text ends first, or
 * "bad" if its first line leaves a quote open and what follows shows that to be a slip.
 */
function followQuotes(
  text: Uint8Array,
  start: number,
  { delimiter, quoting, width }: CsvShape,
): [number, number] | "open" | "bad" {
  let [isQuoted, atFieldStart] = [false, true];
  let [lines, delimiters, lookalikes] = [0, 0, 0];
  for (let at = start; at < text.length; at++) {
    const byte = text[at];
    if (!isQuoted) {
      if (byte === LINE_FEED) return [at + 1, lines + 1];
      isQuoted = atFieldStart && byte === QUOTE;
      atFieldStart = byte === delimiter || (atFieldStart && byte === SPACE);
    } else if (byte === BACKSLASH && quoting === "backslash") at++;
    else if (byte === QUOTE) {
      const next = text[at + 1];
      if (next === undefined) return "open";
      if (next === QUOTE) at++;
      else if (lines > 0 && ![delimiter, LINE_FEED, CARRIAGE_RETURN].includes(next)) return "bad";
      else isQuoted = false;
    } else if (byte === delimiter) delimiters++;
    else if (byte === LINE_FEED) {
      // Two lines in a row with just a row's fields are rows, and must not wait for a quote that may never come.
      lookalikes = lines > 0 && width > 1 && delimiters === width - 1 ? lookalikes + 1 : 0;
      delimiters = 0;
      if (++lines > MOST_LINES_IN_A_FIELD || lookalikes === 2) return "bad";
    }
  }
  return "open";
}

/** With `isLast`, no more text will come to close a quote. */
export function cutCsv(text: Uint8Array, shape: CsvShape, isLast: boolean): Cut {
  if (shape.quoting === "none" || shape.quoting === "escaped") return cutLines(text);
  const cut: Cut = { ends: [], lines: [], lineCount: 0 };
  let quote = text.indexOf(QUOTE);
  for (let start = 0; ; ) {
    const lineEnd = text.indexOf(LINE_FEED, start) + 1;
    if (lineEnd === 0) return cut;
    if (quote >= 0 && quote < start) quote = text.indexOf(QUOTE, start);
    const found = quote < 0 || quote >= lineEnd ? ([lineEnd, 1] as const) : followQuotes(text, start, shape);
    if (found === "open" && !isLast) return cut;
    if (typeof found === "string") return { ...cut, badEnd: lineEnd };
    [start] = found;
    cut.ends.push(start);
    cut.lines.push(cut.lineCount);
    cut.lineCount += found[1];
  }
}

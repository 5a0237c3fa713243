import type { InputKernel } from "../../batch/batch-builder.ts";
import { matchColumns } from "../../batch/column-names.ts";
import type { Feed } from "../../batch/reading.ts";
import type { CsvLayout } from "../../batch/split.ts";
import type { StoredBytes } from "../../source/byte-reader.ts";
import { findStart, Outcome, readCursor, scanText, TextWindow, textAt } from "./scanner.ts";

/** A row of the start of a file, whatever its width. */
export interface PeekedRow {
  /** Trimmed. */
  cells: string[];
  /** The offset after it, and the line breaks up to there. */
  end: number;
  lines: number;
}

/** So many rows of the right width make a line a likely start. */
const CONVINCING_ROWS = 4;

/** The first `count` whole rows of some text that are not empty. */
export function peekRows(
  kernel: InputKernel,
  text: Uint8Array,
  { delimiter, padded }: Pick<CsvLayout, "delimiter" | "padded">,
  count: number,
  isLast: boolean,
): PeekedRow[] {
  const window = new TextWindow(kernel, text.length);
  const rows = kernel.scoped((scope) => {
    const csv = scope.own(kernel.exports.createCsv(delimiter.charCodeAt(0), padded));
    const spans = scope.allocate((text.length + 1) * 8);
    window.load(text, isLast);
    kernel.exports.beginCsv(csv, window.data, window.length, window.length, window.room);
    const found: PeekedRow[] = [];
    for (let width = kernel.exports.peekCsv(csv, spans); width && found.length < count; ) {
      const pairs = kernel.u32(spans, width * 2);
      const cells = Array.from({ length: width }, (_, i) =>
        pairs[2 * i] ? textAt(kernel, pairs[2 * i], pairs[2 * i] + pairs[2 * i + 1]).trim() : "",
      );
      const { at, lines } = readCursor(kernel, csv);
      if (cells.some(Boolean)) found.push({ cells, end: Math.min(at - window.data, text.length), lines });
      width = kernel.exports.peekCsv(csv, spans);
    }
    return found;
  });
  window.release();
  return rows;
}

export function csvFeed(stored: StoredBytes, layout: CsvLayout): Feed {
  const { delimiter, padded, width } = layout;
  const mend = `Quote a field that holds ${JSON.stringify(delimiter)}, a quote or a line break, and double its quotes.`;
  const explain = (outcome: number, count: number) => {
    if (outcome !== Outcome.Ragged) return `A field goes on after its closing quote, or has none. ${mend}`;
    const finding = `The row has ${count} field${count === 1 ? "" : "s"}, but the header has ${width}.`;
    return count > width ? `${finding} ${mend}` : finding;
  };
  return async function* (reading) {
    const { builder } = reading;
    const { kernel } = builder;
    const { exports } = kernel;
    const start = await findStart(reading, stored, (text) => {
      const rows = peekRows(kernel, text, layout, CONVINCING_ROWS, false);
      // Read from inside a quoted field, its closing quote looks like text.
      return rows.every((row) => row.cells.length === width) && !rows[0]?.cells.some((cell) => cell.endsWith('"'));
    });
    const address = exports.createCsv(delimiter.charCodeAt(0), padded) >>> 0;
    const fields = kernel.put(Uint32Array.from(matchColumns(reading.names, layout.columns)));
    const headerBytes = new TextEncoder().encode(layout.header);
    const header = kernel.put(headerBytes);
    yield* scanText(
      reading,
      stored,
      {
        address,
        begin: ({ data, length, room }, stopOffset) => exports.beginCsv(address, data, length, stopOffset, room),
        scan: () => exports.scanCsv(address, builder.address, width, fields, header, headerBytes.length),
        explain: (outcome, { detail }) => ({ reason: explain(outcome, detail) }),
        explainEnd: (hasRest) => (hasRest ? "A quote in this row is never closed. Close it, or double it." : undefined),
        longRowHint: "Look for a quote in it that is never closed.",
        release() {
          kernel.release(header);
          kernel.release(fields);
          kernel.release(address);
        },
      },
      start,
    );
  };
}

import { matchColumns } from "../../batch/column-names.ts";
import type { RowFeed } from "../../batch/reading.ts";
import type { CsvLayout } from "../../batch/split.ts";
import type { StoredBytes } from "../../source/byte-reader.ts";
import { findRowStart, ScanOutcome, scanText } from "../text-scanner.ts";
import { isFooter } from "./footer.ts";
import { createCsv, peekRows } from "./peek.ts";
import { CONVINCING_ROWS, mendingQuoting } from "./quoting.ts";

/** Marks a field that is read with the next as one instant, as in assembly/input/csv.ts. */
const WITH_TIME = 2 ** 30;
const BACKSLASH = 0x5c;
/** So much text is tried with other quoting. */
const MENDED_BYTES = 1 << 18;

function explain({ delimiter, width }: CsvLayout, outcome: number, count: number) {
  if (outcome === ScanOutcome.NewHeader) {
    return { reason: "The log goes on with other fields. Cut it into two files at this line.", isFatal: true };
  }
  if (outcome === ScanOutcome.Totals) {
    return {
      reason:
        "The row looks like a row of totals, which would count twice. Remove it or, if it is data, change its label.",
    };
  }
  const mend = `Quote a field that holds ${JSON.stringify(delimiter)}, a quote or a line break, and double its quotes.`;
  if (outcome !== ScanOutcome.Ragged) {
    const option = "If quotes are only text in this file, set --quoting none (quoting in the API).";
    return { reason: `A field goes on after its closing quote, or has none. ${mend} ${option}` };
  }
  const finding = `The row has ${count} field${count === 1 ? "" : "s"}, but the header has ${width}.`;
  return { reason: count > width ? `${finding} ${mend}` : finding };
}

export function csvFeed(stored: StoredBytes): RowFeed {
  return async function* (reading) {
    const { builder, split, report } = reading;
    const layout = split.layout as CsvLayout;
    const { width, dateField } = layout;
    const { kernel } = builder;
    const { exports } = kernel;
    const start = await findRowStart(reading, stored, (text) => {
      const rows = peekRows(kernel, text, layout, CONVINCING_ROWS, false);
      // Read from inside a quoted field, its closing quote looks like text.
      return rows.every((row) => row.cells.length === width) && !rows[0]?.cells.some((cell) => cell.endsWith('"'));
    });
    const address = createCsv(kernel, layout);
    const indexes = matchColumns(reading.names, layout.columns);
    const fields = kernel.put(
      Uint32Array.from(indexes, (index) =>
        dateField !== undefined && index === layout.columns.length - 1 ? WITH_TIME + dateField : index,
      ),
    );
    const headerBytes = new TextEncoder().encode(layout.header);
    const header = kernel.put(headerBytes);
    yield* scanText(
      reading,
      stored,
      {
        address,
        begin: ({ data, length, room }, stopOffset, isLast) =>
          exports.beginCsv(address, data, length, stopOffset, room, isLast),
        scan: () => exports.scanCsv(address, builder.address, fields, header, headerBytes.length),
        explain: (outcome, { detail }) => explain(layout, outcome, detail),
        explainEnd: (hasRest) => (hasRest ? "A quote in this row is never closed. Close it, or double it." : undefined),
        isRemark: isFooter,
        longRowHint: "Look for a quote in it that is never closed.",
        revise(row, rest) {
          if (split.options.quoting || !row.includes(BACKSLASH)) return undefined;
          const quoting = mendingQuoting(kernel, rest.slice(0, MENDED_BYTES), layout);
          if (quoting) report.layout = { ...layout, quoting };
          return (
            quoting &&
            `The row has escapes with backslashes, as no row before it has. Set --quoting ${quoting} (quoting in the API).`
          );
        },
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

import type { RowFeed } from "../../batch/reading.ts";
import type { JsonLayout } from "../../batch/split.ts";
import type { StoredBytes } from "../../source/byte-reader.ts";
import { findRowStart, ScanOutcome, scanText, textAt } from "../text-scanner.ts";
import { JsonScanner } from "./scanner.ts";

export const ROW_SHAPE = "Write the rows as one array of objects, or as one object a line.";
export const HALF_A_PAIR = "The text has half of a surrogate pair, which is no character.";

const OPEN_BRACE = 0x7b;

export function jsonFeed(stored: StoredBytes, layout: JsonLayout): RowFeed {
  return async function* (reading) {
    const { builder, names, report, split } = reading;
    const { kernel } = builder;
    const start = await findRowStart(reading, stored, (text) => text[0] === OPEN_BRACE);
    const scanner = new JsonScanner(kernel, names, layout, start > layout.start);
    const origin = { input: split.input, entry: split.entry };
    yield* scanText(
      reading,
      stored,
      {
        address: scanner.router.address,
        begin: (window, stopOffset, isLast) => scanner.begin(window, stopOffset, isLast),
        scan: (window) => scanner.scan(builder.address, window, origin),
        explain(outcome, { badStart, detail }) {
          if (outcome === ScanOutcome.OutsideList) return { reason: `${scanner.fault} ${ROW_SHAPE}`, isFatal: true };
          if (outcome === ScanOutcome.Surrogate) return { column: scanner.router.nameOf(detail), reason: HALF_A_PAIR };
          const read = textAt(kernel, Math.max(badStart, detail - 40), detail + 1).replace(/\0$/, "");
          const advice = /:\s*-?[NI]$/.test(read) ? " JSON has no NaN or Infinity: write null." : "";
          const reason = `The row is no JSON object: it goes wrong at the end of ${JSON.stringify(read)}.${advice}`;
          return { reason, isFatal: layout.list !== undefined };
        },
        explainEnd: (hasRest) =>
          hasRest || !scanner.isComplete ? "The JSON ends too soon. It may be cut short." : undefined,
        longRowHint: ROW_SHAPE,
        release: () => Object.assign(report, scanner.router.close()),
      },
      start,
    );
  };
}

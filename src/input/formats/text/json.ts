import { TriecubeError } from "../../../errors.ts";
import { bytesAt, columnLength } from "../../../kernel/utf8-column.ts";
import { type InputKernel, internedStrings } from "../../batch/batch-builder.ts";
import { columnKey, MAX_COLUMNS, tooManyColumns } from "../../batch/column-names.ts";
import type { Feed } from "../../batch/reading.ts";
import type { JsonLayout } from "../../batch/split.ts";
import type { Coding, StoredBytes } from "../../source/byte-reader.ts";
import { HALF_A_PAIR, NESTED_VALUE, REPEATED_KEY } from "../objects.ts";
import { findStart, type Head, LINE_FEED, Outcome, readCursor, scanText, TextWindow, textAt } from "./scanner.ts";

const OPEN_BRACE = 0x7b;
const SHAPE = "Write the rows as one array of flat objects, or as one object a line.";

/** The kernel's scanner, and the keys that it has met. */
class JsonScanner {
  readonly address: number;
  /** Key `code` is at `code - 1`. */
  readonly keys: string[] = [];
  readonly #kernel: InputKernel;
  readonly #file: string;
  readonly #columns: Map<string, number>;

  constructor(kernel: InputKernel, file: string, wanted: string[], isArray: boolean) {
    this.#kernel = kernel;
    this.#file = file;
    this.#columns = new Map(wanted.map((name, index) => [columnKey(name), index]));
    this.address = kernel.exports.createJson(wanted.length, isArray) >>> 0;
  }

  begin({ data, length }: TextWindow, stopOffset: number, isLast: boolean): void {
    this.#kernel.exports.beginJson(this.address, data, length, stopOffset, isLast);
  }

  /** Scans on, and sends each new key to its column. */
  scan(batch: number, { room }: TextWindow): number {
    const { exports } = this.#kernel;
    while (true) {
      const outcome = exports.scanJson(this.address, batch, room);
      if (outcome !== Outcome.NewKey) return outcome;
      const names = internedStrings(this.#kernel, exports.jsonNames(this.address));
      const code = columnLength(names);
      if (code > MAX_COLUMNS) throw tooManyColumns(this.#file);
      const key: string = JSON.parse(new TextDecoder().decode(bytesAt(names, code - 1)));
      this.keys.push(key.trim());
      exports.routeJsonKey(this.address, code, this.#columns.get(columnKey(key)) ?? -1);
    }
  }
}

/** Finds the keys of the first objects. Gives `undefined` if the head ends inside the first. */
export function jsonLayout(
  kernel: InputKernel,
  name: string,
  head: Head,
  coding: Coding,
  isArray: boolean,
): JsonLayout | undefined {
  const { exports } = kernel;
  const window = new TextWindow(kernel, head.text.length);
  const batch = exports.createBatch(0) >>> 0;
  const scanner = new JsonScanner(kernel, name, [], isArray);
  try {
    window.load(head.text, head.isWhole);
    scanner.begin(window, window.length, head.isWhole);
    while (scanner.scan(batch, window) !== Outcome.Drained);
    const [rows] = kernel.u32(batch, 1);
    const { lines } = readCursor(kernel, scanner.address);
    if (!rows && !lines && !head.isWhole) return undefined;
    const names = new Map<string, { name: string; isNested: boolean }>();
    for (const [index, key] of scanner.keys.entries()) {
      const entry = names.get(columnKey(key)) ?? { name: key, isNested: false };
      entry.isNested ||= exports.isJsonKeyNested(scanner.address, index + 1) !== 0;
      names.set(columnKey(key), entry);
    }
    const named = (isNested: boolean) =>
      [...names.values()].flatMap((key) => (key.isNested === isNested ? key.name : []));
    if (rows === 1 && names.size && !named(false).length) {
      const message = `${name} has only nested values, such as ${JSON.stringify(named(true)[0])}. ${SHAPE}`;
      throw new TriecubeError("UNSUPPORTED", message);
    }
    const isDivisible = !isArray && head.text.includes(LINE_FEED);
    return {
      format: "json",
      ...coding,
      columns: named(false),
      nested: named(true),
      start: head.start,
      lines: 0,
      isDivisible,
      isArray,
    };
  } finally {
    exports.destroyJson(scanner.address);
    exports.destroyBatch(batch);
    window.release();
  }
}

export function jsonFeed(stored: StoredBytes, { isArray }: JsonLayout): Feed {
  return async function* (reading) {
    const { builder, names, report } = reading;
    const { kernel } = builder;
    const start = await findStart(reading, stored, (text) => text[0] === OPEN_BRACE);
    const scanner = new JsonScanner(kernel, stored.name, names, isArray);
    yield* scanText(
      reading,
      stored,
      {
        address: scanner.address,
        begin: (window, stopOffset, isLast) => scanner.begin(window, stopOffset, isLast),
        scan: (window) => scanner.scan(builder.address, window),
        explain(outcome, { badStart, detail }) {
          if (outcome !== Outcome.Syntax) {
            const reason =
              outcome === Outcome.Nested ? NESTED_VALUE : outcome === Outcome.Repeated ? REPEATED_KEY : HALF_A_PAIR;
            return { column: scanner.keys[detail - 1], reason };
          }
          const read = textAt(kernel, Math.max(badStart, detail - 40), detail + 1).replace(/\0$/, "");
          const advice = /:\s*-?[NI]$/.test(read) ? " JSON has no NaN or Infinity: write null." : "";
          const reason = `The row is no JSON object: it goes wrong at the end of ${JSON.stringify(read)}.${advice}`;
          return { reason, isFatal: isArray };
        },
        explainEnd: (hasRest) =>
          hasRest || !kernel.exports.isJsonComplete(scanner.address)
            ? "The JSON ends too soon. It may be cut short."
            : undefined,
        longRowHint: SHAPE,
        release() {
          const seen = new Set(scanner.keys.map(columnKey));
          report.unseen = names.filter((name) => !seen.has(columnKey(name)));
          kernel.exports.destroyJson(scanner.address);
        },
      },
      start,
    );
  };
}

// Collects what a pipe or an iterable gives, and cuts it into records.

import { TriecubeError } from "../../../errors.ts";
import { LINE_FEED } from "../../../input/formats/text-scanner.ts";
import { toJson } from "../../../output/json.ts";
import { concatBytes } from "../../../store/concat.ts";
import { cutCsv, cutLines, UNCLOSED_QUOTE } from "./cut-text.ts";
import { csvFormat, csvShapeOf, type FormatOptions } from "./record-format.ts";
import { CARRIAGE_RETURN, type RecordBatch, type RecordFormat, recordOf } from "./records.ts";

/** As the readers of files have it. */
const MOST_ROW_BYTES = 16 << 20;
const NOT_LINES: [starts: string[], finding: string][] = [
  [["\x1f\x8b", "\x28\xb5\x2f\xfd"], "is compressed. Unpack it first, as with gunzip -c"],
  [["\xff\xfe", "\xfe\xff"], "is UTF-16. Convert it to UTF-8 first, as with iconv"],
  [["PAR1", "ARROW1", "\xff\xff\xff\xff", "PK\x03\x04"], "is a binary file. Load it with build"],
  [["[{", "[\n", "[\r", "[ "], "is one JSON array. Give one object a line, as jq -c '.[]' does"],
];
const ONLY_RETURNS = "ends its lines with carriage returns alone. Convert them, as tr '\\r' '\\n' does";

function jsonOf(row: unknown): string {
  try {
    return JSON.stringify(row);
  } catch {
    // Slower, but it spells a bigint.
    return toJson(row);
  }
}

export class PipeInbox {
  /** About how many bytes have come since the last `take`. */
  bytes = 0;
  readonly #name: string;
  readonly #options: FormatOptions;
  #format: RecordFormat | undefined;
  #parts: Uint8Array[] = [];
  /** Text that follows `#parts`. It is encoded in one go, which is much quicker than row by row. */
  #texts: string[] = [];
  /** The lines that have been taken. */
  #lines = 0;

  constructor(name: string, options: FormatOptions) {
    this.#name = name;
    this.#options = options;
  }

  /** Bytes may end anywhere. A string is whole lines, an object is a row, and an array is several of either. */
  push(item: unknown): void {
    if (item instanceof Uint8Array) {
      this.#encodeTexts();
      // The source may use its buffer again.
      this.#parts.push(new Uint8Array(item));
      this.bytes += item.length;
    } else if (Array.isArray(item)) for (const row of item) this.push(row);
    else {
      const text = typeof item === "string" ? item : String(jsonOf(item));
      this.#texts.push(text.endsWith("\n") ? text : `${text}\n`);
      this.bytes += text.length + 1;
    }
  }

  #encodeTexts(): void {
    if (this.#texts.length > 0) this.#parts.push(new TextEncoder().encode(this.#texts.splice(0).join("")));
  }

  /** Takes the whole records. A last line with no line feed is one if the input has "ended", but not if it was "cut". */
  take(end?: "ended" | "cut"): RecordBatch {
    this.#encodeTexts();
    const last = this.#parts.findLast(({ length }) => length > 0);
    if (end === "ended" && last && last.at(-1) !== LINE_FEED) this.#parts.push(Uint8Array.of(LINE_FEED));
    const batch: RecordBatch = { format: undefined, chunks: [], rejected: [] };
    const reject = (bytes: Uint8Array, reason: string): void => {
      batch.rejected.push({ record: recordOf(bytes, this.#lines + 1), reason });
    };
    let text: Uint8Array = concatBytes(this.#parts);
    if (!this.#format) text = this.#start(text, end !== undefined);
    for (const format = this.#format; format; this.#lines++) {
      const cut = format.kind === "csv" ? cutCsv(text, csvShapeOf(format), end !== undefined) : cutLines(text);
      const { ends, badEnd } = cut;
      const length = ends.at(-1) ?? 0;
      const origins = cut.lines.map((line) => this.#lines + line + 1);
      if (length > 0) batch.chunks.push({ bytes: text.subarray(0, length), ends, origins });
      this.#lines += cut.lineCount;
      if (badEnd) reject(text.subarray(length, badEnd), UNCLOSED_QUOTE);
      text = text.subarray(badEnd ?? length);
      if (!badEnd) break;
    }
    if (text.length > MOST_ROW_BYTES) reject(text, "The row is longer than the limit of 16 MiB.");
    else if (text.length > 0 && end === "cut") reject(text, "The stream stopped before the end of this line.");
    this.#parts = text.length > MOST_ROW_BYTES ? [] : [text.slice()];
    this.bytes = 0;
    return { ...batch, format: this.#format };
  }

  /** Settles the format once enough has come to tell, and gives the text after any header. */
  #start(text: Uint8Array, isLast: boolean): Uint8Array {
    const opening = String.fromCharCode(...text.subarray(0, 8));
    const hasOnlyReturns = !text.subarray(0, -1).includes(LINE_FEED) && text.subarray(0, -2).includes(CARRIAGE_RETURN);
    const [, finding = hasOnlyReturns && ONLY_RETURNS] =
      NOT_LINES.find(([starts]) => starts.some((start) => opening.startsWith(start))) ?? [];
    if (finding && !this.#options.format) {
      throw new TriecubeError("UNSUPPORTED", `A stream is lines of JSON or CSV, but ${this.#name} ${finding}.`);
    }
    const body = opening.startsWith("\xef\xbb\xbf") ? text.subarray(3) : text;
    const lines: { bytes: Uint8Array; number: number; end: number; isObject: boolean }[] = [];
    for (let [start, number] = [0, 1]; lines.length < 2; number++) {
      const end = body.indexOf(LINE_FEED, start) + 1;
      if (end === 0) break;
      const bytes = body.subarray(start, end);
      const line = new TextDecoder().decode(bytes).trim();
      if (line) lines.push({ bytes, number, end, isObject: /^\{\s*(["}]|$)/.test(line) });
      start = end;
    }
    // The first line of JSON may be a bad row, as when a log is followed from the middle of a line.
    const { columns, format = !columns && lines.some(({ isObject }) => isObject) ? "jsonl" : "csv" } = this.#options;
    const hasHeader = format === "csv" && !columns;
    if (lines.length < (hasHeader && !isLast ? 2 : 1)) return body;
    this.#format = format === "csv" ? csvFormat(lines[0].bytes, this.#options) : { kind: "jsonl" };
    if (hasHeader) this.#lines += lines[0].number;
    return hasHeader ? body.subarray(lines[0].end) : body;
  }
}

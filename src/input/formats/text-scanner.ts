// Moves a window over text, for the CSV and JSON scanners.
import type { ErrorCode } from "../../errors.ts";
import type { InputKernel } from "../batch/batch-builder.ts";
import type { Reading } from "../batch/reading.ts";
import type { BadRow, TextLayout } from "../batch/split.ts";
import { isPlain, openDecoded, type StoredBytes } from "../source/byte-reader.ts";

/** The start of a text, as UTF-8. */
export interface Head {
  text: Uint8Array;
  /** The length of the byte-order mark that lay before it. */
  start: number;
  isWhole: boolean;
}

/** Why a scanner returned, as in assembly/input/cursor.ts. */
export const ScanOutcome = {
  Drained: 0,
  Stopped: 1,
  NewKeys: 2,
  OutsideList: 3,
  InvalidBytes: 4,
  Ragged: 5,
  StrayQuote: 6,
  Syntax: 7,
  Surrogate: 8,
  NewHeader: 9,
  Totals: 10,
} as const;

export const LINE_FEED = 10;
export const MAX_ROW_BYTES = 16 << 20;
/** A window of this size stays in the processor's cache, and the steps between two are too rare to need compiling. */
const WINDOW_BYTES = 1 << 20;
/** A sample takes whole windows. */
const SAMPLE_WINDOW_BYTES = 1 << 17;
/** The zero bytes that follow a window. */
const PADDING = 64;
/** The most scratch memory that a scanner needs for each byte. */
export const ROOM_PER_BYTE = 12;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** A scanner's place, as assembly/input/cursor.ts lays it out. */
export function readCursor(kernel: InputKernel, scanner: number) {
  const [lines, badLines] = Array.from(kernel.i64(scanner, 2), Number);
  const [at, badStart, detail] = kernel.u32(scanner + 16, 3);
  return { lines, badLines, at, badStart, detail };
}

export type Cursor = ReturnType<typeof readCursor>;

export function textAt(kernel: InputKernel, start: number, end: number): string {
  return decoder.decode(kernel.u8(start, end - start));
}

export function invalidEncoding(encoding: string | undefined): string {
  return (
    `It has bytes that are not ${encoding ?? "UTF-8"}. Name the text's encoding with --encoding ` +
    "(encoding in the API), such as gbk or windows-1252."
  );
}

/** Text in WASM memory, with scratch memory for its scanner. */
export class TextWindow {
  readonly #kernel: InputKernel;
  data = 0;
  room = 0;
  capacity = 0;
  length = 0;
  /** The offset of its first byte in the whole text. */
  position = 0;

  constructor(kernel: InputKernel, capacity: number) {
    this.#kernel = kernel;
    this.resize(capacity);
  }

  /** The part that is still to be filled. */
  get free(): Uint8Array {
    return this.#kernel.u8(this.data + this.length, this.capacity - this.length);
  }

  resize(capacity: number): void {
    const kernel = this.#kernel;
    const data = kernel.allocate(capacity + 1 + PADDING);
    kernel.bytes.copyWithin(data, this.data, this.data + this.length);
    this.release();
    this.data = data;
    this.capacity = capacity;
    this.room = kernel.allocate((capacity + 1 + PADDING) * ROOM_PER_BYTE);
  }

  /** Readies it for a scan. The end of the text gets a line feed, in case it has none. */
  seal(isLast: boolean): void {
    const { bytes } = this.#kernel;
    if (isLast) bytes[this.data + this.length++] = LINE_FEED;
    bytes.fill(0, this.data + this.length, this.data + this.length + PADDING);
  }

  /** Replaces the contents with `text`, which must fit. */
  load(text: Uint8Array, isLast: boolean): void {
    this.#kernel.write(this.data, text);
    this.length = text.length;
    this.seal(isLast);
  }

  /** Drops what lies before an address. */
  dropTo(address: number): void {
    this.#kernel.bytes.copyWithin(this.data, address, this.data + this.length);
    this.length -= address - this.data;
  }

  release(): void {
    this.#kernel.release(this.data);
    this.#kernel.release(this.room);
  }
}

/** One format's scanner. */
export interface Scanner {
  address: number;
  begin(window: TextWindow, stopOffset: number, isLast: boolean): void;
  /** Adds rows to the batch up to the next `Outcome`. */
  scan(window: TextWindow): number;
  /** Says what is wrong with a bad row, and whether the rows after it can still be found. */
  explain(outcome: number, cursor: Cursor): Pick<BadRow, "reason" | "column"> & { isFatal?: boolean };
  /** Says what is wrong, if anything, with text that ends here. */
  explainEnd(hasRest: boolean): string | undefined;
  /** Whether what seems a bad row is only a remark about the rows. */
  isRemark?(row: string): boolean;
  /** What makes a row of this format seem endless. */
  longRowHint: string;
  /** Given a bad row and the text from its start, may find that the whole input has another layout, and say so. */
  revise?(row: Uint8Array, rest: Uint8Array): string | undefined;
  release(): void;
}

/** Feeds a split of text to a scanner. `start` is the offset of its first row. */
export async function* scanText(
  reading: Reading,
  stored: StoredBytes,
  scanner: Scanner,
  start: number,
): AsyncGenerator<number> {
  const { split, report, builder } = reading;
  const { kernel } = builder;
  const layout = split.layout as TextLayout;
  const limit = split.range?.end ?? Number.POSITIVE_INFINITY;
  const fail = (code: ErrorCode, line: number, reason: string) => {
    report.failure = { code, line, reason };
  };
  const revise = (start: number, end = window.data + window.length) =>
    scanner.revise?.(kernel.u8(start, end - start), kernel.u8(start, window.data + window.length - start));
  /** Gives false when the scan must end. */
  const rejectRow = (outcome: number) => {
    const cursor = readCursor(kernel, scanner.address);
    const { isFatal, ...fault } =
      outcome === ScanOutcome.InvalidBytes
        ? { reason: invalidEncoding(layout.encoding), isFatal: false }
        : scanner.explain(outcome, cursor);
    const line = (outcome === ScanOutcome.OutsideList ? cursor.lines : cursor.badLines) + 1;
    const revision = isFatal || outcome === ScanOutcome.InvalidBytes ? undefined : revise(cursor.badStart, cursor.at);
    if (isFatal || revision) {
      fail("INVALID_INPUT", line, revision ?? fault.reason);
      return false;
    }
    const row = textAt(kernel, cursor.badStart, cursor.at).replace(/[\r\n]$/, "");
    return scanner.isRemark?.(row) || reading.reject({ line, ...fault, row });
  };

  // A plain file's progress is its text's, and its first split takes the header's share.
  const isDirect = stored.file !== undefined && isPlain(layout);
  let storedBytes = isDirect && start === layout.start ? start : 0;
  const reader = await openDecoded(stored, layout, start, (count) => {
    storedBytes += count;
  });
  const usual = reading.sampleRows === undefined ? WINDOW_BYTES : SAMPLE_WINDOW_BYTES;
  const window = new TextWindow(kernel, Math.max(16, Math.min(usual, Math.floor(reading.memoryBytes / 16))));
  report.start = start;
  try {
    window.position = start;
    for (let isDone = start >= limit; !isDone; ) {
      window.length += await reader.read(window.free);
      const isLast = window.length < window.capacity;
      window.seal(isLast);
      scanner.begin(window, Math.max(-1, Math.min(limit - 1 - window.position, window.length)), isLast);
      let outcome = scanner.scan(window);
      for (; outcome > ScanOutcome.Stopped; outcome = scanner.scan(window)) if (!rejectRow(outcome)) return;

      const { at, lines } = readCursor(kernel, scanner.address);
      const consumed = Math.min(at - window.data, window.length - Number(isLast));
      window.dropTo(at);
      window.position += consumed;
      report.lines = lines;
      if (isDirect) storedBytes += consumed;
      yield storedBytes;
      storedBytes = 0;

      isDone = isLast || outcome === ScanOutcome.Stopped;
      const fault = isLast && outcome !== ScanOutcome.Stopped ? scanner.explainEnd(window.length > 0) : undefined;
      if (fault) return fail("INVALID_INPUT", lines + 1, revise(window.data) ?? fault);
      if (!isDone && window.length > MAX_ROW_BYTES) {
        const tooLong = `The row is longer than the limit of 16 MiB. ${scanner.longRowHint}`;
        return fail("LIMIT", lines + 1, revise(window.data) ?? tooLong);
      }
      if (!isDone && window.length > window.capacity / 2 && window.capacity <= MAX_ROW_BYTES) {
        window.resize(Math.min(window.capacity * 2, MAX_ROW_BYTES + WINDOW_BYTES));
      }
    }
    report.end = window.position;
  } finally {
    window.release();
    scanner.release();
    await reader.close();
  }
}

/**
 * Where a split's first row starts. In the middle of a file that is a guess: the first start of a line that `isRow`
 * accepts, given the text from there, or else the first of all.
 */
export async function findRowStart(
  { split, memoryBytes }: Reading,
  stored: StoredBytes,
  isRow: (text: Uint8Array) => boolean,
): Promise<number> {
  const layout = split.layout as TextLayout;
  if (!split.range || split.range.startsRow) return split.range?.start ?? layout.start;
  const reader = await openDecoded(stored, layout, split.range.start - 1);
  const buffer = new Uint8Array(Math.max(16, Math.min(1 << 15, Math.floor(memoryBytes / 16))));
  try {
    for (let offset = split.range.start - 1; ; offset += buffer.length) {
      const text = buffer.subarray(0, await reader.read(buffer));
      const first = text.indexOf(LINE_FEED) + 1;
      if (!first && text.length === buffer.length && offset < split.range.end) continue;
      for (let at = first, tries = 0; at && tries < 64; at = text.indexOf(LINE_FEED, at) + 1, tries++) {
        if (isRow(text.subarray(at))) return offset + at;
      }
      return offset + (first || text.length);
    }
  } finally {
    await reader.close();
  }
}

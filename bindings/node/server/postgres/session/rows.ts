import type { Value } from "../../../../../src/values/types.ts";
import type { ResultSource, RowChunk } from "../backend.ts";
import { postgresError } from "../errors.ts";
import { rowEncoder } from "../values/encode.ts";
import { type Format, fieldOf, formatAt, type PgField } from "../values/types.ts";
import { MessageWriter } from "../wire/writer.ts";

export const NO_ROWS: RowChunk = { bytes: new Uint8Array(), count: 0, isLast: true };

/** Cuts a chunk after `count` rows. */
function split({ bytes, count: all, isLast }: RowChunk, count: number): [RowChunk, RowChunk] {
  if (count >= all)
    return [
      { bytes, count: all, isLast },
      { ...NO_ROWS, isLast },
    ];
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let end = 0;
  for (let row = 0; row < count; row++) end += 1 + view.getInt32(end + 1);
  return [
    { bytes: bytes.subarray(0, end), count, isLast: false },
    { bytes: bytes.subarray(end), count: all - count, isLast },
  ];
}

/** A result, read in the portions that the client asks for. */
export class PortalRows {
  /** How many rows have been read. */
  position = 0;
  readonly fields: PgField[];
  readonly #source: ResultSource;
  #waiting: RowChunk;
  #waitingFormats: Format[];

  /** `formats` are those of the source's first rows. */
  constructor(source: ResultSource, formats: Format[]) {
    this.fields = source.fields;
    this.#source = source;
    this.#waiting = source.first ?? { ...NO_ROWS, isLast: false };
    this.#waitingFormats = formats;
  }

  /** Up to `count` rows. */
  async read(count: number, formats: Format[], signal: AbortSignal): Promise<RowChunk> {
    if (this.#waiting.count === 0 && !this.#waiting.isLast) {
      this.#waiting = await this.#source.fetch(count, formats, signal);
      this.#waitingFormats = formats;
    }
    const differs = (_: PgField, i: number): boolean => formatAt(formats, i) !== formatAt(this.#waitingFormats, i);
    if (this.#waiting.count > 0 && this.fields.some(differs)) {
      throw postgresError("feature_not_supported", "This cursor cannot change between text and binary.");
    }
    const [chunk, rest] = split(this.#waiting, count);
    this.#waiting = rest;
    this.position += chunk.count;
    return chunk;
  }

  close(): void {
    this.#source.close();
  }
}

export const textFields = (names: string[]): PgField[] =>
  names.map((name) => fieldOf({ name, type: { kind: "text" } }));

/** A small result of text, given by columns. Text is the same in both formats. */
export function textRows(fields: PgField[], columns: Value[][]): ResultSource {
  const out = new MessageWriter();
  const writeRow = rowEncoder(
    fields.map(() => ({ kind: "text" })),
    [],
  );
  for (const row of columns[0].keys()) writeRow(out, columns, row);
  const all = { bytes: out.take(), count: columns[0].length, isLast: true };
  return { fields, fetch: async () => all, close() {} };
}

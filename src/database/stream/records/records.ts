// A stream's unit is the record: the text of one row, with the place that it came from.
import { LINE_FEED } from "../../../input/formats/text-scanner.ts";
import type { BadRow, InputFile, InputOptions } from "../../../input/index.ts";
import { chunkReader } from "../../../input/source/byte-reader.ts";
import type { ByteReader } from "../../../input/source/inputs.ts";
import type { ByteRange } from "../../../store/store.ts";

export const CARRIAGE_RETURN = 13;

/** Whole records from one source or partition. Each ends with a line feed. */
export interface RecordChunk {
  bytes: Uint8Array;
  /** Where each record ends in `bytes`. */
  ends: ArrayLike<number>;
  /** Each record's offset in its partition or, with no partition, its line. */
  origins: ArrayLike<number>;
  partition?: number;
}

/** A message or a line that was left out, and why. */
export interface BadMessage extends Omit<BadRow, "line"> {
  /** From 1, in a pipe or an iterable. */
  line?: number;
  /** In a Kafka topic. */
  partition?: number;
  offset?: number;
  /** Its bytes, if they are not UTF-8, so that `row` does not show them all. */
  base64?: string;
}

/** One record that cannot be counted. */
export interface Rejected extends Pick<BadRow, "reason" | "column" | "value"> {
  record: RecordChunk;
}

/** How a stream's records are spelled. */
export type RecordFormat =
  { kind: "jsonl" } | { kind: "csv"; delimiter: string; quoting: InputOptions["quoting"]; header: Uint8Array };

/** What a stream has received since its last commit. */
export interface RecordBatch {
  /** Absent until the first line has come. */
  format: RecordFormat | undefined;
  chunks: RecordChunk[];
  rejected: Rejected[];
}

/** A chunk of one record. */
export function recordOf(bytes: Uint8Array, origin: number, partition?: number): RecordChunk {
  return { bytes, ends: [bytes.length], origins: [origin], partition };
}

export function recordAt({ bytes, ends, origins, partition }: RecordChunk, index: number): RecordChunk {
  return recordOf(bytes.subarray(ends[index - 1] ?? 0, ends[index]), origins[index], partition);
}

/** A chunk for each record. */
export function singleRecords(chunks: readonly RecordChunk[]): RecordChunk[] {
  return chunks.flatMap((chunk) => Array.from(chunk.ends, (_, index) => recordAt(chunk, index)));
}

/** Bytes in memory, as a file that a build reads. They are not joined, as that would take a tenth of the build's time. */
export function fileOfParts(name: string, parts: readonly Uint8Array[], format?: InputFile["format"]): InputFile {
  async function* from(offset: number): AsyncGenerator<Uint8Array> {
    let skipped = 0;
    for (const part of parts) {
      if (skipped + part.length > offset) yield part.subarray(Math.max(0, offset - skipped));
      skipped += part.length;
    }
  }
  const size = parts.reduce((sum, { length }) => sum + length, 0);
  const readFrom = (offset: number): ByteReader => chunkReader(from(offset));
  async function read({ offset, length }: ByteRange): Promise<Uint8Array> {
    const bytes = new Uint8Array(Math.max(0, Math.min(length, size - offset)));
    await readFrom(offset).read(bytes);
    return bytes;
  }
  return { name, format, size, read, readFrom };
}

/** The records as one file. */
export function fileOfRecords(format: RecordFormat, chunks: readonly RecordChunk[]): InputFile {
  const parts = chunks.map(({ bytes }) => bytes);
  if (format.kind === "jsonl") return fileOfParts("input", parts, "jsonl");
  // What is left to detection could differ from one batch to the next.
  const { header, delimiter, quoting } = format;
  return { ...fileOfParts("input", [header, ...parts], "csv"), options: { delimiter, quoting } };
}

/** `source` is what to call the pipe or the topic. */
export function describeRejected(source: string, { record, column, value, reason }: Rejected): BadMessage {
  const { partition, origins } = record;
  const bytes = record.bytes.subarray(0, record.bytes.at(-1) === LINE_FEED ? -1 : undefined);
  const row = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return {
    file: source,
    ...(partition === undefined ? { line: origins[0] } : { partition, offset: origins[0] }),
    ...(column !== undefined && { column }),
    ...(value !== undefined && { value }),
    reason,
    row,
    ...(row.includes("\ufffd") && { base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) }),
  };
}

// Traces the bad rows that a reader found in `fileOfRecords` back to their records.

import { TriecubeError } from "../../../errors.ts";
import { LINE_FEED } from "../../../input/formats/text-scanner.ts";
import type { BadRow } from "../../../input/index.ts";
import { CARRIAGE_RETURN, type RecordChunk, type RecordFormat, type Rejected, recordAt } from "./records.ts";

/** As the reader of CSV counts them, for which a carriage return by itself ends one too. */
function countCsvLines(bytes: Uint8Array): number {
  let lines = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === LINE_FEED || (bytes[at] === CARRIAGE_RETURN && bytes[at + 1] !== LINE_FEED)) lines++;
  }
  return lines;
}

/**
 * `rows` are in order. It throws if one is not a whole record, as the end of `{"a": 1} oops` is not, since the rest of
 * that record must not count.
 */
export function findRejected(
  format: RecordFormat,
  chunks: readonly RecordChunk[],
  rows: readonly BadRow[],
  encoding?: string,
): Rejected[] {
  const found: Rejected[] = [];
  const decoder = new TextDecoder(encoding);
  let lines = format.kind === "csv" ? countCsvLines(format.header) : 0;
  for (const chunk of chunks) {
    for (let index = 0; index < chunk.ends.length && found.length < rows.length; index++) {
      lines += format.kind === "csv" ? countCsvLines(recordAt(chunk, index).bytes) : 1;
      const { line, column, value, reason, row } = rows[found.length];
      if (line > lines) continue;
      const record = recordAt(chunk, index);
      const isWhole = column !== undefined || row.trim() === decoder.decode(record.bytes).trim();
      if (!isWhole || rows[found.length + 1]?.line <= lines) throw new TriecubeError("INVALID_INPUT", reason);
      found.push({ record, column, value, reason });
    }
  }
  if (found.length < rows.length) throw new TriecubeError("INVALID_INPUT", rows[found.length].reason);
  return found;
}

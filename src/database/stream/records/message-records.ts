// Makes records of a log's messages, of which each is one row or several lines of rows.
import { LINE_FEED } from "../../../input/formats/text-scanner.ts";
import { concatBytes } from "../../../store/concat.ts";
import { cutCsv, cutLines, UNCLOSED_QUOTE } from "./cut-text.ts";
import { csvShapeOf } from "./record-format.ts";
import {
  CARRIAGE_RETURN,
  type RecordBatch,
  type RecordChunk,
  type RecordFormat,
  recordOf,
  singleRecords,
} from "./records.ts";

const SPACE = 32;

function isOneJsonValue(bytes: Uint8Array): boolean {
  try {
    JSON.parse(new TextDecoder().decode(bytes));
    return true;
  } catch {
    return false;
  }
}

/** Whether each message is exactly one record as it stands, as is usual. */
function areRecords({ bytes, ends }: RecordChunk, format: RecordFormat): boolean {
  const cut = format.kind === "csv" ? cutCsv(bytes, csvShapeOf(format), true) : cutLines(bytes);
  return cut.ends.length === ends.length && cut.ends.every((end, i) => end === ends[i] && end > (ends[i - 1] ?? 0) + 1);
}

/** Adds messages, each of which has had a line feed added, to a batch. */
export function addMessages(batch: RecordBatch, messages: RecordChunk, format: RecordFormat, areLines = false): void {
  if ((areLines && format.kind === "jsonl") || areRecords(messages, format)) {
    batch.chunks.push(messages);
    return;
  }
  const [parts, ends, origins] = [[] as Uint8Array[], [] as number[], [] as number[]];
  for (const message of singleRecords([messages])) {
    let { bytes } = message;
    const [offset] = message.origins as number[];
    if (bytes.at(-2) === LINE_FEED) bytes = bytes.subarray(0, -1);
    if (format.kind === "jsonl" && bytes.indexOf(LINE_FEED) < bytes.length - 1 && isOneJsonValue(bytes)) {
      bytes = concatBytes([
        bytes.subarray(0, -1).map((byte) => (byte === LINE_FEED || byte === CARRIAGE_RETURN ? SPACE : byte)),
        bytes.subarray(-1),
      ]);
    }
    const cut = format.kind === "csv" ? cutCsv(bytes, csvShapeOf(format), true) : cutLines(bytes);
    const reason = bytes.length === 1 ? "The message is empty." : cut.badEnd && UNCLOSED_QUOTE;
    if (reason) {
      batch.rejected.push({ record: recordOf(message.bytes, offset, message.partition), reason });
      continue;
    }
    const start = ends.at(-1) ?? 0;
    parts.push(bytes);
    for (const end of cut.ends) {
      ends.push(start + end);
      origins.push(offset);
    }
  }
  if (parts.length > 0) batch.chunks.push({ bytes: concatBytes(parts), ends, origins, partition: messages.partition });
}

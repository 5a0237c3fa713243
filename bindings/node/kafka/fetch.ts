// Turns the client's answer to a fetch into a stream's runs of messages.
import type { RecordsBatch } from "@platformatic/kafka";
import type { Fetched } from "../../../src/database/stream/log/message-log.ts";

/** The bit of a batch's attributes that marks the end of a transaction, which is no message. */
const CONTROL_BATCH = 1 << 5;
const LINE_FEED = 10;

/**
 * The messages with offsets from `from` to just before `until`. A broker sends whole batches, so it may have sent more.
 * The client has emptied those of aborted transactions.
 */
export function packMessages(
  partition: number,
  batches: readonly RecordsBatch[],
  from: number,
  until: number,
): Omit<Fetched, "end"> {
  const [values, origins] = [[] as (Uint8Array | null)[], [] as number[]];
  let [next, length] = [from, 0];
  for (const { firstOffset, lastOffsetDelta, attributes, records } of batches) {
    const first = Number(firstOffset);
    next = Math.max(next, Math.min(until, first + lastOffsetDelta + 1));
    if (attributes & CONTROL_BATCH) continue;
    for (const { offsetDelta, value } of records) {
      const offset = first + offsetDelta;
      if (offset < from || offset >= until) continue;
      values.push(value);
      origins.push(offset);
      length += (value?.length ?? 0) + 1;
    }
  }
  const [bytes, ends] = [new Uint8Array(length), new Uint32Array(values.length)];
  for (let i = 0, at = 0; i < values.length; i++) {
    const value = values[i];
    if (value) bytes.set(value, at);
    at += value?.length ?? 0;
    bytes[at++] = LINE_FEED;
    ends[i] = at;
  }
  return { messages: { partition, bytes, ends, origins: Float64Array.from(origins) }, next };
}

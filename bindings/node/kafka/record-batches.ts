// Takes the messages' values out of Kafka's record batches (https://kafka.apache.org/documentation/#recordbatch). The
// client can do that too, but it makes five objects for each message, which takes longer than adding them to a cube.
import type { Fetched } from "../../../src/database/stream/log/message-log.ts";
import { TriecubeError } from "../../../src/errors.ts";

/** What a broker sent for one partition. */
export interface PartitionData {
  partition: number;
  /** The offset after its last committed message. */
  end: number;
  /** The aborted transactions that overlap the batches. */
  aborted: { producerId: bigint; firstOffset: number }[];
  /** Whole batches, and perhaps the start of one more. */
  batches: Buffer;
}

export type Decompress = (codec: number, bytes: Buffer) => Buffer;

/** Where a batch's fields are. Its length counts from the end of that field. */
const AT = {
  firstOffset: 0,
  length: 8,
  counted: 12,
  magic: 16,
  attributes: 21,
  lastDelta: 23,
  producerId: 43,
  count: 57,
  records: 61,
};
const [CODEC, TRANSACTIONAL, CONTROL] = [0b111, 1 << 4, 1 << 5];
const ABORT_MARKER = 0;
const [LINE_FEED, SPACE] = [10, 32];

/** Goes through the records of one batch. */
class RecordCursor {
  offsetDelta = 0;
  key = 0;
  value = 0;
  valueLength = 0;
  readonly #bytes: Buffer;
  #at: number;
  readonly #end: number;

  constructor(bytes: Buffer, start: number, end: number) {
    this.#bytes = bytes;
    this.#at = start;
    this.#end = end;
  }

  #varint(): number {
    let zigzag = 0;
    for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
      byte = this.#bytes[this.#at++];
      zigzag |= (byte & 127) << shift;
    }
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** Moves to the next record, if there is one. A key or value that is null counts as empty. */
  advance(): boolean {
    if (this.#at >= this.#end) return false;
    const length = this.#varint();
    const next = this.#at + length;
    // The attributes, and the time.
    this.#at++;
    this.#varint();
    this.offsetDelta = this.#varint();
    const keyLength = Math.max(0, this.#varint());
    this.key = this.#at;
    this.#at += keyLength;
    this.valueLength = Math.max(0, this.#varint());
    this.value = this.#at;
    if (this.value + this.valueLength >= next || next > this.#end) throw new RangeError("a record runs past its end");
    this.#at = next;
    return true;
  }
}

/** The batches whose messages count, and the offset after all that were sent. */
function committedBatches({ aborted, batches: bytes }: PartitionData) {
  aborted.sort((a, b) => a.firstOffset - b.firstOffset);
  const aborting = new Set<bigint>();
  const batches: { firstOffset: number; codec: number; records: number; start: number; end: number }[] = [];
  let [next, begun] = [0, 0];
  for (let at = 0, end = 0; at + AT.records <= bytes.length; at = end) {
    end = at + AT.counted + bytes.readUInt32BE(at + AT.length);
    if (end > bytes.length) break;
    if (bytes[at + AT.magic] !== 2) throw new RangeError("they have the format of Kafka before 0.11");
    const firstOffset = Number(bytes.readBigInt64BE(at + AT.firstOffset));
    const attributes = bytes.readUInt16BE(at + AT.attributes);
    const producerId = attributes & TRANSACTIONAL ? bytes.readBigInt64BE(at + AT.producerId) : -1n;
    next = firstOffset + bytes.readInt32BE(at + AT.lastDelta) + 1;
    for (; begun < aborted.length && aborted[begun].firstOffset < next; begun++)
      aborting.add(aborted[begun].producerId);
    if (attributes & CONTROL) {
      const marker = new RecordCursor(bytes, at + AT.records, end);
      if (marker.advance() && bytes.readInt16BE(marker.key + 2) === ABORT_MARKER) aborting.delete(producerId);
    } else if (!aborting.has(producerId))
      batches.push({
        firstOffset,
        codec: attributes & CODEC,
        records: bytes.readUInt32BE(at + AT.count),
        start: at + AT.records,
        end,
      });
  }
  return { batches, next };
}

function packValues(data: PartitionData, from: number, until: number, decompress: Decompress): Fetched {
  const { batches, next } = committedBatches(data);
  let bytes = data.batches;
  if (batches.some(({ codec }) => codec > 0)) {
    const parts = batches.map(({ codec, start, end }) => decompress(codec, bytes.subarray(start, end)));
    for (const [i, batch] of batches.entries()) {
      batch.start = batches[i - 1]?.end ?? 0;
      batch.end = batch.start + parts[i].length;
    }
    bytes = Buffer.concat(parts);
  }
  // The values move to the front of the bytes that they came in, over what has been read.
  const most = Math.min(
    batches.reduce((sum, { records }) => sum + records, 0),
    bytes.length,
  );
  const [ends, origins] = [new Uint32Array(most), new Float64Array(most)];
  let [count, length, hasEmpty] = [0, 0, false];
  for (const { firstOffset, start, end } of batches) {
    for (const record = new RecordCursor(bytes, start, end); record.advance(); ) {
      const offset = firstOffset + record.offsetDelta;
      if (offset < from || offset >= until) continue;
      bytes.copyWithin(length, record.value, record.value + record.valueLength);
      length += record.valueLength;
      bytes[length++] = SPACE;
      hasEmpty ||= record.valueLength === 0;
      if (count === most) throw new RangeError("a batch has more records than it says");
      ends[count] = length;
      origins[count++] = offset;
    }
  }
  const areLines = !hasEmpty && !bytes.subarray(0, length).includes(LINE_FEED);
  for (let i = 0; i < count; i++) bytes[ends[i] - 1] = LINE_FEED;
  // A few values must not keep a large answer in memory.
  const view = new Uint8Array(bytes.buffer, bytes.byteOffset, length);
  const messages = {
    partition: data.partition,
    bytes: length < bytes.length / 2 ? view.slice() : view,
    ends: ends.subarray(0, count),
    origins: origins.subarray(0, count),
  };
  return { messages, areLines, next: Math.max(from, Math.min(until, next)), end: data.end };
}

/** The committed messages with offsets from `from` to just before `until`. It overwrites the batches. */
export function readMessages(data: PartitionData, from: number, until: number, decompress: Decompress): Fetched {
  try {
    return packValues(data, from, until, decompress);
  } catch (cause) {
    const message = `Cannot read the messages of partition ${data.partition} from offset ${from}: ${(cause as Error).message}.`;
    throw new TriecubeError("CORRUPT", message, { cause });
  }
}

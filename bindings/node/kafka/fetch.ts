// One Fetch request (https://kafka.apache.org/protocol#The_Messages_Fetch), whose answer keeps its batches as bytes.
import type * as Kafka from "@platformatic/kafka";
import type { BlockPool } from "./block-pool.ts";
import type { PartitionData } from "./record-batches.ts";

/** Version 11 is understood by every broker since Kafka 2.3. */
const FETCH = { key: 1, version: 11 };
export const READ_COMMITTED = 1;
/** No session, so each request names all that it wants. */
const SESSION = [0, -1] as const;
const MOST_WAIT_MS = 250;
const MOST_BYTES = 2 ** 22;
export const PARTITION_BYTES = 2 ** 20;

/** A partition, the epoch of its leader, and the offset to read it from. */
export interface WantedPartition {
  partition: number;
  leaderEpoch: number;
  offset: number;
}

/** A broker serves the partitions in their order, until the answer is full. */
export function fetchPartitions(
  kafka: typeof Kafka,
  connection: Kafka.Connection,
  topic: string,
  wanted: WantedPartition[],
  pool: BlockPool,
): Promise<PartitionData[]> {
  const check = (errorCode: number): void => {
    if (errorCode !== 0) throw new kafka.ProtocolError(errorCode);
  };
  const readPartition = (reader: Kafka.Reader): PartitionData => {
    const partition = reader.readInt32();
    check(reader.readInt16());
    const [_highWatermark, lastStable, _logStart] = [reader.readInt64(), reader.readInt64(), reader.readInt64()];
    const readAborted = () => ({ producerId: reader.readInt64(), firstOffset: Number(reader.readInt64()) });
    const aborted = reader.readNullableArray(readAborted, false, false) ?? [];
    reader.readInt32(); // The preferred replica
    const length = Math.max(0, reader.readInt32());
    const { buffers } = reader.buffer.subarray(reader.position, reader.position + length);
    reader.skip(length);
    return { partition, end: Number(lastStable), aborted, batches: pool.join(buffers, length) };
  };
  const readTopic = (reader: Kafka.Reader): PartitionData[] => {
    reader.readString(false); // The name
    return reader.readArray(readPartition, false, false);
  };
  const parse = (_id: number, _key: number, _version: number, reader: Kafka.Reader): PartitionData[] => {
    reader.readInt32(); // The throttle time
    check(reader.readInt16());
    reader.readInt32(); // The session
    return reader.readArray(readTopic, false, false).flat();
  };
  const partitions = wanted.map(({ partition, leaderEpoch, offset }) => ({
    partition,
    currentLeaderEpoch: leaderEpoch,
    fetchOffset: BigInt(offset),
    partitionMaxBytes: PARTITION_BYTES,
  }));
  const api = kafka.createAPI<unknown[], PartitionData[]>(
    FETCH.key,
    FETCH.version,
    kafka.fetchV11.createRequest,
    parse,
    false,
    false,
  );
  return api.async(
    connection,
    MOST_WAIT_MS,
    1,
    MOST_BYTES,
    READ_COMMITTED,
    ...SESSION,
    [{ topicId: topic, partitions }],
    [],
    "",
  );
}

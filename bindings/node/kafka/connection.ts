// Reads one topic by fetching from its partitions' leaders. It joins no consumer group, since the cube has the offsets.
import type * as Kafka from "@platformatic/kafka";
import type { Offsets } from "../../../src/database/state/offsets.ts";
import type { Fetched, LogConnection, LogRange } from "../../../src/database/stream/log/message-log.ts";
import { TriecubeError } from "../../../src/errors.ts";
import { BlockPool } from "./block-pool.ts";
import { isRefusal } from "./client.ts";
import { fetchPartitions, PARTITION_BYTES, READ_COMMITTED, type WantedPartition } from "./fetch.ts";
import { type Decompress, type PartitionData, readMessages } from "./record-batches.ts";
import { Retries, type TopicSetting } from "./retries.ts";

const [EARLIEST, LATEST] = [-2n, -1n];
/** How soon new partitions and leaders are noticed. */
const METADATA_MS = 2000;

/** A fetch that is under way. It never rejects, since nobody may be waiting for it by then. */
interface PendingFetch {
  partitions: number[];
  done: Promise<[leader: number, outcome: PartitionData[] | "out of range" | Error]>;
}

export class KafkaConnection implements LogConnection {
  id = "";
  readonly #kafka: typeof Kafka;
  readonly #consumer: Kafka.Consumer;
  readonly #setting: TopicSetting;
  readonly #retries: Retries;
  readonly #leaderRetries = new Map<number, Retries>();
  readonly #pool = new BlockPool(PARTITION_BYTES);
  #cluster!: Kafka.ClusterMetadata;
  /** When the leaders were last asked for. */
  #refreshed = 0;

  constructor(kafka: typeof Kafka, consumer: Kafka.Consumer, setting: TopicSetting) {
    this.#kafka = kafka;
    this.#consumer = consumer;
    this.#setting = setting;
    this.#retries = new Retries(setting, false);
  }

  get #topic(): Kafka.ClusterTopicMetadata {
    return this.#cluster.topics.get(this.#setting.topic) as Kafka.ClusterTopicMetadata;
  }

  /** Learns the topic's partitions and their leaders. */
  async refresh(signal: AbortSignal | undefined = this.#setting.signal): Promise<void> {
    const { topic } = this.#setting;
    this.#cluster = await this.#persist(() => this.#consumer.metadata({ topics: [topic], forceUpdate: true }), signal);
    this.#refreshed = performance.now();
    const id = `${this.#cluster.id}/${topic}/${this.#topic.id}`;
    this.id ||= id;
    if (id === this.id) return;
    throw new TriecubeError(
      "NOT_FOUND",
      `The topic ${JSON.stringify(topic)} was deleted and made again. Start the stream again with --from earliest.`,
    );
  }

  async bounds(): Promise<{ first: Offsets; end: Offsets }> {
    const { topic, signal } = this.#setting;
    const offsetsAt = async (timestamp: bigint): Promise<Offsets> => {
      const listed = await this.#consumer.listOffsets({ topics: [topic], timestamp, isolationLevel: READ_COMMITTED });
      return Object.fromEntries((listed.get(topic) ?? []).map((offset, partition) => [partition, Number(offset)]));
    };
    await this.refresh();
    return this.#persist(async () => ({ first: await offsetsAt(EARLIEST), end: await offsetsAt(LATEST) }), signal);
  }

  async *read({ from, until }: LogRange, signal: AbortSignal): AsyncGenerator<Fetched | "out of range"> {
    const next = { ...from };
    const limitOf = (partition: number): number => (until ? (until[partition] ?? 0) : Infinity);
    /** By leader. At most one for each, and for each partition, is under way. */
    const fetches = new Map<number, PendingFetch>();
    /** The partitions that were served longest ago are asked for first, so that none starves. */
    const served: number[] = [];
    const startFetches = (): void => {
      const busy = new Set([...fetches.values()].flatMap(({ partitions }) => partitions));
      const waiting = this.#topic.partitions
        .map(({ leader, leaderEpoch }, partition) => ({ partition, leader, leaderEpoch, offset: next[partition] ?? 0 }))
        .filter(
          ({ partition, leader, offset }) =>
            !busy.has(partition) && !fetches.has(leader) && offset < limitOf(partition),
        )
        .sort((a, b) => (served[a.partition] ?? 0) - (served[b.partition] ?? 0));
      for (const node of new Set(waiting.map(({ leader }) => leader))) {
        const wanted = waiting.filter(({ leader }) => leader === node);
        const outcome = this.#fetch(node, wanted, signal).catch((error: Error) => error);
        fetches.set(node, {
          partitions: wanted.map(({ partition }) => partition),
          done: outcome.then((data) => [node, data]),
        });
      }
    };
    const decompress: Decompress = (codec, bytes) =>
      this.#kafka.compressionsAlgorithmsByBitmask[codec as 0].decompressSync(bytes);
    for (startFetches(); fetches.size > 0 && !signal.aborted; ) {
      const [node, outcome] = await Promise.race([...fetches.values()].map(({ done }) => done));
      fetches.delete(node);
      if (outcome instanceof Error) throw outcome;
      if (outcome === "out of range") return yield outcome;
      const runs = outcome
        .map((data) => readMessages(data, next[data.partition] ?? 0, limitOf(data.partition), decompress))
        .filter((run) => run.next > (next[run.messages.partition] ?? 0));
      for (const { messages, next: offset } of runs)
        [next[messages.partition], served[messages.partition]] = [offset, performance.now()];
      if (performance.now() - this.#refreshed > METADATA_MS) await this.refresh(signal);
      // The brokers work on the next fetch while this one's messages are taken.
      if (!signal.aborted) startFetches();
      yield* runs;
    }
  }

  /** After trouble that may pass it gives no data, and has the leaders asked for again. */
  async #fetch(
    leader: number,
    wanted: WantedPartition[],
    signal: AbortSignal,
  ): Promise<PartitionData[] | "out of range"> {
    const retries = this.#leaderRetries.get(leader) ?? new Retries(this.#setting, true);
    this.#leaderRetries.set(leader, retries);
    try {
      const broker = this.#cluster.brokers.get(leader);
      if (!broker) throw new Error(`Partition ${wanted[0].partition} has no leader`);
      const connection = await this.#consumer.connections.get(broker);
      const data = await fetchPartitions(this.#kafka, connection, this.#setting.topic, wanted, this.#pool);
      retries.succeeded();
      return data;
    } catch (error) {
      await retries.failed(error, signal);
      this.#refreshed = -Infinity;
      return isRefusal(error, "OFFSET_OUT_OF_RANGE") ? "out of range" : [];
    }
  }

  async #persist<Result>(ask: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (;;) {
      try {
        const result = await ask();
        this.#retries.succeeded();
        return result;
      } catch (error) {
        await this.#retries.failed(error, signal);
        this.#consumer.clearMetadata();
      }
    }
  }

  recycle(bytes: Uint8Array): void {
    this.#pool.release(bytes);
  }

  async close(): Promise<void> {
    await this.#consumer.close(true).catch(() => {});
  }
}

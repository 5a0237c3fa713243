// Reads one topic by fetching from its partitions' leaders. It joins no consumer group, since the cube has the offsets.
import { setTimeout } from "node:timers/promises";
import type { ClusterTopicMetadata, Consumer } from "@platformatic/kafka";
import type { Offsets } from "../../../src/database/state/offsets.ts";
import type { Fetched, LogConnection, LogRange } from "../../../src/database/stream/log/message-log.ts";
import { stoppedError, TriecubeError } from "../../../src/errors.ts";
import { explain, isRefusal } from "./client.ts";
import { packMessages } from "./fetch.ts";

const READ_COMMITTED = 1;
const [EARLIEST, LATEST] = [-2n, -1n];
const FETCH = { maxWaitTime: 250, minBytes: 1, maxBytes: 2 ** 21, isolationLevel: READ_COMMITTED };
const PARTITION_BYTES = 2 ** 20;
/** How soon new partitions and leaders are noticed. */
const METADATA_MS = 2000;
const RETRY_MS = 500;
/** Trouble at the start that lasts this long is taken for a wrong address or setting. */
const FIRST_PATIENCE_MS = 5000;
/** A broker that is starting may not know its topics yet. After this long, the topic is taken to be deleted. */
const UNKNOWN_TOPIC_MS = 30_000;
/** Shorter trouble, such as a change of leader, is not worth a notice. */
const NOTICE_AFTER_MS = 1000;

const DENIALS = [
  "SASL_AUTHENTICATION_FAILED",
  "UNSUPPORTED_SASL_MECHANISM",
  "ILLEGAL_SASL_STATE",
  "TOPIC_AUTHORIZATION_FAILED",
];

interface Setting {
  /** The brokers, for messages. */
  address: string;
  topic: string;
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
}

export class KafkaConnection implements LogConnection {
  id = "";
  readonly #consumer: Consumer;
  readonly #setting: Setting;
  #topic!: ClusterTopicMetadata;
  /** When the leaders were last asked for. */
  #refreshed = 0;
  #trouble: { since: number; isNoted: boolean } | undefined;

  constructor(consumer: Consumer, setting: Setting) {
    this.#consumer = consumer;
    this.#setting = setting;
  }

  /** Learns the topic's partitions and their leaders. */
  async refresh(signal = this.#setting.signal): Promise<void> {
    const { topic } = this.#setting;
    const cluster = await this.#persist(() => this.#consumer.metadata({ topics: [topic], forceUpdate: true }), signal);
    this.#topic = cluster.topics.get(topic) as ClusterTopicMetadata;
    this.#refreshed = performance.now();
    const id = `${cluster.id}/${topic}/${this.#topic.id}`;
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
    /** At most one fetch for each leader, and for each partition, is under way. */
    const fetches = new Map<
      number,
      { partitions: number[]; done: Promise<[number, Fetched[] | "out of range" | Error]> }
    >();
    const startFetches = (): void => {
      const busy = new Set([...fetches.values()].flatMap(({ partitions }) => partitions));
      const leaders = this.#topic.partitions.map(({ leader }) => leader);
      const wanted = [...leaders.keys()].filter(
        (partition) => !busy.has(partition) && (next[partition] ?? 0) < limitOf(partition),
      );
      for (const node of new Set(wanted.map((partition) => leaders[partition]))) {
        if (fetches.has(node)) continue;
        const partitions = wanted.filter((partition) => leaders[partition] === node);
        const fetched = this.#fetch(node, partitions, { ...next }, limitOf, signal).catch((error: Error) => error);
        fetches.set(node, { partitions, done: fetched.then((runs) => [node, runs]) });
      }
    };
    for (startFetches(); fetches.size > 0 && !signal.aborted; ) {
      const [node, runs] = await Promise.race([...fetches.values()].map(({ done }) => done));
      fetches.delete(node);
      if (runs instanceof Error) throw runs;
      if (runs === "out of range") return yield runs;
      for (const run of runs) next[run.messages.partition] = run.next;
      if (performance.now() - this.#refreshed > METADATA_MS) await this.refresh(signal);
      // The brokers work on the next fetch while this one's messages are taken.
      if (!signal.aborted) startFetches();
      yield* runs;
    }
  }

  /** After trouble that may pass it gives no messages, and has the leaders asked for again. */
  async #fetch(
    node: number,
    wanted: number[],
    next: Offsets,
    limitOf: (partition: number) => number,
    signal: AbortSignal,
  ): Promise<Fetched[] | "out of range"> {
    const partitions = wanted.map((partition) => ({
      partition,
      fetchOffset: BigInt(next[partition] ?? 0),
      currentLeaderEpoch: this.#topic.partitions[partition].leaderEpoch,
      lastFetchedEpoch: -1,
      partitionMaxBytes: PARTITION_BYTES,
    }));
    try {
      const { responses } = await this.#consumer.fetch({
        ...FETCH,
        node,
        topics: [{ topicId: this.#topic.id, partitions }],
      });
      this.#recover();
      return responses
        .flatMap((response) => response.partitions)
        .flatMap(({ partitionIndex: partition, records, lastStableOffset }) => {
          if (!records?.length || !wanted.includes(partition)) return [];
          return {
            ...packMessages(partition, records, next[partition] ?? 0, limitOf(partition)),
            end: Number(lastStableOffset),
          };
        });
    } catch (error) {
      await this.#outlast(error, signal);
      this.#refreshed = -Infinity;
      return isRefusal(error, "OFFSET_OUT_OF_RANGE") ? "out of range" : [];
    }
  }

  async #persist<Result>(ask: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (;;) {
      try {
        return await ask();
      } catch (error) {
        await this.#outlast(error, signal);
        this.#consumer.clearMetadata();
      }
    }
  }

  /** Pauses before the next try, or throws if that would be in vain. */
  async #outlast(cause: unknown, signal?: AbortSignal): Promise<void> {
    const { address, topic, onNotice } = this.#setting;
    if (signal?.aborted) throw stoppedError(signal);
    this.#trouble ??= { since: performance.now(), isNoted: false };
    const lasted = performance.now() - this.#trouble.since;
    const failure = `Cannot read topic ${JSON.stringify(topic)} from ${address}: ${explain(cause)}.`;
    if (isRefusal(cause, ...DENIALS)) {
      throw new TriecubeError(
        "IO",
        `${failure} Check --sasl, the user name and password, and that the user may read the topic.`,
        { cause },
      );
    }
    const isUnknown =
      isRefusal(cause, "UNKNOWN_TOPIC_OR_PARTITION", "UNKNOWN_TOPIC_ID", "INVALID_TOPIC_EXCEPTION") ||
      /^Unknown topic/.test(explain(cause));
    if (isUnknown && lasted > (this.id ? UNKNOWN_TOPIC_MS : NOTICE_AFTER_MS)) {
      throw new TriecubeError(
        "NOT_FOUND",
        `${address} has no topic ${JSON.stringify(topic)}. Check its name, or create it.`,
        { cause },
      );
    }
    if (!this.id && lasted > FIRST_PATIENCE_MS) {
      throw new TriecubeError(
        "IO",
        `${failure} Check the address, and whether the broker wants --tls, --tls-ca or --sasl.`,
        { cause },
      );
    }
    if (this.id && lasted > NOTICE_AFTER_MS && !this.#trouble.isNoted) {
      this.#trouble.isNoted = true;
      onNotice?.(`${failure} Trying again until it answers.`);
    }
    await setTimeout(RETRY_MS, undefined, { signal }).catch(() => Promise.reject(stoppedError(signal)));
  }

  #recover(): void {
    if (this.#trouble?.isNoted) this.#setting.onNotice?.(`${this.#setting.address} answers again.`);
    this.#trouble = undefined;
  }

  async close(): Promise<void> {
    await this.#consumer.close(true).catch(() => {});
  }
}

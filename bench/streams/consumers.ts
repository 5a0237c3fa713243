// The ways to read a topic that are compared. Each runs in a process of its own, on a Node that the client takes.
import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { CACHE, timeOnce } from "../harness.ts";
import { COLUMNS, MODEL, TOTALS } from "./events.ts";

export interface Topic {
  address: string;
  name: string;
  messages: number;
}

/** Its time, and the rows and users that it ended with, if it keeps any. */
type Consume = (topic: Topic) => Promise<{ ms: number; totals?: unknown }>;

async function newConsumer({ address }: Topic) {
  const { Consumer } = await import("@platformatic/kafka");
  return new Consumer({ clientId: "bench", groupId: crypto.randomUUID(), bootstrapBrokers: [address] });
}

/** The client's quickest way: plain fetches, with the next one under way while the last one's messages are taken. */
async function fetchAll(topic: Topic, take: (value: Buffer) => void): Promise<void> {
  const consumer = await newConsumer(topic);
  const { id: topicId, partitions } = (await consumer.metadata({ topics: [topic.name] })).topics.get(topic.name) as {
    id: string;
    partitions: { leader: number }[];
  };
  const next = partitions.map(() => 0n);
  const fetch = () => {
    const wanted = next.map((fetchOffset, partition) => ({
      partition,
      fetchOffset,
      currentLeaderEpoch: -1,
      lastFetchedEpoch: -1,
      partitionMaxBytes: 2 ** 20,
    }));
    return consumer.fetch({
      node: partitions[0].leader,
      maxWaitTime: 10,
      maxBytes: 2 ** 21,
      topics: [{ topicId, partitions: wanted }],
    });
  };
  for (let [count, pending] = [0, fetch()]; count < topic.messages; ) {
    const fetched = (await pending).responses.flatMap((response) => response.partitions);
    const batches = fetched.flatMap(({ partitionIndex, records }) => {
      for (const batch of records ?? []) next[partitionIndex] = batch.firstOffset + BigInt(batch.lastOffsetDelta + 1);
      return records ?? [];
    });
    for (const { records } of batches) count += records.length;
    if (count < topic.messages) pending = fetch();
    for (const { records } of batches) for (const { value } of records) take(value as Buffer);
  }
  await consumer.close();
}

/** The client's usual way: a consumer group's stream of messages. Joining the group is not timed. */
async function consumeAll(topic: Topic): Promise<{ ms: number }> {
  const consumer = await newConsumer(topic);
  const stream = await consumer.consume({
    topics: [topic.name],
    mode: "earliest",
    autocommit: false,
    maxWaitTime: 10,
    maxBytes: 2 ** 21,
  });
  let count = 0;
  const timed = await timeOnce(
    () => new Promise<void>((done) => stream.on("data", () => ++count === topic.messages && done())),
  );
  await consumer.close(true);
  return timed;
}

/** It flushes each second, as a stream commits. */
async function intoDuckDb(topic: Topic): Promise<{ ms: number; totals: unknown }> {
  const { DuckDBTimestampValue } = await import("@duckdb/node-api");
  const { createDuckDb } = await import("../cubes/duckdb.ts");
  const { connection, close } = await createDuckDb(`${CACHE}/streamed.duckdb`);
  const texts = COLUMNS.slice(1, -1);
  await connection.run(`create table events (ts timestamp, ${texts.map((name) => `${name} text`)}, amount double)`);
  const appender = await connection.createAppender("events");
  const timer = setInterval(() => appender.flushSync(), 1000);
  const { ms } = await timeOnce(async () => {
    await fetchAll(topic, (value) => {
      const row = JSON.parse(value.toString());
      appender.appendTimestamp(new DuckDBTimestampValue(BigInt(Date.parse(row.ts) * 1000)));
      for (const name of texts) appender.appendVarchar(row[name]);
      if (row.amount === null) appender.appendNull();
      else appender.appendDouble(row.amount);
      appender.endRow();
    });
    clearInterval(timer);
    appender.closeSync();
  });
  const [totals] = (await connection.runAndReadAll(TOTALS)).getRowObjects();
  close();
  return { ms, totals };
}

async function intoTriecube({ address, name }: Topic): Promise<{ ms: number; totals: unknown }> {
  // The built package, since only that has the script of the thread that merges.
  const [{ open }, { fileStore, kafkaSource }] = await Promise.all(
    ["cube", "node"].map((name) => import(pathToFileURL(`dist/${name}.js`).href)),
  );
  rmSync(`${CACHE}/kafka-store`, { recursive: true, force: true });
  const db = await open(fileStore(`${CACHE}/kafka-store`));
  const { ms } = await timeOnce(() =>
    db.stream(kafkaSource(`kafka://${address}/${name}`), { model: MODEL, untilCaughtUp: true }),
  );
  return { ms, totals: (await db.query(TOTALS)).rows[0] };
}

export const CONSUMERS = {
  fetch: (topic) => timeOnce(() => fetchAll(topic, () => {})),
  consume: consumeAll,
  duckdb: intoDuckDb,
  triecube: intoTriecube,
} satisfies Record<string, Consume>;

// A stream from a real broker on this machine: how fast it catches up, and how soon a row can be queried.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { fileStore } from "../../bindings/node/index.ts";
import { open } from "../../src/database/index.ts";
import { nodeForKafka, startKafka } from "../../test/support/kafka.ts";
import { CACHE, figure, median, publish, sameAnswer, verdict, versionOf } from "../harness.ts";
import type { CONSUMERS, Topic } from "./consumers.ts";
import { eventFile, MODEL } from "./events.ts";

type Broker = Awaited<ReturnType<typeof startKafka>>;

const PARTITIONS = 4;
const RUNS = 3;
const LIVE_RATE = 50_000;

/** The median rate of each consumer. They take turns, so that a slow spell of the machine hits them alike. */
function rates(script: string, topic: Topic): Record<keyof typeof CONSUMERS, number> {
  const runs = { fetch: [], consume: [], duckdb: [], triecube: [] } as Record<
    string,
    { ms: number; totals: unknown }[]
  >;
  for (let run = 0; run < RUNS; run++) {
    for (const name of Object.keys(runs)) {
      runs[name].push(
        JSON.parse(execFileSync(nodeForKafka(), [script, name, JSON.stringify(topic)], { encoding: "utf8" })),
      );
    }
    sameAnswer("rows and users", runs.triecube[run].totals, runs.duckdb[run].totals);
  }
  const entries = Object.entries(runs).map(([name, timed]) => [
    name,
    (1000 * topic.messages) / median(timed.map(({ ms }) => ms)),
  ]);
  return Object.fromEntries(entries);
}

/** Milliseconds from the sending of the oldest row that a query lacked to the answer of the next one that has it. */
async function delays(kafka: Broker, messages: number): Promise<number[]> {
  const [store, model] = [`${CACHE}/kafka-store`, `${CACHE}/live-model.json`];
  rmSync(store, { recursive: true, force: true });
  writeFileSync(model, JSON.stringify(MODEL));
  await kafka.run("create", "live", PARTITIONS);
  const stream = spawn(
    nodeForKafka(),
    ["dist/cli.js", "stream", store, `kafka://${kafka.plain}/live`, "--model", model],
    { stdio: "ignore" },
  );
  const db = await open(fileStore(store));
  await setTimeout(2000);
  const start = performance.now();
  const sent = kafka.run("lines", "none", "live", PARTITIONS, LIVE_RATE, eventFile(messages));
  const found: number[] = [];
  for (let seen = 0; seen < messages && stream.exitCode === null; await setTimeout(25)) {
    const { rows } = await db
      .query<{ n: number }>("select count(*) as n from events")
      .catch(() => ({ rows: [{ n: 0 }] }));
    if (rows[0].n > seen) found.push(performance.now() - start - (1000 * seen) / LIVE_RATE);
    seen = rows[0].n;
  }
  await sent;
  stream.kill("SIGTERM");
  sameAnswer("the stream's exit", await once(stream, "exit"), [0, null]);
  return found;
}

/** `script` runs a consumer when given its name and a topic. */
export async function fromKafka(script: string, messages: number): Promise<void> {
  const kafka = await startKafka();
  try {
    await kafka.run("create", "backlog", PARTITIONS);
    await kafka.run("lines", "none", "backlog", PARTITIONS, 1e9, eventFile(messages));
    const { fetch, consume, duckdb, triecube } = rates(script, { address: kafka.plain, name: "backlog", messages });
    const waits = await delays(kafka, messages);
    const beside = (rate: number): string => `${figure(triecube)} and ${figure(rate)} a second`;
    publish({
      title: "Streams from Kafka",
      method: `${figure(messages)} JSON messages of about 200 bytes in ${PARTITIONS} partitions, from one Kafka 4.4 broker that shares the cores. The client is @platformatic/kafka ${versionOf("@platformatic/kafka")} on Node 22. Rates are medians of ${RUNS} runs, and triecube's include its last merge. The delay is that of the oldest row of each commit, as another process that asks every 25 ms sees it.`,
      columns: ["What", "Measured", "Ratio"],
      rows: [
        ["Over the client alone, with plain fetches", beside(fetch), verdict(triecube / fetch, 0.7)],
        ["Over the client alone, as a consumer group's stream", beside(consume), verdict(triecube / consume, 0.7)],
        [
          `Over the client feeding the appender of DuckDB ${versionOf("@duckdb/node-api")}`,
          beside(duckdb),
          verdict(triecube / duckdb, 3),
        ],
        [
          `The longest delay at ${figure(LIVE_RATE)} rows a second over 2 s`,
          `${figure(Math.max(...waits))} ms, median ${figure(median(waits))} ms`,
          verdict(Math.max(...waits) / 2000, 1, true),
        ],
      ],
    });
  } finally {
    await kafka.stop();
  }
}

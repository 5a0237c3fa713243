// A day of commits, one for each of its seconds, beside one build of the same rows.
import { rmSync } from "node:fs";
import { PassThrough } from "node:stream";
import { fileSource } from "../../bindings/node/index.ts";
import type { Store } from "../../src/store/store.ts";
import { fileStore, open } from "../cubes/package.ts";
import { CACHE, figure, geometricMean, publish, sameAnswer, timeWarm, verdict } from "../harness.ts";
import { eventFile, eventLines, MODEL } from "./events.ts";

const ROWS_A_COMMIT = 100;
const COMMITS_A_TURN = 200;
const QUERIES = [
  "select count(distinct user_id) from events",
  "select country, count(distinct user_id) from events group by 1 order by 1",
  "select platform, channel, count(distinct user_id), sum(amount) from events group by 1, 2 order by 1, 2",
  "select count(distinct device_id) from events where event = 'add_to_cart' and country = 'US'",
  "select date_trunc('hour', ts), count(distinct user_id) from events group by 1 order by 1",
  "select count(*) from (select user_id from events group by 1 having count(*) > 10)",
];

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const megabytesIn = async (store: Store): Promise<number> =>
  (await store.list("")).reduce((sum, { size }) => sum + size, 0) / 2 ** 20;

function newStore(name: string): Store {
  rmSync(`${CACHE}/${name}`, { recursive: true, force: true });
  return fileStore(`${CACHE}/${name}`);
}

async function timeQueries(store: Store): Promise<{ ms: number; result: unknown }[]> {
  const db = await open(store);
  const timed = [];
  for (const sql of QUERIES) timed.push(await timeWarm(async () => (await db.query(sql)).rows));
  await db.close();
  return timed;
}

/** A stream of the day's rows that commits only when it is asked to. */
async function startStream(store: Store, commits: number) {
  const lines = eventLines(commits * ROWS_A_COMMIT);
  const input = new PassThrough({ objectMode: true });
  let onCommit = (): void => {};
  const ended = (await open(store)).stream(input, { model: MODEL, every: 0, onCommit: () => onCommit() });
  return {
    /** Gives the time from each commit to the next. */
    async commit(count: number): Promise<number[]> {
      const times: number[] = [];
      while (times.length < count) {
        const text = Array.from({ length: ROWS_A_COMMIT }, () => lines.next().value).join("\n");
        const committed = new Promise<void>((resolve) => (onCommit = resolve));
        const start = performance.now();
        input.write(text);
        await committed;
        times.push(performance.now() - start);
      }
      return times;
    },
    end(): Promise<unknown> {
      input.end();
      return ended;
    },
  };
}

function memoryInUse(): NodeJS.MemoryUsage {
  globalThis.gc?.();
  return process.memoryUsage();
}

/** The day's last twentieth takes turns with the second of a young store, since a machine's speed drifts over a day's run. */
async function streamDay(store: Store, commits: number) {
  const [half, span] = [Math.floor(commits / 2), Math.ceil(commits / 20)];
  const day = await startStream(store, commits);
  await day.commit(half);
  const halfway = memoryInUse();
  await day.commit(commits - half - span);
  const memory = [memoryInUse(), halfway];

  const young = await startStream(newStore("young-store"), commits);
  await young.commit(span);
  const [late, early] = [[] as number[], [] as number[]];
  while (late.length < span) {
    const count = Math.min(COMMITS_A_TURN, span - late.length);
    early.push(...(await young.commit(count)));
    late.push(...(await day.commit(count)));
  }
  await young.end();
  const live = await timeQueries(store);
  await day.end();
  return { late, early, memory, live };
}

export async function smallCommits(commits: number): Promise<void> {
  const [streamed, built] = [newStore("streamed-store"), newStore("built-store")];
  const { late, early, memory, live } = await streamDay(streamed, commits);
  await (await open(built)).build(fileSource(eventFile(commits * ROWS_A_COMMIT)), { model: MODEL });
  const [ended, base] = [await timeQueries(streamed), await timeQueries(built)];
  const rows: string[][] = [];
  const compare = (what: string, [ours, other]: number[], unit: string, target?: number): void => {
    rows.push([what, `${figure(ours)} and ${figure(other)} ${unit}`, verdict(ours / other, target, true)]);
  };
  compare("A late commit over an early one", [late, early].map(mean), "ms", 1.5);
  compare("The store over that of one build", await Promise.all([streamed, built].map(megabytesIn)), "MB", 3);
  const growthOf = (kind: "heapUsed" | "rss"): number[] => memory.map((usage) => usage[kind] / 2 ** 20);
  compare("The heap near the end over that halfway", growthOf("heapUsed"), "MB", 1.25);
  compare("The process's memory near the end over that halfway", growthOf("rss"), "MB", 1.25);
  for (const [i, sql] of QUERIES.entries()) {
    for (const ours of [live, ended]) sameAnswer(sql, ours[i].result, base[i].result);
    compare(`\`${sql}\``, [ended[i].ms, base[i].ms], "ms");
  }
  const meanOf = (timed: { ms: number }[]): number => geometricMean(timed.map(({ ms }) => ms));
  compare("Those queries over one build's, geometric mean", [ended, base].map(meanOf), "ms", 2);
  compare("The same while the stream still runs", [live, base].map(meanOf), "ms", 2);
  publish({
    title: "A day of small commits",
    method: `${commits.toLocaleString("en-US")} commits of ${ROWS_A_COMMIT} rows of one day to a folder, each flushed to the disk, with no pause between them. The last twentieth of them takes turns with the second twentieth of a new store, and a commit's time is the mean over each, with the merges and vacuums beside it. The store is measured as the stream left it, old versions included. Queries are warm, and follow the merge of its smallest segments with which a stream ends, except in the last line.`,
    columns: ["What", "Measured", "Ratio"],
    rows,
  });
}

// A day of commits, one for each of its seconds, beside one build of the same rows.
import { rmSync } from "node:fs";
import { fileSource, fileStore } from "../../bindings/node/index.ts";
import { open } from "../../src/database/index.ts";
import type { Store } from "../../src/store/store.ts";
import { CACHE, figure, geometricMean, publish, sameAnswer, timeWarm, verdict } from "../harness.ts";
import { eventFile, eventLines, MODEL } from "./events.ts";

const ROWS_A_COMMIT = 100;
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

/** Gives the time from each commit to the next, merges and vacuums included, and the heap after each tenth. */
async function streamDay(store: Store, commits: number): Promise<{ times: number[]; heaps: number[] }> {
  const [times, heaps] = [[] as number[], [] as number[]];
  let onCommit = (): void => {};
  async function* seconds(): AsyncGenerator<string> {
    const lines: string[] = [];
    for (const line of eventLines(commits * ROWS_A_COMMIT)) {
      if (lines.push(line) < ROWS_A_COMMIT) continue;
      const committed = new Promise<void>((resolve) => (onCommit = resolve));
      const start = performance.now();
      yield lines.splice(0).join("\n");
      await committed;
      times.push(performance.now() - start);
      if (times.length % Math.floor(commits / 10) > 0) continue;
      globalThis.gc?.();
      heaps.push(process.memoryUsage().heapUsed / 2 ** 20);
    }
  }
  await (await open(store)).stream(seconds(), { model: MODEL, every: 0, onCommit: () => onCommit() });
  return { times, heaps };
}

export async function smallCommits(commits: number): Promise<void> {
  const [streamed, built] = [newStore("streamed-store"), newStore("built-store")];
  const { times, heaps } = await streamDay(streamed, commits);
  await (await open(built)).build(fileSource(eventFile(commits * ROWS_A_COMMIT)), { model: MODEL });
  const databases = await Promise.all([streamed, built].map((store) => open(store)));
  const rows: string[][] = [];
  const compare = (what: string, [ours, base]: number[], unit: string, target?: number): void => {
    rows.push([what, `${figure(ours)} and ${figure(base)} ${unit}`, verdict(ours / base, target, true)]);
  };
  // The very first commits also compile the code.
  const span = Math.ceil(commits / 20);
  compare("A late commit over an early one", [mean(times.slice(-span)), mean(times.slice(span, 2 * span))], "ms", 1.5);
  compare("The store over that of one build", await Promise.all([streamed, built].map(megabytesIn)), "MB", 3);
  compare("The heap at the end over that after a fifth", [heaps[9], heaps[1]], "MB", 1.5);
  const pairs: number[][] = [];
  for (const sql of QUERIES) {
    const [ours, base] = [await timeWarm(() => databases[0].query(sql)), await timeWarm(() => databases[1].query(sql))];
    sameAnswer(sql, ours.result.rows, base.result.rows);
    pairs.push([ours.ms, base.ms]);
    compare(`\`${sql}\``, [ours.ms, base.ms], "ms");
  }
  compare(
    "Queries over those after one build, geometric mean",
    [0, 1].map((side) => geometricMean(pairs.map((pair) => pair[side]))),
    "ms",
    2,
  );
  publish({
    title: "A day of small commits",
    method: `${commits.toLocaleString("en-US")} commits of ${ROWS_A_COMMIT} rows of one day to a folder, each flushed to the disk, with no pause between them. A commit's time is the mean over a twentieth of them, with the merges and vacuums beside it. The store is measured as the stream left it, old versions included. Queries are warm.`,
    columns: ["What", "Measured", "Ratio"],
    rows,
  });
}

// The planner: its estimates, its cost on 27 dimensions, and what advice gains.

import { fileSource, fileStore } from "../bindings/node/index.ts";
import { Build } from "../src/cube/build/build.ts";
import { type Database, open, type Plan } from "../src/database/index.ts";
import { chooseModel } from "../src/database/load/choose-model.ts";
import { openInput } from "../src/input/index.ts";
import { randomStream, weightedPicker, zipf } from "../src/sample/distributions.ts";
import { memoryStore } from "../src/store/memory-store.ts";
import { duckRows, loadSql, openDuckDb } from "./cubes/duckdb.ts";
import { WIDE_DIMENSIONS, wideLog } from "./cubes/other-logs.ts";
import { buildStore, duckdbProcess, folderMegabytes, triecube } from "./cubes/processes.ts";
import { comparable } from "./cubes/reference-queries.ts";
import {
  CACHE,
  figure,
  geometricMean,
  publish,
  sameAnswer,
  sampleLog,
  shareVerdict,
  timeOnce,
  timeWarm,
  verdict,
} from "./harness.ts";

const rows: string[][] = [];
const store = `${CACHE}/plan-store`;

async function estimates(): Promise<void> {
  const log = sampleLog();
  const plan: Plan = JSON.parse(triecube(["plan", log, "--format", "json"]).output);
  buildStore(store, log);
  const { connection, close } = await openDuckDb();
  await connection.run(`create table cells as select distinct ${plan.cuboids[0].dimensions} from read_csv('${log}')`);
  let near = 0;
  for (const cuboid of plan.cuboids) {
    const [[cells]] = await duckRows(
      connection,
      `select count(*) from (select distinct ${cuboid.dimensions} from cells)`,
    );
    near += Number(Math.abs(Number(cuboid.rows) / Number(cells) - 1) <= 0.02);
  }
  close();
  const error = Math.abs(Number(plan.bytes) / 2 ** 20 / folderMegabytes(store) - 1);
  rows.push(
    [
      "Reference log: cuboids whose estimated rows are within 2%",
      `${near} of ${plan.cuboids.length}`,
      shareVerdict(near / plan.cuboids.length, 0.95),
    ],
    [
      "Reference log: error of the estimated bytes",
      `${figure(Number(plan.bytes) / 2 ** 20)} MB for ${figure(folderMegabytes(store))} MB`,
      shareVerdict(error, 0.25, true),
    ],
  );
}

/** Queries over 200 combinations of time and one to three more dimensions, the first far more common than the last. */
function skewedQueries(count: number, seed: number): string[] {
  const shapes = randomStream(1);
  const combinations = Array.from({ length: 200 }, () => [
    ...new Set(Array.from({ length: 1 + Math.floor(shapes() * 3) }, () => WIDE_DIMENSIONS[Math.floor(shapes() * 26)])),
  ]);
  const [random, pick] = [randomStream(seed), weightedPicker(zipf(200, 1.3))];
  return Array.from({ length: count }, () => {
    const [key, ...filtered] = combinations[pick(random())];
    const filters = [
      `dt >= '2026-01-${10 + Math.floor(random() * 15)}'`,
      ...filtered.map((name) => `${name} = 'v${Math.floor(random() * 2)}'`),
    ];
    return `select ${key}, count(distinct user_id) from events where ${filters.join(" and ")} group by 1`;
  });
}

async function timeAll(db: Database, queries: string[]): Promise<{ ms: number; answers: string[][] }> {
  const runs = [];
  for (const sql of queries) runs.push(await timeWarm(() => db.query(sql), { budgetMs: 0 }));
  return { ms: geometricMean(runs.map(({ ms }) => ms)), answers: runs.map(({ result }) => comparable(result.rows)) };
}

async function timePlanner(log: string): Promise<number> {
  const input = await openInput(fileSource(log), {});
  const { schema, lookups } = await chooseModel(input, undefined, {}, true);
  const build = await Build.extract({ store: memoryStore(), schema, input, lookups }, { workers: 1 });
  const { ms } = await timeOnce(() => build.chooseCuboids());
  await Promise.all([build.close(), input.close()]);
  return ms;
}

async function wide(): Promise<void> {
  const log = await wideLog();
  const ours = buildStore(store, log);
  const theirs = duckdbProcess(`${CACHE}/load.duckdb`, loadSql(log));
  const planning = await timePlanner(log);
  rows.push(
    [
      "27 dimensions: build over DuckDB's load",
      `${figure(ours.ms / 1000)} s and ${figure(theirs.ms / 1000)} s`,
      verdict(ours.ms / theirs.ms, 2, true),
    ],
    [
      "27 dimensions: the planner's share of the build",
      `${figure(planning)} ms`,
      shareVerdict(planning / ours.ms, 0.2, true),
    ],
  );

  const db = await open(fileStore(store));
  const filterOn = (name: string): string[] => [
    `select count(distinct user_id) from events where ${name} = 'v1' and d5 <> 'v0' and d7 <> 'v0' and d9 <> 'v0'`,
  ];
  const [first, last] = [await timeAll(db, filterOn("d2")), await timeAll(db, filterOn("d20"))];
  rows.push([
    "27 dimensions: a filter on a late dimension over the same on an early one",
    `${figure(last.ms)} and ${figure(first.ms)} ms`,
    verdict(last.ms / first.ms, 2, true),
  ]);

  const later = skewedQueries(200, 3);
  const before = await timeAll(db, later);
  const advice = await db.advise(skewedQueries(1000, 2), { apply: true });
  const after = await timeAll(db, later);
  sameAnswer("answers after advice", after.answers, before.answers);
  const sizes = `${figure(advice.bytes / 2 ** 20)} MB of cuboids in place of ${figure(advice.currentBytes / 2 ** 20)} MB`;
  rows.push([
    `27 dimensions: speed-up from advice, with ${sizes}`,
    `${figure(before.ms)} to ${figure(after.ms)} ms`,
    verdict(before.ms / after.ms, 3),
  ]);
}

await estimates();
await wide();
publish({
  title: "Planner",
  method:
    "`npm run bench -- plan`. The 27-dimension log has 5 million rows and a million users. Advice comes from 1,000 queries " +
    "drawn from 200 combinations by a Zipf law, and is timed on 200 later ones (geometric mean, warm).",
  columns: ["", "Measured", "Ratio"],
  rows,
});

// Warm queries on the reference log through the API, beside DuckDB and chDB.
import { fileStore } from "../bindings/node/index.ts";
import { open } from "../src/database/index.ts";
import { openChDb } from "./cubes/chdb.ts";
import { createDuckDb, duckRows, ENCODE_SQL, loadSql } from "./cubes/duckdb.ts";
import { buildStore } from "./cubes/processes.ts";
import { randomQueries } from "./cubes/random-queries.ts";
import { comparable, DUCKDB_TRIANGLE, REFERENCE_QUERIES, withBitstrings } from "./cubes/reference-queries.ts";
import {
  CACHE,
  figure,
  geometricMean,
  publish,
  sameAnswer,
  sampleLog,
  timeOnce,
  timeWarm,
  verdict,
  versionOf,
} from "./harness.ts";

type Rows = readonly object[];

const log = sampleLog();
const store = `${CACHE}/reference-store`;
const parquet = `${CACHE}/numbered.parquet`;
buildStore(store, log);
const db = await open(fileStore(store));
const duckdb = await createDuckDb(`${CACHE}/queries.duckdb`);
await duckdb.connection.run(`${loadSql(log)}; ${ENCODE_SQL}; copy numbered.events to '${parquet}'`);
const chdb = openChDb(parquet);
const duck = (sql: string): Promise<Rows> => duckRows(duckdb.connection, sql);
const peers = `DuckDB ${versionOf("@duckdb/node-api")}`;

/** The time of a peer's fastest spelling, each of which must give `answer`. */
async function fastest(
  run: (sql: string) => Rows | Promise<Rows>,
  spellings: string[],
  answer: Rows,
  runs = 3,
): Promise<number> {
  const times: number[] = [];
  for (const sql of spellings) {
    const { ms, result } = await timeWarm(() => run(sql), { runs, budgetMs: 0 });
    sameAnswer(sql, comparable(answer), comparable(result));
    times.push(ms);
  }
  return Math.min(...times);
}

async function referenceQueries(): Promise<void> {
  const times = [];
  for (const { name, ours, duckdb: spellings = [ours], bits, chdb: bitmaps } of REFERENCE_QUERIES) {
    const { ms, result } = await timeWarm(() => db.query(ours));
    await duck("use main");
    const text = await fastest(duck, spellings, result.rows, 1);
    await duck("use numbered");
    const integers = await fastest(duck, spellings, result.rows, 1);
    times.push({
      name,
      ms,
      text,
      integers,
      bits: await fastest(duck, bits, result.rows),
      chdb: await fastest(chdb.rows, bitmaps, result.rows, 7),
    });
  }
  const lead = (rows: typeof times, peer: "text" | "chdb"): number =>
    geometricMean(rows.map((row) => row[peer] / row.ms));
  publish({
    title: "Seven queries",
    method:
      `\`npm run bench -- queries\`. Warm milliseconds on the reference log, with the default model, beside ${peers} and ` +
      `chDB ${versionOf("chdb")}, which has a table of bitmaps picked by hand for each query. Geometric means: ` +
      `Q1 to Q5 lead DuckDB on text ids by ${verdict(lead(times.slice(0, 5), "text"), 50)}, and Q1 to Q7 lead chDB by ` +
      `${verdict(lead(times, "chdb"), 5)}.`,
    columns: [
      "Query",
      "triecube",
      "DuckDB, text ids",
      "DuckDB, integer ids",
      "DuckDB, `bitstring_agg`",
      "chDB",
      "Lead on chDB",
    ],
    rows: times.map(({ name, ms, text, integers, bits, chdb: bitmaps }, i) => [
      name,
      ms,
      text,
      integers,
      bits,
      bitmaps,
      verdict(bitmaps / ms, i < 5 ? 1 : 5),
    ]),
  });
}

async function seededQueries(): Promise<void> {
  const values: Record<string, string[]> = {};
  for (const column of ["country", "city", "platform", "channel", "event"]) {
    values[column] = comparable(await duck(`select distinct ${column} from events`));
  }
  const leads: number[] = [];
  const leadsOnBits: number[] = [];
  const times: number[] = [];
  for (const sql of randomQueries(200, values)) {
    const { ms, result } = await timeWarm(() => db.query(sql), { budgetMs: 20 });
    const theirs = await timeOnce(() => duck(sql));
    sameAnswer(sql, comparable(result.rows), comparable(theirs.result));
    times.push(ms);
    leads.push(theirs.ms / ms);
    // A bit string takes 250 KB a group, so it suits only small results.
    if (result.rows.length <= 500) leadsOnBits.push((await timeOnce(() => duck(withBitstrings(sql)))).ms / ms);
  }
  publish({
    title: "Random queries",
    method:
      "`npm run bench -- queries`. 200 seeded counts of distinct users on the reference log, with 0 to 3 group columns, " +
      `0 to 2 filters and often a date range, beside ${peers} on integer ids with its table in memory. triecube took ` +
      `${figure(geometricMean(times))} ms (geometric mean) and at most ${figure(Math.max(...times))} ms.`,
    columns: ["Peer", "Queries", "Lead, geometric mean", "Least lead"],
    rows: [
      ["DuckDB, `count(distinct)`", leads.length, verdict(geometricMean(leads), 20), verdict(Math.min(...leads), 1)],
      [
        "DuckDB, `bitstring_agg`, up to 500 groups",
        leadsOnBits.length,
        verdict(geometricMean(leadsOnBits)),
        verdict(Math.min(...leadsOnBits)),
      ],
    ],
  });
}

async function largeAnswers(): Promise<void> {
  const triangle = await timeWarm(() => db.retention({ column: "user_id", period: "day" }));
  const cells = triangle.result.rows
    .filter(({ users }) => users)
    .map(({ cohort, offset, users }) => [cohort, offset, users]);
  const duckTriangle = await fastest(duck, [DUCKDB_TRIANGLE], cells, 1);
  const sql = "select dt, city, platform, channel, event, count(distinct user_id) from events group by 1, 2, 3, 4, 5";
  const groups = await timeWarm(() => db.query(sql));
  const duckGroups = await fastest(duck, [sql], groups.result.rows, 1);
  publish({
    title: "Retention and large results",
    method: `\`npm run bench -- queries\`. Warm milliseconds on the reference log until the rows are JavaScript values, beside ${peers} on integer ids.`,
    columns: ["Answer", "triecube", "DuckDB", "Lead"],
    rows: [
      ["The 30 by 30 retention triangle", triangle.ms, duckTriangle, verdict(duckTriangle / triangle.ms, 100)],
      [`${figure(groups.result.rows.length)} groups`, groups.ms, duckGroups, verdict(duckGroups / groups.ms, 1)],
    ],
  });
}

await referenceQueries();
await seededQueries();
await largeAnswers();
chdb.close();
duckdb.close();

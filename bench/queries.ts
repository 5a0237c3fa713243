// Warm queries on the reference log through the API, beside DuckDB and chDB.

import { openChDb } from "./cubes/chdb.ts";
import { createDuckDb, duckRows, ENCODE_SQL, loadSql } from "./cubes/duckdb.ts";
import { fileStore, open } from "./cubes/package.ts";
import { buildStore } from "./cubes/processes.ts";
import { comparable, DUCKDB_TRIANGLES, REFERENCE_QUERIES } from "./cubes/reference-queries.ts";
import {
  CACHE,
  figure,
  geometricMean,
  publish,
  sameAnswer,
  sampleLog,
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
async function fastest(run: (sql: string) => Rows | Promise<Rows>, spellings: string[], answer: Rows): Promise<number> {
  const times: number[] = [];
  for (const sql of spellings) {
    const { ms, result } = await timeWarm(() => run(sql));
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
    const text = await fastest(duck, spellings, result.rows);
    await duck("use numbered");
    const integers = await fastest(duck, spellings, result.rows);
    times.push({
      name,
      ms,
      text,
      integers,
      bits: await fastest(duck, bits, result.rows),
      chdb: await fastest(chdb.rows, bitmaps, result.rows),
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
      `${verdict(lead(times, "chdb"), 15)}.`,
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

async function largeAnswers(): Promise<void> {
  const triangle = await timeWarm(() => db.retention({ column: "user_id", period: "day" }));
  const cells = triangle.result.rows
    .filter(({ users }) => users)
    .map(({ cohort, offset, users }) => [cohort, offset, users]);
  const duckTriangle = await fastest(duck, DUCKDB_TRIANGLES, cells);
  const sql = "select dt, city, platform, channel, event, count(distinct user_id) from events group by 1, 2, 3, 4, 5";
  const groups = await timeWarm(() => db.query(sql));
  const duckGroups = await fastest(duck, [sql], groups.result.rows);
  publish({
    title: "Retention and large results",
    method: `\`npm run bench -- queries\`. Warm milliseconds on the reference log until the rows are JavaScript values, beside ${peers} on integer ids, in the fastest of several spellings.`,
    columns: ["Answer", "triecube", "DuckDB", "Lead"],
    rows: [
      ["The 30 by 30 retention triangle", triangle.ms, duckTriangle, verdict(duckTriangle / triangle.ms, 100)],
      [`${figure(groups.result.rows.length)} groups`, groups.ms, duckGroups, verdict(duckGroups / groups.ms, 1)],
    ],
  });
}

await referenceQueries();
await largeAnswers();
chdb.close();
duckdb.close();

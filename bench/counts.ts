// Random counts of users on two logs, beside DuckDB on integer ids.

import type { SampleOptions } from "../src/sample/events.ts";
import { sameRows } from "./cubes/answers.ts";
import { duckRows, ENCODE_SQL, loadSql, openDuckDb } from "./cubes/duckdb.ts";
import { fileStore, open } from "./cubes/package.ts";
import { buildStore } from "./cubes/processes.ts";
import { randomQueries } from "./cubes/random-queries.ts";
import { comparable, withBitstrings } from "./cubes/reference-queries.ts";
import {
  CACHE,
  geometricMean,
  leadRange,
  publish,
  REFERENCE_LOG,
  SECOND_LOG,
  sampleLog,
  timeFirstAndWarm,
  verdict,
  versionOf,
} from "./harness.ts";

const QUERIES = 60;
/** A bit string takes 250 KB a group, so it suits only small results. */
const MOST_BITSTRING_GROUPS = 200;
const LOGS: Record<string, SampleOptions> = {
  "The reference log": REFERENCE_LOG,
  "8M rows, 1.2M users, 40 days": SECOND_LOG,
};

async function measure(options: SampleOptions): Promise<(string | number)[]> {
  const [log, store] = [sampleLog(options), `${CACHE}/counts-store`];
  buildStore(store, log);
  const [db, duckdb] = [await open(fileStore(store)), await openDuckDb()];
  const duck = (sql: string): Promise<unknown[][]> => duckRows(duckdb.connection, sql);
  await duck(`${loadSql(log)}; ${ENCODE_SQL}; use numbered`);
  const values: Record<string, string[]> = {};
  for (const column of ["country", "city", "platform", "channel", "event"]) {
    values[column] = comparable(await duck(`select distinct ${column} from events`));
  }
  const runs = [];
  for (const sql of randomQueries(QUERIES, values, options.days)) {
    const ours = await timeFirstAndWarm(async () => (await db.query(sql)).rows);
    const theirs = [];
    for (const spelling of ours.result.length > MOST_BITSTRING_GROUPS ? [sql] : [sql, withBitstrings(sql)]) {
      theirs.push(await timeFirstAndWarm(() => duck(spelling)));
    }
    sameRows(sql, ours.result, theirs[0].result);
    const [first, warm] = [Math.min(...theirs.map((run) => run.first)), Math.min(...theirs.map((run) => run.warm))];
    runs.push({ ms: ours.warm, first: first / ours.first, warm: warm / ours.warm });
  }
  duckdb.close();
  const leads = runs.map(({ warm }) => warm);
  return [
    geometricMean(runs.map(({ ms }) => ms)),
    verdict(geometricMean(leads), 30),
    leadRange(leads, 8),
    verdict(geometricMean(runs.map(({ first }) => first))),
  ];
}

const rows = [];
for (const [name, options] of Object.entries(LOGS)) rows.push([name, ...(await measure(options))]);

publish({
  title: "Random counts",
  method:
    `\`npm run bench -- counts\`. ${QUERIES} seeded counts of distinct users on each log, with 0 to 3 group columns, 0 to 2 ` +
    `filters from narrow to broad, and mostly a date range. DuckDB ${versionOf("@duckdb/node-api")} has integer ids, its table ` +
    "in memory and ordered by day, and the faster of `count(distinct)` and `bitstring_agg`. Figures are geometric means.",
  columns: ["Log", "triecube, ms", "Lead, warm", "Range", "Lead, first run"],
  rows,
});

// Expressions over every row, beside DuckDB. ROWS sets the size. With it, nothing is published.
import { existsSync, mkdirSync } from "node:fs";
import { sameRows } from "./cubes/answers.ts";
import { createDuckDb, duckRows, loadSql } from "./cubes/duckdb.ts";
import { fileStore, open } from "./cubes/package.ts";
import { buildStore } from "./cubes/processes.ts";
import { CACHE, figure, geometricMean, publish, timeWarm, verdict, versionOf } from "./harness.ts";

const ROWS = Number(process.env.ROWS ?? 1_000_000);
const FOLDER = `${CACHE}/expressions-${ROWS}`;
const FILE = `${FOLDER}/events.csv`;

const LOG = `
  select timestamp '2026-01-01' + to_seconds(i * 30 * 86400 // ${ROWS}) as ts,
    ts + to_seconds((hash(i, 1) % 7200)::int) as sent_at,
    'u' || hash(i, 2) % 100000 as user_id,
    (hash(i, 3) % 20 + 1)::int as quantity,
    ((hash(i, 4) % 20000) / 100)::decimal(9, 2) as price,
    '/p/' || hash(i, 5) % 500 || '?utm_source=mail&utm_campaign=spring_' || hash(i, 6) % 50 || '&click=' || hash(i, 7) as url,
    '[' || i || ', {"plan": "p' || hash(i, 8) % 4 || '"}]' as extra
  from range(${ROWS}) as t (i)`;

const countWhere = (condition: string): string => `select count(*) from events where ${condition}`;
const countBy = (key: string): string => `select ${key} as k, count(*) from events group by 1 order by 1`;

/** Where two are given, the second is for DuckDB. */
const QUERIES: Record<string, [string, string?]> = {
  "A product of two columns": ["select sum(quantity * price) from events"],
  "A comparison of two columns": [countWhere("price > quantity * 5")],
  "A rounded quotient": [countWhere("round(price / quantity) > 20")],
  "CASE into labels": [
    countBy("case when price < quantity then 'low' when price < 9 * quantity then 'mid' else 'high' end"),
  ],
  "A difference of times": [countWhere("sent_at - ts > interval '30 minutes'")],
  date_trunc: [countBy("date_trunc('week', sent_at)::date::text")],
  "The hour in another zone": [countBy("extract(hour from sent_at at time zone 'UTC' at time zone 'Asia/Tokyo')::int")],
  to_char: [countBy("to_char(sent_at, 'YYYY-MM')"), countBy("strftime(sent_at, '%Y-%m')")],
  "LIKE with a prefix": [countWhere("url like '/p/7?%'")],
  "LIKE anywhere": [countWhere("url like '%spring_7&%'")],
  split_part: [countBy("split_part(url, '?', 1)")],
  "A member of JSON": [countBy("extra -> 1 ->> 'plan'")],
  "A regular expression's test": [
    countWhere("regexp_like(url, 'spring_[1-3]+&')"),
    countWhere("regexp_matches(url, 'spring_[1-3]+&')"),
  ],
  "A regular expression's group": [countBy("regexp_extract(url, 'campaign=([^&]+)', 1)")],
};

mkdirSync(FOLDER, { recursive: true });
const duckdb = await createDuckDb(`${FOLDER}/events.duckdb`);
if (!existsSync(FILE)) await duckdb.connection.run(`copy (${LOG}) to '${FILE}'`);
await duckdb.connection.run(`${loadSql(FILE)}; alter table events alter price type decimal(9, 2); checkpoint`);
const roles = [
  "--time",
  "ts",
  "--distinct",
  "user_id",
  "--measures",
  "quantity,price",
  "--details",
  "sent_at,url,extra",
];
buildStore(`${FOLDER}/store`, FILE, ...roles);
const db = await open(fileStore(`${FOLDER}/store`));

const [rows, leads]: [(string | number)[][], number[]] = [[], []];
for (const [name, [sql, theirSql = sql]] of Object.entries(QUERIES)) {
  const ours = await timeWarm(() => db.query(sql));
  const theirs = await timeWarm(() => duckRows(duckdb.connection, theirSql));
  sameRows(name, ours.result.rows, theirs.result);
  console.log(`${name}: ${figure(ours.ms)} ms, DuckDB ${figure(theirs.ms)} ms`);
  leads.push(theirs.ms / ours.ms);
  rows.push([name, ours.ms, theirs.ms, verdict(theirs.ms / ours.ms, 1)]);
}
rows.push(["Geometric mean", "", "", verdict(geometricMean(leads))]);
await db.close();
duckdb.close();

if (!process.env.ROWS) {
  publish({
    title: "Expressions",
    method: `Each query evaluates an expression on all of ${figure(ROWS)} generated rows, in which every URL is different. Both sides are warm, and the answers are compared. DuckDB is ${versionOf("@duckdb/node-api")}, on two threads.`,
    columns: ["Expression", "triecube, ms", "DuckDB, ms", "Lead"],
    rows,
  });
}

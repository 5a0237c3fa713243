// Builds and queries on data unlike the reference log, beside DuckDB.
import { statSync, writeFileSync } from "node:fs";
import { fileStore } from "../bindings/node/index.ts";
import { open } from "../src/database/index.ts";
import { duckRows, loadSql, openDuckDb } from "./cubes/duckdb.ts";
import { integerIdLog, millionValueLog, shuffledLog, sparseIdLog, urlIdLog } from "./cubes/other-logs.ts";
import { buildStore, duckdbProcess, folderMegabytes, typical } from "./cubes/processes.ts";
import { PUBLIC_FILES_CREDIT, publicFile } from "./cubes/public-files.ts";
import { comparable } from "./cubes/reference-queries.ts";
import {
  CACHE,
  geometricMean,
  leadRange,
  publish,
  REFERENCE_LOG,
  SECOND_LOG,
  sameAnswer,
  sampleLog,
  timeWarm,
  verdict,
  versionOf,
} from "./harness.ts";

/** Short runs vary most, and are cheap to repeat. */
const REPEATED_BELOW_MB = 400;

interface Case {
  name: string;
  file: string;
  time?: string;
  user?: string;
  dimension?: string;
  options?: string[];
}

function readyMadeIds(): string[] {
  const file = `${CACHE}/uint32-model.json`;
  writeFileSync(file, JSON.stringify({ name: "events", types: { user_id: "uint32" } }));
  return ["--model", file];
}

const cases: Case[] = [
  { name: "The reference log", file: sampleLog() },
  { name: "8M rows, 1.2M users, 40 days", file: sampleLog(SECOND_LOG) },
  {
    name: "Online Retail, 542,000 rows",
    file: publicFile("online-retail.csv"),
    time: "InvoiceDate",
    user: "CustomerID",
  },
  {
    name: "CDNOW, 70,000 rows",
    file: publicFile("cdnow.csv"),
    time: "date",
    user: "customer_id",
    dimension: "year(date)",
  },
  { name: "Three years, 10M rows", file: sampleLog({ ...REFERENCE_LOG, days: 1095 }) },
  { name: "Shuffled rows, 10M", file: await shuffledLog() },
  { name: "Integer ids, 5M rows", file: await integerIdLog() },
  { name: "Sparse `uint32` ids, 5M rows", file: await sparseIdLog(), options: readyMadeIds() },
  { name: "URL ids, 5M rows", file: await urlIdLog() },
  {
    name: "A dimension of a million values, 5M rows",
    file: await millionValueLog(),
    dimension: "page",
    options: ["--dimensions", "country,page"],
  },
];

const rows = [];
const buildLeads: number[] = [];
const [store, database] = [`${CACHE}/other-store`, `${CACHE}/load.duckdb`];
for (const { name, file, time = "dt", user = "user_id", dimension = "country", options = [] } of cases) {
  const runs = statSync(file).size < REPEATED_BELOW_MB * 2 ** 20 ? 3 : 1;
  const ours = typical(runs, () => buildStore(store, file, "--cube", "events", ...options));
  const theirs = typical(runs, () => duckdbProcess(database, loadSql(file)));
  const [db, duckdb] = [await open(fileStore(store)), await openDuckDb(database)];
  const users = `count(distinct ${user})`;
  const leads: number[] = [];
  for (const sql of [
    `select ${users} from events`,
    `select ${time}::date, ${users} from events group by 1`,
    `select date_trunc('month', ${time})::date, ${users} from events group by 1`,
    `select ${dimension}, ${users} from events group by 1 order by 2 desc, 1 limit 20`,
  ]) {
    const mine = await timeWarm(() => db.query(sql), { budgetMs: 100 });
    const other = await timeWarm(() => duckRows(duckdb.connection, sql), { budgetMs: 100 });
    sameAnswer(sql, comparable(mine.result.rows), comparable(other.result));
    leads.push(other.ms / mine.ms);
  }
  duckdb.close();
  buildLeads.push(theirs.ms / ours.ms);
  rows.push([
    name,
    ours.ms / 1000,
    ours.megabytes,
    verdict(theirs.ms / ours.ms, 1.5),
    verdict((folderMegabytes(store) * 2 ** 20) / statSync(database).size),
    verdict(geometricMean(leads)),
    verdict(Math.min(...leads)),
  ]);
}

publish({
  title: "Other data",
  method:
    "`npm run bench -- other-data`. Builds as whole processes, beside the load of DuckDB " +
    `${versionOf("@duckdb/node-api")} to a file, as medians of three runs for files under ${REPEATED_BELOW_MB} MB. Then four warm counts of users: in all, by day, by month, and the top 20 of a ` +
    `dimension. Over all the data sets, builds lead by ${verdict(geometricMean(buildLeads))} (geometric mean), from ` +
    `${leadRange(buildLeads)}. ${PUBLIC_FILES_CREDIT}`,
  columns: [
    "Data",
    "Build, s",
    "Peak MB",
    "Build's lead",
    "Size over DuckDB's",
    "Queries' lead, geometric mean",
    "Least lead",
  ],
  rows,
});

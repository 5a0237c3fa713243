// A product team's questions, with the default model, beside DuckDB.
// ROWS runs the product log alone, at another size. ONLY runs the questions that match it, on the stores of the last run,
// and publishes nothing.
import { existsSync, statSync } from "node:fs";
import { sameRows } from "./cubes/answers.ts";
import { duckRows, loadSql, openDuckDb } from "./cubes/duckdb.ts";
import { fileStore, open } from "./cubes/package.ts";
import { buildStore, duckdbProcess, folderMegabytes, triecube } from "./cubes/processes.ts";
import { PUBLIC_FILES_CREDIT, publicFile } from "./cubes/public-files.ts";
import { CACHE, figure, geometricMean, leadRange, publish, timeFirstAndWarm, verdict, versionOf } from "./harness.ts";
import { productLog } from "./product/log.ts";
import { PRODUCT_QUESTIONS } from "./product/questions.ts";
import { shopQuestions } from "./product/shop-questions.ts";

interface DataSet {
  name: string;
  events: string;
  users?: string;
  questions: Record<string, string>;
}

interface Lead {
  question: string;
  first: number;
  warm: number;
}

const USUAL_ROWS = 5_000_000;
const ROWS = Number(process.env.ROWS ?? USUAL_ROWS);
const ONLY = process.env.ONLY === undefined ? undefined : new RegExp(process.env.ONLY, "i");

const placesOf = ({ name }: DataSet): [store: string, database: string] => {
  const stem = `${CACHE}/${name.replace(/\W+/g, "-")}`;
  return [`${stem}-store`, `${stem}.duckdb`];
};

/** Loads both engines, and gives our lead in time and our share of DuckDB's bytes. */
async function load(data: DataSet): Promise<{ lead: number; share: number }> {
  const [store, database] = placesOf(data);
  const ours = buildStore(store, data.events, "--cube", "events");
  const theirs = duckdbProcess(database, loadSql(data.events));
  const share = (folderMegabytes(store) * 2 ** 20) / statSync(database).size;
  const duckdb = await openDuckDb(database);
  if (data.users) {
    triecube(["build", store, data.users, "--cube", "users"]);
    await duckdb.connection.run(loadSql(data.users, "users"));
  }
  // DuckDB is faster on plain timestamps than on those with a zone, and gives the same answers in UTC.
  const zoned =
    "select column_name from duckdb_columns() where data_type = 'TIMESTAMP WITH TIME ZONE' and not internal";
  for (const [column] of await duckRows(duckdb.connection, zoned)) {
    await duckdb.connection.run(`set timezone = 'UTC'; alter table events alter ${column} type timestamp; checkpoint`);
  }
  duckdb.close();
  return { lead: theirs.ms / ours.ms, share };
}

async function ask(data: DataSet, questions: [string, string][]): Promise<Lead[]> {
  const [store, database] = placesOf(data);
  const [db, duckdb] = [await open(fileStore(store)), await openDuckDb(database)];
  const leads: Lead[] = [];
  for (const [question, sql] of questions) {
    const engines = [async () => (await db.query(sql)).rows, () => duckRows(duckdb.connection, sql)];
    try {
      const [ours, theirs] = [await timeFirstAndWarm(engines[0]), await timeFirstAndWarm(engines[1])];
      sameRows(question, ours.result, theirs.result);
      leads.push({ question, first: theirs.first / ours.first, warm: theirs.warm / ours.warm });
      console.log(
        `${question}: ${figure(ours.warm)} ms, DuckDB ${figure(theirs.warm)} ms, ${verdict(theirs.warm / ours.warm, 1)}`,
      );
    } catch (error) {
      console.error(`${question}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
  duckdb.close();
  return leads;
}

const log = productLog(ROWS);
const dataSets: DataSet[] = [
  {
    name: `Product log, ${ROWS / 1e6}M rows`,
    events: `${log}/events.csv`,
    users: `${log}/users.csv`,
    questions: PRODUCT_QUESTIONS,
  },
  {
    name: "Online Retail",
    events: publicFile("online-retail.csv"),
    questions: shopQuestions({ customer: "CustomerID", time: "InvoiceDate", amount: "Quantity * UnitPrice" }),
  },
  {
    name: "CDNOW",
    events: publicFile("cdnow.csv"),
    questions: shopQuestions({ customer: "customer_id", time: "date", amount: "dollar_value" }),
  },
];

const rows = [];
for (const data of ROWS === USUAL_ROWS ? dataSets : dataSets.slice(0, 1)) {
  const questions = Object.entries(data.questions).filter(([name]) => ONLY?.test(`${data.name}: ${name}`) ?? true);
  if (questions.length === 0) continue;
  const loaded = ONLY && placesOf(data).every(existsSync) ? undefined : await load(data);
  const leads = await ask(data, questions);
  const warm = geometricMean(leads.map((lead) => lead.warm));
  console.log(`${data.name}: ${leads.length} of ${questions.length} answered, ${verdict(warm, 15)}\n`);
  if (!loaded || leads.length === 0) continue;
  const losses = leads.filter((lead) => lead.warm < 1).map((lead) => `${lead.question} (${verdict(lead.warm)})`);
  rows.push([
    data.name,
    questions.length,
    verdict(warm, 15),
    leadRange(
      leads.map((lead) => lead.warm),
      1,
    ),
    verdict(geometricMean(leads.map((lead) => lead.first))),
    verdict(loaded.lead, 1.5),
    verdict(loaded.share, 0.8, true),
    losses.join(", ") || "None",
  ]);
}

if (!ONLY && !process.exitCode) {
  publish({
    title: `A product team's questions, ${ROWS / 1e6}M rows`,
    method:
      `\`ROWS=${ROWS} npm run bench -- product\`. Sessions, cohorts, revenue, percentiles and joins, in the same SQL for triecube, ` +
      `with the default model, and DuckDB ${versionOf("@duckdb/node-api")}. Leads are geometric means.${rows.length > 1 ? ` ${PUBLIC_FILES_CREDIT}` : ""}`,
    columns: ["Data", "Questions", "Lead, warm", "Range", "Lead, first run", "Build's lead", "Size", "DuckDB wins"],
    rows,
  });
}

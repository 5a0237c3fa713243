// `npm start`: generates a sample log, cubes it and asks three questions, all through the command line.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { writeSampleLog } from "../bindings/node/sample-log.ts";

const FOLDER = ".cache/demo";
const LOG = `${FOLDER}/events.csv`;
const STORE = `${FOLDER}/store`;
const SAMPLE = { rows: 300_000, users: 60_000, days: 59, seed: 1 };

const QUESTIONS = {
  "Daily users, in the last week":
    "select dt, count(distinct user_id) as users from events where dt >= '2026-02-22' group by 1 order by 1",
  "Monthly users, which no sum of daily counts gives":
    "select date_trunc('month', dt)::date as month, count(distinct user_id) as users from events group by 1 order by 1",
  "Users, payers and revenue by platform":
    "select platform, count(distinct user_id) as users, count(distinct pay_user_id) as payers, " +
    "sum(amount) as revenue from events group by 1 order by 2 desc",
};

function show(title: string, ...args: string[]): void {
  console.log(`\n# ${title}\n$ triecube ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  execFileSync(process.execPath, ["dist/cli.js", ...args], { stdio: "inherit" });
}

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
console.log(`# Writing ${SAMPLE.rows.toLocaleString("en-US")} made-up events to ${LOG}`);
writeSampleLog(LOG, SAMPLE);
show("Building the cube", "build", STORE, LOG);
for (const [title, sql] of Object.entries(QUESTIONS)) show(title, "query", STORE, sql);
console.log(`\nAsk your own: node dist/cli.js query ${STORE} "select ..."`);

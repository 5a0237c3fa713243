// A global dictionary on Spark: triecube's tasks beside Spark SQL, on the same two executors.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { DRIVER, SPARK_VERSION, sparkSubmit } from "../test/support/spark.ts";
import { queryRows } from "./cubes/processes.ts";
import { CACHE, figure, publish, REFERENCE_LOG, sameAnswer, sampleLog, verdict } from "./harness.ts";

const ROWS = 30_000_000;
const perRow = (seconds: number): number => (seconds * 2 * 1e6) / ROWS;
const folder = resolve(CACHE, "spark");
const model = `${folder}/model.json`;
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
writeFileSync(
  model,
  JSON.stringify({ name: "events", time: "dt", dimensions: [], distinct: ["user_id"], measures: [] }),
);

const loads = [
  sampleLog({ ...REFERENCE_LOG, rows: 2_000_000, users: 1_000_000 }),
  sampleLog({ ...REFERENCE_LOG, rows: ROWS, users: 6_000_000 }),
].map((path) => resolve(path));
const run = await sparkSubmit("bench/spark/encode.py", [dirname(DRIVER), folder, model, ...loads], {
  megabytes: 4096,
  conf: { "spark.sql.shuffle.partitions": 16, "spark.ui.showConsoleProgress": false },
});
const line = /^\{"ours".*/m.exec(run.output);
if (!line) throw new Error(`Spark failed: ${run.output}${run.log}`);
const { ours, sql, task, counts } = JSON.parse(line[0]);
const answer = queryRows(
  `${folder}/store`,
  "select dt, count(*) n, count(distinct user_id) from events group by 1 order by 1",
);
sameAnswer("daily rows and users", answer.rows.map(Object.values), counts);
rmSync(folder, { recursive: true });

publish({
  title: "Spark",
  method:
    "`npm run bench -- spark`. 30 million rows of CSV with 6 million users are added to a dictionary of 1 million, " +
    `in one warm Spark ${SPARK_VERSION} application with two executors of one core and 4 GB. Spark SQL takes the ` +
    "distinct users, anti-joins them with its dictionary, numbers the new ones by partition, joins the ids back and " +
    "writes Parquet. triecube also builds and commits the cube of users by day. A task that does nothing takes " +
    `${figure(task)} s of a core.`,
  columns: ["", "Seconds", "Microseconds of a core for a row", "triecube's lead"],
  rows: [
    ["triecube on Spark", ours, perRow(ours), ""],
    ["Spark SQL", sql, perRow(sql), verdict(sql / ours, 2)],
  ],
});

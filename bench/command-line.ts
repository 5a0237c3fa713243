// One query as a whole process: on a file beside DuckDB, and on a store beside an empty Node.
import { buildStore, duckdbProcess, node, queryRows, typical } from "./cubes/processes.ts";
import { comparable } from "./cubes/reference-queries.ts";
import { CACHE, publish, REFERENCE_LOG, sameAnswer, sampleLog, verdict, versionOf } from "./harness.ts";

const DAILY = "select dt, count(distinct user_id) from events group by 1";
const rows: (string | number)[][] = [];

for (const [name, options, runs] of [
  ["70,000 rows", { ...REFERENCE_LOG, rows: 70_000, users: 14_000 }, 11],
  ["10 million rows", REFERENCE_LOG, 3],
] as const) {
  const file = sampleLog(options);
  const ours = typical(runs, () => queryRows(file, DAILY));
  const theirs = typical(runs, () => duckdbProcess(":memory:", DAILY.replace("events", `read_csv('${file}')`)));
  sameAnswer(name, comparable(ours.rows), comparable(JSON.parse(theirs.output)));
  rows.push([`A CSV file of ${name}`, ours.ms, "DuckDB from Node", theirs.ms, verdict(ours.ms / theirs.ms, 1, true)]);
}

for (const days of [30, 1095]) {
  const store = `${CACHE}/store-of-${days}-days`;
  buildStore(store, sampleLog({ ...REFERENCE_LOG, days }));
  const ours = typical(21, () => queryRows(store, DAILY));
  const empty = typical(21, () => node(["-e", "0"]));
  sameAnswer("days", ours.rows.length, days);
  rows.push([
    `A store of ${days} days, 10 million rows`,
    ours.ms,
    "`node -e 0`",
    empty.ms,
    verdict(ours.ms / empty.ms, 4, true),
  ]);
}

publish({
  title: "Command line",
  method: `\`npm run bench -- command-line\`. \`triecube query\` for daily users, as median milliseconds of whole processes. DuckDB is ${versionOf("@duckdb/node-api")}.`,
  columns: ["Input", "triecube", "Peer", "Peer's time", "Ours over the peer's"],
  rows,
});

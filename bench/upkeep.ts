// Rebuild, erase and the key, each beside the build that it is measured against.
import { appendFileSync, cpSync, createReadStream, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { randomStream } from "../src/sample/distributions.ts";
import { buildStore, duckdbProcess, type Finished, medianRun, queryRows, triecube } from "./cubes/processes.ts";
import { comparable } from "./cubes/reference-queries.ts";
import { CACHE, figure, publish, sameAnswer, verdict } from "./harness.ts";
import { productLog } from "./product/log.ts";

const ROWS = Number(process.env.BENCH_ROWS ?? 2_000_000);
const RUNS = Number(process.env.BENCH_RUNS ?? 3);
const ERASED_USERS = 1000;
const REDELIVERED = 0.01;
const CHECK =
  "select event, count(*), count(distinct user_id), count(distinct session_id), sum(load_ms) from events group by 1";

/** The product log with a UUID for each event, and some events twice. */
async function keyedLog(): Promise<string> {
  const folder = productLog(ROWS);
  const path = `${folder}/keyed.csv`;
  if (existsSync(path)) return path;
  const random = randomStream(7);
  const hex = (digits: number): string => `${Math.floor(random() * 16 ** digits).toString(16)}`.padStart(digits, "0");
  let [text, isHeader] = ["", true];
  writeFileSync(`${path}.part`, "");
  for await (const line of createInterface(createReadStream(`${folder}/events.csv`))) {
    const id = isHeader ? "event_id" : `${hex(8)}-${hex(4)}-${hex(4)}-${hex(4)}-${hex(6)}${hex(6)}`;
    text += `${line},${id}\n`.repeat(!isHeader && random() < REDELIVERED ? 2 : 1);
    isHeader = false;
    if (text.length < 2 ** 22) continue;
    appendFileSync(`${path}.part`, text);
    text = "";
  }
  appendFileSync(`${path}.part`, text);
  renameSync(`${path}.part`, path);
  return path;
}

const log = await keyedLog();
const [store, copy, erasedList] = ["store", "copy", "erased.txt"].map((name) => `${CACHE}/upkeep-${name}`);

function onCopy(command: string, ...args: string[]): Finished {
  rmSync(copy, { recursive: true, force: true });
  cpSync(store, copy, { recursive: true });
  return triecube([command, copy, ...args], { memory: true });
}

const fromLog = (sql: string): unknown[][] =>
  JSON.parse(duckdbProcess(":memory:", sql.replaceAll("LOG", `read_csv('${log}')`)).output);

function check(what: string, place: string, rows: string): void {
  const expected = fromLog(CHECK.replace("events", `(${rows})`));
  sameAnswer(what, comparable(queryRows(place, CHECK).rows), comparable(expected));
}

const users = fromLog(
  `select distinct user_id from LOG where user_id is not null order by hash(user_id) limit ${ERASED_USERS}`,
);
writeFileSync(erasedList, users.join("\n"));
const others = `select * from LOG where user_id is null or user_id not in (${users.map((user) => `'${user}'`)})`;

const NAMED = ["--cube", "events"];
const ZONE = ["--zone", "America/New_York"];
const steps: [name: string, run: () => Finished, place: string, rows: string, target?: number][] = [
  ["Build from CSV", () => buildStore(store, log, ...NAMED), store, "from LOG"],
  [
    "Build with a key",
    () => buildStore(copy, log, ...NAMED, "--key", "event_id"),
    copy,
    "select distinct * from LOG",
    1.33,
  ],
  ["Rebuild in another zone", () => onCopy("rebuild", ...ZONE), copy, "from LOG", 1],
  [`Erase ${figure(ERASED_USERS)} users`, () => onCopy("erase", "--column", "user_id", erasedList), copy, others, 0.5],
];
// The steps take turns, so that a slow spell of the machine falls on all of them.
const runs = steps.map((): Finished[] => []);
for (let round = 0; round < RUNS; round++) {
  for (const [i, [name, run, place, rows]] of steps.entries()) {
    runs[i].push(run());
    if (round === 0) check(name, place, rows);
  }
}

const typical = runs.map(medianRun);
publish({
  title: "Rebuild, erase and the key",
  method:
    `\`npm run bench -- upkeep\`. ${figure(ROWS)} rows of the product log over 90 days, each with a UUID, and one in ` +
    `${1 / REDELIVERED} delivered twice. Whole processes with the inferred model, as medians of ${RUNS} runs, and each ` +
    "result is compared with DuckDB's. The erased users are drawn at random, so every segment holds some.",
  columns: ["", "Seconds", "Peak MB", "Time beside the build's"],
  rows: steps.map(([name, , , , target], i) => {
    const { ms, megabytes } = typical[i];
    return [name, ms / 1000, megabytes, i === 0 ? "" : verdict(ms / typical[0].ms, target, true)];
  }),
});

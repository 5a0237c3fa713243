// Queries that hold a row for each user, beside DuckDB under the same memory limit. Each runs in a process of its own.
// SCALE multiplies the sizes. ONLY runs the queries that match it, and publishes nothing.
import { existsSync, mkdirSync } from "node:fs";
import { sameRows } from "./cubes/answers.ts";
import { buildStore, duckdbProcess, node } from "./cubes/processes.ts";
import { CACHE, figure, publish, verdict, versionOf } from "./harness.ts";

const SCALE = Number(process.env.SCALE ?? 1);
const ONLY = process.env.ONLY === undefined ? undefined : new RegExp(process.env.ONLY, "i");
const BUDGET_MB = 1024;

/** The rows in order of their days. Multiplying by a prime shuffles their numbers, `i`, with no sort. */
function numberedRows(count: number, days: number): string {
  const rows = count * SCALE;
  return `(select date '2026-01-01' + (n * ${days} // ${rows})::integer as dt, n * 2654435761 % ${rows} as i from range(${rows}) t(n))`;
}

/** Every user has a first row, and the other rows go to users at random. */
function visits(users: number, rows: number, days: number): string {
  return `select dt, 'u' || case when i < ${users * SCALE} then i else hash(i, 2) % ${users * SCALE} end as user_id,
    'city-' || hash(i, 3) % 400 as city from ${numberedRows(rows, days)}`;
}

const LOGS = {
  "5M users": visits(5e6, 10e6, 30),
  "12M users": visits(12e6, 14e6, 30),
  "158,000 users": visits(158_000, 4.6e6, 90),
  "2M URLs": `select dt, 'u' || i % 100000 as user_id,
    '/p/' || i % 1000 || '?' || repeat(md5(i::text), 5) as url from ${numberedRows(2e6, 30)}`,
};

const QUERIES: [name: string, log: keyof typeof LOGS, sql: string][] = [
  [
    "A histogram of active days",
    "5M users",
    "select days, count(*) from (select user_id, count(distinct dt) as days from events group by 1) u group by 1",
  ],
  [
    "The first users, with their days",
    "12M users",
    "select user_id, min(dt), max(dt) from events group by 1 order by 1 limit 3",
  ],
  ["A prefix of long text", "2M URLs", "select count(*), count(distinct user_id) from events where url like '/p/7?%'"],
  [
    "The week before, for each user",
    "158,000 users",
    `select week - previous as gap, count(*) from (select week, lag(week) over (partition by user_id order by week) as previous
      from (select distinct user_id, date_trunc('week', dt)::date as week from events) w) g group by 1`,
  ],
  [
    "Text of a million characters",
    "158,000 users",
    // Without the subquery and its limit, DuckDB pads every row.
    "select count(distinct lpad(city, 1000000, 'x')) from (select city from events group by 1 limit 1000) c",
  ],
];

interface Measured {
  ms: number;
  /** The longest time between two turns of the event loop. */
  stall: number;
  /** The longest time from when an abort was due until the query had stopped. */
  stop: number;
  rows: object[];
  megabytes: number;
}

/**
 * The best of three runs after the first, which also starts the threads. The stall counts the first run too. With
 * `aborts`, more runs are then stopped a part of the way.
 */
function measure(setup: string, args: string[], aborts: number[] = []): Measured {
  const program = `${setup}
    let [stall, stop, last, ms, rows] = [0, 0, performance.now(), Infinity];
    const tick = () => ([stall, last] = [Math.max(stall, performance.now() - last), performance.now()]);
    const timer = setInterval(tick, 1);
    for (let i = 0; i < 4; i++) {
      const start = performance.now();
      rows = await run();
      if (i > 0) ms = Math.min(ms, performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    clearInterval(timer);
    for (const share of ${JSON.stringify(aborts)}) {
      const [controller, due] = [new AbortController(), performance.now() + share * ms];
      setTimeout(() => controller.abort(), share * ms);
      await run(controller.signal).catch((error) => {
        if (error.code !== "ABORTED") throw error;
      });
      stop = Math.max(stop, performance.now() - due);
    }
    console.log(JSON.stringify({ ms, stall, stop, rows }));`;
  const { output, megabytes } = node(["--input-type=module", "-e", program, ...args], { memory: true });
  return { ...JSON.parse(output), megabytes };
}

const OURS = `import { open } from "./dist/cube.js"; import { fileStore } from "./dist/node.js";
  const db = await open(fileStore(process.argv[1]), { workers: Number(process.argv[3]) });
  await db.query("select 1");
  const run = async (signal) => (await db.query(process.argv[2], [], { signal })).rows;`;

const THEIRS = `import { DuckDBInstance } from "@duckdb/node-api";
  const instance = await DuckDBInstance.create(process.argv[1], { threads: "2", memory_limit: "${BUDGET_MB}MiB" });
  const connection = await instance.connect();
  const run = async () => (await connection.runAndReadAll(process.argv[2])).getRowsJson();`;

function load(log: keyof typeof LOGS): [store: string, database: string] {
  const folder = `${CACHE}/large-${log.replace(/\W+/g, "-")}-${SCALE}`;
  const [store, database, file] = ["store", "events.duckdb", "events.parquet"].map((name) => `${folder}/${name}`);
  mkdirSync(folder, { recursive: true });
  if (!existsSync(file))
    duckdbProcess(database, `create table events as ${LOGS[log]}; checkpoint; copy events to '${file}'`);
  if (!built.has(log) && !(ONLY && existsSync(store))) {
    const text = log === "2M URLs" ? ["--details", "url"] : ["--dimensions", "city"];
    buildStore(store, file, "--cube", "events", "--time", "dt", "--distinct", "user_id", ...text);
  }
  built.add(log);
  return [store, database];
}

const built = new Set<string>();
const rows = [];
for (const [name, log, sql] of QUERIES.filter(([name]) => ONLY?.test(name) ?? true)) {
  const [store, database] = load(log);
  const [one, two] = ["1", "2"].map((workers) => measure(OURS, [store, sql, workers], [0.1, 0.4, 0.7]));
  const theirs = measure(THEIRS, [database, sql]);
  for (const ours of [one, two]) sameRows(name, ours.rows, theirs.rows);
  const row = [
    name,
    SCALE === 1 ? log : `${SCALE} × ${log}`,
    figure(two.ms),
    figure(theirs.ms),
    verdict(theirs.ms / two.ms, 1),
    verdict(one.ms / two.ms, one.ms > 50 ? 1.6 : undefined),
    `${figure(Math.max(one.megabytes, two.megabytes))} (target ≤ ${BUDGET_MB})`,
    `${figure(Math.max(one.stall, two.stall))} (target ≤ 50)`,
    `${figure(Math.max(one.stop, two.stop))} (target ≤ 100)`,
  ];
  console.log(row.join(" | "));
  rows.push(row);
}

if (!ONLY) {
  publish({
    title: `Large queries${SCALE === 1 ? "" : `, at ${SCALE} times the size`}`,
    method:
      `\`SCALE=${SCALE} npm run bench -- large-queries\`. Both triecube and DuckDB ${versionOf("@duckdb/node-api")} have two threads and ` +
      "1 GB. Each time is the best of three warm runs. Memory is the peak of the whole process. The stall is the longest " +
      "time between two turns of the event loop, the first run included, and the stop the longest from an abort to the query's end.",
    columns: [
      "Query",
      "Data",
      "triecube, ms",
      "DuckDB, ms",
      "Lead",
      "Two threads over one",
      "Memory, MB",
      "Stall, ms",
      "Stop, ms",
    ],
    rows,
  });
}

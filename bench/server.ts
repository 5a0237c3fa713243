// `triecube serve` under many clients, beside DuckDB and PostgreSQL on the same cores.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import pg from "pg";
import { fileStore } from "../bindings/node/index.ts";
import { open } from "../src/database/index.ts";
import { startPostgres } from "../test/support/postgres.ts";
import { createDuckDb, duckRows, ENCODE_SQL, loadSql } from "./cubes/duckdb.ts";
import { buildStore, runProcess } from "./cubes/processes.ts";
import { randomQueries } from "./cubes/random-queries.ts";
import { comparable } from "./cubes/reference-queries.ts";
import { CACHE, figure, median, publish, sameAnswer, sampleLog, timeOnce, verdict, versionOf } from "./harness.ts";

type Rows = unknown[][];
type Ask = (sql: string) => Promise<Rows>;

const PASSWORD = "only-for-this-benchmark";
const BUDGET_MB = 1024;
const CONNECTIONS = 8;
const CROWD = { connections: 200, seconds: 60 };
/** PostgreSQL takes seconds for each, so it gets only the first queries. */
const POSTGRES_QUERIES = 24;

const [log, store, duckFile] = [sampleLog(), `${CACHE}/reference-store`, `${CACHE}/server.duckdb`];
const numberedCsv = `${CACHE}/numbered.csv`;

async function loadPeers(): Promise<string[]> {
  const { connection, close } = await createDuckDb(duckFile);
  await connection.run(`${loadSql(log)}; ${ENCODE_SQL}; copy numbered.events to '${numberedCsv}'`);
  const values: Record<string, string[]> = {};
  for (const column of ["country", "city", "platform", "channel", "event"]) {
    values[column] = comparable(await duckRows(connection, `select distinct ${column} from events`));
  }
  close();
  return randomQueries(200, values);
}

/** Each client takes the next query until `isOver`, by default after one pass. Gives queries a second. */
async function throughput(
  clients: Ask[],
  queries: string[],
  onAnswer: (sql: string, rows: Rows) => unknown,
  isOver = (asked: number): boolean => asked >= queries.length,
): Promise<number> {
  let asked = 0;
  const work = async (ask: Ask): Promise<void> => {
    while (!isOver(asked)) {
      const sql = queries[asked++ % queries.length];
      onAnswer(sql, await ask(sql));
    }
  };
  const { ms } = await timeOnce(() => Promise.all(clients.map(work)));
  return (1000 * asked) / ms;
}

async function withConnections<Result>(
  port: number,
  count: number,
  use: (clients: Ask[]) => Promise<Result>,
): Promise<Result> {
  const types = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig;
  const clients = Array.from(
    { length: count },
    () => new pg.Client({ host: "127.0.0.1", port, user: "postgres", password: PASSWORD, types }),
  );
  await Promise.all(clients.map((client) => client.connect()));
  try {
    return await use(clients.map((client) => async (text) => (await client.query({ text, rowMode: "array" })).rows));
  } finally {
    await Promise.all(clients.map((client) => client.end()));
  }
}

/** Times a pass over the queries, and checks its answers once the clock has stopped. */
async function checkedPass(clients: Ask[], queries: string[], expected: Map<string, string[]>): Promise<number> {
  const answers = new Map<string, Rows>();
  const rate = await throughput(clients, queries, (sql, rows) => answers.set(sql, rows));
  for (const [sql, rows] of answers) {
    if (expected.has(sql)) sameAnswer(sql, comparable(rows), expected.get(sql));
    else expected.set(sql, comparable(rows));
  }
  return rate;
}

async function duckdbRate(queries: string[], expected: Map<string, string[]>): Promise<number> {
  const instance = await DuckDBInstance.create(duckFile, { threads: "2" });
  const connections = await Promise.all(Array.from({ length: CONNECTIONS }, () => instance.connect()));
  for (const connection of connections) await connection.run("use numbered");
  const clients = connections.map((connection) => (sql: string) => duckRows(connection, sql));
  await checkedPass(clients, queries.slice(0, POSTGRES_QUERIES), expected);
  const rate = await checkedPass(clients, queries, expected);
  for (const connection of connections) connection.closeSync();
  instance.closeSync();
  return rate;
}

async function postgresRate(
  queries: string[],
  expected: Map<string, string[]>,
): Promise<{ rate: number; version: string }> {
  const { port, env, psql, stop } = await startPostgres(PASSWORD, [
    "shared_buffers=2GB",
    "work_mem=512MB",
    "wal_level=minimal",
    "max_wal_senders=0",
  ]);
  try {
    Object.assign(process.env, env);
    const columns =
      "dt date, user_id int, device_id int, country text, city text, platform text, channel text, event text, amount numeric";
    const load = [`create unlogged table events (${columns})`, `\\copy events from '${numberedCsv}' csv header`];
    const tune = ["create index on events using brin (dt)", "vacuum (freeze, analyze) events", "show server_version"];
    const { output } = runProcess(psql, [
      "-XAtq",
      "-v",
      "ON_ERROR_STOP=1",
      ...[...load, ...tune].flatMap((sql) => ["-c", sql]),
    ]);
    const rate = await withConnections(port, CONNECTIONS, (clients) => checkedPass(clients, queries, expected));
    return { rate, version: output.trim().split(" ")[0] };
  } finally {
    await stop();
  }
}

/** The median milliseconds of a small query through the server, less those through the API. */
async function addedMs([ask]: Ask[]): Promise<number> {
  const db = await open(fileStore(store));
  const [served, direct]: number[][] = [[], []];
  for (let i = 0; i < 4000; i++) {
    const sql = `select count(distinct user_id) from events where dt = '2026-01-${10 + (i % 20)}'`;
    served.push((await timeOnce(() => ask(sql))).ms);
    direct.push((await timeOnce(() => db.query(sql))).ms);
  }
  return median(served) - median(direct);
}

/** A sum that does not depend on the order of rows, and is quick enough to take of every answer. */
function checksum(lines: string[]): number {
  let sum = 0;
  for (const line of lines) {
    let hash = 0;
    for (let i = 0; i < line.length; i++) hash = Math.imul(hash ^ line.charCodeAt(i), 0x01000193);
    sum = (sum + hash) | 0;
  }
  return sum;
}

function crowd(clients: Ask[], queries: string[], expected: Map<string, string[]>): Promise<number> {
  const sums = new Map([...expected].map(([sql, lines]) => [sql, checksum(lines)]));
  const end = performance.now() + CROWD.seconds * 1000;
  const check = (sql: string, rows: Rows): void =>
    sameAnswer(sql, checksum(rows.map((row) => row.join("|"))), sums.get(sql));
  return throughput(clients, queries, check, () => performance.now() > end);
}

async function serverFigures(queries: string[], expected: Map<string, string[]>) {
  const args = ["dist/cli.js", "serve", store, "--port", "0", "--http-port", "0", "--memory", `${BUDGET_MB}MB`];
  const server = spawn(process.execPath, args, { env: { ...process.env, TRIECUBE_PASSWORD: PASSWORD } });
  try {
    const port = Number(/:(\d+)\//.exec((await once(server.stdout, "data"))[0])?.[1]);
    const [all, first] = await withConnections(port, CONNECTIONS, async (clients) => {
      const typical = async (some: string[]): Promise<number> => {
        const rates: number[] = [];
        while (rates.length < 5) rates.push(await checkedPass(clients, some, expected));
        return median(rates);
      };
      return [await typical(queries), await typical(queries.slice(0, POSTGRES_QUERIES))];
    });
    const added = await withConnections(port, 1, addedMs);
    const crowded = await withConnections(port, CROWD.connections, (clients) => crowd(clients, queries, expected));
    const megabytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) / 1024;
    return { all, first, added, crowded, megabytes };
  } finally {
    server.kill();
  }
}

buildStore(store, log);
const queries = await loadPeers();
const expected = new Map<string, string[]>();
const duckdb = await duckdbRate(queries, expected);
const ours = await serverFigures(queries, expected);
const postgres = await postgresRate(queries.slice(0, POSTGRES_QUERIES), expected);
const within = (value: number, limit: number, unit: string): string =>
  verdict(value, limit, true).replaceAll("×", ` ${unit}`);

publish({
  title: "The server",
  method:
    `\`npm run bench -- server\`. Queries a second, as ${CONNECTIONS} connections ask the random queries on the reference log. ` +
    "The client is node-postgres, on the same cores. Both peers have integer ids, and DuckDB runs inside the client, with no protocol. " +
    `The protocol adds ${within(ours.added, 0.5, "ms")} to a small query. ${CROWD.connections} connections got ` +
    `${figure(ours.crowded)} answers a second for ${CROWD.seconds} seconds, all of them right, and the server's memory peaked at ` +
    `${within(ours.megabytes, BUDGET_MB, "MB")} with a budget of 1 GB.`,
  columns: ["Peer", "Queries", "triecube", "Peer", "Lead"],
  rows: [
    [`DuckDB ${versionOf("@duckdb/node-api")}`, queries.length, ours.all, duckdb, verdict(ours.all / duckdb, 10)],
    [
      `PostgreSQL ${postgres.version}`,
      POSTGRES_QUERIES,
      ours.first,
      postgres.rate,
      verdict(ours.first / postgres.rate, 100),
    ],
  ],
});

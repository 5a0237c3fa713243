// Whole processes: the command line as built in dist/, and DuckDB from Node.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { median } from "../harness.ts";

export interface Finished {
  ms: number;
  output: string;
  /** Peak resident memory, worker threads included. */
  megabytes: number;
}

const REPORT_MEMORY =
  'data:text/javascript,import { isMainThread } from "node:worker_threads"; if (isMainThread)' +
  ' process.on("exit", () => console.error("\\npeak", process.resourceUsage().maxRSS))';

export function runProcess(program: string, args: string[]): Finished {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  const ms = performance.now() - start;
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
  return { ms, output: stdout, megabytes: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 };
}

/** Runs Node. Measuring memory costs a few milliseconds, so short runs go without. */
export function node(args: string[], { memory = false } = {}): Finished {
  return runProcess(process.execPath, memory ? ["--import", REPORT_MEMORY, ...args] : args);
}

export function triecube(args: string[], options?: { memory: boolean }): Finished {
  return node(["dist/cli.js", ...args], options);
}

/** Builds a new store. */
export function buildStore(store: string, file: string, ...options: string[]): Finished {
  rmSync(store, { recursive: true, force: true });
  return triecube(["build", store, file, ...options], { memory: true });
}

export function queryRows(target: string, sql: string): Finished & { rows: object[] } {
  const finished = triecube(["query", target, sql, "--format", "json"]);
  return { ...finished, rows: JSON.parse(finished.output) };
}

/** Runs SQL in a new process with DuckDB on two threads, and prints the last statement's rows. */
export function duckdbProcess(database: string, sql: string, options?: { memory: boolean }): Finished {
  for (const file of [database, `${database}.wal`]) rmSync(file, { force: true });
  const program = `
    import { DuckDBInstance } from "@duckdb/node-api";
    const connection = await (await DuckDBInstance.create(process.argv[1], { threads: "2" })).connect();
    console.log(JSON.stringify((await connection.runAndReadAll(process.argv[2])).getRowsJson()));`;
  return node(["--input-type=module", "-e", program, database, sql], options);
}

export function medianRun<Run extends { ms: number }>(all: Run[]): Run {
  const middle = median(all.map(({ ms }) => ms));
  return all.find(({ ms }) => ms === middle) as Run;
}

/** The run of median time. */
export function typical<Run extends { ms: number }>(runs: number, run: () => Run): Run {
  return medianRun(Array.from({ length: runs }, run));
}

export function folderMegabytes(folder: string): number {
  const sizes = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, String(name))));
  return sizes.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0) / 2 ** 20;
}

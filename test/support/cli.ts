import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const DIST = process.env.TRIECUBE_DIST ?? fileURLToPath(new URL("../../dist", import.meta.url));

/** The built command line. `npm test` builds it first. */
export const CLI = resolve(DIST, "cli.js");

/** Starts the command line. The promise has the process as `child`, and never rejects. */
export function triecube(args, { input = "", cwd = undefined } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  const ended = new Promise((done) => child.on("close", (status, signal) => done({ status, signal, ...output })));
  return Object.assign(ended, { child });
}

/** Runs a command that must succeed. */
export async function succeed(args, options) {
  const result = await triecube(args, options);
  if (result.status !== 0) throw new Error(`triecube ${args.join(" ")} failed: ${result.stderr}`);
  return result;
}

/** The rows that a query prints. */
export async function queryRows(place, sql, options) {
  return JSON.parse((await succeed(["query", place, sql, "--format", "json"], options)).stdout);
}

/** Writes a file into a folder, and gives its path. */
export function writeIn(folder, name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

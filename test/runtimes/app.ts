// A user's project, with the packed package installed in it.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeSampleLog } from "../../bindings/node/sample-log.ts";
import { run } from "./tools.ts";

export async function installInto(folder, specifier) {
  writeFileSync(`${folder}/package.json`, '{ "private": true, "type": "module" }');
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", specifier], folder);
}

export function inApp(path = "") {
  if (!process.env.TRIECUBE_APP) throw new Error("Run this suite with `npm run test:runtimes`.");
  return join(process.env.TRIECUBE_APP, path);
}

export function writeInApp(path, content) {
  mkdirSync(dirname(inApp(path)), { recursive: true });
  writeFileSync(inApp(path), content);
  return inApp(path);
}

/** Writes a sample log, and reads its rows back as the oracle. */
export function logWithRows(path, options) {
  writeSampleLog(path, { days: 30, seed: 1, ...options });
  const [names, ...lines] = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return lines.map((fields) => Object.fromEntries(names.map((name, i) => [name, fields[i]])));
}

/** `[key, users]` for each key, in the order of the keys. */
export function usersBy(rows, keyOf) {
  const sets = new Map();
  for (const row of rows) sets.set(keyOf(row), (sets.get(keyOf(row)) ?? new Set()).add(row.user_id));
  return [...sets].map(([key, users]) => [key, users.size]).sort(([a], [b]) => (a < b ? -1 : 1));
}

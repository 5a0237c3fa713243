import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sampleEvents } from "../../src/sample/events.ts";
import { CLI, queryRows, succeed, writeIn } from "../support/cli.ts";
import { examplesIn, PAGES } from "./pages.ts";

const root = mkdtempSync(join(tmpdir(), "triecube-docs-"));
/** A reader's project: the files that the examples name, and a store of the first ten days. */
const project = join(root, "project");
afterAll(() => rmSync(root, { recursive: true }));

beforeAll(async () => {
  for (const folder of ["logs", "node_modules", "bin"]) mkdirSync(join(project, folder), { recursive: true });
  symlinkSync(resolve("."), join(project, "node_modules/triecube"));
  symlinkSync(CLI, join(project, "bin/triecube"));
  const log = Buffer.concat([...sampleEvents({ rows: 4000, users: 600, days: 20, seed: 1 })]).toString();
  const [header, ...lines] = log.trimEnd().split("\n");
  const days = (from, to) => [header, ...lines.filter((line) => line > from && line < to)].join("\n");
  writeIn(project, "first.csv", days("2026-01-01", "2026-01-11"));
  // Late rows, since a copy of held ones is refused.
  writeIn(project, "logs/2026-01-03.csv", days("2026-01-20", "2026-01-21").replaceAll("2026-01-20", "2026-01-03"));
  writeIn(project, "events.csv", days("2026-01-11", "2026-01-16"));
  writeIn(project, "events.csv.gz", gzipSync(days("2026-01-16", "2026-01-21")));
  const cities = [...new Set(lines.map((line) => line.split(",")[4]))];
  writeIn(project, "cities.csv", `name,region\n${cities.map((city) => `${city},${city[0]}\n`).join("")}`);
  writeIn(project, "ids.txt", "alice\nbob\n");
  writeIn(project, "history.sql", "select city, count(distinct user_id) from events group by 1;");
  const model = {
    name: "events",
    dimensions: ["country", "city", "platform", "event"],
    distinct: ["user_id"],
    lookups: [{ name: "cities", file: "cities.csv", on: { city: "name" }, derived: ["region"] }],
  };
  writeIn(project, "model.json", JSON.stringify(model));
  await succeed(["build", "store", "first.csv", "--model", "model.json"], { cwd: project });
});

/** Runs a program that must succeed, in a copy of the project. */
function runInCopy(program, ...args) {
  const cwd = mkdtempSync(join(root, "copy-"));
  cpSync(project, cwd, { recursive: true, verbatimSymlinks: true });
  const env = { ...process.env, PATH: `${cwd}/bin:${process.env.PATH}` };
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

const PRELUDE = `
  import assert from "node:assert/strict";
  const shows = (value, shown) => assert.deepEqual(ArrayBuffer.isView(value) ? [...value] : value, shown);`;
const OPEN_STORE = `
  const db = await (await import("triecube/cube")).open((await import("triecube/node")).fileStore("store"));`;
/** A statement followed by a comment that is its value. */
const SHOWN_VALUE = /^(?:console\.log\((.+)\)|(.+)); \/\/ (?:Uint32Array )?([[{"\d].*|true|false)$/gm;

test.each(examplesIn("js"))("the JavaScript at $place runs, and gives the values in its comments", ({ code }) => {
  const checked = code.replace(SHOWN_VALUE, (_, logged, value, shown) => `shows(${logged ?? value}, ${shown});`);
  const program = [PRELUDE, code.includes("const db") ? "" : OPEN_STORE, checked, 'console.log("done")'].join("\n");
  expect(runInCopy(process.execPath, "--input-type=module", "-e", program)).toMatch(/done\n$/);
});

/** These need a server, a cluster or the repository, and their own suites run them. */
const ELSEWHERE = /^(npm|bash|spark-submit) |^triecube (ui|serve)|(s3|kafka):\/\//;
const scripts = examplesIn("sh")
  .map(({ place, code }) => ({
    place,
    lines: code.split(/(?<!\\)\n/).filter((line) => line && !ELSEWHERE.test(line)),
  }))
  .filter(({ lines }) => lines.length > 0);

test.each(scripts)("the commands at $place succeed", ({ lines }) => {
  expect(runInCopy("bash", "-eo", "pipefail", "-c", [...lines, "echo done"].join("\n"))).toMatch(/done\n$/);
});

test.each(examplesIn("sql"))("the SQL at $place is answered", async ({ code }) => {
  const sql = /^(select|with)/.test(code) ? code : `select ${code.trim().replaceAll("\n", ", ")} from events`;
  expect(await queryRows(join(project, "store"), sql)).not.toHaveLength(0);
});

test.each(examplesIn("json", "jsonc").filter(({ code }) => /^ {2}"name"/m.test(code)))(
  "the model at $place builds",
  async ({ code }) => {
    const folder = mkdtempSync(join(root, "model-"));
    cpSync(join(project, "cities.csv"), join(folder, "cities.csv"));
    const log = readFileSync(join(project, "events.csv"), "utf8");
    writeIn(
      folder,
      "events.csv",
      code.includes('"ts"') ? log.replace("dt", "ts").replace(/^[\d-]{10}/gm, "$& 09:30") : log,
    );
    await succeed(["build", "store", "events.csv", "--model", writeIn(folder, "model.json", code)], { cwd: folder });
    const [{ n }] = await queryRows(join(folder, "store"), "select count(*) as n from events");
    expect(n).toBe(log.split("\n").length - 1);
  },
);

test.each(PAGES)("the links of %s lead to files", (page) => {
  const links = Array.from(readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]+)/g), ([, link]) => link);
  expect(links.filter((link) => !existsSync(join(dirname(page), link)))).toEqual([]);
});

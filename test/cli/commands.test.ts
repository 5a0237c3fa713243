import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { queryRows, succeed, triecube, writeIn } from "../support/cli.ts";
import { dayName, LOG_MODEL, rowsOfDay, rowsOfDays, SUMMARY_SQL, summaryOf, toCsv } from "../support/daily-log.ts";
import { temporaryFolder } from "../support/stores.ts";

const ROWS = rowsOfDays(0, 2);

/** A folder with events.csv, and a way to run commands in it. */
function workplace() {
  const cwd = temporaryFolder();
  writeIn(cwd, "events.csv", toCsv(ROWS));
  return { cwd, run: (...args) => succeed(args, { cwd }), summary: (place) => queryRows(place, SUMMARY_SQL, { cwd }) };
}

test("a file, a folder and standard input are queried with no store", async () => {
  const { cwd, summary } = workplace();
  expect([await summary("events.csv"), await summary(".")]).toEqual([summaryOf(ROWS), summaryOf(ROWS)]);
  const args = [
    "query",
    "-",
    "-- Germans\nselect count(*) as n from log where country = $1",
    "--table",
    "log",
    "--param",
    "DE",
    "-f",
    "csv",
  ];
  const { stdout } = await succeed(args, { input: toCsv(ROWS) });
  expect(stdout).toBe(`n\n${ROWS.filter(({ country }) => country === "DE").length}\n`);
  expect(readdirSync(cwd)).toEqual(["events.csv"]);
});

test("the life of a store", async () => {
  const { cwd, run, summary } = workplace();
  expect(JSON.parse((await run("init", "events.csv")).stdout)).toEqual(LOG_MODEL);
  expect(await run("build", "store", "events.csv")).toMatchObject({
    stdout: "",
    stderr: expect.stringMatching(/"distinct": \["user_id"\][\s\S]*Built 60 rows.*rows\/s/),
  });
  expect((await run("build", "store", "events.csv", "--append")).stderr).toBe(
    "Skipped events.csv: the cube already holds its content.\n",
  );
  await succeed(["build", "store", "-"], { cwd, input: toCsv(rowsOfDay(30)) });
  expect((await run("drop", "store", dayName(1))).stdout).toContain("Dropped 20 rows");
  expect((await run("restore", "store")).stdout).toContain("Restored 20 rows");
  expect((await run("merge", "store")).stdout).toContain("into 1.");
  expect((await run("vacuum", "store", "--keep", "0")).stdout).toMatch(/Removed [1-9]/);
  expect((await run("verify", "store")).stdout).toContain("is sound");
  expect((await run("explain", "store", "select count(distinct user_id) from events", "--analyze")).stdout).toContain(
    `${dayName(0)}..${dayName(30)}`,
  );
  expect((await run("info", "store")).stdout).toMatch(/Cube events: 80 rows[\s\S]*cuboid[\s\S]*user_id +text/);
  expect(JSON.parse((await run("info", "store", "--format", "json")).stdout).cubes).toMatchObject([
    { model: LOG_MODEL, rows: 80 },
  ]);
  await run("publish", "store", "site");
  expect(await summary("site")).toEqual(summaryOf([...ROWS, ...rowsOfDay(30)]));
});

test("a model file may have comments, and names its lookups' files from its own folder", async () => {
  const { cwd, run } = workplace();
  mkdirSync(join(cwd, "models"));
  writeIn(cwd, "models/countries.csv", "code,continent\nDE,Europe\nFR,Europe\nUS,America\n");
  const lookup = '{ "name": "countries", "file": "countries.csv", "on": { "country": "code" } }';
  writeIn(cwd, "models/m.json", `{ "name": "a//b", // the table\n "lookups": [${lookup}], /* last */ }`);
  await run("build", "store", "events.csv", "--model", "models/m.json");
  expect(await queryRows("store", `select count(*) as n from "a//b" where continent = 'America'`, { cwd })).toEqual([
    { n: ROWS.filter(({ country }) => country === "US").length },
  ]);
});

test("tolerated bad rows are counted and written out", async () => {
  const { cwd, run, summary } = workplace();
  writeIn(cwd, "events.csv", `${toCsv(ROWS)}ragged,row\n`);
  const { stderr } = await run("build", "store", "events.csv", "--max-bad-rows", "1");
  const [, file] = /Left out 1 bad row, written to (.*):/.exec(stderr);
  expect(JSON.parse(readFileSync(join(cwd, file), "utf8"))).toMatchObject({
    file: "events.csv",
    line: 62,
    row: "ragged,row",
  });
  expect(await summary("store")).toEqual(summaryOf(ROWS));
  writeIn(cwd, "events.csv", toCsv(ROWS));
  await run("query", "events.csv", SUMMARY_SQL, "--bad-rows", file);
  expect(readFileSync(join(cwd, file), "utf8")).toBe("");
});

test("dict adds, encodes, decodes and exports", async () => {
  const cwd = temporaryFolder();
  const dict = async (command, input, ...flags) =>
    (await succeed(["dict", command, "store", "users", ...flags], { cwd, input })).stdout;
  await dict("add", "pear\r\nfig\npear\n");
  await dict("add", "apple\nfig");
  expect(JSON.parse(await dict("encode", "apple\nplum\n", "-f", "json"))).toEqual([
    { value: "apple", id: 2 },
    { value: "plum", id: null },
  ]);
  expect(await dict("decode", "1\n0\n", "-f", "csv")).toBe("value,id\npear,1\nfig,0\n");
  expect((await dict("export", "")).split("\n").sort()).toEqual(["", "apple,2", "fig,0", "pear,1", "value,id"]);
  expect((await triecube(["dict", "decode", "store", "users"], { cwd, input: "1\nx\n" })).stderr).toContain(
    'line 2: "x" is no id',
  );
  expect((await triecube(["dict", "export", "store", "user"], { cwd })).stderr).toContain('Did you mean "users"?');
});

test.each([
  [["build", "store", "missing.csv"], "missing.csv"],
  [["build", "events.csv", "events.csv"], "events.csv is a file"],
  [["build", "evnts.csv", "events.csv"], "evnts.csv is named like a file"],
  [["build", "store", "--bad-rows", "events.csv", "events.csv"], "would overwrite events.csv"],
  [["build", "store", "events.csv", "--model", "m.json"], "There is no file m.json"],
  [["info", "events.csv"], "triecube build ./store events.csv"],
  [["build", "store", "events.csv", "--distinct", "usr_id"], 'Did you mean "user_id"?'],
  [["build", "store", "events.csv", "--model", "events.csv"], "is not valid JSON"],
  [["build", "store", "events.csv", "--memory", "lots"], "such as 512MB"],
  [["build", "store", "events.csv", "--append", "--replace", "all"], "cannot be used with"],
  [["query", "store", "select 1"], "There is no store at store"],
  [["query", "events.csv", "select contry from events group by 1"], 'Did you mean "country"?'],
  [["query", "events.csv", "selec 1"], "Syntax error"],
  [["query", "events.csv", "select 1 from my-log", "--table", "my-log"], 'as "my-log"'],
  [["build", "store", "http://localhost/events.csv"], "Download it first"],
  [["qeury"], "Did you mean query?"],
])("%j fails with a short message, and makes no store", async (args, message) => {
  const { cwd } = workplace();
  const { status, stdout, stderr } = await triecube(args, { cwd });
  expect([status, stdout, stderr]).toEqual([1, "", expect.stringContaining(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(join(cwd, "store"))).toBe(false);
});

test("help lists the commands", async () => {
  const { stdout } = await succeed(["--help"]);
  for (const name of "query explain build init info verify merge drop restore vacuum publish dict".split(" ")) {
    expect(stdout).toMatch(new RegExp(`^  ${name} `, "m"));
  }
});

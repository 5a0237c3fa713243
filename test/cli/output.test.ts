import { parse } from "node:path";
import { expect, test } from "vitest";
import { describeProgress } from "../../bindings/node/cli/output/progress.ts";
import { queryRows, succeed, triecube, writeIn } from "../support/cli.ts";
import { temporaryFolder } from "../support/stores.ts";

const TEXTS = [
  null,
  "",
  " padded ",
  "\\N",
  "=1+1",
  "+1",
  "-5",
  "-x",
  "@sum",
  "a,b",
  'say "hi"',
  "two\nlines",
  "\u001b[2J",
  "\u009b1m",
  "你好",
];
const SQL = "select n, text from t group by 1, 2 order by 1";

const jsonLines = (rows) => writeIn(temporaryFolder(), "t.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
const ROWS = TEXTS.map((text, n) => ({ n, text }));

test("a table lines up wide characters and decimal points", async () => {
  const file = jsonLines([
    { city: "北京", amount: 1.5 },
    { city: "Bonn", amount: 120.25 },
    { city: null, amount: -3 },
  ]);
  const sql = "select city as 城市名, sum(amount)::decimal(9,2) as total, count(*) from t group by 1 order by 1";
  expect((await succeed(["query", file, sql])).stdout.split("\n")).toEqual([
    "城市名   total  count",
    "------  ------  -----",
    "Bonn    120.25      1",
    "北京      1.50      1",
    "NULL     -3.00      1",
    "",
  ]);
});

test("JSON and raw CSV carry any text there and back", async () => {
  const file = jsonLines(ROWS);
  expect(await queryRows(file, SQL)).toEqual(ROWS);
  const { stdout } = await succeed(["query", file, SQL, "--format", "csv", "--raw"]);
  expect(await queryRows(writeIn(parse(file).dir, "t.csv", stdout), SQL)).toEqual(ROWS);
});

test("JSON spells as strings the numbers that a parser would round or refuse", async () => {
  const sql = 'select 9007199254740993 as big, \'NaN\'::float8 as nan, 1 as "2", 0.1 as "1" from t limit 1';
  const { stdout } = await succeed(["query", jsonLines(ROWS), sql, "--format", "json"]);
  expect(stdout).toBe('[\n{"big":"9007199254740993","nan":"NaN","2":1,"1":0.1}\n]\n');
});

test("by default no format holds an escape, and CSV holds no formula", async () => {
  const file = jsonLines(ROWS);
  const sql = 'select n - 1 as "=n", text from t group by 1, 2 order by 1';
  const [table, json, csv] = await Promise.all(
    ["table", "json", "csv"].map((format) => succeed(["query", file, sql, "-f", format])),
  );
  for (const { stdout } of [table, json, csv]) expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(table.stdout.trimEnd().split("\n")).toHaveLength(2 + ROWS.length);
  expect(csv.stdout.split("\n")).toEqual(
    expect.arrayContaining(["'=n,text", "-1,", "3,'=1+1", "4,'+1", "5,-5", "6,'-x", "7,'@sum"]),
  );
  expect(csv.stderr).toContain("Add --raw");
});

test("an error message holds no escape from the data", async () => {
  const file = writeIn(temporaryFolder(), "t.csv", "a\u009b2J,b\n1,2\n");
  const { status, stderr } = await triecube(["init", file, "--distinct", "zzzzzzzz"]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("a\\u009b2J")]);
});

test("a reader that stops early is no failure", async () => {
  const file = jsonLines(Array.from({ length: 50_000 }, (_, n) => ({ n, text: "some text" })));
  const running = triecube(["query", file, SQL]);
  running.child.stdout.once("data", () => running.child.stdout.destroy());
  expect(await running).toMatchObject({ status: 0, stderr: "" });
});

test("progress shows the share that is done and rows a second", () => {
  const reading = { phase: "read", rows: 3_000_000, bytes: 25, totalBytes: 100 };
  expect(describeProgress(reading, 2)).toBe("Reading   [#####...............]  25%  3,000,000 rows, 1,500,000 rows/s");
  expect(describeProgress({ ...reading, totalBytes: undefined }, 2)).toBe("Reading   3,000,000 rows, 1,500,000 rows/s");
});

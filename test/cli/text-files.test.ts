import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { queryRows, succeed, triecube, writeIn } from "../support/cli.ts";
import { temporaryFolder } from "../support/stores.ts";

/** As Windows PowerShell's `>` saves text. */
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

function workplace() {
  const cwd = temporaryFolder();
  writeIn(cwd, "events.csv", "dt,user_id,city\n2026-01-01,a,Köln\n2026-01-01,b,Bonn\n2026-01-02,b,Bonn\n");
  return { cwd, run: (...args) => succeed(args, { cwd }), fail: (...args) => triecube(args, { cwd }) };
}

test("a model and a history may be UTF-16, and no invalid byte is guessed at", async () => {
  const { cwd, run, fail } = workplace();
  const model = `{ "name": "events",\n"where": "city <> 'Köln'" }`;
  writeIn(cwd, "model.json", Buffer.from(model, "latin1"));
  const { stderr } = await fail("build", "store", "events.csv", "--model", "model.json");
  expect(stderr).toContain("model.json, line 2: It has bytes that are not UTF-8");
  writeIn(cwd, "model.json", utf16(model));
  await run("build", "store", "events.csv", "--model", "model.json");
  expect(await queryRows("store", "select count(*) as n from events", { cwd })).toEqual([{ n: 2 }]);

  const sql = "select count(distinct user_id) from events";
  for (const history of [utf16(`${sql};\r\n${sql}`), `${JSON.stringify({ sql })}\r\n\r\n`.repeat(2)]) {
    writeIn(cwd, "history", history);
    expect(JSON.parse((await run("advise", "store", "history", "-f", "json")).stdout).queries).toBe(2);
  }
});

test("dict takes any line ends, passes over blank lines, and names a line that is wrong", async () => {
  const { cwd, run, fail } = workplace();
  for (const content of ["a\rzoë\r", "\ufeffa\r\n\r\n  \r\nzoë\r\n\r\n", utf16("a\r\nzoë"), "\n"]) {
    await run("dict", "add", "store", "users", writeIn(cwd, "values", content));
  }
  expect((await run("dict", "export", "store", "users")).stdout).toBe("value,id\na,0\nzoë,1\n");
  writeIn(cwd, "values", Buffer.from(`${"a\n".repeat(50_000)}zoë\n`, "latin1"));
  expect((await fail("dict", "add", "store", "users", "values")).stderr).toContain("line 50001: It has bytes");
  writeIn(cwd, "ids", " 1 \n\n2\n");
  expect((await fail("dict", "decode", "store", "users", "ids")).stderr).toContain('ids, line 3: "2" is no id');
});

test("--decimal-mark settles what a lookup leaves ambiguous, and nothing else of it", async () => {
  const { cwd, run, fail } = workplace();
  const lookups = [{ name: "cities", file: "cities.csv", on: { city: "name" } }];
  writeIn(cwd, "model.json", JSON.stringify({ name: "events", lookups }));
  const build = ["build", "store", "events.csv", "--model", "model.json", "--replace", "all"];
  const largest = async () => (await queryRows("store", "select max(size) as n from events", { cwd }))[0].n;
  writeIn(cwd, "cities.csv", 'name,size\nBonn,"330,000"\n');
  expect((await fail(...build)).stderr).toContain("Set --decimal-mark");
  await run(...build, "--decimal-mark", ".");
  expect(await largest()).toBe(330_000);
  writeIn(cwd, "cities.csv", "name,size\nBonn,1.5\n");
  await run(...build, "--decimal-mark", ",");
  expect(await largest()).toBe(1.5);
});

test("a query names the second copy of a file that it leaves out", async () => {
  const { cwd, run } = workplace();
  writeIn(cwd, "old.csv", readFileSync(join(cwd, "events.csv")));
  const count = ["query", ".", "select count(*) as n from t", "--table", "t", "-f", "csv"];
  expect(await run(...count)).toMatchObject({ stdout: "n\n3\n", stderr: expect.stringMatching(/Skipped .*old\.csv/) });
  expect(await run(...count, "--allow-repeats")).toMatchObject({ stdout: "n\n6\n", stderr: "" });
});

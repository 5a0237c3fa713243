import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { cubeOf, filtersOf, scanRows } from "../cube/rows/support.ts";
import { FIXTURE_DAYS, fixtureFile, fixtureRows, REGIONS } from "../support/fixture-rows.ts";

const FIXTURES = new URL("../fixtures/", import.meta.url);

const distinct = (rows, column) => [...new Set(rows.map((row) => row[column]).filter((value) => value !== null))];
const total = (rows, column) => rows.reduce((sum, row) => sum + row[column], 0);

async function storeOf(name) {
  const store = memoryStore();
  const files = JSON.parse(readFileSync(new URL(name, FIXTURES), "utf8"));
  for (const [path, text] of Object.entries(files)) await store.create(path, [Buffer.from(text, "base64")]);
  return store;
}

async function expectDays(db, days) {
  const all = Array.from({ length: days }, (_, day) => fixtureRows(day)).flat();
  const asian = all.filter(({ city, paid }) => REGIONS[city] === "Asia" && paid);
  const sql = `select count(*) as n, bitmap_to_array(bitmap_agg(user_id)) as users, bitmap_to_array(bitmap_agg(account)) as accounts,
    count(distinct device) as devices, sum(amount) as amount, sum(weight) as weight, sum(doubled) as doubled from events`;
  for (const [rows, filter] of [
    [all, ""],
    [asian, "where region = 'Asia' and paid"],
  ]) {
    const [row] = (await db.query(`${sql} ${filter}`)).rows;
    expect({ ...row, users: row.users.sort(), accounts: row.accounts.sort() }).toEqual({
      n: rows.length,
      users: distinct(rows, "user_id").sort(),
      accounts: distinct(rows, "account").sort(),
      devices: distinct(rows, "device").length,
      amount: total(rows, "amount"),
      weight: total(rows, "weight"),
      doubled: 2 * total(rows, "level"),
    });
  }
  const visits = "select count(distinct visit) as n from events where ts >= '2024-01-02 01:00' and ts < '2024-01-03'";
  expect((await db.query(visits)).rows).toEqual([{ n: 3 }]);
  await db.verify();
}

test.each(readdirSync(FIXTURES).filter((name) => /^format-\d+\.json$/.test(name)))(
  "the store of %s answers, and takes further days",
  async (name) => {
    const db = await open(await storeOf(name));
    await expectDays(db, FIXTURE_DAYS);
    const report = await db.build([fixtureFile(1), fixtureFile(FIXTURE_DAYS)], { append: true });
    expect(report.skipped).toEqual(["day-1.json"]);
    await db.merge();
    await expectDays(db, FIXTURE_DAYS + 1);
  },
);

test("the days of format 1 have no rows until they are loaded again, and later days have them", async () => {
  const store = await storeOf("format-1.json");
  const db = await open(store);
  await db.build(fixtureFile(FIXTURE_DAYS));
  await db.merge();
  const usersWhere = async (sql) =>
    scanRows(await cubeOf(store), ["user_id"], await filtersOf(await cubeOf(store), sql));
  expect(await usersWhere("ts >= '2024-01-10'")).toHaveLength(40);
  await expect(usersWhere("ts >= '2024-01-09 00:10'")).rejects.toThrow("--replace 2024-01-09");
  await db.build(fixtureFile(8), { replace: "2024-01-09" });
  expect(await usersWhere("ts >= '2024-01-09 00:10'")).toHaveLength(80);
  await expectDays(db, FIXTURE_DAYS + 1);
});

test("the rows of format 2 come back whole", async () => {
  const columns = ["user_id", "account", "device", "visit", "city", "paid", "level", "weight"];
  const found = await scanRows(await cubeOf(await storeOf("format-2.json")), ["ts", "token", "amount", ...columns]);
  const expected = Array.from({ length: FIXTURE_DAYS }, (_, day) => fixtureRows(day))
    .flat()
    .map((row) => [
      Date.parse(`${row.ts.replace(" ", "T")}+01:00`) * 1000,
      row.user_id && `${row.user_id}-0000000000`,
      row.amount * 100,
      ...columns.map((name) => row[name]),
    ]);
  const lines = (rows) =>
    rows
      .map((row) => JSON.stringify(row))
      .sort()
      .join("\n");
  expect(lines(found)).toBe(lines(expected));
});

test("a day of format 1 is not appended again in another order, but its late rows are", async () => {
  const db = await open(await storeOf("format-1.json"));
  const append = (rows) => db.build(new File([JSON.stringify(rows)], "again.json"), { append: true });
  await expect(append(fixtureRows(2).toReversed())).rejects.toThrow("rows of day-2.json");
  await expectDays(db, FIXTURE_DAYS);
  expect((await append(fixtureRows(2).map((row) => ({ ...row, user_id: `late-${row.user_id}` })))).rows).toBe(40);
});

test("a day of format 1 refuses a part of its rows, and takes late ones", async () => {
  const db = await open(await storeOf("format-1.json"));
  const file = (rows) => new File([JSON.stringify(rows)], "part.json");
  const part = fixtureRows(0).slice(1000, 1100);
  await expect(db.build(file(part), { append: true })).rejects.toMatchObject({ code: "OVERLAP" });
  const late = part.map((row, i) => (i < 5 ? row : { ...row, user_id: `late-${i}` }));
  expect(await db.build(file(late), { append: true })).toMatchObject({ rows: 100 });
});

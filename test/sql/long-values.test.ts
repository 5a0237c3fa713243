// Lists and text that would outgrow the memory budget take another plan.
import { DuckDBInstance } from "@duckdb/node-api";
import { beforeAll, expect, test, vi } from "vitest";
import { readRange } from "../../src/cube/scan/value-ranges.ts";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";

vi.mock("../../src/cube/scan/value-ranges.ts", { spy: true });

const ROWS = Array.from({ length: 6000 }, (_, i) => ({
  dt: `2026-01-0${1 + (i % 3)}`,
  user_id: i % 50 === 0 ? null : `k${i % 4000}`,
  page: i % 70 === 0 ? null : `k${(7 * i) % 5000}`,
  city: `c${i % 5}`,
  amount: i % 100,
}));
const MODEL = { name: "events", time: "dt", dimensions: ["page", "city"], distinct: ["user_id"], measures: ["amount"] };
const [stores, duck] = [[memoryStore(), memoryStore()], await (await DuckDBInstance.create()).connect()];

beforeAll(async () => {
  for (const [i, store] of stores.entries())
    await (await open(store)).build(ROWS, { model: { ...MODEL, rows: i === 0 } });
  const tuples = ROWS.map((row) => Object.values(row).map((value) => (value === null ? "null" : `'${value}'`)));
  await duck.run(`create table events (dt date, user_id text, page text, city text, amount int);
    insert into events values (${tuples.join("), (")})`);
});

const lines = (rows) => rows.map((row) => Object.values(row).join()).sort();
const expected = async (sql) => lines((await duck.runAndReadAll(sql)).getRowsJson());

test.each([
  "select city, count(*), count(distinct user_id) from events where page in (select page from events where city < 'c3') group by 1",
  "select count(distinct user_id) from events where user_id in (select page from events)",
  "select count(distinct user_id) from events where user_id not in (select page from events where page is not null)",
  "select page not in (select page from events where city < 'c4'), sum(amount) from events group by 1",
])("a list that outgrows its share of the budget becomes a join: %s", async (sql) => {
  for (const store of stores) {
    for (const [memory, isJoined] of [
      [2 ** 30, false],
      [2 ** 21, true],
    ]) {
      const db = await open(store, { memory });
      expect(lines((await db.query(sql)).rows)).toEqual(await expected(sql));
      expect(/join/i.test((await db.plan(sql, [], { analyze: true })).text)).toBe(isJoined);
    }
  }
});

test("long text is made once for the rows that are alike", async () => {
  const sql = `select dt, count(distinct lpad(city, 3000, 'x')), count(*), sum(length(repeat(city, 500)))
    from events where amount > 5 group by 1`;
  const db = await open(stores[0]);
  expect(lines((await db.query(sql)).rows)).toEqual(await expected(sql));
  expect((await db.plan(sql, [], { analyze: true })).text).toMatch(/lpad.*\n\s*Aggregate: .*\(15 rows/);
});

test("a dimension whose values outgrow the budget is grouped in ranges of them", async () => {
  const pages = Array.from({ length: 330_000 }, (_, i) => (i % 1000 === 0 ? null : `/é${(i * 7919) % 300_007}?`));
  const rows = pages.map((page, i) => ({ dt: `2026-0${1 + (i % 3)}-01`, user_id: i % 7, page }));
  const users = new Map();
  for (const { page, user_id } of rows) users.set(page, (users.get(page) ?? new Set()).add(user_id));
  const store = memoryStore();
  const model = { name: "events", time: "dt", dimensions: ["page"], distinct: ["user_id"], rows: false };
  for (const month of [0, 1, 2])
    await (await open(store)).build(
      rows.filter((_, i) => i % 3 === month),
      { model },
    );
  const sql = "select page, count(distinct user_id) from events group by 1";
  for (const memory of [2 ** 24, 2 ** 30]) {
    readRange.mockClear();
    const db = await open(store, { memory });
    const found = (await db.query(sql)).rows;
    expect(found.length).toBe(users.size);
    expect(new Set(found.map(({ page }) => page)).size).toBe(users.size);
    expect(found.filter(({ page, count }) => users.get(page).size !== count)).toEqual([]);
    expect(readRange.mock.calls.length > 2).toBe(memory < 2 ** 30);
  }
}, 30_000);

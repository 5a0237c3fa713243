import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { dayName, LOG_MODEL, membersOf, rowsOfDay, rowsOfDays, summary, summaryOf } from "../support/daily-log.ts";
import { countingStore } from "../support/stores.ts";

async function loadDaily(days, model = LOG_MODEL, db = undefined) {
  db ??= await open();
  for (let day = 0; day < days; day++) await db.build(rowsOfDay(day), { model });
  return db;
}

/** How many days of 20 rows each segment has. */
const daysBySegment = async (db) => (await db.info()).cubes[0].segments.map(({ rows }) => rows / 20);

test("daily loads merge into weeks and four weeks, and no answer changes", async () => {
  const db = await loadDaily(37);
  expect(await daysBySegment(db)).toEqual([28, 7, 1, 1]);
  expect(await summary(db)).toEqual(summaryOf(rowsOfDays(0, 36)));

  const corrected = rowsOfDay(10, { seed: 1 });
  await db.build(corrected, { replace: dayName(10) });
  await db.drop(dayName(30));
  expect(await db.merge()).toMatchObject({ after: 1 });
  expect(await summary(db)).toEqual(
    summaryOf([...rowsOfDays(0, 9), ...corrected, ...rowsOfDays(11, 29), ...rowsOfDays(31, 36)]),
  );
});

test("the model sets the spans and a recent range that is left alone", async () => {
  expect(await daysBySegment(await loadDaily(15, { ...LOG_MODEL, merge: { recentDays: 2 } }))).toEqual([
    7,
    ...Array(8).fill(1),
  ]);
  expect(await daysBySegment(await loadDaily(8, { ...LOG_MODEL, merge: { spans: [] } }))).toHaveLength(8);
});

test("loads that each carry a late row and a misdated one still merge", async () => {
  const db = await open();
  const rows = [];
  for (let day = 0; day < 28; day++) {
    const load = [...rowsOfDay(day), ...rowsOfDay(day - 40, { rows: 1 }), { ...rowsOfDay(day)[0], dt: "2099-01-01" }];
    await db.build(load, { model: LOG_MODEL, append: true });
    rows.push(...load);
  }
  expect((await daysBySegment(db)).length).toBeLessThan(8);
  expect(await summary(db)).toEqual(summaryOf(rows));
});

test("a merge keeps to its range and to the memory budget", async () => {
  const store = memoryStore();
  const db = await loadDaily(6, LOG_MODEL, await open(store));
  await db.merge({ days: `${dayName(0)}..${dayName(1)}` });
  expect(await daysBySegment(db)).toEqual([2, 1, 1, 1, 1]);
  await (await open(store, { memory: 10_000 })).merge();
  expect(await daysBySegment(db)).toEqual([3, 3]);
});

test("a cube with no time column does not pile up segments", async () => {
  const db = await open();
  const model = { ...LOG_MODEL, time: null, dimensions: ["dt", "country"] };
  for (let day = 0; day < 20; day++) await db.build(rowsOfDay(day), { model, append: true });
  expect((await daysBySegment(db)).length).toBeLessThan(8);
  expect(await summary(db)).toEqual(summaryOf(rowsOfDays(0, 19)));
});

test("monthly users over three years of daily loads take at most 50 requests, cold", async () => {
  const store = memoryStore();
  await loadDaily(1096, LOG_MODEL, await open(store));
  const counting = countingStore(store);
  const sql =
    "select date_trunc('month', dt)::date as month, count(distinct user_id) as users from events group by 1 order by 1";
  const { rows } = await (await open(counting)).query(sql);
  const all = rowsOfDays(0, 1095);
  const months = [...new Set(all.map(({ dt }) => dt.slice(0, 7)))];
  const usersOf = (month) => membersOf(all.filter(({ dt }) => dt.startsWith(month))).length;
  expect(rows).toEqual(months.map((month) => ({ month: `${month}-01`, users: usersOf(month) })));
  expect(counting.requests.length).toBeLessThanOrEqual(50);
});

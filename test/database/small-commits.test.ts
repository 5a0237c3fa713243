import { afterEach, expect, test, vi } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { csvFile, dayName, LOG_MODEL, rowsOfDay, rowsOfDays, summary, summaryOf } from "../support/daily-log.ts";
import { countingStore, storedBytes } from "../support/stores.ts";

const APPEND = { model: LOG_MODEL, append: true };
/** The same store, as if it were on a disk. */
const onDisk = (store) => ({ ...store, location: "/store" });
afterEach(vi.useRealTimers);

async function appendMany(db, count, day, first = 0) {
  const loads = Array.from({ length: count }, (_, i) => rowsOfDay(day, { seed: first + i + 1 }));
  for (const [i, rows] of loads.entries())
    await db.build(csvFile(rows, `${first + i}.csv`), { ...APPEND, allowRepeats: true });
  return loads.flat();
}

test.each([0, 6])("many small loads of day %i cost alike, and leave few segments and little garbage", async (day) => {
  const store = countingStore(memoryStore());
  const db = await open(store);
  const [rows, written] = [[], []];
  for (let round = 0; round < 4; round++) {
    store.requests.length = 0;
    rows.push(...(await appendMany(db, 100, day, round * 100)));
    written.push(store.requests.reduce((sum, { operation, bytes }) => sum + (operation === "create" ? bytes : 0), 0));
  }
  expect(written[3]).toBeLessThan(1.5 * written[0]);
  expect((await db.info()).cubes[0].segments.length).toBeLessThan(14);
  expect(await storedBytes(store)).toBeLessThan(1_500_000);
  expect(await summary(await open(store))).toEqual(summaryOf(rows));
  await db.verify();
});

test("a drop and a replace can be undone for a day, however much follows", async () => {
  const store = onDisk(memoryStore());
  const db = await open(store);
  await db.build(rowsOfDays(0, 2), { model: LOG_MODEL });
  await db.drop(dayName(0));
  await db.build(rowsOfDay(1, { seed: 9 }), { replace: dayName(1) });
  const later = await appendMany(db, 150, 3);
  await db.vacuum();
  await expect(db.restore({ version: 20 })).rejects.toMatchObject({ code: "NOT_FOUND" });
  await db.restore({ days: dayName(0) });
  await db.restore({ days: dayName(1) });
  expect(await summary(db)).toEqual(summaryOf([...rowsOfDays(0, 2), ...later]));

  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  await db.vacuum();
  expect((await store.list("versions/")).filter(({ path }) => path.includes("kept"))).toEqual([]);
  await db.verify();
});

test("in memory, a replace of everything keeps its predecessor but not all before it", async () => {
  const store = memoryStore();
  const db = await open(store);
  const rowsOf = (seed) => rowsOfDay(0, { seed, rows: 30_000 }).map((row, i) => ({ ...row, country: `${seed}-${i}` }));
  await db.build(rowsOf(0), { model: LOG_MODEL });
  const one = await storedBytes(store);
  for (let seed = 1; seed <= 12; seed++) await db.build(rowsOf(seed), { replace: "all" });
  expect(await storedBytes(store)).toBeLessThan(4 * one);
  await db.restore();
  expect((await db.query("select min(country) as first from events")).rows).toEqual([{ first: "11-0" }]);
});

test("after a commit, a reader fetches only what is new", async () => {
  const files = memoryStore();
  const store = countingStore(files);
  const [writer, reader] = [await open(files), await open(store)];
  for (let day = 0; day < 20; day++)
    await writer.build(rowsOfDay(day), { model: { ...LOG_MODEL, merge: { spans: [] } } });
  const ask = () => reader.query("select country, count(distinct user_id) from events group by 1");
  await ask();
  const old = (await writer.info()).cubes[0].segments.map(({ file }) => file);
  await writer.build(rowsOfDay(20));
  store.requests.length = 0;
  await ask();
  expect(store.requests.filter(({ path }) => old.includes(path))).toEqual([]);
});

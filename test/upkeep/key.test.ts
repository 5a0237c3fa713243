import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { csvFile, dayName, LOG_MODEL, refusal, rowsOfDay, summary, summaryOf } from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";

const KEYED = { ...LOG_MODEL, key: "event_id" };

/** Rows whose keys repeat within and across days, with other values each time. Some have no key. */
function events(seed, count, spell = (n) => `e${n}`) {
  const random = seeded(seed);
  return Array.from({ length: count }, () => ({
    dt: dayName(random.below(3)),
    user_id: `u${random.below(50)}`,
    country: random.pick(["DE", "FR"]),
    amount: random.below(100),
    event_id: random.below(20) === 0 ? null : spell(random.below(count / 2)),
  }));
}

function firstOfEach(rows) {
  const seen = new Set();
  return rows.filter(({ dt, event_id }) => event_id === null || seen.size < seen.add(`${dt} ${event_id}`).size);
}

test.each([
  ["a detail", {}, undefined],
  ["a number", {}, (n) => n],
  ["a distinct column", { distinct: ["user_id", "event_id"] }, undefined],
  ["a local column", { distinct: ["user_id", { column: "event_id", scope: "local" }] }, undefined],
  ["a dimension", { dimensions: ["country", "event_id"] }, undefined],
])("keeps the first row of each day and key, where the key is %s", async (_, model, spell) => {
  const db = await open();
  const loads = [events(1, 600, spell), events(2, 20, spell), events(3, 20, spell), events(4, 300, spell)];
  const seen = [];
  for (const rows of loads) {
    const before = firstOfEach(seen).length;
    seen.push(...rows);
    const added = firstOfEach(seen).length - before;
    const report = await db.build(rows, { model: { ...KEYED, ...model }, append: true });
    expect(report).toMatchObject({ rows: added, repeatedRows: rows.length - added });
  }
  expect(await summary(db)).toEqual(summaryOf(firstOfEach(seen)));
});

test("finds repeats across the segments of a day that exceeds the memory budget", async () => {
  const db = await open(undefined, { memory: 2 ** 20 });
  const rows = events(5, 12_000);
  await db.build(csvFile(rows.map((row) => ({ ...row, event_id: row.event_id ?? "" }))), { model: KEYED });
  expect((await db.info()).cubes[0].segments.length).toBeGreaterThan(3);
  expect(await summary(db)).toEqual(summaryOf(firstOfEach(rows)));
});

test("takes an export that overlaps, and a load of nothing but repeats", async () => {
  const db = await open();
  const rows = rowsOfDay(0, { rows: 90 }).map((row, event_id) => ({ ...row, event_id }));
  await db.build(csvFile(rows.slice(0, 60), "a.csv"), { model: KEYED });
  expect(await db.build(csvFile(rows.slice(30), "b.csv"), { append: true })).toMatchObject({ repeatedRows: 30 });
  expect(await db.build(rows, { append: true })).toMatchObject({ rows: 0, repeatedRows: 90, days: null });
  await db.post(rows.map((row) => JSON.stringify(row)).join("\n"), { cube: "events" });
  expect(await summary(db)).toEqual(summaryOf(rows));
  expect(await db.build(rows, { replace: dayName(0) })).toMatchObject({ rows: 90, repeatedRows: 0 });
});

test("still refuses a second copy of a file on days that were stored without rows", async () => {
  const db = await open();
  const rows = rowsOfDay(0, { rows: 90 }).map((row, event_id) => ({ ...row, event_id }));
  await db.build(csvFile(rows, "a.csv"), { model: { ...LOG_MODEL, measures: ["event_id"], rows: false } });
  const again = db.build(csvFile(rows.toReversed(), "b.csv"), { key: "event_id", rows: true, append: true });
  await expect(again).rejects.toMatchObject(refusal("OVERLAP", "a.csv"));
});

test("an empty key is none, keys with points stay apart, and cut ones are refused", async () => {
  const build = async (keys, options) =>
    (await open()).build(new File([`user_id,tag\n${keys.map((key, i) => `u${i},"${key}"\n`).join("")}`], "e.csv"), {
      key: "tag",
      ...options,
    });
  expect(await build(["x", "", "", "NULL", "NULL", "x"])).toMatchObject({ rows: 5 });
  expect(await build(["x", "", "", "x"], { model: { name: "e", types: { tag: "text" } } })).toMatchObject({ rows: 3 });
  expect(await build(["17672.1", "17672.10", "5", "5.0"])).toMatchObject({ rows: 3 });
  await expect(build(["4.58305E+17", "4.58305E+17"])).rejects.toThrow("lost its last digits");
});

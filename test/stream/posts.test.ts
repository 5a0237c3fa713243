import { afterEach, expect, test, vi } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { LOG_MODEL, refusal, rowsOfDay, rowsOfDays, summary, summaryOf, toCsv } from "../support/daily-log.ts";

const toJsonl = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
afterEach(vi.useRealTimers);

async function built(store = memoryStore()) {
  const db = await open(store);
  await db.build(rowsOfDay(0), { model: LOG_MODEL });
  return db;
}

test("posts that come at once share commits, and a bad one fails alone", async () => {
  const db = await built();
  const bodies = Array.from({ length: 30 }, (_, i) => [toCsv, toJsonl, JSON.stringify][i % 3](rowsOfDay(i + 1)));
  bodies.splice(7, 0, toJsonl([...rowsOfDay(40), { ...rowsOfDay(40)[0], amount: "many" }]), '{"other":1}', "");
  const outcomes = await Promise.allSettled(bodies.map((body) => db.post(body)));
  expect(outcomes.splice(7, 3).map(({ reason }) => reason)).toMatchObject([
    refusal("INVALID_INPUT", "line 21", "amount"),
    refusal("INVALID_INPUT", "dt"),
    refusal("INVALID_INPUT", "empty"),
  ]);
  expect(outcomes.map(({ value }) => value.rows)).toEqual(Array(30).fill(20));
  expect(new Set(outcomes.map(({ value }) => value.version)).size).toBeLessThan(5);
  expect(await summary(db)).toEqual(summaryOf(rowsOfDays(0, 30)));
  await expect(db.post("{}", { cube: "other" })).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("a key counts once: at once, from two handles, after many others, but not after its day", async () => {
  const store = memoryStore();
  const handles = [await built(store), await open(store)];
  const post = (db, key, day = 1) => db.post(toCsv(rowsOfDay(day)), { key });
  const reports = await Promise.all([...handles, ...handles].map((db) => post(db, "k")));
  expect(reports.map(({ rows, duplicate }) => `${rows} ${duplicate}`).sort()).toEqual([
    "20 false",
    ...Array(3).fill("20 true"),
  ]);
  const [header] = toCsv(rowsOfDay(0)).split("\n");
  await Promise.all(Array.from({ length: 200 }, (_, i) => handles[0].post(header, { key: `other ${i}` })));
  const later = await open(store);
  expect(await post(later, "k")).toMatchObject({ duplicate: true });
  expect(await summary(later)).toEqual(summaryOf(rowsOfDays(0, 1)));

  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  await post(later, "next", 2);
  expect(await post(later, "k", 3)).toMatchObject({ duplicate: false });
});

test("a post that was refused, or whose rows were dropped, does not use up its key", async () => {
  const db = await built();
  await expect(db.post('{"dt":"never"}', { key: "k" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  expect(await db.post(toJsonl(rowsOfDay(1)), { key: "k", format: "jsonl" })).toMatchObject({ duplicate: false });
  await db.drop("all");
  expect(await db.post(toJsonl(rowsOfDay(1)), { key: "k" })).toMatchObject({ rows: 20, duplicate: false });
});

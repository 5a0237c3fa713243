import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { jsonLines, trickle } from "../input/support.ts";

/** Too large to be surveyed whole, with one row that no probe meets. */
const day = (dt, extra) =>
  Array.from({ length: 50_000 }, (_, n) => ({
    dt,
    anonymous_id: `visitor-${n % 500}`,
    page: `/a/path/that/makes/the/file/large/enough/${n % 7}`,
    ...(n === 48_500 && extra),
  }));
const USERS = "select count(distinct user_id) as users from events";

test.each([
  ["a file", jsonLines],
  ["an array", (rows) => rows],
])("a first build from %s reads again for a key that it met late, and a later load names one", async (_, source) => {
  const db = await open(memoryStore());
  const first = await db.build(source(day("2026-01-01", { user_id: "a" })));
  expect([first.rows, first.lateKeys]).toEqual([50_000, []]);
  expect((await db.query(USERS)).rows).toEqual([{ users: 1 }]);
  const second = await db.build(source(day("2026-01-02", { user_id: "b", context: { plan: "pro" } })));
  expect(second.lateKeys).toEqual(["context.plan"]);
  expect((await db.query(USERS)).rows).toEqual([{ users: 2 }]);
});

test("a stream, which cannot be read again, has its late keys named", async () => {
  const text = await jsonLines(day("2026-01-01", { user_id: "a" })).text();
  const report = await (await open(memoryStore())).build(trickle(text, 1 << 16));
  expect([report.rows, report.lateKeys]).toEqual([50_000, ["user_id"]]);
});

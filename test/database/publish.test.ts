import { expect, test } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { open } from "../../src/database/index.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { httpStore } from "../../src/store/http-store.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import {
  csvFile,
  LOG_MODEL,
  members,
  membersOf,
  refusal,
  rowsOfDay,
  rowsOfDays,
  summary,
  summaryOf,
} from "../support/daily-log.ts";
import { serveFolder } from "../support/static-server.ts";
import { temporaryFolder } from "../support/stores.ts";

const ROWS = rowsOfDays(0, 2);

async function built(model = LOG_MODEL, store = memoryStore()) {
  const db = await open(store);
  await db.build(csvFile(ROWS, "private-name.csv"), { model });
  return db;
}

test("a static host serves a published copy, which counts but names nobody", async () => {
  const [db, folder] = [await built(), temporaryFolder()];
  const target = fileStore(folder);
  expect(await db.publish(target)).toEqual({ cubes: ["events"], dictionaries: [], files: 1 });
  const [{ path }] = await target.list("versions/").then((files) => files.filter((file) => /\d/.test(file.path)));
  expect(Buffer.from(await target.read(path)).toString()).not.toContain("private-name");

  const server = await serveFolder(folder);
  try {
    const copy = await open(httpStore(server.url));
    expect(await summary(copy)).toEqual(summaryOf(ROWS));
    await expect(members(copy)).rejects.toMatchObject(refusal("UNANSWERABLE", "published without"));
    await expect(copy.build(rowsOfDay(3))).rejects.toMatchObject({ code: "READ_ONLY" });
    await db.build(rowsOfDay(3));
    await db.publish(target);
    expect(await summary(copy)).toEqual(summaryOf(rowsOfDays(0, 3)));
    await copy.verify();
  } finally {
    await server.close();
  }
});

test("dictionaries go only when asked for, and are deleted when no longer asked for", async () => {
  const [db, target] = [await built(), memoryStore()];
  await db.publish(target, { dictionaries: true });
  expect(await members(await open(target))).toEqual(membersOf(ROWS));
  await db.publish(target);
  expect(await target.list("data/")).toHaveLength(1);
});

test("nothing is built on a copy, and no copy overwrites a store", async () => {
  const [copy, other] = [memoryStore(), memoryStore()];
  const db = await built();
  await db.publish(copy);
  await expect((await open(copy)).build(rowsOfDay(3))).rejects.toMatchObject(refusal("READ_ONLY", "published copy"));
  await expect((await GlobalDictionary.open(copy, "user_id")).add(["zoe"])).rejects.toMatchObject({
    code: "READ_ONLY",
  });
  await built(LOG_MODEL, other);
  await expect(db.publish(other)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "was not published"));
});

test.each([
  [{ dimensions: ["user_id"] }, "also a dimension"],
  [{ lookups: [{ name: "users", source: [{ id: "u1", plan: "pro" }], on: { user_id: "id" } }] }, 'the lookup "users"'],
])("ids that %j stores elsewhere are published only when asked for", async (change, reason) => {
  const [db, target] = [await built({ ...LOG_MODEL, ...change }), memoryStore()];
  await expect(db.publish(target)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", reason));
  expect(await target.list("data/")).toEqual([]);
  expect(await db.publish(target, { dictionaries: ["user_id"] })).toMatchObject({ dictionaries: ["user_id"] });
});

test("an id that is also a measure is not published", async () => {
  const db = await built({ ...LOG_MODEL, distinct: ["amount"] });
  await expect(db.publish(memoryStore())).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "also a measure"));
});

test("ids that the model's SQL spells out stay private", async () => {
  const computed = { staff: "user_id in ('u1', 'the-boss')", twice: "amount * 2" };
  const db = await built({ ...LOG_MODEL, computed, where: "USER_ID <> 'the-tester'" });
  const target = memoryStore();
  await db.publish(target);
  for (const { path } of await target.list("versions/")) {
    expect(Buffer.from(await target.read(path)).toString()).not.toMatch(/the-boss|the-tester/);
  }
  const sql = "select staff, count(distinct user_id), sum(amount * 2) from events group by 1 order by 1";
  expect(await (await open(target)).query(sql)).toEqual(await db.query(sql));
});

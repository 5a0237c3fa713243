import { describe, expect, test } from "vitest";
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
  expect(await db.publish(target)).toEqual({
    cubes: ["events"],
    dictionaries: [],
    columns: ["dt", "country", "amount"].map((column) => ({ cube: "events", column })),
    leftOut: [],
    files: 1,
  });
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

const idsOf = async (store, where = "true") => {
  const { rows } = await (await open(store)).query(`select bitmap_agg(user_id) as ids from events where ${where}`);
  return [...rows[0].ids];
};

describe.each([true, false])("with rows %s in the source, the copy's numbers", (rows) => {
  const users = Array.from({ length: 200 }, (_, i) => ({ dt: "2026-01-01", user_id: 1000 + i, half: i < 100 }));
  const model = { name: "events", dimensions: ["half"], distinct: ["user_id"], measures: [], rows };

  async function published() {
    const [db, target] = [await open(), memoryStore()];
    await db.build(users, { model });
    await db.publish(target);
    return { db, target };
  }

  test("do not follow the ids' order, and differ from store to store", async () => {
    const [first, second] = [await published(), await published()];
    const [lower, all] = [await idsOf(first.target, "half"), await idsOf(first.target)];
    expect([lower.length, all.length]).toEqual([100, 200]);
    expect(lower).not.toEqual(all.slice(0, 100));
    expect(lower).not.toEqual(await idsOf(second.target, "half"));
    expect((await first.target.list("")).map(({ path }) => path)).not.toContain("secret.key");
  });

  test("stay as days are added, so that old files are kept, and stay exact as the ids outgrow them", async () => {
    const { db, target } = await published();
    const [before, [file]] = [await idsOf(target, "half"), await target.list("data/")];
    await db.build([{ dt: "2026-01-02", user_id: 1000, half: true }]);
    await db.publish(target);
    expect(await idsOf(target, "half")).toEqual(before);
    expect((await target.list("data/")).map(({ path }) => path)).toContain(file.path);
    await db.build(Array.from({ length: 900 }, (_, i) => ({ dt: "2026-01-03", user_id: 1100 + i, half: false })));
    await db.publish(target);
    expect(await idsOf(target)).toHaveLength(1000);
    await (await open(target)).verify();
  });
});

describe("what singles users out", () => {
  const people = Array.from({ length: 600 }, (_, i) => ({
    dt: "2026-01-01",
    user_id: `person-${i % 30}`,
    contact: i % 30 === 7 ? "seven@example.org" : "none",
    origin: `10.0.0.${i % 3}`,
    kunde: `Kunde ${i % 30}`,
    last_name: i % 2 ? "Meier" : "Schulz",
    telefon: 4_917_000_000 + (i % 30),
    app_version: `1.2.3.${i % 2}`,
    country: ["DE", "FR"][i % 2],
    amount: i,
    url: `/home/${i % 4}`,
  }));
  const PRIVATE = ["user_id", "contact", "origin", "kunde", "last_name", "telefon"];
  const model = {
    name: "events",
    dimensions: ["user_id", "contact", "origin", "kunde", "last_name", "app_version", "country"],
    distinct: ["user_id"],
    measures: ["telefon", "amount"],
    details: ["url"],
    where: "country <> 'secret-land'",
    lookups: [
      {
        name: "countries",
        source: ["DE", "FR"].map((code) => ({ code, region: "Europe", manager: "secret-boss" })),
        on: { country: "code" },
        derived: ["region"],
      },
      { name: "users", source: [{ id: "person-1", plan: "pro" }], on: { user_id: "id" } },
    ],
  };

  async function published(options) {
    const [db, target] = [await open(), memoryStore()];
    await db.build(people, { model });
    return { db, target, report: await db.publish(target, options), copy: await open(target) };
  }

  test("is left out and named, and the rest answers as before", async () => {
    const { db, target, report, copy } = await published();
    expect(report.leftOut.map(({ column }) => column).sort()).toEqual([...PRIVATE, "users.id"].sort());
    const sql = `select app_version, region, "users.plan", count(distinct user_id), sum(amount) from events group by 1, 2, 3 order by 1, 3`;
    expect(await copy.query(sql)).toEqual(await db.query(sql));
    for (const column of [...PRIVATE, "url", "manager"]) {
      await expect(copy.query(`select ${column} from events group by 1`)).rejects.toThrow();
    }
    for (const { path } of await target.list("")) {
      expect(Buffer.from(await target.read(path)).toString()).not.toMatch(/secret-|person-|example\.org|Meier|Kunde/);
    }
    await copy.verify();
  });

  test("goes only where it is named, and so do the rows", async () => {
    const { db, report, copy } = await published({ include: ["Kunde"], rows: true });
    expect(report.leftOut.map(({ column }) => column)).not.toContain("kunde");
    const sql = "select kunde, url, median(amount) from events group by 1, 2 order by 1, 2";
    expect(await copy.query(sql)).toEqual(await db.query(sql));
    await expect(copy.query("select contact from events")).rejects.toThrow();
  });
});

test("ids that are their own values are published only when asked for", async () => {
  const db = await built({ ...LOG_MODEL, measures: [], distinct: ["amount"], types: { amount: "uint32" } });
  await expect(db.publish(memoryStore())).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "--dictionaries amount"));
  expect(await db.publish(memoryStore(), { dictionaries: ["amount"] })).toMatchObject({ cubes: ["events"] });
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

test("a few people under a neutral name stay out, and rare kinds do not", async () => {
  const rows = Array.from({ length: 60 }, (_, i) => ({
    user_id: `u${i % 20}`,
    owner: i % 20 < 3 ? `handle${i % 20}` : null,
    note: i === 0 ? "Ann Lee" : `text ${i % 3}`,
    invited_by: `u${i % 3}`,
    country: ["DE", "New Zealand"][i % 20] ?? "FR",
    flavour: `kind ${i % 3}`,
  }));
  const db = await open();
  await db.build(rows, { dimensions: ["owner", "note", "invited_by", "country", "flavour"] });
  const { leftOut } = await db.publish(memoryStore());
  expect(leftOut.map(({ column }) => column)).toEqual(["owner", "note", "invited_by"]);
});

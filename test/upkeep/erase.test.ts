import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { scratchSpace } from "../../bindings/node/temporary-folders.ts";
import { open } from "../../src/database/index.ts";
import { MISSING } from "../../src/dictionary/trie/trie.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import {
  csvFile,
  dayName,
  LOG_MODEL,
  refusal,
  rowsOfDay,
  rowsOfDays,
  summary,
  summaryOf,
} from "../support/daily-log.ts";
import { storedTexts } from "../support/store-contents.ts";
import { interceptedStore, temporaryFolder } from "../support/stores.ts";

/** All that only the erased user has is marked "secret". */
const visit = (day, user, extra = {}) => ({
  dt: dayName(day),
  user_id: user,
  session: `${user}-session-${day}`,
  visit: `${user}-visit`,
  country: user === "secret" ? "secretland" : "DE",
  url: `/home/${user}`,
  amount: 5,
  ...extra,
});
const USERS = ["ann", "secret", "zoe"];
const people = (users) => users.map((id) => ({ id, mail: `${id}@example.com` }));
const modelWith = (users) => ({
  name: "events",
  time: "dt",
  dimensions: ["country"],
  distinct: ["user_id", "session", { column: "visit", scope: "local" }],
  measures: ["amount"],
  details: ["url"],
  lookups: [{ name: "people", on: { user_id: "id" }, source: people(users) }],
});
const ORDERS = {
  name: "orders",
  time: null,
  dimensions: [],
  measures: [],
  distinct: [{ column: "buyer", dictionary: "user_id" }],
};

async function shop(users) {
  const store = memoryStore();
  const db = await open(store);
  for (const day of [0, 1, 2, 3, 4]) {
    const rows = users.filter((user) => day !== 4 || user !== "secret").map((user) => visit(day, user));
    await db.build(csvFile(rows, `${day}.csv`), day === 0 ? { model: modelWith(users) } : {});
  }
  await db.drop(dayName(1));
  await db.build(
    users.map((buyer) => ({ buyer })),
    { model: ORDERS },
  );
  return { store, db };
}

const answers = (db) =>
  Promise.all(
    [
      "select * from events order by dt, user_id",
      "select dt, count(distinct visit), count(distinct session), sum(amount) from events group by 1 order by 1",
      "select * from people order by 1",
      "select * from orders order by 1",
    ].map(async (sql) => (await db.query(sql)).rows),
  );

test("leaves a store that never had the user, in any file", async () => {
  const { store, db } = await shop(USERS);
  const copy = memoryStore();
  const shown = { dictionaries: true, rows: true, include: ["url", "country"] };
  await db.publish(copy, shown);
  const users = await GlobalDictionary.open(store, "user_id");
  const ids = await users.encode(USERS);
  const untouched = (await db.info()).cubes[0].segments.at(-1).file;
  expect(await storedTexts(copy)).toContain("secret");

  expect(await db.erase({ column: "USER_ID", values: ["secret", "nobody"] })).toMatchObject({
    values: 1,
    notFound: ["nobody"],
    rows: 4,
    cubes: [
      { cube: "events", rows: 3, segments: 3, lookupRows: 1, countsRemain: null },
      { cube: "orders", rows: 1 },
    ],
  });
  expect(await storedTexts(store)).not.toContain("secret");
  expect(await answers(db)).toEqual(await answers((await shop(["ann", "zoe"])).db));
  expect([...(await users.encode(USERS))]).toEqual([ids[0], MISSING, ids[2]]);
  await expect(users.decode([ids[1]])).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "erased"));
  expect((await db.info()).cubes[0].segments.at(-1).file).toBe(untouched);
  await expect(db.restore({ cube: "events" })).rejects.toMatchObject({ code: "NOT_FOUND" });
  await db.verify();
  await db.publish(copy, shown);
  expect(await storedTexts(copy)).not.toContain("secret");

  const again = csvFile(
    USERS.map((user) => visit(0, user)),
    "0.csv",
  );
  expect(await db.build(again, { cube: "events", append: true })).toMatchObject({ skipped: ["0.csv"] });
  expect([...(await users.add(["new", "secret"]))]).toEqual([3, 4]);
});

test("takes ids out of the sets of days without rows, and says what remains", async () => {
  const store = memoryStore();
  const db = await open(store);
  const rows = [0, 1].flatMap((day) => USERS.map((user) => visit(day, user, { country: "DE" })));
  await db.build(rows, {
    model: { ...LOG_MODEL, distinct: ["user_id", { column: "visit", scope: "local" }], rows: false },
  });
  const report = await db.erase({ column: "user_id", values: ["secret"] });
  expect(report.cubes).toMatchObject([{ rows: 0, countsRemain: `${dayName(0)}..${dayName(1)}` }]);
  await db.erase({ column: "visit", values: ["secret-visit"] });
  const sql = "select count(*) as n, count(distinct user_id) as u, count(distinct visit) as v from events group by dt";
  expect((await db.query(sql)).rows).toEqual([0, 1].map(() => ({ n: 3, u: 2, v: 2 })));
  expect(await storedTexts(store)).not.toContain("secret");
});

test("drops the cells of a cube without rows that a lookup of the user names", async () => {
  const store = memoryStore();
  const db = await open(store);
  const rows = [visit(0, "secret"), visit(1, "ann")];
  await db.build(rows.slice(0, 1), { model: { ...LOG_MODEL, rows: false, lookups: modelWith(USERS).lookups } });
  await db.build(rows.slice(1));
  await db.erase({ column: "user_id", values: ["secret"] });
  expect(await summary(db)).toEqual(summaryOf(rows.slice(1)));
  expect(await storedTexts(store)).not.toContain("secret");
});

test.each([
  ["ids in another spelling", {}, [" 7.0", 9n]],
  ["ready-made ids", { types: { user_id: "uint32" } }, [7, "9", "x", -1]],
  ["integers", { types: { user_id: "integer" } }, ["7", 9]],
  ["a local column", { distinct: [{ column: "user_id", scope: "local" }] }, [7, 9]],
  ["a local column with no days", { time: null, distinct: [{ column: "user_id", scope: "local" }] }, [7, 9]],
])("erases %s", async (_, model, values) => {
  const db = await open();
  const rows = [7, 8, 9].map((user_id) => ({ ...rowsOfDay(0)[0], user_id, amount: user_id }));
  await db.build(rows, { model: { ...LOG_MODEL, ...model } });
  expect(await db.erase({ column: "user_id", values })).toMatchObject({ values: 2, rows: 2 });
  expect((await db.query("select amount from events")).rows).toEqual([{ amount: 8 }]);
});

test("a crash after the commit leaves nothing to restore, and the same call finishes", async () => {
  const { store, db } = await shop(USERS);
  const { version } = await db.info();
  const dying = interceptedStore(store, (operation, _, proceed) => {
    if (operation === "delete") throw new Error("Killed");
    return proceed();
  });
  const request = { column: "user_id", values: ["secret"] };
  await expect((await open(dying)).erase(request)).rejects.toThrow("Killed");
  await expect(db.restore({ cube: "events", version })).rejects.toMatchObject(refusal("NOT_FOUND", "before an erase"));
  await db.erase(request);
  expect(await storedTexts(store)).not.toContain("secret");
});

test("a build that staged before the erase does not bring the user's lookup row back", async () => {
  const { store, db } = await shop(USERS);
  let erased = null;
  const slow = interceptedStore(store, async (operation, path, proceed) => {
    if (operation === "create" && path.endsWith(".tcm")) erased ??= db.erase({ column: "user_id", values: ["secret"] });
    await erased;
    return proceed();
  });
  await (await open(slow)).build([visit(9, "ann"), visit(9, "bob")], { cube: "events" });
  await db.verify();
  await db.vacuum({ keep: 0, keepUnfinished: 0 });
  expect(await storedTexts(store)).not.toContain("secret");
  expect((await db.query(`select user_id from events where dt = '${dayName(9)}' order by 1`)).rows).toHaveLength(2);
});

test("goes on beside a stream, which loses none of its rows", async () => {
  const store = memoryStore();
  const db = await open(store);
  const [held, coming] = [rowsOfDays(0, 1), rowsOfDays(1, 6, { seed: 1 }).filter(({ user_id }) => user_id !== "u3")];
  await db.build(held, { model: LOG_MODEL });
  let erased = null;
  async function* lines() {
    for (const [i, row] of coming.entries()) {
      yield new TextEncoder().encode(`${JSON.stringify(row)}\n`);
      if (i % 10 === 0) await new Promise((resolve) => setTimeout(resolve, 5));
      if (i === 30) erased = (await open(store)).erase({ column: "user_id", values: ["u3"] });
    }
  }
  await db.stream(lines(), { every: 1 });
  expect((await erased).values).toBe(1);
  expect(await summary(db)).toEqual(summaryOf([...held.filter(({ user_id }) => user_id !== "u3"), ...coming]));
  await db.verify();
});

test.each([
  [{ column: "country", values: ["DE"] }, "no distinct column"],
  [{ column: "usr_id", values: ["u1"] }, "user_id"],
  [{ column: "user_id", values: "u1" }, "an array"],
  [{ column: "user_id" }, "an array"],
  [{ values: ["u1"] }, "a distinct column"],
  [{ column: "user_id", values: [] }, "no values"],
  [{ column: "user_id", values: [2 ** 60] }, "values[0]"],
])("refuses %j", async (options, words) => {
  const db = await open();
  await db.build(rowsOfDay(0), { model: LOG_MODEL });
  await expect(db.erase(options)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", words));
});

test("rows of lookups go with the dimension and detail values that only erased rows held", async () => {
  const store = memoryStore();
  const db = await open(store);
  const lookup = (name, host, rows) => ({
    name,
    on: { [host]: "key" },
    source: rows.map(([key, text]) => ({ key, [`${name}_text`]: text })),
  });
  const lookups = [
    lookup("lands", "country", [
      ["DE", "europe"],
      ["secretland", "secretia"],
      ["FR", "europe"],
    ]),
    lookup("pages", "url", [
      ["/home/ann", "a"],
      ["/home/secret", "secret page"],
    ]),
    lookup("parts", "lands.lands_text", [
      ["europe", "b"],
      ["secretia", "secret part"],
    ]),
  ];
  const model = { ...modelWith([]), lookups: lookups.map((one, i) => (i ? { ...one, derived: [] } : one)) };
  await db.build(
    USERS.map((user) => visit(0, user)),
    { model },
  );
  await db.build([visit(1, "ann")]);
  const report = await db.erase({ column: "user_id", values: ["secret"] });
  expect(report.cubes).toMatchObject([{ rows: 1, lookupRows: 3 }]);
  expect(JSON.stringify([...(await storedTexts(store))])).not.toContain("secret");
  expect((await db.query("select key from lands order by 1")).rows).toEqual([{ key: "DE" }, { key: "FR" }]);
});

test("the temporary folder of a killed build goes, and that of a running one stays", async () => {
  const temporary = temporaryFolder();
  const db = await open(fileStore(temporaryFolder()));
  await db.build([visit(0, "secret")]);
  vi.stubEnv("TMPDIR", temporary);
  onTestFinished(() => vi.unstubAllEnvs());
  const { folder: running } = await scratchSpace();
  const { pid } = spawnSync(process.execPath, ["--version"]);
  mkdirSync(join(temporary, running.replace(`-${process.pid}-`, `-${pid}-`)));
  await db.erase({ column: "user_id", values: ["secret"] });
  expect(readdirSync(temporary)).toEqual([running]);
});

test("a path that is named after the user goes, and a cube that is out of reach is named", async () => {
  const store = memoryStore();
  const db = await open(store);
  const files = ["user_id=secret/a.csv", "user_id=ann/a.csv"].map((name) => new File(["dt,n\n2026-01-01,1\n"], name));
  const options = { cube: "events", append: true, allowRepeats: true };
  await db.build(files, options);
  await db.build([{ order_id: 1, user_id: "ann" }], {
    cube: "orders",
    distinct: ["order_id"],
    dimensions: ["user_id"],
  });
  expect(await db.erase({ column: "user_id", values: ["secret"] })).toMatchObject({ rows: 1, passedOver: ["orders"] });
  for (const { path } of await store.list(""))
    expect(Buffer.from(await store.read(path)).includes("secret")).toBe(false);
  expect(await db.build(files, options)).toMatchObject({ rows: 0 });
});

import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { dayName, LOG_MODEL, members, membersOf, rowsOfDay, rowsOfDays } from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";
import { storedBytes } from "../support/stores.ts";

async function entries(store, name) {
  const found = new Map();
  for await (const { values, ids } of (await GlobalDictionary.open(store, name)).entries()) {
    for (const [i, value] of values.entries()) found.set(value, ids[i]);
  }
  return found;
}

test("with a retention period and new sessions daily, the store levels off over a year", async () => {
  const store = memoryStore();
  const db = await open(store);
  const model = { ...LOG_MODEL, distinct: ["user_id", "session"], retention: { days: 30 } };
  const random = seeded(1);
  const [sizes, owners] = [[], new Map()];
  // A load takes five days, to keep this quick.
  for (let day = 0; day < 365; day += 5) {
    const rows = rowsOfDays(day, day + 4, { rows: 60 }).map((row) => ({
      ...row,
      user_id: `u${random.below(300)}`,
      session: `${random.below(2 ** 30).toString(36)}-${day}`,
    }));
    await db.build(rows, { model });
    if (day % 30 !== 0) continue;
    await db.vacuum({ keep: 0 });
    sizes.push(await storedBytes(store));
    const sessions = await entries(store, "session");
    const used = (await db.query("select distinct session from events")).rows.map(({ session }) => session);
    expect([...sessions.keys()].sort()).toEqual(used.sort());
    for (const [value, id] of [
      ...sessions,
      ...[...(await entries(store, "user_id"))].map(([user, id]) => [user, -1 - id]),
    ]) {
      expect(owners.get(id) ?? value).toBe(value);
      owners.set(id, value);
    }
  }
  expect(Math.max(...sizes.slice(6))).toBeLessThan(1.25 * Math.max(...sizes.slice(1, 4)));
  await db.verify();
}, 60_000);

test("loads shrink a dictionary by themselves, once no restore can need its values", async () => {
  const store = memoryStore();
  const db = await open(store);
  const load = (day) => rowsOfDay(day, { rows: 300 }).map((row, i) => ({ ...row, user_id: `${day}-${i}` }));
  await db.build(load(0), { model: LOG_MODEL });
  await db.drop(dayName(0));
  await db.build(load(1));
  expect((await entries(store, "user_id")).size).toBe(600);
  const { vacuum } = await import("../../src/store/vacuum.ts");
  await vacuum({ store }, { keep: 0 });
  await db.build(load(2));
  expect([...(await entries(store, "user_id")).keys()].sort()).toEqual(membersOf([...load(1), ...load(2)]));
});

test("a removed cube's dictionary goes with it, comes back with it, and keeps its ids taken", async () => {
  const store = memoryStore();
  const db = await open(store);
  const { version } = await db.build(rowsOfDay(0), { model: LOG_MODEL });
  const { size } = await entries(store, "user_id");
  await db.drop("all", { removeCube: true });
  expect((await db.info()).dictionaries).toEqual([]);
  await db.vacuum();
  await db.restore({ cube: "events", version });
  expect(await members(db)).toEqual(membersOf(rowsOfDay(0)));

  await db.drop("all", { removeCube: true });
  await db.vacuum({ keep: 0 });
  expect(await store.list("data/")).toEqual([]);
  await db.build([{ ...rowsOfDay(0)[0], user_id: 5 }], { model: { ...LOG_MODEL, types: { user_id: "integer" } } });
  expect(await entries(store, "user_id")).toEqual(new Map([[5n, size]]));
});

test("a dictionary that a user has added to keeps every value", async () => {
  const store = memoryStore();
  const db = await open(store);
  await db.build(rowsOfDay(0), { model: LOG_MODEL });
  await (await GlobalDictionary.open(store, "user_id")).add([rowsOfDay(0)[0].user_id]);
  await db.build(rowsOfDay(30));
  const before = await entries(store, "user_id");
  await db.drop("all", { removeCube: true });
  await db.vacuum({ keep: 0 });
  expect(await entries(store, "user_id")).toEqual(before);
});

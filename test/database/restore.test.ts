import { describe, expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import {
  csvFile,
  dayName,
  LOG_MODEL,
  membersOf,
  refusal,
  rowsOfDay,
  rowsOfDays,
  summary,
  summaryOf,
} from "../support/daily-log.ts";

const FIRST = rowsOfDays(0, 2);
const LOCAL_MODEL = { ...LOG_MODEL, distinct: [{ column: "user_id", scope: "local" }] };

async function built(model = LOG_MODEL) {
  const db = await open();
  await db.build(csvFile(FIRST), { model });
  return db;
}

describe("a restore", () => {
  test.each([
    ["a drop of all", (db) => db.drop("all"), 0],
    ["a drop of a wide range", (db) => db.drop(`${dayName(0)}..${dayName(30)}`), 0],
    ["a replace of all", (db) => db.build(rowsOfDays(2, 3, { seed: 1 }), { replace: "all" }), 40],
  ])("of %s keeps the days that were loaded since", async (_, remove, replacedRows) => {
    const db = await built();
    await remove(db);
    await db.build(csvFile(rowsOfDay(4)));
    await db.merge();
    expect(await db.restore()).toMatchObject({ rows: 60, replacedRows });
    expect(await db.build(csvFile(rowsOfDay(4)), { append: true })).toMatchObject({ rows: 0 });
    expect(await summary(db)).toEqual(summaryOf([...FIRST, ...rowsOfDay(4)]));
  });

  test("keeps the local dictionaries of the days that were loaded since", async () => {
    const db = await built(LOCAL_MODEL);
    await db.drop("all");
    await db.build(rowsOfDay(4));
    await db.restore();
    const late = rowsOfDay(4, { seed: 1 });
    await db.build(late, { append: true });
    const { rows } = await db.query("select count(distinct user_id) as users from events where dt = $1", [dayName(4)]);
    expect(rows).toEqual([{ users: membersOf([...rowsOfDay(4), ...late]).length }]);
  });

  test("counts the rows that it replaces, and another restore brings those back", async () => {
    const db = await built();
    const again = rowsOfDay(2, { rows: 7 });
    await db.drop(dayName(2));
    await db.build(again);
    expect(await db.restore()).toMatchObject({ rows: 20, replacedRows: 7 });
    await db.restore();
    expect(await summary(db)).toEqual(summaryOf([...rowsOfDays(0, 1), ...again]));
  });

  test("does not put rows of an earlier model beside later days", async () => {
    const db = await built();
    await db.build(FIRST, { replace: "all", model: { ...LOG_MODEL, where: "amount > 50" } });
    await db.build(rowsOfDay(4));
    await expect(db.restore()).rejects.toMatchObject(refusal("INVALID_MODEL", "the row filter", "--from 1"));
    await db.restore({ version: 1 });
    expect(await summary(db)).toEqual(summaryOf(FIRST));
  });
});

describe("removing a cube", () => {
  test("leaves the other cubes and the global dictionaries, and can be undone", async () => {
    const db = await built();
    await db.build(rowsOfDay(9), { model: { ...LOCAL_MODEL, name: "typo" } });
    const before = await db.info();
    await expect(db.drop(dayName(9), { cube: "typo", removeCube: true })).rejects.toMatchObject(
      refusal("INVALID_ARGUMENT", '"all"'),
    );
    expect(await db.drop("all", { cube: "TYPO", removeCube: true })).toMatchObject({ cube: "typo", rows: 20 });
    expect(await db.info()).toMatchObject({ cubes: [{ name: "events" }], dictionaries: [{ name: "user_id" }] });
    await db.restore({ cube: "typo", version: before.version });
    expect(await db.info()).toEqual({ ...before, version: before.version + 2 });
  });

  test("frees its name and, after a vacuum, its files", async () => {
    const db = await built();
    await db.drop("all", { removeCube: true });
    expect(await db.vacuum({ keep: 0 })).toMatchObject({ files: 3 });
    await db.build(csvFile(FIRST), { append: true, model: { ...LOG_MODEL, measures: [] } });
    expect((await db.info()).cubes).toMatchObject([{ rows: 60, model: { measures: [] } }]);
  });
});

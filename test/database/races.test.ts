import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import {
  csvFile,
  dayName,
  LOG_MODEL,
  members,
  membersOf,
  refusal,
  rowsOfDay,
  rowsOfDays,
  summary,
  summaryOf,
} from "../support/daily-log.ts";
import { interceptedStore } from "../support/stores.ts";

/** A database whose first request that `matches` waits until `rival` has worked on the same store. */
async function losing(
  rival,
  { days = [0], matches = (operation, path) => operation === "create" && path.startsWith("versions/") } = {},
) {
  const store = memoryStore();
  const other = await open(store);
  for (const day of days) await other.build(rowsOfDay(day), { model: LOG_MODEL });
  let raced = null;
  return open(
    interceptedStore(store, async (operation, path, proceed) => {
      if (matches(operation, path)) raced ??= rival(other);
      await raced;
      return proceed();
    }),
  );
}

async function expectRows(db, rows) {
  expect([await summary(db), await members(db)]).toEqual([summaryOf(rows), membersOf(rows)]);
  await db.verify();
}

test("the loser numbers its new values again", async () => {
  const db = await losing((other) => other.build(rowsOfDay(2)));
  await db.build(rowsOfDay(1));
  await expectRows(db, rowsOfDays(0, 2));
});

test("the loser is refused a day that the winner loaded", async () => {
  const db = await losing((other) => other.build(rowsOfDay(1)));
  await expect(db.build(rowsOfDay(1))).rejects.toMatchObject(refusal("OVERLAP", dayName(1)));
  await expectRows(db, rowsOfDays(0, 1));
});

test.each([[1], [2]])("the loser skips the one of %i files that the winner appended", async (last) => {
  const db = await losing((other) => other.build(csvFile(rowsOfDay(1)), { append: true }));
  const files = [1, 2].slice(0, last).map((day) => csvFile(rowsOfDay(day), `${day}.csv`));
  expect(await db.build(files, { append: true })).toMatchObject({ skipped: ["1.csv"] });
  await expectRows(db, rowsOfDays(0, last));
});

test("the loser is refused a file that extends the winner's", async () => {
  const db = await losing((other) => other.build(csvFile(rowsOfDay(1)), { append: true }));
  await expect(db.build(csvFile(rowsOfDays(1, 2)), { append: true })).rejects.toMatchObject(
    refusal("OVERLAP", "only extends"),
  );
});

test("a replace takes out what the winner added to its range", async () => {
  const db = await losing((other) => other.build(rowsOfDay(0, { seed: 1 }), { append: true }));
  await db.build(rowsOfDay(0, { seed: 2 }), { replace: dayName(0) });
  await expectRows(db, rowsOfDay(0, { seed: 2 }));
});

test("of two first builds, the loser joins the winner's cube and model", async () => {
  const db = await losing((other) => other.build(rowsOfDay(0), { model: LOG_MODEL }), { days: [] });
  await db.build(csvFile(rowsOfDay(1), "tuesday.csv"));
  await expectRows(db, rowsOfDays(0, 1));
});

test("the loser is refused if its model is not the winner's", async () => {
  const db = await losing((other) => other.build(rowsOfDay(0), { model: LOG_MODEL }), { days: [] });
  const model = { ...LOG_MODEL, where: "amount > 5" };
  await expect(db.build(rowsOfDay(1), { model })).rejects.toMatchObject(refusal("INVALID_MODEL", "row filter"));
});

test("the winner's wider type stays", async () => {
  const half = { ...rowsOfDay(2)[0], amount: 0.5 };
  const db = await losing((other) => other.build([half]));
  await db.build(rowsOfDay(1));
  await expectRows(db, [...rowsOfDays(0, 1), half]);
});

test("a merge does not bring back a day that the winner dropped", async () => {
  const db = await losing(async (other) => other.drop(dayName(0)), { days: [0, 30, 31] });
  await db.merge();
  await expectRows(db, rowsOfDays(30, 31));
});

test("a build whose files a vacuum took writes them again", async () => {
  const db = await losing((other) => other.vacuum({ keep: 0, keepUnfinished: 0 }));
  await db.build(rowsOfDay(1));
  await expectRows(db, rowsOfDays(0, 1));
});

test("the loser drops the rows whose keys the winner added", async () => {
  const rows = rowsOfDay(0, { seed: 1 }).map((row, event_id) => ({ ...row, event_id }));
  const options = { key: "event_id", append: true };
  const db = await losing((other) => other.build(rows.slice(0, 15), options));
  expect(await db.build(rows.slice(5), options)).toMatchObject({ rows: 5, repeatedRows: 10 });
  await expectRows(db, [...rowsOfDay(0), ...rows]);
});

const USER = rowsOfDay(0)[0].user_id;
const eraseUser = (db) => db.erase({ column: "user_id", values: [USER] });
const withoutUser = (rows) => rows.filter(({ user_id }) => user_id !== USER);

test("an erase takes out the user's rows that the winner added", async () => {
  const late = [...rowsOfDay(1), { ...rowsOfDay(1)[0], user_id: USER }];
  const db = await losing((other) => other.build(late));
  await eraseUser(db);
  await expectRows(db, withoutUser([...rowsOfDay(0), ...late]));
});

test.each(["merge", "rebuild"])("a %s does not bring back a user whom the winner erased", async (call) => {
  const db = await losing(eraseUser, { days: [0, 30] });
  await db[call]();
  await expectRows(db, withoutUser([...rowsOfDay(0), ...rowsOfDay(30)]));
});

test("the loser numbers again the values that a vacuum took from the dictionary", async () => {
  const db = await losing((other) => other.drop(dayName(0)).then(() => other.vacuum({ keep: 0 })));
  await db.build(rowsOfDay(1));
  await expectRows(db, rowsOfDay(1));
});

const firstRead = { matches: (operation, path) => operation === "read" && path.startsWith("data/") };
const replaceDay = (other) => other.build(rowsOfDay(0, { seed: 1 }), { replace: dayName(0) });

test("a reader keeps its version while a writer commits", async () => {
  const db = await losing(replaceDay, firstRead);
  expect(await summary(db)).toEqual(summaryOf(rowsOfDay(0)));
  expect(await summary(db)).toEqual(summaryOf(rowsOfDay(0, { seed: 1 })));
});

test("a reader whose version is vacuumed answers from the newest", async () => {
  const db = await losing((other) => replaceDay(other).then(() => other.vacuum({ keep: 0 })), firstRead);
  expect(await summary(db)).toEqual(summaryOf(rowsOfDay(0, { seed: 1 })));
});

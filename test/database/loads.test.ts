import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { tableFromArrays, tableToIPC } from "@uwdata/flechette";
import { describe, expect, test, vi } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { open, querySource } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { writeIn } from "../support/cli.ts";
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
  toCsv,
} from "../support/daily-log.ts";
import { temporaryFolder } from "../support/stores.ts";

const FIRST = rowsOfDays(0, 2);
const LATE = rowsOfDay(1, { seed: 1 });

async function built(model = LOG_MODEL, rows = FIRST) {
  const db = await open();
  await db.build(csvFile(rows, "first.csv"), { model });
  return db;
}

describe("by default", () => {
  test("further days are added, and counts roll up across builds", async () => {
    const db = await built();
    expect(await db.build(rowsOfDays(3, 4))).toMatchObject({
      cube: "events",
      rows: 40,
      days: `${dayName(3)}..${dayName(4)}`,
    });
    expect(await summary(db)).toEqual(summaryOf(rowsOfDays(0, 4)));
    expect(await members(db)).toEqual(membersOf(rowsOfDays(0, 4)));
  });

  test("days that the cube holds are refused, but a gap between them is not", async () => {
    const db = await built(LOG_MODEL, [...rowsOfDay(0), ...rowsOfDay(2)]);
    await expect(db.build(rowsOfDays(2, 3))).rejects.toMatchObject(
      refusal("OVERLAP", `holds ${dayName(2)}.`, "--append", "--replace"),
    );
    await db.build(rowsOfDay(1));
    expect(await summary(db)).toEqual(summaryOf(FIRST));
  });

  test("a cube with no time column takes a second load only when told how", async () => {
    const db = await built({ ...LOG_MODEL, time: null, dimensions: ["dt", "country"] });
    await expect(db.build(LATE)).rejects.toMatchObject(refusal("OVERLAP", "--replace all"));
    await expect(db.build(LATE, { replace: dayName(1) })).rejects.toMatchObject(
      refusal("INVALID_ARGUMENT", "no time column"),
    );
    await db.build(LATE, { append: true });
    expect(await summary(db)).toEqual(summaryOf([...FIRST, ...LATE]));
  });

  test("a few rows with no time do not keep the next day out", async () => {
    const db = await open();
    for (const dt of ["2024-01-01", "2024-01-02"])
      await db.build([
        { dt, user: "a" },
        { dt: null, user: dt },
      ]);
    await db.drop("2024-01-01..2024-01-02");
    expect((await db.query("select count(distinct user) as n from events")).rows).toEqual([{ n: 2 }]);
  });

  test("bad input and a stop on request leave the store as it was", async () => {
    const db = await built();
    const before = await db.info();
    const dirty = new File([`${toCsv(rowsOfDay(3))}${dayName(3)},u1,DE,much\n`], "dirty.csv");
    await expect(db.build(dirty)).rejects.toMatchObject(refusal("INVALID_INPUT", "dirty.csv", "22", "amount", "much"));
    await expect(db.build(rowsOfDay(3), { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "ABORTED" });
    expect(await db.info()).toEqual(before);
    expect(await db.build(dirty, { maxBadRows: 1 })).toMatchObject({
      rows: 20,
      badRows: [{ line: 22, value: "much" }],
    });
  });
});

test("a build that fails cancels its stream", async () => {
  let cancel = null;
  const cancelled = new Promise((resolve) => {
    cancel = resolve;
  });
  const endless = new ReadableStream({
    pull: (stream) => stream.enqueue(Buffer.from("a,b\nx,y\n".repeat(10_000))),
    cancel,
  });
  await expect((await open()).build(endless, { distinct: ["c"] })).rejects.toMatchObject({ code: "INVALID_MODEL" });
  await cancelled;
});

describe("append", () => {
  const append = { append: true };
  const columnsOf = (rows) => Object.fromEntries(Object.keys(rows[0]).map((key) => [key, rows.map((row) => row[key])]));

  test("adds late rows once, whatever the file is called and however it comes", async () => {
    const db = await built();
    await db.build([csvFile(LATE, "late.csv"), csvFile(LATE, "copy.csv")], append);
    const { version } = await db.info();
    const again = [
      csvFile(LATE, "again.csv"),
      new File([gzipSync(toCsv(LATE))], "late.csv.gz"),
      csvFile(LATE).stream(),
    ];
    for (const source of again)
      expect(await db.build(source, append)).toMatchObject({ rows: 0, skipped: [expect.any(String)], version });
    const mixed = await db.build([csvFile(FIRST, "old.csv"), csvFile(rowsOfDay(3), "new.csv")], append);
    expect(mixed).toMatchObject({ rows: 20, skipped: ["old.csv"] });
    expect(await summary(db)).toEqual(summaryOf([...rowsOfDays(0, 3), ...LATE]));
  });

  test.each([
    ["a JSON array", (rows) => JSON.stringify(rows)],
    ["an Arrow file", (rows) => tableToIPC(tableFromArrays(columnsOf(rows)), { format: "file" })],
    ["an Arrow stream", (rows) => tableToIPC(tableFromArrays(columnsOf(rows)), { format: "stream" })],
  ])("knows %s that came as a stream", async (_, encode) => {
    const db = await built();
    const add = async (rows) => (await db.build(new Blob([encode(rows)]).stream(), append)).rows;
    expect([await add(LATE), await add(rowsOfDay(1, { seed: 2 })), await add(LATE)]).toEqual([20, 20, 0]);
  });

  test.each([3, 3000])("refuses a file that only extends one of %i rows", async (rows) => {
    const first = rowsOfDay(0, { rows });
    const db = await built(LOG_MODEL, first);
    const longer = csvFile([...first, ...LATE], "longer.csv");
    for (const source of [longer, longer.stream()]) {
      await expect(db.build(source, append)).rejects.toMatchObject(refusal("OVERLAP", "only extends first.csv"));
    }
    expect(await summary(db)).toEqual(summaryOf(first));
  });

  test("refuses a file that has grown under its name, before it reads the rows", async () => {
    const onModel = vi.fn();
    const grown = csvFile([...FIRST, ...LATE], "first.csv");
    await expect((await built()).build(grown, { append: true, onModel })).rejects.toMatchObject(
      refusal("OVERLAP", "only extends"),
    );
    expect(onModel).not.toHaveBeenCalled();
  });

  test("refuses JSON that never mentions the time column", async () => {
    const other = [{ day: dayName(5), user_id: "a" }];
    await expect((await built()).build(other, append)).rejects.toMatchObject(refusal("INVALID_INPUT", '"dt"'));
  });

  test("the same bytes in another Hive folder are other rows", async () => {
    const [db, folder] = [await open(), temporaryFolder()];
    for (const dt of ["2024-01-01", "2024-01-02"]) {
      mkdirSync(join(folder, `dt=${dt}`));
      writeIn(join(folder, `dt=${dt}`), "part.csv", "user_id\na\n");
      expect(await db.build(fileSource(folder), { ...append, cube: "events" })).toMatchObject({ rows: 1 });
    }
    expect((await db.query("select count(*) as n from events")).rows).toEqual([{ n: 2 }]);
  });

  test("a receipt goes with its rows, and comes back with them", async () => {
    const db = await built();
    await db.drop(dayName(1));
    await expect(db.build(csvFile(FIRST), append)).rejects.toMatchObject(
      refusal("OVERLAP", "a part of", dayName(0), dayName(2)),
    );
    await db.restore();
    expect(await db.build(csvFile(FIRST), append)).toMatchObject({ rows: 0 });
    await db.drop("all");
    expect(await db.build(csvFile(FIRST), append)).toMatchObject({ rows: 60 });
    expect(await summary(db)).toEqual(summaryOf(FIRST));
  });
});

describe("replace, drop and restore", () => {
  const OTHER_DAYS = [...rowsOfDay(0), ...rowsOfDay(2)];

  test("one day inside a segment is replaced, and restored beside later days", async () => {
    const db = await built();
    expect(await db.build(LATE, { replace: dayName(1) })).toMatchObject({ rows: 20, replacedRows: 20 });
    expect(await summary(db)).toEqual(summaryOf([...OTHER_DAYS, ...LATE]));
    await db.build(rowsOfDay(3));
    expect(await db.restore()).toMatchObject({ days: dayName(1), rows: 20 });
    expect(await summary(db)).toEqual(summaryOf(rowsOfDays(0, 3)));
  });

  test("a stray row never wipes another day", async () => {
    const db = await built();
    for (const [dt, found] of [
      [dayName(0), `of ${dayName(0)}`],
      [null, "with no time"],
    ]) {
      const stray = [...LATE, { ...LATE[0], dt }];
      await expect(db.build(stray, { replace: dayName(1) })).rejects.toMatchObject(refusal("INVALID_INPUT", found));
    }
    expect(await summary(db)).toEqual(summaryOf(FIRST));
  });

  test("no replace is suggested that would reach back to a late row", async () => {
    const { message } = await (await built()).build([LATE[0], ...rowsOfDay(3)]).catch((error) => error);
    expect(message).toMatch(/--append .* --replace would also empty the days between/);
  });

  test("drops are undone newest first, until they are vacuumed", async () => {
    const db = await built();
    for (const day of [0, 1, 2]) expect(await db.drop(dayName(day))).toMatchObject({ rows: 20 });
    expect(await summary(db)).toEqual(summaryOf([]));
    await db.vacuum();
    await db.restore();
    await db.restore({ days: dayName(0) });
    expect(await summary(db)).toEqual(summaryOf(OTHER_DAYS));
    await db.vacuum({ keep: 0 });
    await expect(db.restore()).rejects.toMatchObject(refusal("NOT_FOUND", "vacuumed"));
    expect(await summary(db)).toEqual(summaryOf(OTHER_DAYS));
  });

  test("an earlier version undoes an append", async () => {
    const db = await built();
    await db.build(LATE, { append: true });
    await db.restore({ version: 1 });
    expect(await summary(db)).toEqual(summaryOf(FIRST));
  });

  test("a day's local dictionary serves its appends, and goes and returns with it", async () => {
    const db = await built({ ...LOG_MODEL, distinct: [{ column: "user_id", scope: "local" }] });
    await db.drop(dayName(1));
    expect((await db.info()).dictionaries).toHaveLength(2);
    await db.restore();
    await db.build(LATE, { append: true });
    const { rows } = await db.query("select count(distinct user_id) as users from events where dt = $1", [dayName(1)]);
    expect(rows).toEqual([{ users: membersOf([...rowsOfDay(1), ...LATE]).length }]);
  });

  test.each(["2024-02-30", "2024-01-02..2024-01-01", "yesterday", "2024-01-01.."])("%s is no range", async (range) => {
    await expect((await built()).drop(range)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "is no range of days"));
  });
});

describe("retention", () => {
  const model = { ...LOG_MODEL, retention: { days: 3 } };

  test("counts back from the newest day, and what it drops can be restored", async () => {
    const db = await built(model);
    expect(await db.build(rowsOfDay(4))).toMatchObject({ expired: `${dayName(0)}..${dayName(1)}` });
    expect(await summary(db)).toEqual(summaryOf([...rowsOfDay(2), ...rowsOfDay(4)]));
    await db.restore({ days: dayName(1) });
    expect(await summary(db)).toEqual(summaryOf([...rowsOfDays(1, 2), ...rowsOfDay(4)]));
  });

  test("appending every file again skips one that has partly expired, until the period grows", async () => {
    const files = [csvFile(FIRST, "first.csv"), csvFile(rowsOfDay(3), "next.csv")];
    const db = await built(model);
    await db.build(files, { append: true });
    expect(await db.build(files, { append: true })).toMatchObject({ skipped: ["first.csv", "next.csv"] });
    expect(await summary(db)).toEqual(summaryOf(rowsOfDays(1, 3)));

    const refused = refusal("OVERLAP", "a part of first.csv");
    await expect(db.build(files, { append: true, model: LOG_MODEL })).rejects.toMatchObject(refused);
    await db.build(rowsOfDay(4), { model: LOG_MODEL });
    await expect(db.build(files, { append: true })).rejects.toMatchObject(refused);
  });

  test("rows that expire as they arrive leave nothing to restore", async () => {
    const db = await built(model, rowsOfDays(0, 3));
    await expect(db.restore({ days: dayName(0) })).rejects.toMatchObject(refusal("NOT_FOUND", "No rows of"));
  });

  test("needs a time column", async () => {
    await expect(built({ ...model, time: null })).rejects.toMatchObject(refusal("INVALID_MODEL", "no time column"));
  });

  test("a row dated 2099 expires nothing", async () => {
    const db = await built(model);
    const stray = { ...LATE[0], dt: "2099-01-01" };
    expect(await db.build([stray])).toMatchObject({ expired: null });
    expect(await summary(db)).toEqual(summaryOf([...FIRST, stray]));
  });
});

describe("a handle", () => {
  test.each([
    ['drop has no option "cub". Did you mean "cube"?', (db) => db.drop("all", { cub: "other" })],
    ["restore takes an object of options", (db) => db.restore(dayName(0))],
    ['version is "1"', (db) => db.restore({ version: "1" })],
    ["merge takes an object of options", (db) => db.merge(dayName(0))],
    ['vacuum has no option "kep"', (db) => db.vacuum({ kep: 0 })],
    ['dictionaries is "user_id"', (db) => db.publish(memoryStore(), { dictionaries: "user_id" })],
    ['append is "false"', (db) => db.build(FIRST, { append: "false" })],
  ])("changes nothing when %s", async (message, call) => {
    const db = await built();
    await expect(call(db)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", message));
    expect(await db.info()).toMatchObject({ version: 1 });
  });

  test("replaces a day with no rows", async () => {
    const db = await built();
    expect(await db.build([], { replace: dayName(2) })).toMatchObject({ rows: 0, replacedRows: 20 });
  });

  test("sees what another has committed", async () => {
    const store = memoryStore();
    const [reader, writer] = [await open(store), await open(store)];
    for (const day of [0, 1]) {
      await writer.build(rowsOfDay(day), { model: LOG_MODEL });
      expect(await summary(reader)).toEqual(summaryOf(rowsOfDays(0, day)));
    }
  });

  test("logs its latest queries if asked, and refuses work once closed", async () => {
    const db = await open(undefined, { queryLog: 2 });
    for (const n of [1, 2, 3, 4, 5]) await db.query("select $1::integer", [n]);
    expect(db.queryLog).toMatchObject([{ params: [4] }, { sql: "select $1::integer", params: [5] }]);
    await db.close();
    await expect(db.query("select 1")).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "closed"));
  });
});

test.each([
  ["plain", (text) => text],
  ["gzipped", (text) => gzipSync(text, { level: 0 })],
])("a large %s Blob is read once, and its receipt is that of its content", async (_, encode) => {
  const text = toCsv(rowsOfDay(0, { rows: 200_000 }));
  const blob = new Blob([encode(text)]);
  const slice = vi.spyOn(blob, "slice");
  const db = await open();
  await db.build(blob, { model: LOG_MODEL });
  expect(slice.mock.calls.reduce((bytes, [start, end]) => bytes + end - start, 0)).toBeLessThan(1.5 * blob.size);
  expect(await db.build(new Blob([text]), { append: true })).toMatchObject({ rows: 0, skipped: ["input"] });
});

test("an append refuses a file that extends another of the same call", async () => {
  const rows = rowsOfDay(0, { rows: 40 });
  const file = (name, part) => new File([toCsv(part)], name);
  const [early, whole] = [file("early.csv", rows.slice(0, 10)), file("whole.csv", rows)];
  const db = await open();
  const options = { model: LOG_MODEL, append: true };
  await expect(db.build([whole, early], options)).rejects.toMatchObject(
    refusal("OVERLAP", "whole.csv only extends early.csv"),
  );
  expect(await db.build([early, file("late.csv", rows.slice(10))], options)).toMatchObject({ rows: 40 });
});

test("a misspelt option is refused", async () => {
  const blob = new Blob([toCsv(rowsOfDay(0))]);
  const db = await open();
  const unknown = (name) => refusal("INVALID_ARGUMENT", `has no option "${name}"`);
  await expect(db.build(blob, { apend: true })).rejects.toMatchObject(unknown("apend"));
  await expect(querySource(blob, "select 1", { tabel: "t" })).rejects.toMatchObject(unknown("tabel"));
  await expect(db.advise([], { aply: true })).rejects.toMatchObject(unknown("aply"));
});

test("a file of another table is refused with advice that works", async () => {
  const db = await open();
  await db.build(csvFile(rowsOfDay(0)));
  const accounts = new File(["account_id,plan\na1,pro\na2,free\n"], "accounts.csv");
  await expect(db.build(accounts)).rejects.toMatchObject(refusal("INVALID_INPUT", "name another with --cube"));
  expect(await db.build(accounts, { cube: "accounts" })).toMatchObject({ rows: 2 });
});

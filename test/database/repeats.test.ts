import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { open, querySource } from "../../src/database/index.ts";
import { writeIn } from "../support/cli.ts";
import { refusal, toCsv } from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";
import { temporaryFolder } from "../support/stores.ts";

const APPEND = { append: true, cube: "events" };
const DAY = "2026-01-01";

const csv = (name, rows) => new File([toCsv(rows)], name);
const countRows = async (db) => (await db.query("select count(*) as n from events")).rows[0].n;

/** Makers of rows, from those that never look alike to those that nearly always do. */
const KINDS = {
  sales: (random) => ({ dt: DAY, user_id: `u${random.below(900)}`, amount: `${random.below(1e6)}.50` }),
  clicks: (random) => ({
    ts: new Date(Date.UTC(2026, 0, 1, 0, 0, random.below(86_400))).toISOString(),
    user_id: `u${random.below(900)}`,
  }),
  visits: (random) => ({ dt: DAY, user_id: `u${random.below(2000)}`, event: random.pick(["view", "view", "buy"]) }),
  pings: (random) => ({ dt: DAY, user_id: `u${random.below(40)}` }),
};

function rowsOf(kind, count, seed) {
  const random = seeded(seed);
  return Array.from({ length: count }, () => KINDS[kind](random));
}

async function holding(rows) {
  const db = await open();
  await db.build(csv("first.csv", rows), APPEND);
  return db;
}

describe.each(Object.keys(KINDS))("an append to %s", (kind) => {
  const held = rowsOf(kind, 3000, 1);

  test.each([
    ["in another order", csv("b.csv", held.toReversed())],
    ["with other line ends", new File([toCsv(held).replaceAll("\n", "\r\n")], "b.csv")],
    ["as zipped JSON", new File([gzipSync(JSON.stringify(held.toReversed()))], "b.json.gz")],
    ["as a stream", csv("b.csv", held.toReversed()).stream()],
    ["cut short", csv("b.csv", held.slice(0, 40))],
    ["with a value corrected", csv("b.csv", held.with(1, { ...held[1], user_id: "other" }))],
  ])("refuses its rows %s", async (_, copy) => {
    const db = await holding(held);
    await expect(db.build(copy, APPEND)).rejects.toMatchObject(refusal("OVERLAP", "first.csv", "--allow-repeats"));
    expect(await countRows(db)).toBe(3000);
  });

  test("takes late rows of any number, with a few that look like held ones", async () => {
    const db = await holding(held);
    const files = [1, 5, 30, 300, 3000, 20_000].map((count) => [...rowsOf(kind, count, count + 7), ...held.slice(-3)]);
    for (const [i, rows] of files.entries()) await db.build(csv(`late-${i}.csv`, rows), APPEND);
    expect(await countRows(db)).toBe(3000 + files.flat().length);
  });

  test("takes repeats that are meant, and still skips the same file", async () => {
    const db = await holding(held);
    const options = { ...APPEND, allowRepeats: true };
    expect(await db.build(csv("b.csv", held), options)).toMatchObject({ rows: 3000 });
    expect(await db.build(csv("b.csv", held), options)).toMatchObject({ rows: 0, skipped: ["b.csv"] });
  });
});

describe.each(["sales", "clicks"])("rows that seldom look alike, as %s,", (kind) => {
  const rows = rowsOf(kind, 60_000, 2);

  test.each([
    ["a part from the middle", rows.slice(0, 50_000), rows.slice(20_000, 22_000).toReversed()],
    ["an export that overlaps", rows.slice(0, 3000), rows.slice(2000, 5000)],
    ["a much longer export", rows.slice(5000, 7000), rows],
  ])("are refused in %s", async (_, held, added) => {
    await expect((await holding(held)).build(csv("b.csv", added), APPEND)).rejects.toMatchObject(
      refusal("OVERLAP", "b.csv", "first.csv"),
    );
  });

  test.each([5, 12, 40])("are refused in a slice of %i rows, in an append or in one build", async (count) => {
    const slice = csv("b.csv", rows.slice(31_000, 31_000 + count));
    const db = await holding(rows);
    await expect(db.build(slice, APPEND)).rejects.toMatchObject(refusal("OVERLAP", "b.csv", "first.csv"));
    expect(await countRows(db)).toBe(rows.length);
    await expect((await open()).build([slice, csv("a.csv", rows)])).rejects.toMatchObject(
      refusal("OVERLAP", "b.csv", "a.csv"),
    );
  });

  test("are refused after a merge, a new dimension and a day that is new", async () => {
    const on = (day) => rows.slice(0, 5000).map((row) => JSON.parse(JSON.stringify(row).replace(DAY, day)));
    const db = await holding(on("2026-01-05"));
    for (const day of ["2026-01-06", "2026-01-07"]) await db.build(csv(`${day}.csv`, on(day)), APPEND);
    await db.merge();
    const added = [...on("2026-01-06").slice(2000, 2150), ...on("2026-01-09")].map((row) => ({ ...row, os: "x" }));
    await expect(db.build(csv("b.csv", added), { ...APPEND, dimensions: ["os"] })).rejects.toMatchObject(
      refusal("OVERLAP", "rows of 2026-01-06.csv"),
    );
  });

  test("are refused in a cube that keeps no rows", async () => {
    const db = await open();
    await db.build(csv("first.csv", rows), { ...APPEND, rows: false });
    await expect(db.build(csv("b.csv", rows.slice(9000, 12_000)), APPEND)).rejects.toMatchObject(
      refusal("OVERLAP", "first.csv"),
    );
  });

  test("are refused when dealt into other files", async () => {
    const parts = (name, partOf) =>
      Array.from({ length: 40 }, (_, part) =>
        csv(
          `${name}-${part}.csv`,
          rows.slice(0, 4000).filter((_, i) => partOf(i) === part),
        ),
      );
    const db = await open();
    await db.build(
      parts("hour", (i) => Math.floor(i / 100)),
      APPEND,
    );
    const dealt = parts("part", (i) => i % 40);
    await expect(db.build(dealt, APPEND)).rejects.toMatchObject(refusal("OVERLAP", "hour-"));
  });
});

test("a large file leaves no sample, and a copy of it is refused all the same", async () => {
  const rows = rowsOf("pings", 2000, 9).map((row) => ({ ...row, note: "x".repeat(9000) }));
  const db = await holding(rows);
  await expect(db.build(csv("b.csv", rows.toReversed()), APPEND)).rejects.toMatchObject(refusal("OVERLAP", "first"));
  expect(await db.build(csv("c.csv", rows.slice(0, 700).toReversed()), APPEND)).toMatchObject({ rows: 700 });
});

test("a value is the same in each type that its column widens to", async () => {
  const held = rowsOf("sales", 100, 3).map((row) => ({ ...row, amount: Number.parseInt(row.amount, 10) }));
  const db = await holding(held);
  await db.build(csv("fractions.csv", rowsOf("sales", 100, 4)), APPEND);
  await expect(db.build(csv("b.csv", held.toReversed()), APPEND)).rejects.toMatchObject(refusal("OVERLAP", "first"));
});

test("rows of a dropped day can be appended again in another file", async () => {
  const days = [DAY, "2026-01-02"].map((dt, i) => rowsOf("sales", 100, i).map((row) => ({ ...row, dt })));
  const db = await holding(days.flat());
  await db.drop(DAY);
  expect(await db.build(csv("again.csv", days[0]), APPEND)).toMatchObject({ rows: 100 });
  await expect(db.build(csv("twice.csv", days[1]), APPEND)).rejects.toMatchObject(refusal("OVERLAP", "first.csv"));
});

describe("one build", () => {
  const rows = rowsOf("sales", 200, 5);

  test("counts a file beside its gzipped twin once, and so does a query on them", async () => {
    const folder = join(temporaryFolder(), "events");
    mkdirSync(folder);
    writeIn(folder, "a.csv", toCsv(rows));
    writeIn(folder, "a.csv.gz", gzipSync(toCsv(rows)));
    expect(await (await open()).build(fileSource(folder))).toMatchObject({
      rows: 200,
      skipped: [`${folder}/a.csv.gz`],
    });
    const answer = await querySource(fileSource(folder), "select count(*) as n from t", { table: "t" });
    expect(answer.rows).toEqual([{ n: 200 }]);
  });

  test("refuses two files of the same rows", async () => {
    const files = [csv("a.csv", rows), new File([JSON.stringify(rows)], "a.json")];
    await expect((await open()).build(files)).rejects.toMatchObject(refusal("OVERLAP", "a.json", "a.csv"));
    expect(await (await open()).build(files, { allowRepeats: true })).toMatchObject({ rows: 400 });
  });
});

describe("the same rows in another partition", () => {
  const rows = rowsOf("clicks", 3000, 21);
  const filed = (folders) => folders.map((folder) => csv(`${folder}/part.csv`, rows));

  test.each([
    ["dt=2026-01-02", "dt=2026-01-03"],
    ["year=2026/month=1/day=2", "year=2026/month=1/day=3"],
    ["run_id=7", "run_id=8"],
  ])("are refused under %s and %s, together or in turn", async (...folders) => {
    const [db, files] = [await open(), filed(folders)];
    await expect(db.build(files, APPEND)).rejects.toMatchObject(refusal("OVERLAP", ...folders));
    await db.build(files[0], APPEND);
    await expect(db.build(files[1], APPEND)).rejects.toMatchObject(refusal("OVERLAP", ...folders));
    await db.build(csv(`${folders[1]}/part.csv`, rowsOf("clicks", 3000, 22)), APPEND);
    expect(await countRows(db)).toBe(6000);
  });

  test("are other rows where the folder says what they belong to", async () => {
    expect(await (await open()).build(filed(["segment=new", "segment=paying"]))).toMatchObject({ rows: 6000 });
  });
});

describe("a query on files", () => {
  const rows = rowsOf("sales", 400, 13);
  const count = async (files, options) =>
    (await querySource(files, "select count(*) as n from t", { table: "t", ...options })).rows[0].n;

  test("counts a second copy only if repeats are meant", async () => {
    const files = [csv("events.csv", rows), csv("events (1).csv", rows)];
    expect([await count(files), await count(files, { allowRepeats: true })]).toEqual([400, 800]);
  });

  test("counts files that differ only at their start, or by their partition", async () => {
    expect(await count([csv("a.csv", rows), csv("b.csv", rows.with(0, { ...rows[0], dt: "2026-01-02" }))])).toBe(800);
    expect(await count([csv("shop=1/a.csv", rows), csv("shop=2/a.csv", rows)])).toBe(800);
  });
});

describe("times that were cut", () => {
  const rows = rowsOf("clicks", 3000, 14).map((row, i) => ({
    ...row,
    ts: row.ts.replace("000Z", `${100 + (i % 900)}Z`),
  }));
  const cut = (list, length) => list.map((row) => ({ ...row, ts: row.ts.slice(0, length).replace("T", " ") }));

  test.each([
    ["to minutes in the copy", rows, cut(rows, 16)],
    ["to minutes in a short part", rows, cut(rows.slice(100, 110), 16)],
    ["to minutes in the held file", cut(rows, 16), rows],
    ["to seconds in the copy", rows, cut(rows, 19)],
  ])("%s do not hide it", async (_, held, copy) => {
    await expect((await holding(held)).build(csv("b.csv", copy), APPEND)).rejects.toMatchObject(
      refusal("OVERLAP", "b.csv", "first.csv"),
    );
  });

  test("do not make late rows a copy, nor one row in a held one's minute", async () => {
    for (const late of [cut(rowsOf("clicks", 3000, 15), 16), cut(rows.slice(0, 1), 16)]) {
      expect(await (await holding(rows)).build(csv("b.csv", late), APPEND)).toMatchObject({ rows: late.length });
    }
  });
});

describe("after a replace", () => {
  const [old, fixed] = [csv("first.csv", rowsOf("sales", 300, 6)), csv("fixed.csv", rowsOf("sales", 200, 7))];

  test.each([DAY, "all"])("of %s, the old file stays out until it is restored", async (replace) => {
    const db = await open();
    await db.build(old, APPEND);
    await db.build(fixed, { replace });
    expect(await db.build([old, fixed], APPEND)).toMatchObject({ rows: 0, superseded: ["first.csv"] });
    await db.restore();
    expect(await db.build(old, APPEND)).toMatchObject({ skipped: ["first.csv"], superseded: [] });
    expect(await countRows(db)).toBe(300);
  });

  test.each([DAY, "all"])(
    "of %s, the old rows are refused in other bytes, and a part of them loads",
    async (replace) => {
      const rows = rowsOf("sales", 3000, 6);
      const db = await holding(rows);
      await db.build(fixed, { replace });
      for (const copy of [
        csv("b.csv", rows.toReversed()),
        new File([toCsv(rows).replaceAll("\n", "\r\n")], "first.csv"),
      ]) {
        await expect(db.build(copy, APPEND)).rejects.toMatchObject(
          refusal("OVERLAP", "first.csv", "a replace took out"),
        );
      }
      expect(await db.build(csv("rest.csv", rows.slice(200)), APPEND)).toMatchObject({ rows: 2800 });
      const again = await db.build(csv("b.csv", rows.toReversed()), { ...APPEND, allowRepeats: true });
      expect(again).toMatchObject({ rows: 3000 });
    },
  );

  test("of everything by one of the old files, the others load again", async () => {
    const db = await open();
    await db.build([old, fixed], APPEND);
    await db.build(old, { replace: "all" });
    expect(await db.build([old, fixed], APPEND)).toMatchObject({ rows: 200 });
  });
});

test("an append reads no file whose version it knows", async () => {
  const path = writeIn(temporaryFolder(), "events.csv", toCsv(rowsOf("sales", 50, 8)));
  const db = await open();
  await db.build(fileSource(path), APPEND);
  const readsOfAppend = async () => {
    const [{ name, size, version, read }] = await fileSource(path).listInputs();
    const input = { name, size, version, read: vi.fn(read) };
    expect(await db.build(input, APPEND)).toMatchObject({ rows: 0, skipped: [path] });
    return input.read.mock.calls.length;
  };
  expect(await readsOfAppend()).toBe(0);
  utimesSync(path, 1, 1);
  expect(await readsOfAppend()).toBeGreaterThan(0);
});

test("a file with other amounts is a correction under its old path, and late rows under another", async () => {
  const [folder, rows] = [temporaryFolder(), rowsOf("sales", 300, 10)];
  const corrected = toCsv(rows.map((row) => ({ ...row, amount: `1${row.amount}` })));
  const db = await open();
  await db.build(fileSource(writeIn(folder, "a.csv", toCsv(rows))), APPEND);
  await expect(db.build(fileSource(writeIn(folder, "a.csv", corrected)), APPEND)).rejects.toMatchObject(
    refusal("OVERLAP", "a.csv"),
  );
  expect(await db.build(fileSource(writeIn(folder, "b.csv", corrected)), APPEND)).toMatchObject({ rows: 300 });
});

test("a key that no row has does not let a copy in", async () => {
  const rows = rowsOf("sales", 300, 11).map((row) => ({ ...row, event_id: "" }));
  const db = await open();
  await db.build(csv("first.csv", rows), { ...APPEND, key: "event_id" });
  await expect(db.build(csv("b.csv", rows.toReversed()), APPEND)).rejects.toMatchObject(refusal("OVERLAP", "first"));
});

test("a second export is refused despite its own row numbers, time of export and empty text for NULL", async () => {
  const rows = rowsOf("sales", 300, 12);
  const exported = (list, day, note) =>
    list.map((row, column1) => ({ column1, ...row, note, exported_at: `${day} 03:00` }));
  const db = await holding(exported(rows, "2026-01-02", "").with(0, exported(rows, "2026-01-02", "x")[0]));
  const again = new File([JSON.stringify(exported(rows.toReversed(), "2026-01-03", ""))], "b.json");
  await expect(db.build(again, APPEND)).rejects.toMatchObject(refusal("OVERLAP", "first.csv"));
});

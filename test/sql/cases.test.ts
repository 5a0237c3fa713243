// Small inputs on which other systems have given wrong counts.
import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";

const MODEL = { name: "t", time: "dt", dimensions: [], distinct: ["u"], measures: [] };

/** A cube with one build for each list of rows. */
async function cube(builds, model = {}) {
  const db = await open();
  for (const rows of builds) await db.build(rows, { model: { ...MODEL, ...model } });
  return db;
}

/** One build for each day of January that has users. */
const days = (users) =>
  cube(Object.entries(users).map(([day, ids]) => [...ids].map((u) => ({ dt: `2026-01-0${day}`, u }))));

const lastColumn = async (db, sql, params) =>
  (await db.query(sql, params)).rows.map((row) => Object.values(row).at(-1));

test("a range that cuts months counts only its days, before and after a merge", async () => {
  const visits = [
    ["04-20", "a"],
    ["04-25", "b"],
    ["05-10", "b"],
    ["05-25", "c"],
  ];
  const db = await cube(visits.map(([day, u]) => [{ dt: `2026-${day}`, u }]));
  const inRange = "count(distinct u) from t where dt between '2026-04-21' and '2026-05-21'";
  for (let round = 0; round < 2; round++) {
    expect(await lastColumn(db, `select date_trunc('month', dt), ${inRange} group by 1 order by 1`)).toEqual([1, 1]);
    expect(await lastColumn(db, `select ${inRange}`)).toEqual([1]);
    await db.merge();
  }
});

test("a rolling window goes by the calendar, not by rows", async () => {
  const db = await days({ 1: "ab", 2: "b", 4: "c" });
  const window = "order by dt range between interval '1 day' preceding and current row";
  const sql = `select bitmap_count(bitmap_union(bitmap_agg(u)) over (${window})) from t group by dt order by dt`;
  expect(await lastColumn(db, sql)).toEqual([2, 2, 1]);
});

test("cumulative and new users", async () => {
  const db = await days({ 1: "ab", 2: "b", 3: "c" });
  const byDay = (expression) => lastColumn(db, `select bitmap_count(${expression}) from t group by dt order by dt`);
  expect(await byDay("bitmap_union(bitmap_agg(u)) over (order by dt)")).toEqual([2, 2, 3]);
  const before = "bitmap_union(bitmap_agg(u)) over (order by dt rows between unbounded preceding and 1 preceding)";
  expect(await byDay(`bitmap_andnot(bitmap_agg(u), ${before})`)).toEqual([2, 0, 1]);
});

test.each([
  [
    "UTC",
    [
      { day: "2025-05-30", n: 1 },
      { day: "2025-05-31", n: 1 },
    ],
  ],
  ["Europe/Madrid", [{ day: "2025-05-31", n: 2 }]],
])("days are those of the zone %s", async (zone, rows) => {
  const visits = [
    { dt: "2025-05-30T23:59:59Z", u: "a" },
    { dt: "2025-05-31T00:00:01Z", u: "b" },
  ];
  const db = await cube([visits], { time: { column: "dt", zone } });
  expect((await db.query("select dt::date as day, count(distinct u) as n from t group by 1 order by 1")).rows).toEqual(
    rows,
  );
});

test("an intersection with a day that has no rows is empty", async () => {
  const db = await days({ 1: "235", 2: "234", 3: "156" });
  const common = async (...numbers) =>
    (await lastColumn(db, "select intersect_count(u, dt, $1) from t", [numbers.map((day) => `2026-01-0${day}`)]))[0];
  expect([await common(1, 2), await common(1, 3), await common(1, 2, 3), await common(1, 9)]).toEqual([2, 1, 0, 0]);
});

test("no rows make the empty set", async () => {
  const db = await days({ 2: "234" });
  const [none, some] = [1, 2].map((day) => `(select bitmap_agg(u) from t where dt = '2026-01-0${day}')`);
  const counts = [`bitmap_or(${none}, ${some})`, `bitmap_andnot(${some}, ${none})`, none, `bitmap_or(null, ${some})`];
  const { rows } = await db.query(`select ${counts.map((set) => `bitmap_count(${set})`)}`);
  expect(Object.values(rows[0])).toEqual([3, 3, 0, 3]);
});

test("in declared text the empty string is a value and NULL is not", async () => {
  const builds = [
    ["", null],
    ["a", ""],
  ].map((ids, i) => ids.map((u) => ({ dt: `2026-01-0${i + 1}`, u })));
  for (const dimensions of [[], ["u"]]) {
    const db = await cube(builds, { dimensions, types: { u: "text" } });
    expect(await lastColumn(db, "select count(distinct u) from t")).toEqual([2]);
    expect(await lastColumn(db, "select u from t group by u order by u")).toEqual(["", "a", null]);
  }
});

test("a total is not the sum of its parts", async () => {
  const rows = [1, 2].flatMap((i) => [1, 2].map((j) => ({ i, j })));
  const db = await cube([rows], { time: null, dimensions: ["i"], distinct: ["j"] });
  expect(await lastColumn(db, "select i, count(distinct j) from t group by rollup (i) order by i")).toEqual([2, 2, 2]);
});

test("HAVING sees the distinct count", async () => {
  const rows = ["xa", "xb", "ya"].map(([k, u]) => ({ k, u }));
  const db = await cube([rows], { time: null, dimensions: ["k"] });
  expect(await lastColumn(db, "select k from t group by k having count(distinct u) > 1")).toEqual(["x"]);
});

test("a ratio is taken of the totals", async () => {
  const db = await days({ 1: "aa", 2: "b" });
  expect(await lastColumn(db, "select count(*) * 1.0 / count(distinct u) from t")).toEqual([1.5]);
});

test("a long list is answered, and deep nesting is refused without harm", async () => {
  const db = await days({ 1: "127", 2: "x" });
  const list = Array.from({ length: 100_000 }, (_, i) => `'${i + 2}'`);
  expect(await lastColumn(db, `select count(distinct u) from t where u in (${list})`)).toEqual([2]);
  const nested = `select ${"(".repeat(10_000)}1${")".repeat(10_000)}`;
  await expect(db.query(nested)).rejects.toMatchObject({ code: "LIMIT" });
  expect(await lastColumn(db, "select count(distinct u) from t")).toEqual([4]);
});

test("a million groups of one user", async () => {
  const lines = Array.from({ length: 1_000_000 }, (_, i) => `${i},u${i % 1000}\n`);
  const db = await cube([new Blob([`k,u\n${lines.join("")}`])], { time: null, dimensions: ["k"] });
  const { rows } = await db.query("select k, count(distinct u) as n from t group by k");
  expect(rows.length).toBe(1_000_000);
  expect(rows.every(({ n }) => n === 1)).toBe(true);
  expect(await lastColumn(db, "select count(*), k from t group by k order by 1, k desc limit 2")).toEqual([
    999_999, 999_998,
  ]);
});

import { beforeAll, expect, test } from "vitest";
import { open } from "../../../src/database/index.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { seeded } from "../../support/random.ts";
import { cubeOf, filtersOf, scanRows } from "./support.ts";

const START = Date.UTC(2026, 0, 1);
const DAY = 86_400_000;
const MODEL = {
  name: "t",
  time: "ts",
  dimensions: ["city", "size"],
  distinct: ["user_id", "raw", { column: "visit", scope: "local" }],
  measures: ["amount"],
  details: ["n", "url", "ratio", "ok", "token"],
  types: { raw: "uint32", ratio: "double" },
};
const COLUMNS = ["n", "ts", "user_id", "raw", "visit", "city", "size", "amount", "url", "ratio", "ok", "token"];

function logOf(random, count, firstDay, days) {
  const orNull = (value) => (random.chance(0.1) ? null : value);
  return Array.from({ length: count }, (_, i) => ({
    n: firstDay * 1e6 + i,
    ts: new Date(START + (firstDay + random.below(days)) * DAY + random.below(DAY)),
    user_id: orNull(`u${random.below(random.pick([3, 5000]))}`),
    raw: orNull(random.pick([0, 7, random.below(2 ** 30), firstDay ? 9 : 2 ** 32 - 1])),
    visit: orNull(`v${random.below(300)}`),
    city: orNull(random.pick(["Oslo", "北京", "Lima"])),
    size: random.below(400),
    amount: orNull(random.below(1000) - 500),
    url: orNull(`https://example.com/é/${random.below(20_000)}`),
    ratio: orNull(random.below(1000) / 7),
    token: orNull(random.chance(0.01) ? "é" : `t-${random.uint32().toString(16)}-${random.uint32().toString(16)}`),
    ok: orNull(random.chance(0.5)),
  }));
}

const lines = (rows) =>
  rows
    .map((row) => JSON.stringify(row))
    .sort()
    .join("\n");
const stored = (rows) =>
  rows.map((row) => COLUMNS.map((name) => (name === "ts" ? row.ts.getTime() * 1000 : row[name])));

const loads = [logOf(seeded(1), 36_000, 0, 3), logOf(seeded(2), 3000, 3, 5)];
const all = loads.flat();
const store = memoryStore();
let cube: Awaited<ReturnType<typeof cubeOf>>;

beforeAll(async () => {
  const db = await open(store);
  for (const rows of loads) await db.build(rows, { model: { ...MODEL, merge: { spans: [] } } });
  cube = await cubeOf(store);
});

test("every value comes back, and each user's rows in the order of their times", async () => {
  const rows = await scanRows(cube, COLUMNS);
  expect(lines(rows)).toBe(lines(stored(all)));
  const latest = new Map();
  const late = rows.filter(([, ts, user]) => ts < (latest.get(user) ?? 0) || !latest.set(user, ts));
  expect(late).toEqual([]);
});

const at = (text) => new Date(`${text}Z`);

test.each([
  ["city = 'Oslo' and size < 100", (row) => row.city === "Oslo" && row.size < 100],
  [
    "size = 7 and amount < 100 and city <> 'Lima'",
    (row) => row.size === 7 && row.amount !== null && row.amount < 100 && row.city && row.city !== "Lima",
  ],
  ["city is null", (row) => row.city === null],
  ["ts::date = '2026-01-02'", (row) => row.ts >= at("2026-01-02T00:00") && row.ts < at("2026-01-03T00:00")],
  [
    "ts between '2026-01-03 22:10' and '2026-01-04 01:00'",
    (row) => row.ts >= at("2026-01-03T22:10") && row.ts <= at("2026-01-04T01:00"),
  ],
  [
    "amount > -3 and 40 >= amount and user_id is not null",
    (row) => row.amount !== null && row.amount > -3 && row.amount <= 40 && row.user_id,
  ],
  ["raw is null and n < 20000", (row) => row.raw === null && row.n < 20_000],
  ["amount > 5 and amount < 5", () => false],
])("the scan applies %s", async (sql, passes) => {
  expect(lines(await scanRows(cube, COLUMNS, await filtersOf(cube, sql)))).toBe(lines(stored(all.filter(passes))));
});

test.each([
  ["user_id", ["u1", "u77", "u4000"]],
  ["user_id", []],
  ["raw", [0, 9, 2 ** 32 - 1]],
  ["raw", [7]],
])("the scan keeps the rows of %s in and outside %j", async (column, values) => {
  const ids = Uint32Array.from(await cube.encode(column, values)).sort();
  for (const [not, nulls] of [
    [false, false],
    [true, false],
    [false, true],
    [true, true],
  ]) {
    const expected = all.filter((row) => (row[column] === null ? nulls : values.includes(row[column]) !== not));
    const found = await scanRows(cube, ["n"], [{ kind: "ids", column, ids, not, nulls }]);
    expect(lines(found)).toBe(lines(expected.map(({ n }) => [n])));
  }
});

test("ranges of ids, and shares, each give every row once", async () => {
  const expected = lines(all.map(({ n }) => [n]));
  for (const column of ["user_id", "raw"]) {
    const edges = [-1, 0, 8, 2000, 2 ** 32];
    const ranges = edges
      .slice(1)
      .map((to, i) => scanRows(cube, ["n"], [{ kind: "idRange", column, from: edges[i], to }]));
    expect(lines((await Promise.all(ranges)).flat())).toBe(expected);
  }
  const shares = [0, 1, 2, 3, 4, 5, 6].map((index) => scanRows(cube, ["n"], [], { index, count: 7 }));
  expect(lines((await Promise.all(shares)).flat())).toBe(expected);
});

test("merging and dropping days keep every other row, also with no room to cache", async () => {
  const db = await open(store);
  expect(await db.merge()).toMatchObject({ after: 1 });
  await db.drop("2026-01-02");
  const kept = all.filter(({ ts }) => ts.getUTCDate() !== 2);
  expect(lines(await scanRows(await cubeOf(store, 1), COLUMNS))).toBe(lines(stored(kept)));
  await db.verify();
});

test("details and times that were stored before their types widened are read at today's types", async () => {
  const own = memoryStore();
  const db = await open(own);
  const model = { name: "t", time: "ts", dimensions: [], distinct: [], measures: [], details: ["a", "b", "c"] };
  await db.build(new Blob(["ts,a,b,c\n2026-01-01,5,7,\n"]), { model });
  await db.build(new Blob(["ts,a,b,c\n2026-01-02 00:00:01,2.25,x,3\n"]), { model });
  const expected = [
    [START * 1000, 500, "7", null],
    [(START + DAY + 1000) * 1000, 225, "x", 3],
  ];
  const read = async (sql) =>
    scanRows(await cubeOf(own), ["ts", "a", "b", "c"], await filtersOf(await cubeOf(own), sql));
  expect(await read("a > 1.00 and ts > '2025-12-31 23:59:58'")).toEqual(expected);
  expect(await read("a > 3.00")).toEqual([expected[0]]);
  await db.merge();
  expect(await read("a > 1.00")).toEqual(expected);
});

test("a scan names the days that lack rows or a column, and reads the others", async () => {
  const own = memoryStore();
  const db = await open(own);
  const model = { name: "t", time: "ts", dimensions: ["city"], distinct: ["user_id"], measures: [] };
  await db.build(logOf(seeded(1), 50, 0, 2), { model, rows: false });
  await db.build(logOf(seeded(2), 50, 2, 1), { model, rows: true });
  await db.build(logOf(seeded(3), 50, 3, 1), { model, details: ["url"] });
  const partial = await cubeOf(own);
  await expect(scanRows(partial, ["city"])).rejects.toThrow(
    /days 2026-01-01..2026-01-02 were built without a row table.* --replace 2026-01-01..2026-01-02$/,
  );
  const recent = await filtersOf(partial, "ts > '2026-01-03 00:00:01'");
  await expect(scanRows(partial, ["url"], recent)).rejects.toThrow(
    /column "url".* days 2026-01-03 were built without it/,
  );
  expect(await scanRows(partial, ["city"], recent)).toHaveLength(100);
});

test("the hour that daylight saving repeats stays two hours of one day", async () => {
  const own = memoryStore();
  const times = ["2026-10-24T22:30:00Z", "2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z", "2026-10-25T22:59:59Z"];
  const model = {
    name: "t",
    time: { column: "ts", grain: "hour", zone: "Europe/Madrid" },
    dimensions: [],
    distinct: [],
    measures: [],
  };
  const report = await (await open(own)).build(
    times.toReversed().map((ts) => ({ ts })),
    { model },
  );
  expect(report.days).toBe("2026-10-25..2026-10-25");
  const zoned = await cubeOf(own);
  expect(await scanRows(zoned, ["ts"])).toEqual(times.map((time) => [Date.parse(time) * 1000]));
  const hour = { kind: "column", name: "ts", type: { kind: "timestamp" } };
  expect((await zoned.aggregate({ filters: [], keys: [hour], aggregates: [] })).groups).toBe(4);
});

test.each([
  ["url like 'https://example.com/é/19%1'", ({ url }) => /\/19\d*1$/.test(url)],
  ["url = 'https://example.com/é/7'", ({ url }) => url?.endsWith("/7")],
  ["url like 'https://example.com/_/77'", ({ url }) => url?.endsWith("/77")],
  ["url like 'nothing%'", () => false],
  ["token like 't-ab%' and size < 300", ({ token, size }) => token?.startsWith("t-ab") && size < 300],
])("text is found by %s", async (sql, passes) => {
  const db = await open();
  await db.build(loads[1], { model: MODEL });
  const { rows } = await db.query(`select n, url, token from t where ${sql} order by n`);
  expect(rows).toEqual(loads[1].filter(passes).map(({ n, url, token }) => ({ n, url, token })));
});

test("text of any width comes back: none, empty, and longer than a page", async () => {
  const own = memoryStore();
  const long = (i) => `${i}`.padEnd(i % 7 ? 40_000 : 300_000, `é${i}`);
  const rows = Array.from({ length: 90 }, (_, n) => ({
    n,
    body: n % 5 ? long(n) : null,
    blank: n % 2 ? "" : null,
    none: null,
  }));
  const model = {
    name: "t",
    time: null,
    dimensions: [],
    distinct: [],
    measures: ["n"],
    details: ["body", "blank", "none"],
  };
  const db = await open(own);
  for (const part of [rows.slice(0, 50), rows.slice(50)])
    await db.build(part, { model: { ...model, types: { none: "text" } }, append: true });
  await db.merge();
  const found = await scanRows(await cubeOf(own), ["n", "body", "blank", "none"]);
  expect(found.every((row, n) => `${row}` === `${Object.values(rows[n])}`)).toBe(true);
  expect(found).toHaveLength(rows.length);
});

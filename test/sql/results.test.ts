import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { open } from "../../src/database/index.ts";
import { cubesOf } from "../../src/database/state/cube-state.ts";
import { dimensionsNeeded } from "../../src/sql/explain/dimensions-needed.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { openShop } from "./shop.ts";

const store = memoryStore();
const db = await openShop(store);

test("result columns have unique names, and a column keeps its stored spelling", async () => {
  const sql = "select COUNTRY, count(*), count(city), sum(amount) as count_1, min(dt), 1 + 1 from events group by 1";
  const { columns, rows } = await db.query(sql);
  expect(columns).toEqual([
    { name: "Country", type: "text" },
    { name: "count", type: "integer" },
    { name: "count_2", type: "integer" },
    { name: "count_1", type: "decimal(38,2)" },
    { name: "min", type: "date" },
    { name: "?column?", type: "integer" },
  ]);
  expect(Object.keys(rows[0])).toEqual(columns.map(({ name }) => name));
});

test("user and __proto__ are ordinary names", async () => {
  const other = await open();
  const model = { name: "t", time: null, dimensions: ["__proto__"], distinct: ["user"] };
  await other.build(new Blob(["__proto__,user\nx,a\nx,b\n"]), { model });
  const { rows } = await other.query("select __proto__, count(distinct user) as user from t group by 1 order by user");
  expect(rows.map(Object.entries)).toEqual([
    [
      ["__proto__", "x"],
      ["user", 2],
    ],
  ]);
});

test("a bitmap in a result is a Bitmap", async () => {
  const [{ ids, n }] = (await db.query("select bitmap_agg(device) as ids, count(distinct device) as n from events"))
    .rows;
  expect(ids).toBeInstanceOf(Bitmap);
  expect(ids.size).toBe(n);
});

test("sums stay exact past 64 bits, in the cube and in memory", async () => {
  const other = await open();
  const large = 2n ** 63n - 1n;
  const model = { name: "t", time: null, dimensions: ["d"], distinct: [], measures: ["m"] };
  await other.build(new Blob([`d,m\n${`${large},${large}\n`.repeat(3)}`]), { model });
  const { rows } = await other.query("select sum(m) as m, sum(d) as d, sum(sum(m * 2)) over () as w from t");
  expect(rows).toEqual([{ m: 3n * large, d: 3n * large, w: 6n * large }]);
});

test("ready-made ids are tested and listed as numbers", async () => {
  const other = await open();
  const model = { name: "t", time: null, dimensions: [], distinct: ["id"], measures: [], types: { id: "uint32" } };
  await other.build(
    [0, 7, 4294967295].map((id) => ({ id })),
    { model },
  );
  const { rows } = await other.query(
    "select bitmap_to_array(bitmap_agg(id)) as ids from t where id not in (7, -1, 4294967296)",
  );
  expect(rows).toEqual([{ ids: [0, 4294967295] }]);
});

test("rows keep their version of a lookup, and the lookup alone is the newest", async () => {
  const other = await open();
  for (const [dt, region] of [
    ["2026-01-01", "old"],
    ["2026-01-02", "new"],
  ]) {
    const lookups = [{ name: "cities", source: [{ name: "Nice", region }], on: { city: "name" } }];
    const model = { name: "t", time: "dt", dimensions: ["city"], distinct: [], measures: [], lookups };
    await other.build([{ dt, city: "Nice" }], { model });
  }
  const regions = async (from) => (await other.query(`select region from ${from}`)).rows.map((row) => row.region);
  expect(await regions("t order by dt")).toEqual(["old", "new"]);
  expect(await regions("cities c join t on t.city = c.name order by dt")).toEqual(["old", "new"]);
  expect(await regions("cities")).toEqual(["new"]);
});

test("pages of a result with ties do not overlap", async () => {
  const sorted = "select dt, city, level from events group by 1, 2, 3 order by dt desc";
  const pages = await Promise.all([0, 9, 18].map((offset) => db.query(`${sorted} limit 9 offset ${offset}`)));
  expect(pages.flatMap((page) => page.rows)).toEqual((await db.query(sorted)).rows.slice(0, 27));
});

test("a condition that the model's row filter ensures needs no column", async () => {
  const other = await open();
  const model = { name: "t", time: null, dimensions: [], distinct: [], measures: [], where: "n > 1 and n < 9" };
  await other.build(
    [1, 2, 3].map((n) => ({ n })),
    { model },
  );
  expect((await other.query("select count(*) from t where n > 1")).rows).toEqual([{ count: 2 }]);
});

test.each([
  ["select dt, count(distinct user_id), sum(case when event = 'buy' then amount else 0 end) from events group by 1", 1],
  ["with e as (select * from events) select region, count(*) from e join cities on city = name group by 1", 1],
  ["select intersect_count(user_id, event, array['buy', 'cart', 'view']) from events", 1],
  ["with d as (select dt, count(*) from events group by 1) select * from d a, d b", 1],
  ["select count(distinct user_id) from events where user_id in (select payer from events)", 2],
  ["select count(*) from events group by rollup (city, event)", 3],
])("%s takes %i reads", async (sql, count) => {
  const reads = await db.explain(sql);
  expect(reads).toHaveLength(count);
  expect(reads[0]).toMatchObject({ cube: "events", segments: expect.any(Array), cells: expect.any(Number) });
});

test("a statement needs the dimensions that it names, and the hosts of its derived columns", async () => {
  const [{ schema }] = await new Snapshots(store).read(async (snapshot) => cubesOf(snapshot));
  const sql = `select climate, count(distinct user_id) filter (where quantity > 5) from events
    where user_id in (select user_id from events where ts < $1 and event = 'buy') group by 1`;
  expect(await dimensionsNeeded([schema], sql, ["2026-02-01"])).toEqual([
    { cube: "events", dimensions: ["city", "large"], timeFilters: [] },
    {
      cube: "events",
      dimensions: ["ts", "event"],
      timeFilters: [expect.objectContaining({ kind: "call", name: "<" })],
    },
  ]);
});

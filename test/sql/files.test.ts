import { describe, expect, test } from "vitest";
import { querySource } from "../../src/database/index.ts";
import { modelFromSql } from "../../src/sql/infer-model/model-from-sql.ts";
import { parseTypeName } from "../../src/values/type-names.ts";
import { COLUMNS, expectSameRows, openOracle, ROWS } from "./shop.ts";
import { ON_EVENTS } from "./statements.ts";

const columns = Object.entries(COLUMNS).map(([name, type]) => ({ name, type: parseTypeName(type) }));
const EMPTY = {
  name: "t",
  time: null,
  dimensions: [],
  distinct: [],
  measures: [],
  details: [],
  rows: false,
  types: {},
};

test.each([
  ["select count(*) from t", {}],
  [
    "select date_trunc('month', ts), city, count(distinct user_id), avg(amount) from t group by 1, 2",
    { time: { column: "ts", grain: "day" }, dimensions: ["city"], distinct: ["user_id"], measures: ["amount"] },
  ],
  ["select max(ts) from t", { details: ["ts"], rows: true }],
  ["select sum(quantity * amount) from t", { details: ["amount", "quantity"], rows: true }],
  ["select count(distinct level) from t where amount > 0.5", { distinct: ["level"], details: ["amount"], rows: true }],
])("the model of %s", async (sql, model) => {
  expect(await modelFromSql(sql, "t", columns)).toEqual({ ...EMPTY, ...model });
});

test("a fault in the SQL is reported before any row is read", async () => {
  await expect(modelFromSql("select cty from t", "t", columns)).rejects.toThrow(/Did you mean "city"/);
});

test("a bad value in a summed column is reported with its line", async () => {
  const file = new Blob(["price\n1.5\nTBD\n2\n"]);
  await expect(querySource(file, "select sum(price) from events")).rejects.toThrow(/line 3.*TBD/is);
  expect((await querySource(file, "select sum(price) from events", { maxBadRows: 1 })).rows).toEqual([{ sum: 3.5 }]);
});

test("a product of any size is summed exactly", async () => {
  const file = new Blob(["n,price\n1,2.50\n90000000000,70000000.25\n"]);
  expect((await querySource(file, "select sum(n * price) from events")).rows).toEqual([
    { sum: "6300000022500000002.50" },
  ]);
});

test("the bitmaps of two columns of a file can be combined", async () => {
  const sql = "select bitmap_to_array(bitmap_and(bitmap_agg(a), bitmap_agg(b))) as ids from events";
  expect((await querySource(new Blob(["a,b\nx,y\ny,z\n"]), sql)).rows).toEqual([{ ids: ["y"] }]);
});

test("a file's bitmap can be of an expression, and of integers that are looked up", async () => {
  const ask = async (sql) => (await querySource(new Blob(["a,b,n\nX,p,1\nx,q,2\ny,q,2\n"]), sql)).rows;
  expect(await ask("select intersect_value(lower(a), b, array['p', 'q']) as ids from events")).toEqual([
    { ids: ["x"] },
  ]);
  expect(await ask("select bitmap_contains(bitmap_agg(n), 2) as has from events")).toEqual([{ has: true }]);
});

describe("a query on a file", async () => {
  const field = (value) => (value === "" ? '""' : (value ?? ""));
  const lines = [Object.keys(COLUMNS), ...ROWS.map((row) => Object.values(row).map(field))];
  const file = new Blob([lines.join("\n")]);
  const namesComputed = /revenue|large|doubled/;
  const oracle = await openOracle();
  await oracle.run("create or replace view events as from raw");

  test.each(
    [
      ...Object.values(ON_EVENTS)
        .flat()
        .filter((sql) => !namesComputed.test(sql)),
      "select * from events where quantity * amount > 1000 order by ts, user_id",
      "select user_id, count(*), sum(quantity * amount), min(ts) from events where user_id is not null group by 1",
      "select count(distinct user_id), sum(amount) from events where ts <= '2026-01-31' and user_id like 'u1%'",
      "select count(distinct quantity), count(distinct weight), count(distinct city || event), count(device) from events",
      "select count(distinct quantity), max(quantity), sum(quantity) from events",
      "select count(distinct level), max(level) from events",
      "select count(distinct level) from events where level > -2",
      "select count(distinct level) from events where level in (select level from events where level > 2)",
      "select sum(case when amount > 50 then amount else quantity end), sum(round(amount / 3, 1)) from events",
      "select date_trunc('minute', ts), count(distinct device) from events where ts < '2026-01-25 01:30' group by 1",
      "select count(distinct device) from events where user_id in (select payer from events)",
    ].map((sql) => ({ sql })),
  )("$sql", async ({ sql }) => {
    await expectSameRows(await querySource(file, sql, { table: "events" }), oracle, sql);
  });
});

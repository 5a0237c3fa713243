// Questions that need the row table, or both it and cuboids, on a log that is large enough for every rule to apply.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { open } from "../../src/database/index.ts";
import { expectSameRows } from "./shop.ts";

const oracle = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
await oracle.run(`
  set integer_division = true; set default_null_order = 'nulls_last_on_asc_first_on_desc';
  create table events as select
    timestamp '2026-03-01' + to_seconds((hash(i) % 1728000)::bigint) as ts,
    case when i % 3 > 0 then 'p' || hash(i, 1) % 900 end as user_id,
    'p' || (600 + hash(i, 2) % 9000) as anonymous_id,
    ['view', 'view', 'cart', 'buy'][(1 + hash(i, 3) % 4)::int] as event,
    ((hash(i, 4) % 9000) * 0.01)::decimal(9, 2) as amount
  from range(24000) t (i);
  create table people as select 'p' || i as person_id, ['free', 'paid'][1 + i % 2] as plan from range(500, 1100) t (i)`);

async function build() {
  const [db, folder] = [await open(), mkdtempSync(join(tmpdir(), "triecube-"))];
  const models = [
    { name: "events", time: "ts", dimensions: ["event"], distinct: ["user_id", "anonymous_id"], measures: ["amount"] },
    { name: "people", time: null, dimensions: ["plan"], distinct: ["person_id"], measures: [] },
  ];
  for (const model of models) {
    const path = join(folder, `${model.name}.csv`);
    await oracle.run(`copy ${model.name} to '${path}'`);
    await db.build(fileSource(path), { model, cube: model.name });
  }
  rmSync(folder, { recursive: true });
  return db;
}

const db = await build();

const PERSON = "coalesce(user_id, anonymous_id)";

test.each([
  [
    "select count(distinct user_id), count(*), sum(amount) from events where ts >= '2026-03-05 14:30'",
    /cuboids.*rows/s,
  ],
  [
    "select ts::date, event, count(distinct user_id), avg(amount), max(amount) from events where ts between '2026-03-05 14:30' and '2026-03-09 02:00' group by 1, 2",
    /cuboids.*rows/s,
  ],
  ["select count(*) from events where ts > '2026-03-05 10:00' and ts < '2026-03-05 11:00' and event = 'buy'", /rows/],
  ["select count(distinct user_id) from events where ts > (select max(ts) from events) - interval '3 days'", /Union/],
  ["select count(*), min(amount) from events where ts > (select min(ts) from events where event = 'none')", /Union/],
  ["select min(ts), max(ts) from events where event = 'cart'", /cuboids/],
  ["select * from events order by ts desc, anonymous_id limit 1500 offset 2", /cuboids.*contenders/s],
  ["select ts, user_id from events where event = 'buy' order by ts, user_id limit 9000", /cuboids/],
  ["select * from events order by amount desc, ts, anonymous_id limit 7", /amount may be among the first 7/],
  [
    "select ts, amount from events where event = 'buy' and user_id not in ('p1', 'p2') order by amount, ts limit 40 offset 3",
    /among the first 43/,
  ],
  [
    "select event, count(*) from events where user_id like 'p1%' or length(anonymous_id) = 4 group by 1",
    /Match values/,
  ],
  ["select coalesce(user_id, 'p8') < 'p5', user_id > 'p7', sum(amount) from events group by 1, 2", /Match values/],
  [
    "select date_trunc('minute', ts), date_trunc('hour', ts + interval '7 minutes'), count(*) from events group by 1, 2",
    /rows/,
  ],
  ["select user_id, count(*) as n from events group by 1 order by n desc, user_id limit 9", /contenders/],
  ["select user_id, min(ts::date), count(*) from events group by 1 order by 1 limit 3", /Aggregate/],
  [
    "select anonymous_id, max(ts::date) from events where event = 'buy' group by 1 order by 1 desc limit 3",
    /among the last/,
  ],
  ["select anonymous_id, ts from events where amount < 0.5 order by 1, 2 limit 9 offset 1", /among the first/],
  [`select event, count(distinct ${PERSON}) from events group by 1`, /^(?!.*Decode).*Translate/s],
  [`select ${PERSON}, count(*) from events group by 1 having ${PERSON} like 'p6%' or count(*) > 30`, /Translate/],
  [
    `with f as (select ${PERSON} as id, min(ts) as first from events group by 1) select first::date, sum(amount) from events join f on ${PERSON} = id group by 1`,
    /^(?!.*Decode)/s,
  ],
  [
    "select plan, count(*), sum(amount) from events full join people on person_id = user_id group by 1",
    /^(?!.*Decode)/s,
  ],
  ["select event, count(*) from events where anonymous_id in (select person_id from people) group by 1", /Read rows/],
  ["select mode(event), string_agg(distinct event, '|' order by event), arg_max(ts, ts) from events", /Aggregate/],
  ["select user_id, array_agg(amount order by amount) from events where amount < 1 group by 1", /array_agg/],
  ["select count(*) from events where (user_id, ts) in (select user_id, min(ts) from events group by 1)", /semi/],
  [
    "select n, (n, 1) not in (select * from (values (1, 1), (2, null), (3, 2)) v) from generate_series(1, 4) t (n)",
    /mark/,
  ],
  [
    `with v (m) as (values (1), (2), (null))
      select n, n > all (select m from v), n <> any (select m from v where m > 1), n = all (select m from v where false), n <= any (select m from v where m < n + 1)
      from (values (1), (3), (null)) t (n)`,
    /subqueries/,
  ],
  [
    "select epoch(avg(length))::int, epoch(median(length))::int from (select max(ts) - min(ts) as length from events group by user_id) t",
    /percentile/,
  ],
  ["select percentile_disc(array[0.5, 0.9]) within group (order by amount) from events", /percentile/],
  [
    "select round(corr(amount, h), 8), round(regr_slope(amount, h), 8), round(regr_intercept(amount, h), 6), round(covar_samp(amount, h), 6) from (select amount, hour(ts) as h from events) t",
    /variance/,
  ],
  ["select event, unnest(array[min(amount), max(amount)]) from events group by 1", /Series/],
  ["select part, count(*) from people, unnest(string_to_array(plan, 'e')) as t (part) group by 1", /Series/],
  [
    "select n, m from generate_series(1, 5) a (n) left join generate_series(1, 5) b (m) on n > m and (select count(*) from generate_series(1, 9) c (k) where k between m and n) = 3",
    /Join/,
    "select n, m from generate_series(1, 5) a (n) left join generate_series(1, 5) b (m) on n = m + 2",
  ],
  [
    "select n, (select max(c) from (select count(*) as c from generate_series(1, 9) b (m) where m > 4 * n group by rollup (m % 2)) r) from generate_series(1, 3) a (n)",
    /Union/,
    "values (1, 5), (2, 1), (3, 0)",
  ],
  [
    "select d::date, count(distinct user_id) from generate_series(date '2026-02-27', date '2026-03-09', interval '1 day') g (d) left join events on ts >= d - interval '6 days' and ts < d + interval '1 day' group by 1",
    /^(?!.*Read rows)/s,
  ],
  ["select count(distinct row(user_id)), count(distinct (user_id, ts::date)) from events", /^(?!.*Decode)/s],
  [
    "select * from (values ('buy'), ('cart')) v (e), lateral (select avg(amount) from events where event >= e group by rollup (event)) t",
    /Union/,
  ],
  ["select n, m from generate_series(1, 3) a (n), lateral generate_series(n, 3) b (m)", /Series/],
  [
    "select event, x, count(*) from events, lateral (values (amount > 5), (user_id is null)) v (x) group by 1, 2",
    /Union/,
  ],
  [
    "select count(*) from events a where ts = (select min(ts) from events b where b.user_id = a.user_id)",
    /^(?!.*Decode).*Join/s,
  ],
])("%s", async (sql, plan, equivalent = sql) => {
  await expectSameRows(await db.query(sql), oracle, equivalent);
  expect((await db.plan(sql)).text).toMatch(plan);
});

test("a plan reads no data, and with analyze has each step's rows", async () => {
  const failing = "select 1 / (count(*) - count(*)) from events";
  expect((await db.plan(failing)).root).toMatchObject({ operator: "Project", inputs: [{ operator: "Read cuboids" }] });
  await expect(db.plan(failing, [], { analyze: true })).rejects.toMatchObject({
    details: { fault: "division by zero" },
  });
  const { root, text } = await db.plan("select event from events where amount > (select 45) group by 1", [], {
    analyze: true,
  });
  expect(root.rows).toBe(3);
  expect(text).not.toContain("not run");
});

test("batches give the rows of a query, and an abort stops them", async () => {
  const controller = new AbortController();
  const sizes = [];
  for await (const { rows } of db.batches("select * from events")) sizes.push(rows.length);
  expect([sizes.length > 1, sizes.reduce((a, b) => a + b)]).toEqual([true, 24000]);
  const endless = db.query("select count(*) from events a, events b where a.amount + b.amount < 0", [], {
    signal: controller.signal,
  });
  setTimeout(() => controller.abort(), 20);
  await expect(endless).rejects.toMatchObject({ code: "ABORTED" });
});

test("describe gives the types of parameters and columns", async () => {
  const described = await db.describe("select event, sum(amount) from events where ts > $1 group by 1 limit $2");
  expect(described).toEqual({
    parameters: [
      { name: "$1", type: "timestamp" },
      { name: "$2", type: "integer" },
    ],
    columns: [
      { name: "event", type: "text" },
      { name: "sum", type: "decimal(38,2)" },
    ],
  });
});

test("an error tells its place and its cause", async () => {
  const details = { fault: "undefined column", name: ["e", "amout"], position: 12, line: 2, column: 1 };
  await expect(db.query("select 'é',\ne.amout from events e")).rejects.toMatchObject({ details });
  await expect(db.query("select 1 from pg_catalog.events")).rejects.toMatchObject({
    details: { fault: "undefined table" },
  });
  expect((await db.query("select count(shop.public.events.event) as n from shop.public.events")).rows).toEqual([
    { n: 24000 },
  ]);
});

test("a subquery that fails does so only where its value is needed", async () => {
  const choice = (test) =>
    `select case when ${test} then (select event from events) else 'none' end as x from people limit 1`;
  expect((await db.query(choice("plan = 'other'"))).rows).toEqual([{ x: "none" }]);
  await expect(db.query(choice("plan <> 'other'"))).rejects.toThrow("more than one row");
});

test.each([true, false])("a new dimension or computed column refuses no query that worked (rows: %s)", async (rows) => {
  const db = await open();
  const model = { name: "t", time: "dt", dimensions: ["event"], distinct: ["id"], measures: ["n"], rows };
  const computed = { loud: "upper(event)", twice: "n * 2" };
  const wider = { ...model, dimensions: ["event", "id", "n", "loud"], measures: ["n", "twice"], computed };
  await db.build([{ dt: "2026-01-01", event: "buy", id: "a", n: 1 }], { model });
  await db.build([{ dt: "2026-01-02", event: "buy", id: "b", n: 2 }], { model: wider });
  const sql = `select upper(event) as event, count(distinct id) as ids, (select sum(n * 2) from t) as total from t
    where id in (select id from t where event = 'buy') group by 1`;
  expect((await db.query(sql)).rows).toEqual([{ event: "BUY", ids: 2, total: 6 }]);
});

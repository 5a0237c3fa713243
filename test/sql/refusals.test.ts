import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { openShop } from "./shop.ts";

const db = await openShop(undefined, { rows: false });

async function expectRefusal(database, sql, code, message) {
  const error = await database.query(sql).then(
    () => undefined,
    (reason) => reason,
  );
  expect(error).toMatchObject({ name: "TriecubeError", code, message: expect.stringMatching(message) });
}

test.each([
  ["select count(*) from events where amount > 5", /"amount" as a dimension.*Add it to "dimensions"/],
  ["select * from events", /"ts" is kept by day/],
  ["select count(distinct amount) from events", /"amount" as a distinct column/],
  ["select sum(amount + quantity) from events", /as a measure.*"computed" and "measures"/],
  ["select max(amount * -1) from events", /as a measure/],
  ["select sum(round(amount)) from events", /as a measure/],
  ["select sum(amount::integer) from events", /as a measure/],
  ["select sum(distinct amount) from events", /"amount" as a dimension/],
  ["select sum(amount) from events where user_id = 'u1'", /"user_id" as a dimension/],
  ["select count(*) from events where user_id in (select payer from events)", /"user_id" as a dimension/],
  ["select count(*) from events where user_id is not null", /"user_id" as a dimension/],
  ["select count(user_id) from events", /"user_id" as a dimension/],
  ["select user_id, count(*) from events group by 1", /"user_id" as a dimension/],
  ["select user_id from events", /"user_id" as a dimension/],
  ["select count(distinct device) from events where user_id is null", /"user_id" as a dimension/],
  ["select distinct user_id, device from events", /"device" as a dimension.*"user_id"/],
  ["select count(*) from events a join (select distinct user_id from events) b using (user_id)", /"user_id"/],
  ["select bitmap_agg(event) from events", /"event" as a distinct column/],
  ["select count(*) from events where ts <= '2026-01-31'", /"ts" is kept by day/],
  ["select count(*) from events where ts between '2026-01-25' and '2026-01-31'", /kept by day/],
  ["select count(*) filter (where ts = '2026-01-25') from events", /kept by day/],
  ["select extract(hour from ts), count(*) from events group by 1", /kept by day/],
  ["select max(ts) from events", /kept by day/],
  ["select city from events group by 1 having min(ts) > '2026-01-26'", /kept by day/],
  ["select city from events group by 1 order by min(ts)", /kept by day/],
  ["select count(distinct first) from (select user_id, min(ts) as first from events group by 1) t", /kept by day/],
  ["select lag(min(ts)) over (order by city) is null from events group by city", /kept by day/],
  ["select count(*) from (select min(ts) from events union select max(ts) from events) t", /kept by day/],
  [
    "select count(distinct user_id) from events join (select user_id, min(ts) as first from events group by 1) f using (user_id) where dt >= first",
    /kept by day/,
  ],
  ["select median(amount) from events", /"amount" as a dimension/],
  ["select count(distinct ts) from events", /kept by day/],
  ["select t from (select ts as t from events union all select ts from events) u", /kept by day/],
  ["select count(*) from events join (values (timestamp '2026-01-26 10:00')) v (t) on ts < t", /kept by day/],
  ["select count(*) from (select distinct ts from events) t", /kept by day/],
  ["select event, row_number() over (order by ts) from events", /kept by day/],
])("the cube lacks what it takes: %s", (sql, message) => expectRefusal(db, sql, "UNANSWERABLE", message));

test.each([
  ["select cuontry from events", /no column "cuontry"\. Did you mean "Country"\?\nAt line 1, column 8/],
  ["select count(*) as total from events order by totl", /Did you mean "total"/],
  ["select count(*) from event", /no table "event"\. Did you mean "events"/],
  ["select x.city from events e", /no table or alias "x"/],
  ["select city from events a, events b", /"city" is ambiguous.*a or b/],
  ["select city, count(*) from events", /"city" is neither in GROUP BY/],
  ["select city from events group by event", /"city" is neither in GROUP BY/],
  ["select count(*) from events group by 1", /holds an aggregate/],
  ["select city from events order by 2", /no result column 2/],
  ["select distinct city from events order by event", /only what is selected/],
  ["select 1 from events where count(*) > 1", /cannot be used in WHERE\. Use HAVING/],
  ["select sum(count(*)) from events", /another aggregate/],
  ["select 1 from events group by city having rank() over () = 1", /window function cannot be used in HAVING/],
  ["select rank() from events", /Add OVER/],
  ["select rank() over w from events", /no window "w"/],
  ["select sum(1) over (order by dt range interval '-1 day' preceding) from events", /not negative/],
  ["select grouping(city) from events group by event", /expressions of GROUP BY/],
  ["select sum(city) from events", /sum takes a number, not text/],
  ["select (select distinct event from events)", /more than one row/],
  ["select 1 union select 1, 2", /1 columns and another has 2/],
  ["select quantile_cont(level, 2) from events", /from 0 to 1/],
  ["select * from generate_series(1, 2, 0)", /step .* is zero/],
  ["select * replace (1 as city) from events", /Name the columns/],
  ["select * exclude (cty) from events", /no column "cty"\. Did you mean "city"/],
  ["select rank() ignore nulls over (order by dt) from events", /takes no IGNORE NULLS/],
  ["select count(*) from 'events.csv'", /named after the file/],
  ["select (select 1 from events b where b.city = a.cty) from events a", /no column "a.cty"\. Did you mean "city"/],
  ["select rank() over (order by all) from events", /ALL cannot stand here/],
  ["from events", /Start the statement with SELECT/],
  ["select 1 limit -1", /not negative/],
  ["select 1; select 2", /2 statements/],
  ["", /0 statements/],
  ["select bitmap_and(bitmap_agg(user_id), bitmap_agg(device)) from events", /different dictionaries/],
  ["select bitmap_agg(user_id) from events union all select bitmap_agg(device) from events", /dictionaries differ/],
  ["select bitmap_count(user_id) from events", /takes a bitmap, not text/],
])("it is not valid: %s", (sql, message) => expectRefusal(db, sql, "INVALID_SQL", message));

test.each([
  ["delete from events", /Only SELECT/],
  ["select 1 into copy", /only read/],
  ["with recursive r as (select 1) select * from r", /RECURSIVE/],
  ["select * from regexp_matches('a', 'a')", /A function in FROM/],
  ["select (select max(a.level)) from events a", /Move it out of the subquery/],
  ["select 1 where 'a' like all (select city from events)", /kind of subquery/],
  ["select event from events order by 1 fetch first 1 row with ties", /WITH TIES/],
  ["select sum(1) over (rows unbounded preceding exclude ties)", /EXCLUDE/],
])("it is not supported: %s", (sql, message) => expectRefusal(db, sql, "UNSUPPORTED", message));

const chain = (first, next, length) => {
  const links = Array.from({ length }, (_, i) => `t${i + 1} as (${next(`t${i}`)})`);
  return `with t0 as (${first}), ${links} select count(*) from t${length}`;
};

test.each([
  ["SELECTs", chain("select level from events", (t) => `select * from ${t} union all select * from ${t}`, 40)],
  ["levels", chain("select level from events", (t) => `select * from ${t}`, 3000)],
  ["levels", chain("select level as x from events", (t) => `select x${" + 1".repeat(90)} as x from ${t}`, 90)],
  ["rows", "select count(*) from generate_series(1, 10000000000)"],
  ["queries", chain("select 1", () => "select 1", 6000)],
  ["tables", `select 1 from ${Array.from({ length: 5000 }, (_, i) => `events e${i}`)}`],
  ["columns", `select ${Array(5000).fill("count(*)")} from events`],
  ["operations", chain("select level as x from events", (t) => `select x + x as x from ${t}`, 60)],
  [
    "grouping sets",
    `select count(*) from events group by cube (${Array.from({ length: 40 }, (_, i) => `level + ${i}`)})`,
  ],
])("a statement that multiplies into too many %s is refused", (what, sql) => expectRefusal(db, sql, "LIMIT", what));

test("a local column is counted within a day, and nothing else", async () => {
  const local = await open();
  const rows = ["1a", "1b", "2a"].map(([day, visit]) => ({ dt: `2026-01-0${day}`, visit }));
  await local.build(rows, {
    model: { name: "t", time: "dt", rows: false, distinct: [{ column: "visit", scope: "local" }] },
  });
  const daily = "select count(distinct visit) as n from t where visit is not null group by dt order by dt";
  expect((await local.query(daily)).rows).toEqual([{ n: 2 }, { n: 1 }]);
  for (const sql of [
    "select count(distinct visit) from t",
    "select dt, count(distinct visit) from t group by rollup (dt)",
    "select bitmap_count(bitmap_union(bitmap_agg(visit)) over (order by dt)) from t group by dt",
    "select count(distinct visit) from t, (values (1)) v",
    "select count(distinct visit) from t where dt = '2026-01-02' and visit in (select visit from t where dt = '2026-01-01')",
  ]) {
    await expectRefusal(local, sql, "UNANSWERABLE", /local/);
  }
});

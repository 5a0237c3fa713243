import { describe, expect, test } from "vitest";
import { expectSameRows, openOracle, openShop } from "./shop.ts";
import { ON_EVENTS, WITH_LOOKUPS } from "./statements.ts";

const [db, oracle] = await Promise.all([openShop(), openOracle()]);

describe.each(Object.entries({ ...ON_EVENTS, lookups: WITH_LOOKUPS }))("%s", (_, statements) => {
  test.each(statements.map((sql) => ({ sql })))("$sql", async ({ sql }) => {
    await expectSameRows(await db.query(sql), oracle, sql);
  });
});

const joined = "events left join cities on city = name left join regions on region = id";
const users = (condition) => `select user_id from events where user_id is not null and ${condition}`;
const [carts, buys] = ["event = 'cart'", "event = 'buy'"].map(users);
const bitmaps = "bitmap_agg(user_id) filter (where event = 'cart'), bitmap_agg(user_id) filter (where event = 'buy')";
const daily = (frame) =>
  `select dt, bitmap_count(bitmap_union(bitmap_agg(user_id)) over (${frame})) from events group by 1`;
const trailing = (condition) =>
  `select d.dt, count(distinct user_id) from (select distinct dt from events) d, events e where ${condition} group by 1`;

test.each([
  // Where the two differ, triecube follows PostgreSQL.
  [
    "select level + 1 as level from events group by level + 1 having level + 1 > 2",
    "select distinct level + 1 from events where level > 1",
  ],
  [
    "select sum(10 / level) filter (where level <> 0) from events",
    "select sum(10 / level) from events where level <> 0",
  ],
  [
    "select region, cities.size, e.climate, count(*) from events e group by 1, 2, 3",
    `select region, size, climate, count(*) from ${joined} group by all`,
  ],
  [
    "select count(distinct user_id) from events where \"cities.region\" = 'south'",
    `select count(distinct user_id) from ${joined} where region = 'south'`,
  ],
  [
    "select intersect_count(user_id, event, array['cart', 'buy']) from events",
    `select count(*) from (${carts} intersect ${buys})`,
  ],
  [
    "select intersect_count(user_id, event, 'cart', 'buy') from events",
    `select count(*) from (${carts} intersect ${buys})`,
  ],
  [
    "select intersect_value(user_id, event, array['cart', 'buy']) from events",
    `select list(user_id) from (${carts} intersect ${buys})`,
  ],
  [
    "select city, intersect_count(user_id, dt, array['2026-01-25', '2026-01-26']) from events group by 1",
    "select city, count(*) filter (where days = 2 and user_id is not null) from (select city, user_id, count(distinct dt) filter (where dt < '2026-01-27') as days from events group by all) group by 1",
  ],
  [`select bitmap_count(bitmap_and(${bitmaps})) from events`, `select count(*) from (${carts} intersect ${buys})`],
  [`select bitmap_count(bitmap_or(${bitmaps})) from events`, `select count(*) from (${carts} union ${buys})`],
  [`select bitmap_count(bitmap_andnot(${bitmaps})) from events`, `select count(*) from (${carts} except ${buys})`],
  [
    `select bitmap_to_array(bitmap_xor(${bitmaps})) from events`,
    `select list(user_id) from ((${carts} except ${buys}) union (${buys} except ${carts}))`,
  ],
  [
    "select bitmap_count(bitmap_and(bitmap_agg(user_id), bitmap_agg(payer))) from events",
    `select count(*) from (${users("true")} intersect select payer from events)`,
  ],
  [
    "select bitmap_count(bitmap_agg(case when level > 0 then user_id end)), bitmap_union_count(device) from events",
    "select count(distinct user_id) filter (where level > 0), count(distinct device) from events",
  ],
  [
    "select bitmap_count(bitmap_union(b)), bitmap_count(bitmap_intersect(b)) from (select event, bitmap_agg(user_id) as b from events where event <> 'view' group by 1) t",
    `select (select count(*) from (${carts} union ${buys})), (select count(*) from (${carts} intersect ${buys}))`,
  ],
  [
    "select dt, bitmap_contains(bitmap_agg(user_id), 'u150'), bitmap_contains(bitmap_agg(user_id), 'nobody') from events group by 1",
    "select dt, coalesce(bool_or(user_id = 'u150'), false), false from events group by 1",
  ],
  [
    daily("order by dt range between interval '6 days' preceding and current row"),
    trailing("e.dt between d.dt - 6 and d.dt"),
  ],
  [daily("order by dt"), trailing("e.dt <= d.dt")],
  [
    "select dt, bitmap_count(bitmap_andnot(bitmap_agg(user_id), bitmap_union(bitmap_agg(user_id)) over (order by dt rows between unbounded preceding and 1 preceding))) from events group by 1",
    "select dt, count(*) from (select min(dt) as dt from events where user_id is not null group by user_id) group by 1",
  ],
  [
    "select dt, bitmap_count(bitmap_and(bitmap_agg(user_id), lag(bitmap_agg(user_id)) over (order by dt))) from events where dt < '2026-01-29' group by 1",
    "select a.dt, count(distinct b.user_id) from events a left join events b on a.user_id = b.user_id and b.dt = a.dt - 1 where a.dt < '2026-01-29' group by 1",
  ],
])("%s", async (sql, equivalent) => {
  await expectSameRows(await db.query(sql), oracle, equivalent);
});

test("parameters stand for values, lists and limits", async () => {
  const sql =
    "select city, count(distinct user_id) from events where dt >= $1 and event = any($2) group by 1 order by 1 limit $3";
  const result = await db.query(sql, ["2026-02-01", ["buy", "cart"], 3]);
  expect(result.rows).toHaveLength(3);
  const spelled = sql.replace("$1", "'2026-02-01'").replace("= any($2)", "in ('buy', 'cart')").replace("$3", "3");
  await expectSameRows(result, oracle, spelled);
});

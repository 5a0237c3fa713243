// Columns whose type in a cube is not the one that a query's author has in mind: ids of digits, and nested fields.
import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";

const db = await open();
await db.build([
  { dt: "2026-01-01", user_id: 9, level: 10, props: { stars: 2, won: true, ad: { network: "a" } }, tags: '["x","y"]' },
  { dt: "2026-01-01", user_id: 10, level: 9, props: { stars: null, won: false, ad: { network: "b" } }, tags: "[]" },
  { dt: "2026-01-02", user_id: 100, level: 1, props: { stars: 3, won: true, ad: { network: "b" } }, tags: '["y"]' },
  { dt: "2026-01-02", user_id: null, level: 1, props: { stars: 3, won: true, ad: { network: "b" } }, tags: null },
]);

test.each([
  ["select count(*) from events where user_id between 5 and 20", [2]],
  ["select count(*) from events where user_id > all (select 9)", [2]],
  ["select count(*) from events where user_id in (select level from events)", [2]],
  ["select count(*) from events a join events b on a.user_id = b.level", [2]],
  ["select sum(user_id % 7), sum(user_id & 1), max(greatest(user_id, 20)) from events", [7, 1, 100]],
  ["select count(distinct coalesce(user_id, -1)), count(nullif(user_id, 10)) from events", [4, 2]],
  ["select count(*) from (select user_id from events union select level from events) t", [5]],
  ["select sum(props->>'stars'), count(*) filter (where props->>'won' like 't%') from events", [8, 3]],
  ["select max(coalesce(props->>'stars', 'none')), sum(nullif(props->>'stars', '')::int) from events", ["none", 8]],
  ["select max(props->>'$.ad.network'), min(json_extract_string(props, '$.ad.network')) from events", ["b", "a"]],
  ["select sum((props::jsonb->>'stars')::int) from events", [8]],
  ["select string_agg(value || tag, '' order by value) from events, jsonb_array_elements_text(tags) tag", ["xxyyyy"]],
])("%s", async (sql, expected) => {
  expect(Object.values((await db.query(sql)).rows[0])).toEqual(expected);
});

test("a range of ids is no frame", async () => {
  const sql = "select count(*) over (order by user_id range 5 preceding) from events";
  await expect(db.query(sql)).rejects.toThrow(/cannot order by text/);
});

// A scan that is asked for again is served by an index in memory, which must change no answer.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, expect, test, vi } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { expectSameRows } from "./shop.ts";

const { builds } = vi.hoisted(() => ({ builds: [] }));
vi.mock("../../src/sql/execute/indexes/build-index.ts", async (original) => {
  const module = await original();
  const buildColumns = async (spec, ...args) => {
    const built = await module.buildColumns(spec, ...args);
    builds.push({ slices: spec.order?.slices.length ?? 0, pages: built?.pages });
    return built;
  };
  return { ...module, buildColumns };
});

// A robot has more rows than a page holds. Times are unique, and a user's rows of one day come from several devices.
const oracle = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
await oracle.run(`
  set integer_division = true; set default_null_order = 'nulls_last_on_asc_first_on_desc';
  create table log as select
    timestamp '2026-03-01' + to_seconds(i * 7919 % 130003 * 12) as ts,
    case when i % 10 < 3 then 'robot' when i % 10 < 9 then 'u' || hash(i, 1) % 3000 end as user_id,
    'd' || hash(i, 2) % 20000 as device_id,
    ['view', 'view', 'view', 'cart', 'buy', null][(1 + hash(i, 3) % 6)::int] as event,
    (hash(i, 4) % 5)::int as stars,
    case when i % 7 = 0 then ((hash(i, 5) % 9000) * 0.01)::decimal(9, 2) end as amount,
    case when i % 5 > 0 then (hash(i, 6) % 64) / 4.0::double end as score,
    case when i % 11 > 0 then i % 3 = 0 end as is_new
  from range(130000) t (i);
  create table events as select * from log where ts < '2026-03-18'`);

const MODEL = {
  name: "events",
  time: "ts",
  dimensions: ["event", "stars"],
  distinct: ["device_id", "user_id"],
  measures: ["amount", "score"],
  details: ["is_new"],
};
const [store, folder] = [memoryStore(), mkdtempSync(join(tmpdir(), "triecube-"))];
afterAll(() => rmSync(folder, { recursive: true }));

async function load(db, where) {
  const path = join(folder, `${where.replace(/\W/g, "")}.csv`);
  await oracle.run(`copy (select * from log where ${where}) to '${path}'`);
  await db.build(fileSource(path), { model: MODEL, append: true });
}
const writer = await open(store);
await load(writer, "ts < '2026-03-09'");
await load(writer, "ts >= '2026-03-09' and ts < '2026-03-18' and stars < 3");
await load(writer, "ts >= '2026-03-09' and ts < '2026-03-18' and stars >= 3");

/** Asks three times, and gives the indexes that the second time built. */
async function askAgain(db, sql) {
  const built = [];
  for (let time = 0; time < 3; time++) {
    builds.length = 0;
    await expectSameRows(await db.query(sql), oracle, sql);
    built.push([...builds]);
  }
  expect(built[2]).toEqual([]);
  return built[1];
}

const perUser = (calls, where = "true") => `select user_id, ${calls} from events where ${where} group by 1`;
const over = (calls, window) =>
  `select a, b, count(*), sum(extract(second from ts)::int * stars) from (select ts, stars, ${calls} from events
    window w as (partition by user_id ${window})) e group by 1, 2`;

test.each([
  perUser(
    "count(*), count(amount), min(ts), max(ts), sum(amount), avg(stars), sum(score), max(amount), bool_or(is_new)",
  ),
  perUser("min(ts) filter (where event = 'buy'), count(*) filter (where is_new), sum(stars) filter (where stars > 9)"),
  perUser("count(distinct device_id), count(distinct ts::date), sum(distinct stars), count(distinct event), max(ts)"),
  perUser("count(distinct score), median(score), min(event), sum(stars::bigint * 4000000000000000) % 999983"),
  perUser("count(*), min(ts)", "ts >= '2026-03-03' and user_id is not null"),
  perUser("count(*), max(ts)", "ts < '2026-03-16 11:30' and amount > 20 and stars + score > 5"),
  perUser("sum(amount), min(ts)", "event = 'buy' and user_id not in ('u7', 'u8')"),
  "select distinct on (user_id) user_id, event, ts from events where user_id is not null order by user_id, ts desc",
  "select device_id, event, score from (select *, row_number() over (partition by device_id order by ts) n from events) e where n = 1",
  over("lead(event) over w as a, lag(stars, 2, -1) over w as b", "order by ts"),
  over("row_number() over w % 3 as a, ntile(3) over w as b", "order by ts desc"),
  over("rank() over w % 5 as a, sum(stars) over w % 4 as b", "order by stars + 1"),
  over("count(amount) over w % 3 as a, first_value(event) over w as b", "order by ts rows 2 preceding"),
])("an index by id serves %s", async (sql) => {
  const built = await askAgain(await open(store), sql);
  expect(built.find(({ slices }) => slices > 0).pages.length).toBeGreaterThan(0);
});

test.each([
  "select stars, sum(amount * score), count(is_new) from events where event = 'buy' group by 1",
  "select ts::date, count(*), sum(stars * 2) from events where user_id is null and ts >= '2026-03-05' group by 1",
  "select event, count(distinct user_id), max(ts) from events where amount between 10 and 30.5 group by 1",
  "select ts, device_id, is_new from events where stars = 4 and event is null and ts < '2026-03-02 10:00'",
])("a partial index serves %s", async (sql) => {
  const built = await askAgain(await open(store), sql);
  expect(built.filter(({ pages }) => pages).length).toBeGreaterThan(0);
});

test("a funnel follows the same steps through an index", async () => {
  const db = await open(store);
  const call = "7200, ts, 0, array[event = 'view', stars > 1, event = 'buy']";
  const sql = `${perUser(`window_funnel(${call}), window_funnel_time(${call}, 3) as took`)} order by 1`;
  builds.length = 0;
  const [first, again] = [await db.query(sql), await db.query(sql)];
  expect(new Set(first.rows.map((row) => row.window_funnel)).size).toBe(3);
  expect(again.rows).toEqual(first.rows);
  expect(builds.some(({ slices, pages }) => slices > 0 && pages)).toBe(true);
});

test.each(["count(*) filter (where note ilike pattern)", "sum(round(places * 1.5, places))"])(
  "%s, which must take few rows at a time, is answered again",
  async (call) => {
    const path = join(folder, "notes.parquet");
    await oracle.run(`copy (select 'u' || i % 9 as user_id, repeat('x', 1000) || i % 3 as note, '%' || i % 2 as pattern,
    i % 30 as places from range(20000) t (i)) to '${path}'`);
    const db = await open(memoryStore());
    const model = { name: "events", dimensions: ["note", "pattern"], distinct: ["user_id"], details: ["places"] };
    await db.build(fileSource(path), { model });
    const sql = `${perUser(`${call}, max(places)`)} order by 1`;
    const { rows } = await db.query(sql);
    expect(rows).toHaveLength(9);
    expect((await db.query(sql)).rows).toEqual(rows);
  },
);

test("a filter that depends on the statement's zone is not taken for one of another zone", async () => {
  const path = join(folder, "zones.csv");
  await oracle.run(`copy (select * from log limit 500) to '${path}'`);
  const db = await open(memoryStore());
  for (const [name, zone] of Object.entries({ events: "UTC", tokyo: "Asia/Tokyo" }))
    await db.build(fileSource(path), { model: { ...MODEL, name, time: { column: "ts", zone } } });
  const count = "select count(*) as n from events where extract(hour from to_timestamp(stars * 3600)) = 9";
  expect((await db.query(count)).rows).toEqual([{ n: 0 }]);
  const inTokyo = await db.query(`select (select count(*) from tokyo) as other, (${count}) as n`);
  expect(inTokyo.rows[0].n).toBe((await db.query("select count(*) as n from events where stars = 0")).rows[0].n);
});

test("a small budget sorts the ids in slices, and gains columns later", async () => {
  const db = await open(store, { memory: 2 ** 23 });
  const perDevice = (calls) => `select device_id, ${calls} from events group by 1`;
  const [built] = await askAgain(db, perDevice("count(*), max(ts)"));
  expect(built.slices).toBeGreaterThan(1);
  const [added] = await askAgain(db, perDevice("min(ts) filter (where event = 'buy')"));
  expect(added.pages).toEqual(built.pages);
});

test("queries at once, and one that is stopped, leave the index usable", async () => {
  const db = await open(store);
  const sql = perUser("count(*), max(ts)");
  await db.query(sql);
  const stop = new AbortController();
  const stopped = db.query(sql, [], { signal: stop.signal }).catch(({ code }) => code);
  stop.abort();
  expect(await stopped).toBe("ABORTED");
  builds.length = 0;
  for (const result of await Promise.all([1, 2, 3].map(() => db.query(sql)))) await expectSameRows(result, oracle, sql);
  expect(builds.filter(({ slices, pages }) => slices > 0 && pages)).toHaveLength(1);
});

test("a commit keeps the indexes of other segments, and no answer is stale", async () => {
  const db = await open(store);
  const queries = [perUser("count(*), max(ts)"), "select sum(amount * stars) from events where event = 'buy'"];
  for (const sql of queries) await askAgain(db, sql);
  await load(db, "ts >= '2026-03-18'");
  await oracle.run("insert into events select * from log where ts >= '2026-03-18'");
  builds.length = 0;
  await expectSameRows(await db.query(queries[1]), oracle, queries[1]);
  expect(builds).toHaveLength(1);
  await db.erase({ column: "user_id", values: ["u5"] });
  await oracle.run("delete from events where user_id = 'u5'");
  for (const sql of queries) await askAgain(db, sql);
});

import { DuckDBInstance } from "@duckdb/node-api";
import { beforeAll, expect, test, vi } from "vitest";
import { open } from "../../src/database/index.ts";
import { LOG_MODEL, rowsOfDay } from "../support/daily-log.ts";

const { passes } = vi.hoisted(() => ({ passes: { cuts: 0 } }));

// No real budget is small enough for this little data to need passes.
vi.mock("../../src/cube/scan/cube-cache.ts", async (original) => {
  const { CubeCache } = await original();
  return {
    CubeCache: class extends CubeCache {
      waveBytes = 1;
      carriedBytes = 100;
    },
  };
});
vi.mock("../../src/cube/scan/key-ranges.ts", async (original) => {
  const ranges = await original();
  const cutRanges = (...args) => {
    passes.cuts++;
    return ranges.cutRanges(...args);
  };
  return { ...ranges, cutRanges };
});

const [db, duck] = [await open(), await (await DuckDBInstance.create()).connect()];
beforeAll(async () => {
  await duck.run("create table events (dt date, user_id text, country text, amount int)");
  // Some loads share days, and two have rows with no day.
  for (const [load, days] of [[0], [1], [1, 2], [3], [4, 6], [5], [7], [8]].entries()) {
    const day = days[0];
    const rows = days
      .flatMap((one) => rowsOfDay(one, { rows: 300, seed: load }))
      .map((row) => ({
        ...row,
        dt: load < 2 && row.amount % 7 === 0 ? null : row.dt,
        country: row.amount < 10 ? null : `${row.country}${row.amount % (2 + day)}`,
      }));
    await db.build(rows, { model: LOG_MODEL, append: true, allowRepeats: true });
    const tuples = rows.map((row) => Object.values(row).map((value) => (value === null ? "null" : `'${value}'`)));
    await duck.run(`insert into events values (${tuples.join("), (")})`);
  }
});

async function expectSameAnswer(sql) {
  const { rows } = await db.query(sql);
  const expected = (await duck.runAndReadAll(sql)).getRows();
  expect(rows.map((row) => Object.values(row).map(String))).toEqual(expected.map((row) => row.map(String)));
}

test.each([
  "select country, count(distinct user_id) from events group by 1 order by 2 desc, 1 limit 4 offset 1",
  "select country, sum(amount) from events group by 1 having count(distinct user_id) > 70 order by 1",
  "select country, count(distinct user_id), count(*) from events group by rollup (country) order by 1, 3",
  "select coalesce(country, dt::text), count(distinct user_id) filter (where dt > '2023-12-18'), count(distinct user_id) from events group by 1 order by 1",
])("in passes, %s agrees with DuckDB", async (sql) => {
  passes.cuts = 0;
  await expectSameAnswer(sql);
  expect(passes.cuts).toBeGreaterThan(0);
});

test.each([
  "select dt, count(distinct user_id), sum(amount) from events group by 1 order by 1",
  "select country, date_trunc('week', dt)::date, count(distinct user_id) from events group by 1, 2 order by 1, 2",
  "select extract(day from dt)::int % 3, count(distinct user_id) from events group by 1 order by 1",
  "select coalesce(dt, date '2023-12-25'), count(distinct user_id) from events group by 1 order by 1",
  "select n, count(*) from (select user_id, count(distinct dt) as n from events group by 1) u group by 1 order by 1",
])("in stretches of time, %s agrees with DuckDB", expectSameAnswer);

test("a read in stretches is reported once, and whole", async () => {
  const reads = await db.explain("select dt, count(distinct user_id) from events group by 1");
  const [{ cells, segments }] = reads;
  expect(reads).toHaveLength(1);
  expect(cells).toBe(segments.reduce((sum, segment) => sum + segment.cells, 0));
});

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
  for (const day of [0, 1, 2, 3]) {
    const rows = rowsOfDay(day, { rows: 300 }).map((row) => ({
      ...row,
      country: row.amount < 10 ? null : `${row.country}${row.amount % (2 + day)}`,
    }));
    await db.build(rows, { model: LOG_MODEL, append: true });
    const tuples = rows.map((row) => Object.values(row).map((value) => (value === null ? "null" : `'${value}'`)));
    await duck.run(`insert into events values (${tuples.join("), (")})`);
  }
});

test.each([
  "select country, count(distinct user_id) from events group by 1 order by 2 desc, 1 limit 4 offset 1",
  "select country, sum(amount) from events group by 1 having count(distinct user_id) > 70 order by 1",
  "select country, count(distinct user_id), count(*) from events group by rollup (country) order by 1, 3",
  "select coalesce(country, dt::text), count(distinct user_id) filter (where dt > '2023-12-18'), count(distinct user_id) from events group by 1 order by 1",
])("in passes, %s agrees with DuckDB", async (sql) => {
  passes.cuts = 0;
  const { rows } = await db.query(sql);
  const expected = (await duck.runAndReadAll(sql)).getRows();
  expect(rows.map((row) => Object.values(row).map(String))).toEqual(expected.map((row) => row.map(String)));
  expect(passes.cuts).toBeGreaterThan(0);
});

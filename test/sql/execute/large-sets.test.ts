// Sets with so many ids that a query takes them a range at a time, on the built package.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, beforeAll, expect, test } from "vitest";
import { open } from "../../../dist/cube.js";
import { fileSource, fileStore } from "../../../dist/node.js";
import { watchedStore } from "./watched-store.ts";

const root = mkdtempSync(join(tmpdir(), "triecube-sets-"));
const [folder, file] = ["store", "events.csv"].map((name) => join(root, name));
const duck = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
afterAll(() => rmSync(root, { recursive: true }));

beforeAll(async () => {
  await duck.run(`create table events as select date '2026-01-01' + (i // 200000)::int as dt,
    nullif(hash(i) % 400000, hash(i) % 400000 // 1000 * 1000) as user_id, 'c' || hash(i, 1) % 3 as city,
    (hash(i, 2) % 3000)::int as shop from range(1600000) t(i); copy events to '${file}'`);
  const model = { name: "events", time: "dt", dimensions: ["city", "shop"], distinct: ["user_id"], rows: false };
  await (await open(fileStore(folder))).build(fileSource(file), { model });
}, 60_000);

const pairs = (columns) => `(select distinct user_id, ${columns} from events)`;
const QUERIES = [
  [
    `select dt - before as gap, count(*) n from
      (select dt, lag(dt) over (partition by user_id order by dt) as before from ${pairs("dt")} d) g group by 1`,
    true,
  ],
  [
    `select city, max(nth) most, sum(nth) n, count(distinct user_id) users from (select user_id, city,
      row_number() over (partition by user_id order by dt, city) nth from ${pairs("dt, city")} d) g group by 1`,
    true,
  ],
  // Too many sets to hold.
  [
    `select nth, count(*) n from (select row_number() over (partition by user_id order by dt, shop) nth
      from ${pairs("dt, shop")} d) g group by 1`,
    false,
  ],
];

const spelled = (rows) => rows.map((row) => Object.values(row).join()).sort();

test.each(QUERIES)(
  "%s answers as DuckDB does, on threads, on one and with a small budget",
  async (sql, isShared) => {
    const expected = spelled((await duck.runAndReadAll(sql)).getRowsJson());
    const { store, seen } = watchedStore(folder);
    for (const options of [{ workers: 2 }, { workers: 1 }, { workers: 1, memory: 2 * 2 ** 20 }]) {
      const db = await open(store, options);
      expect(spelled((await db.query(sql)).rows)).toEqual(expected);
      await db.close();
    }
    expect(seen.pieces > 0).toBe(isShared);
  },
  60_000,
);

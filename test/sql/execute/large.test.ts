// Queries that are large enough for threads, passes and spill files, on the built package.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { open } from "../../../dist/cube.js";
import { fileSource, fileStore } from "../../../dist/node.js";
import { seeded } from "../../support/random.ts";
import { watchedStore } from "./watched-store.ts";

const ROWS = 1_000_000;
/** The first 600,000 rows. */
const EARLY = "events where ts < '2026-01-21 20:00'";
const root = mkdtempSync(join(tmpdir(), "triecube-large-"));
const folder = join(root, "store");
afterAll(() => rmSync(root, { recursive: true }));

beforeAll(async () => {
  const random = seeded(1);
  const lines = Array.from({ length: ROWS }, (_, i) => {
    const user = random.chance(0.3) ? "" : `u${random.below(1 + random.below(200_000))}`;
    const time = new Date(Date.UTC(2026, 0, 1) + i * 3000).toISOString();
    return `${time},${user},s${i >> 2},${random.chance(0.02) ? "buy" : random.pick(["view", "open"])},${random.below(5000)}`;
  });
  writeFileSync(join(root, "events.csv"), `ts,user_id,session_id,event,amount\n${lines.join("\n")}`);
  const model = {
    name: "events",
    time: "ts",
    dimensions: ["event"],
    distinct: ["user_id", "session_id"],
    measures: ["amount"],
  };
  await (await open(fileStore(folder))).build(fileSource(join(root, "events.csv")), { model });
}, 60_000);

const QUERIES = [
  "select n, count(*), avg(spent) from (select user_id, count(*) n, sum(amount) spent from events group by 1) u group by 1",
  "select amount % 7, count(distinct user_id), min(ts), avg(amount), avg(amount / 4.0::float8) filter (where amount % 7 = 1) as some from events group by 1",
  "select event, percentile_disc(0.9) within group (order by amount), mode() within group (order by amount) from events group by 1",
  "select count(*), sum(n) from (select user_id, count(distinct amount) n from events where event = 'buy' group by 1) u",
  "select amount, ts from events order by amount desc, ts limit 5",
  `select event, next, count(*), sum(nth) from (select event, lead(event) over w as next, row_number() over w as nth
    from events window w as (partition by user_id order by ts)) e group by 1, 2`,
  `select count(*), sum(amount - least) from events join (select session_id, min(amount) as least from events group by 1) s using (session_id)`,
  `select count(*), count(n) from events left join (select user_id, count(*) n from events where amount < 50 group by 1) u using (user_id)`,
  "select k, sum(amount) from events join (values (1, 'a'), (2, 'b')) t(r, k) on amount % 3 = r group by 1",
  "select count(*) from events where regexp_like(amount::text || event, '^1.*w$')",
  "select count(distinct ts), median(extract(epoch from ts)) from events",
];

const answer = async (db, sql) => (await db.query(sql)).rows.map((row) => JSON.stringify(row)).sort();

test("threads, and a small budget, give the answers of one thread with ample memory", async () => {
  const [shared, small] = [watchedStore(folder), watchedStore(folder)];
  const alone = await open(fileStore(folder), { workers: 1 });
  const threaded = await open(shared.store, { workers: 2 });
  const cramped = await open(small.store, { workers: 1, memory: 4 * 2 ** 20 });
  for (const sql of QUERIES) {
    const [expected, before] = [await answer(alone, sql), shared.seen.pieces];
    expect(await answer(threaded, sql), sql).toEqual(expected);
    expect(shared.seen.pieces > before, sql).toBe(!sql.includes("count(distinct ts)"));
    expect(await answer(threaded, sql), `again, through indexes: ${sql}`).toEqual(expected);
    expect(await answer(cramped, sql), sql).toEqual(expected);
  }
  await expect(
    threaded.query("select sum(1 / (date '2026-01-20' - ts::date + amount - amount)) from events"),
  ).rejects.toMatchObject({
    code: "INVALID_SQL",
    details: { fault: "division by zero" },
  });
  await threaded.close();
  expect(small.seen.folders.length).toBeGreaterThan(1);
  expect(readdirSync(tmpdir()).filter((name) => small.seen.folders.includes(name))).toEqual([]);
}, 120_000);

test("a long query lets timers run, and stops on an abort", async () => {
  const db = await open(fileStore(folder), { workers: 2 });
  const endless = "select count(*) from events a join events b on a.amount + b.amount = 1";
  await expect(db.query(endless, [], { signal: AbortSignal.timeout(200) })).rejects.toMatchObject({ code: "ABORTED" });
  expect((await db.query("select count(*) as n from events where amount + 1 > 0")).rows).toEqual([{ n: ROWS }]);
  await db.close();
});

test.each([
  ["groups", `select count(*) as n from (select distinct ts, repeat('x', 600) || ts::text from ${EARLY}) t`, 600_000],
  [
    "a sort",
    `select count(*) as n from (select repeat('x', 600) || ts::text t from ${EARLY} order by 1 offset 1) t where length(t) > 0`,
    599_999,
  ],
  ["huge text", "select count(distinct lpad(i::text, 1000000, 'x')) as n from generate_series(1, 400) t(i)", 400],
])(
  "the memory of %s stays below their 400 MB",
  (_, sql, expected) => {
    const program = `
    import { open } from "./dist/cube.js";
    import { fileStore } from "./dist/node.js";
    const db = await open(fileStore(process.argv[1]), { memory: 32 * 2 ** 20 });
    await db.query("select sum(amount + 1) from events");
    const before = process.resourceUsage().maxRSS;
    const { rows } = await db.query(process.argv[2]);
    console.log(JSON.stringify([rows[0].n, (process.resourceUsage().maxRSS - before) / 1024]));`;
    const [count, megabytes] = JSON.parse(
      execFileSync(process.execPath, ["--input-type=module", "-e", program, folder, sql], { timeout: 60_000 }),
    );
    expect(count).toBe(expected);
    expect(megabytes).toBeLessThan(250);
  },
  120_000,
);

test("long text is made from a cuboid's cells, within the budget, and is no key of the cuboid", async () => {
  const db = await open(fileStore(folder));
  const sql = (width) => `select count(distinct lpad(event, ${width}, 'x')) as n from events`;
  expect((await db.plan(sql(1_000_000))).text).toMatch(/Read cuboids: events; by event as/);
  expect((await db.plan(sql(10))).text).toMatch(/Read cuboids: events; by lpad/);
  expect((await db.query(sql(1_000_000))).rows).toEqual([{ n: 3 }]);
});

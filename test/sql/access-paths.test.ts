// Which of a cube's forms answers, where its days differ in what they hold.
import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { seeded } from "../support/random.ts";

const MODEL = { name: "t", time: "ts", dimensions: ["event"], distinct: ["id"], measures: [] };
const rowsOf = (day) => ["a", "b", "a"].map((id, i) => ({ ts: `2026-01-0${day} 1${i}:00:00`, event: "view", id }));
const valuesOf = async (db, sql, params) => (await db.query(sql, params)).rows.map((row) => Object.values(row));

test("days without rows answer from cuboids, and are named where rows are needed", async () => {
  const db = await open();
  await db.build(rowsOf(1), { model: { ...MODEL, rows: false } });
  await db.build(rowsOf(2), { model: { ...MODEL, rows: true } });
  expect(await valuesOf(db, "select event from t")).toHaveLength(6);
  expect(await valuesOf(db, "select count(*) from t where ts < '2026-01-02 11:30'")).toEqual([[5]]);
  expect(await valuesOf(db, "select count(*) from t where id = 'a' and ts >= '2026-01-02'")).toEqual([[2]]);
  await expect(db.query("select count(*) from t where id = 'a'")).rejects.toMatchObject({
    code: "UNANSWERABLE",
    message: expect.stringContaining("--replace 2026-01-01"),
    details: { cube: "t", days: ["2026-01-01"] },
  });
});

test("the rows count a local column across days", async () => {
  const db = await open();
  await db.build([...rowsOf(1), ...rowsOf(2)], { model: { ...MODEL, distinct: [{ column: "id", scope: "local" }] } });
  const sql = "select count(distinct id) from t";
  expect(await Promise.all([valuesOf(db, sql), valuesOf(db, sql)])).toEqual([[[2]], [[2]]]);
  expect(await valuesOf(db, "select id, count(*) from t where id in (select id from t) group by 1 order by 1")).toEqual(
    [
      ["a", 4],
      ["b", 2],
    ],
  );
});

test.each(["day", "hour"])("any range of time is exact around a change of clocks, by %s", async (grain) => {
  const { below } = seeded(3);
  const instant = () => new Date(Date.UTC(2026, 9, 23) + below(5 * 86_400) * 1000);
  const rows = Array.from({ length: 2000 }, () => ({ ts: instant(), event: "view", id: `u${below(900)}` }));
  const db = await open();
  await db.build(rows, { model: { ...MODEL, time: { column: "ts", grain, zone: "Europe/Madrid" } } });
  for (let round = 0; round < 40; round++) {
    const [from, to] = [instant(), round % 2 ? instant() : rows[round].ts].sort((a, b) => a - b);
    const ids = rows.filter(({ ts }) => ts > from && ts <= to).map(({ id }) => id);
    const sql = "select count(*), count(distinct id) from t where ts > $1 and ts <= $2";
    expect(await valuesOf(db, sql, [from, to])).toEqual([[ids.length, new Set(ids).size]]);
  }
});

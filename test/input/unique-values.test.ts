import { expect, test } from "vitest";
import { countValues } from "../../src/cube/columns/table.ts";
import { open } from "../../src/database/index.ts";
import { file, readAll } from "./support.ts";

const ROWS = 40_000;

/** Reads a column that may list a value twice, checks its rows, and gives how many values it lists. */
async function listed(valueAt) {
  const values = Array.from({ length: ROWS }, (_, row) => valueAt(row));
  const csv = file(`n,x\n${values.map((value, row) => `${row},${value ?? ""}`).join("\n")}`);
  const { rows, batches } = await readAll(csv, { columns: [{ name: "x", mayRelist: true }] });
  expect(rows.flat()).toEqual(values);
  return countValues(batches[0].columns[0].values);
}

test("a column that starts with no repeat is listed as it comes", async () => {
  expect(await listed((row) => (row % 4 ? `m${row % 20_000}` : null))).toBe(ROWS * 0.75);
});

test("one that repeats early, or comes to repeat, has each value once again", async () => {
  expect(await listed((row) => `m${row % 5000}`)).toBe(5000);
  expect(await listed((row) => `m${row < 10_000 ? row : row % 7}`)).toBeLessThan(20_000);
});

test("times and texts that were listed twice group as one", async () => {
  const time = (row) => new Date(Date.UTC(2026, 0, 1) + (row % 20_000) * 7001).toISOString();
  const lines = Array.from({ length: ROWS }, (_, row) => `${time(row)},u${row % 9},m${row % 20_000}`);
  const db = await open();
  const model = { name: "events", time: "ts", dimensions: [], distinct: ["user_id"], details: ["note"] };
  await db.build(file(`ts,user_id,note\n${lines.join("\n")}`), { model });
  const sql = "select count(*) as pairs, min(n) as least from (select count(*) as n from events group by ts, note)";
  expect((await db.query(sql)).rows).toEqual([{ pairs: 20_000, least: 2 }]);
  const distinct = "select count(distinct note) as notes, count(distinct ts) as times from events";
  expect((await db.query(distinct)).rows).toEqual([{ notes: 20_000, times: 20_000 }]);
});

import { describe, expect, test } from "vitest";
import { querySource } from "../../src/database/index.ts";
import { file, jsonLines, readAll, trickle } from "./support.ts";

const DATA = "dt,brand,amount\n2026-01-01,BP,5\n2026-01-02,Total,6\n";
const amounts = async (source, settings) => (await readAll(source, { columns: ["amount"], ...settings })).rows.flat();

test.each(["Total,,11\n", ",TOTAL:,11", '"Grand Total","","11"\r\n\r\n,,\r\n', "合计,,11\n", "Total,11\n"])(
  "a last row %j is no data, whichever columns are read",
  async (row) => {
    expect(await amounts(file(DATA + row))).toEqual(["5", "6"]);
    expect(await amounts(file(DATA + row), { splitBytes: 20 })).toEqual(["5", "6"]);
    expect(await amounts(trickle(DATA + row))).toEqual(["5", "6"]);
  },
);

test.each([
  [`${DATA}Subtotal,,11\n2026-01-03,BP,1\n`, 4],
  ["brand,amount\nBP,5\nTotal,5\n", 3],
])("%j has a row that may be totals, which is bad", async (csv, line) => {
  await expect(amounts(file(csv))).rejects.toThrow(`line ${line}: The row looks like a row of totals`);
  expect((await readAll(file(csv), { maxBadRows: 1 })).badRows).toMatchObject([{ line }]);
});

test.each(["Total,2026-01-02,,6", "Total,,a,6", "Total Energies,,,6", "Total,1,2,6\nBP,,,7"])(
  "%j is data",
  async (rows) => {
    expect((await amounts(file(`brand,dt,user,amount\nBP,,,5\n${rows}\n`))).slice(0, 2)).toEqual(["5", "6"]);
  },
);

const SALES = [5, 6.5, 7].map((amount, index) => ({ dt: `2026-01-0${index + 1}`, user_id: `u${index}`, amount }));
const asCsv = (rows) => file(["dt,user_id,amount", ...rows.map((row) => Object.values(row).join())].join("\n"));
const sumOf = async (source) => (await querySource(source, "select sum(amount)::float as sum from events")).rows[0].sum;

describe.each([
  ["CSV", asCsv],
  ["JSON", jsonLines],
  ["objects", (rows) => rows],
])("in %s, a row that adds the others up", (_, saved) => {
  test.each(["Total", "Sum", "Total for January", "Итого"])("is no data under the label %s", async (dt) => {
    const source = saved([...SALES, { dt, user_id: null, amount: 18.5 }]);
    expect(await sumOf(source)).toBe(18.5);
    expect(await readAll(source)).toMatchObject({ types: ["date", "text", "decimal(2,1)"], rows: { length: 3 } });
  });

  test("is found at the top too", async () => {
    expect(await sumOf(saved([{ dt: "Sum", user_id: null, amount: 18.5 }, ...SALES]))).toBe(18.5);
    await expect(sumOf(saved([{ dt: null, user_id: null, amount: 18.5 }, ...SALES]))).rejects.toThrow(
      "a row of totals",
    );
  });

  test("is found under a single row", async () => {
    expect(await sumOf(saved([SALES[0], { dt: "Sum", user_id: null, amount: 5 }]))).toBe(5);
    await expect(sumOf(saved([SALES[0], { dt: null, user_id: null, amount: 5 }]))).rejects.toThrow("a row of totals");
    expect(await sumOf(saved([SALES[0], { dt: null, user_id: "u9", amount: 5 }]))).toBe(10);
    expect(await sumOf(saved([SALES[0], { ...SALES[0], user_id: null }]))).toBe(10);
  });

  test("is bad with the other subtotals", async () => {
    const subtotal = (name) => ({ dt: null, user_id: `${name} Total`, amount: 18.5 });
    const source = saved([...SALES, subtotal("Spain"), ...SALES, subtotal("Peru")]);
    await expect(sumOf(source)).rejects.toThrow("a row of totals");
    expect(await readAll(source, { maxBadRows: 2 })).toMatchObject({ rows: { length: 6 }, badRows: { length: 2 } });
  });

  test.each([null, "Yhteensä"])("is a bad row under the label %s", async (dt) => {
    await expect(sumOf(saved([...SALES, { dt, user_id: null, amount: 18.5 }]))).rejects.toThrow("a row of totals");
  });

  test.each([
    { dt: "2026-01-04", user_id: null, amount: 18.5 },
    { dt: "2026-01-04", user_id: "all", amount: 18.5 },
    { dt: null, user_id: "u9", amount: 18.5 },
    { dt: null, user_id: null, amount: 18 },
  ])("is not %j", async (row) => {
    expect(await sumOf(saved([...SALES, row]))).toBe(18.5 + row.amount);
  });
});

test("totals with no label are found at the end of a file that is read in parts", async () => {
  const rows = Array.from({ length: 6000 }, () => SALES[0]);
  const source = asCsv([...rows, { dt: null, user_id: null, amount: 30_000 }]);
  await expect(readAll(source, { splitBytes: 40_000 })).rejects.toThrow(
    "line 6002: The row looks like a row of totals",
  );
});

test.each(["Sum,3,21", "Gesamtergebnis,0.2,21", "Sum,,21\nAverage,,7"])(
  "%j under a report is a bad row",
  async (end) => {
    const csv = `country,n,amount\nDE,4,5\nFR,4,7\nES,4,9\n${end}\n`;
    await expect(readAll(file(csv))).rejects.toThrow("line 5: The row looks like a row of totals");
    expect((await readAll(file(csv), { maxBadRows: 2 })).rows).toHaveLength(3);
  },
);

test.each([
  "user,amount\na,5\nb,6\n(2 rows)\n",
  "user,amount\r\n----,------\r\na,5\r\nb,6\r\n\r\n(2 rows affected)\r\n",
  "user\tamount\na\t5\nb\t6\n\\.\n",
  "user\na\nb\n\\.\n",
  "user\n----\na\nb\n\n2 rows selected.\n",
])("what a database's shell prints around the rows of %j is no row", async (csv) => {
  for (const source of [file(csv), trickle(csv)]) {
    expect((await readAll(source, { columns: ["user"] })).rows.flat()).toEqual(["a", "b"]);
  }
});

test("the second of two events in one second is no row of totals", async () => {
  const first = { ts: 1767268800, filter: "mine", user_id: "a", amount: 1 };
  expect(await sumOf(jsonLines([first, { ...first, filter: "all", user_id: null }]))).toBe(2);
});

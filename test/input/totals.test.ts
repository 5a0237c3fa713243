import { expect, test } from "vitest";
import { file, readAll, trickle } from "./support.ts";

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

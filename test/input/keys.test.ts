import { expect, test } from "vitest";
import { openInput } from "../../src/input/index.ts";
import { seeded } from "../support/random.ts";
import { jsonLines, readAll } from "./support.ts";

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("a key that comes late, or in another file, is a column with a sampled type", async () => {
  const early = repeat(30_000, (n) => ({ n }));
  for (const source of [jsonLines([...early, { n: 0, late: 1.5 }]), [jsonLines(early), jsonLines([{ late: 1.5 }])]]) {
    const input = await openInput(source);
    expect(input.columns).toEqual(["n", "late"]);
    expect((await input.sample()).columns[1].type).toMatchObject({ kind: "decimal" });
  }
});

test("a crowd of rare keys is left out, but not a rare key beside it or one that stands out", async () => {
  const random = seeded(3);
  const rows = repeat(6000, (n) => ({
    n,
    ...(n === 9 && { user_id: "a" }),
    properties: { [`flag_${random.below(3000)}`]: true, ...(n % 50 === 0 && { revenue: 5 }) },
  }));
  const { columns, rare } = await openInput(jsonLines(rows));
  expect(columns.toSorted()).toEqual(["n", "properties.revenue", "user_id"]);
  expect(rare.length).toBeGreaterThan(2000);
  const read = await readAll(jsonLines(rows), { columns: [rare[0]] });
  expect(read.rows.flat().filter(Boolean).length).toBe(
    rows.filter((row) => rare[0].split(".")[1] in row.properties).length,
  );
});

test("keys that are data do not stop the load, however many", async () => {
  const rows = repeat(35_000, (n) => ({ cart: { [`sku${n}`]: { count: 1 } }, n }));
  for (const source of [jsonLines(rows), rows]) {
    const { names, rows: read } = await readAll(source);
    expect(names).toEqual(["n"]);
    expect(read.join()).toBe(rows.map(({ n }) => n).join());
  }
});

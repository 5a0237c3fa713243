// Decimals whose digits pass 64 bits, against DuckDB and PostgreSQL.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, describe, expect, test } from "vitest";
import { open, querySource } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { toWhole } from "../../src/values/types.ts";
import { fromSortableText, toSortableText } from "../../src/values/wide-decimal.ts";
import { seeded } from "../support/random.ts";

const folder = mkdtempSync(join(tmpdir(), "triecube-decimals-"));
const duck = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
const postgres = await PGlite.create();
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await postgres.close();
});

const random = seeded(38);
const digits = (count) => Array.from({ length: count }, (_, i) => random.pick([...(i ? "00159" : "129")])).join("");
const sign = () => random.pick(["", "", "-"]);
const small = () => `${sign()}${random.below(9)}.${digits(2)}`;
const large = () => `${sign()}${digits(1 + random.below(17))}.${digits(18)}`;
const often = ["100.5", "-100.5", "0", "12345678901234567.000000000000000001", "12345678901234567.000000000000000002"];

/** The first day fits 64 bits, the second does not, and the third does again. */
const DAYS = [1, 2, 3].map((day) =>
  Array.from({ length: 60 }, (_, row) => ({
    dt: `2026-01-0${day}`,
    user_id: `u${random.below(20)}`,
    city: random.pick(["Oslo", "Lima", "Pune"]),
    amount: row % 10 === 9 ? null : day !== 2 ? small() : row % 2 ? large() : random.pick(often),
  })),
);
const file = (name, ...lines) => new File([`${lines.flat().join("\n")}\n`], name);
const csvOf = (rows) =>
  file(
    "t.csv",
    "dt,user_id,city,amount",
    rows.map((row) => Object.values(row).join()),
  );
const jsonOf = (rows) =>
  file(
    "t.jsonl",
    rows.map((row) => JSON.stringify(row).replace(/"amount":"(.*)"/, '"amount":$1')),
  );
const amounts = (day, ...values) =>
  file(
    "t.csv",
    "dt,user_id,amount",
    values.map((value, i) => `2026-01-0${day},u${i},"${value}"`),
  );

const literals = DAYS.flat().map(
  ({ dt, user_id, city, amount }) => `('${dt}', '${user_id}', '${city}', ${amount && `'${amount}'`})`,
);
const SETUP = `create table t (dt date, user_id text, city text, amount decimal(38,18)); insert into t values ${literals}`;
await Promise.all([duck.run(SETUP), postgres.exec(SETUP)]);

const QUERIES = [
  "select sum(amount)::text a, min(amount)::text b, max(amount)::text c, count(amount)::text d from t",
  "select dt::text, city, sum(amount)::text, count(distinct user_id)::text n from t group by 1, 2 order by 1, 2",
  "select amount::text a, count(*)::text from t group by amount order by amount nulls last",
  "select amount::text a from t where amount is not null order by amount desc limit 7",
  "select count(distinct amount)::text from t",
  "select count(*)::text from t where amount > 5 and amount <= 12345678901234567.000000000000000001",
  "select count(distinct user_id)::text from t where amount in (100.5, 12345678901234567.000000000000000002)",
  "select sum(amount)::text from t where dt <> '2026-01-02' and amount < 0",
  "select count(*)::text, sum(a.amount - b.amount + 1)::text s from t a join t b on a.amount = b.amount",
  "select user_id, max(amount)::text from t group by 1 order by 1",
  "select (sum(amount) over (order by amount))::text s from t where amount > 0 order by amount",
];
const AVERAGES =
  "select city, round(avg(amount), 18)::text a, avg(amount)::double precision d from t group by 1 order by 1";

const valuesOf = ({ rows }) => rows.map((row) => Object.values(row));
const ROLES = { time: "dt", distinct: ["user_id"] };
const DECLARED = { types: { amount: "decimal(38,18)" } };

async function built(sources, model) {
  const database = await open(memoryStore());
  for (const source of sources) await database.build(source, { cube: "t", model: model && { name: "t", ...model } });
  return database;
}

async function expectOracles(query) {
  for (const sql of QUERIES) {
    const rows = valuesOf(await query(sql));
    expect(rows, sql).toEqual(valuesOf(await postgres.query(sql)));
    expect(rows, sql).toEqual((await duck.runAndReadAll(sql)).getRows());
  }
}

async function exported(database, format) {
  const pieces = [];
  for await (const piece of database.export("select * from t", undefined, { format })) pieces.push(piece);
  return new File(pieces, `t.${format}`);
}

const column = async (database, sql = "select amount::text a from t order by amount") =>
  valuesOf(await database.query(sql)).flat();

test("a wide decimal's text sorts as the number does, and reads back", () => {
  const edges = [0n, 1n, 9n, 10n, 99n, 100n, 2n ** 63n, 10n ** 76n - 1n];
  const numbers = [...edges, ...Array.from({ length: 200 }, () => BigInt(digits(1 + random.below(40))))]
    .flatMap((size) => [size, -size])
    .sort((a, b) => Number(a - b))
    .map(toWhole);
  expect(numbers.map(toSortableText).sort().map(fromSortableText)).toEqual(numbers);
});

describe("decimal(38,18) answers as DuckDB and PostgreSQL do", () => {
  test.each([
    ["a declared measure", { ...ROLES, ...DECLARED }],
    ["an inferred measure", undefined],
    ["a dimension", { ...ROLES, ...DECLARED, dimensions: ["city", "amount"] }],
    ["an inferred dimension with no rows", { ...ROLES, dimensions: ["city", "amount", "user_id"], rows: false }],
    ["a detail", { ...ROLES, dimensions: ["city"], measures: [], details: ["amount"] }],
  ])("as %s, over appends and a merge", async (_, model) => {
    const database = await built(DAYS.map(csvOf), model);
    await expectOracles((sql) => database.query(sql));
    await database.merge({ days: "2026-01-01..2026-01-03" });
    await expectOracles((sql) => database.query(sql));
    expect((await database.verify()).segments).toBeLessThan(3);
  });

  test("from JSON, objects, Parquet and Arrow, and in a query on a file", async () => {
    await duck.run(`copy t to '${join(folder, "t.parquet")}'`);
    const parquet = new File([readFileSync(join(folder, "t.parquet"))], "t.parquet");
    const arrow = await exported(await built([parquet]), "arrow");
    for (const source of [jsonOf(DAYS.flat()), DAYS.flat(), parquet, arrow]) {
      for (const model of [undefined, DECLARED]) {
        const database = await built([source], model);
        await expectOracles((sql) => database.query(sql));
      }
    }
    await expectOracles((sql) => querySource(parquet, sql));
  });

  test("in averages", async () => {
    const database = await built(DAYS.map(csvOf));
    expect(valuesOf(await database.query(AVERAGES))).toEqual(
      valuesOf(await postgres.query(AVERAGES.replace("avg(amount),", "avg(amount + 0e-40),"))),
    );
  });

  test.each(["parquet", "csv"])("in an export as %s", async (format) => {
    const path = join(folder, `export.${format}`);
    writeFileSync(path, await (await exported(await built(DAYS.map(csvOf)), format)).arrayBuffer().then(Buffer.from));
    const source = format === "csv" ? `read_csv('${path}', types = {amount: 'decimal(38,18)'})` : `'${path}'`;
    const read = async (from) =>
      (await duck.runAndReadAll(`select amount::text a from ${from} order by amount`)).getRows();
    expect(await read(source)).toEqual(await read("t"));
  });
});

describe("a column turns wide", () => {
  const sumPath = async (database) => JSON.stringify(await database.plan("select sum(amount) from t"));

  test("only for a value that needs it, so cuboids sum everyday amounts", async () => {
    const database = await built([amounts(1, "12.5", "1e14")], { types: { amount: "decimal(19,4)" } });
    expect(await sumPath(database)).toMatch(/cuboid/i);
    await database.build(amounts(2, "999999999999999.9999"), { cube: "t" });
    expect(await sumPath(database)).not.toMatch(/cuboid/i);
    expect(await column(database, "select sum(amount) from t")).toEqual(["1100000000000012.4999"]);
  });

  test("when other rows add places to large values, in one load or in two", async () => {
    const days = () => [amounts(1, "9000000000000000001"), amounts(2, "0.25")];
    for (const loads of [days(), days().reverse(), [days()]]) {
      expect(await column(await built(loads))).toEqual(["0.25", "9000000000000000001.00"]);
    }
  });

  test("and gains places later", async () => {
    const database = await built([amounts(1, digits(30).replace(/./g, "7")), amounts(2, "0.5")]);
    expect(await column(database)).toEqual(["0.5", `${"7".repeat(30)}.0`]);
  });

  test("after the sample of a query on a file", async () => {
    const rows = [...Array.from({ length: 120_000 }, (_, i) => `${i % 3},1.5`), `0,${"1".repeat(30)}`];
    const result = await querySource(file("t.csv", "shop,amount", rows), "select sum(amount) from t where shop = 0");
    expect(valuesOf(result)).toEqual([[`${BigInt("1".repeat(30)) + 60_000n}.0`]]);
  });

  test("when it is computed, or comes from a lookup", async () => {
    const source = file("rates.csv", "city,price", "Oslo,100.000000000000000001", "Lima,2.5");
    const database = await built([file("t.csv", "dt,user_id,city,n", "2026-01-01,u1,Oslo,3", "2026-01-01,u2,Lima,2")], {
      lookups: [{ name: "rates", source, on: { city: "city" } }],
      computed: { amount: "n * price" },
      measures: ["amount"],
    });
    expect(await column(database, "select sum(amount) from t")).toEqual(["305.000000000000000003"]);
    expect(await column(database, "select max(price) from rates")).toEqual(["100.000000000000000001"]);
  });

  test("in each spelling of a number", async () => {
    const spellings = [
      "(1,000,000,000,000,000,000,000.5)",
      "2000000000000000000000.25-",
      "n/a",
      "+3.00000000000000000000001e22",
    ];
    expect(await column(await built([amounts(1, ...spellings)]))).toEqual([
      "-2000000000000000000000.25",
      "-1000000000000000000000.50",
      "30000000000000000000000.10",
      null,
    ]);
  });
});

test("a rebuild keeps a wide column exact, or rounds it if the model says double", async () => {
  const database = await built(DAYS.map(csvOf), { ...ROLES, ...DECLARED });
  await database.rebuild({ model: { name: "t", ...ROLES, ...DECLARED, dimensions: ["amount"], details: ["city"] } });
  await expectOracles((sql) => database.query(sql));
  await database.rebuild({ model: { name: "t", ...ROLES, measures: ["amount"], types: { amount: "double" } } });
  expect((await database.query("select amount from t")).columns[0].type).toBe("double");
});

describe("no long number is rounded unasked", () => {
  test("prints of binary floats are doubles", async () => {
    for (const values of [
      ["0.30000000000000004", "123456.5"],
      ["1.000000000000000056e-01", "1.234565000000000000e+05"],
    ]) {
      const { columns } = await (await built([amounts(1, ...values)])).query("select amount from t");
      expect(columns[0].type).toBe("double");
    }
  });

  test("one that meets doubles, or has over 38 digits, is a bad row until the column is declared", async () => {
    const loads = [[amounts(1, "1e300"), amounts(2, "1.0000000000000000000001")], [amounts(1, "1".repeat(39))]];
    for (const sources of loads) {
      await expect(built(sources)).rejects.toThrow(/more digits than fit.*double to round/s);
      expect(await column(await built(sources, { types: { amount: "double" } }))).toHaveLength(sources.length);
    }
  });

  test("a declared precision and scale are enforced", async () => {
    for (const value of ["1".repeat(21), "100.0000000000000000001"]) {
      await expect(built([amounts(1, "100.5", value)], DECLARED)).rejects.toThrow(/line 3.*decimal\(38,18\)/is);
    }
  });

  test("a measure of a cube with no rows is refused, and so is a distinct column", async () => {
    const source = amounts(1, "100.5");
    await expect(built([source], { ...DECLARED, rows: false })).rejects.toThrow(/"amount".*--rows/);
    await expect(built([source], { ...DECLARED, distinct: ["amount"] })).rejects.toThrow(/"amount".*type text/);
  });
});

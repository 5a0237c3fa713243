import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { DuckDBInstance } from "@duckdb/node-api";
import { RecordBatchReader, tableFromIPC } from "apache-arrow";
import { expect, test } from "vitest";
import { exportSource, open } from "../../src/database/index.ts";
import { exportResult } from "../../src/output/export.ts";
import { succeed, triecube, writeIn } from "../support/cli.ts";
import { temporaryFolder } from "../support/stores.ts";

const EVERY_TYPE = `select n, 9007199254740993 + n as big, n * -1.25 as price, n / 4::float8 as share, n > 1 as flag,
  date '1969-12-30' + n as day, timestamp '2026-01-01 00:00:00.000001' + n * interval '1 hour' as at,
  nullif('é' || n, 'é2') as name, array[n, null] as list, null as nothing, n
  from (values (1), (2), (null)) as t(n) order by 1`;

async function duckdb(sql) {
  const connection = await (await DuckDBInstance.create()).connect();
  return (await connection.runAndReadAll(sql)).getRowsJson();
}

/** A result of several batches, one of them empty. */
const batched = (sizes) => ({
  columns: [{ name: "n", type: { kind: "integer" } }],
  batches: (async function* () {
    let next = 0;
    for (const size of sizes) yield [Array.from({ length: size }, () => next++)];
  })(),
});

test("DuckDB reads every type from Parquet as it computes it", async () => {
  const path = join(temporaryFolder(), "out.parquet");
  await writeFile(path, (await open()).export(EVERY_TYPE, [], { format: "parquet" }));
  expect(await duckdb(`from '${path}'`)).toEqual(
    await duckdb(EVERY_TYPE.replace("(1)", "(1::bigint)").replace("' + n as", "' + n::int as")),
  );
});

test.each(["arrow", "arrow-stream"])("Apache Arrow reads every type from %s", async (format) => {
  const table = tableFromIPC(await buffer((await open()).export(EVERY_TYPE, [], { format })));
  const column = (name) => [...table.getChild(name)];
  expect(table.schema.fields.map(({ name }) => name).at(-1)).toBe("n_1");
  expect(column("big")).toEqual([9007199254740994n, 9007199254740995n, null]);
  expect(column("price").map((digits) => digits?.toString())).toEqual(["-125", "-250", undefined]);
  expect(column("share")).toEqual([0.25, 0.5, null]);
  expect(column("flag")).toEqual([false, true, null]);
  expect(column("day")).toEqual([-86_400_000, 0, null]);
  expect(table.getChild("at").data[0].values[0]).toBe(BigInt(Date.UTC(2026, 0, 1, 1)) * 1000n + 1n);
  expect(column("name")).toEqual(["é1", null, null]);
  expect([...column("list")[1]]).toEqual([2n, null]);
});

test.each([[[]], [[0]], [[3, 0, 70_000, 5]]])("batches of %j rows make one file", async (sizes) => {
  const count = sizes.reduce((sum, size) => sum + size, 0);
  for (const format of ["arrow", "arrow-stream"]) {
    const bytes = await buffer(exportResult(batched(sizes), format));
    expect(RecordBatchReader.from(bytes).isFile()).toBe(format === "arrow");
    expect([...tableFromIPC(bytes).getChild("n")].map(Number)).toEqual([...Array(count).keys()]);
  }
  const path = join(temporaryFolder(), "out.parquet");
  await writeFile(path, exportResult(batched(sizes), "parquet"));
  expect(await duckdb(`select count(distinct n)::int from '${path}'`)).toEqual([[count]]);
});

test("Parquet is written a row group at a time", async () => {
  const path = join(temporaryFolder(), "out.parquet");
  await writeFile(path, exportResult(batched(Array(80).fill(16_000)), "parquet"));
  expect(await duckdb(`select count(*)::int from parquet_metadata('${path}')`)).toEqual([[2]]);
  expect(await duckdb(`select count(distinct n)::int, max(n)::int from '${path}'`)).toEqual([[1_280_000, 1_279_999]]);
});

test("what a format cannot hold, and a wrong option, are refused", async () => {
  const db = await open();
  const huge = `select 1${"0".repeat(37)}.5 as huge`;
  await expect(buffer(db.export(huge, [], { format: "arrow" }))).rejects.toThrow(/"huge" has over 38 digits/);
  await expect(buffer(db.export("select 1", [], { format: "xml" }))).rejects.toThrow(/Give one of csv/);
  await expect(buffer(db.export("select 1"))).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});

test("a source is exported with no store", async () => {
  const { bytes } = await exportSource([{ name: "=1" }], "select name from events", { format: "csv" });
  expect(await text(bytes)).toBe("name\n'=1\n");
});

test("--output takes its format from its name, and a failure leaves the old file", async () => {
  const folder = temporaryFolder();
  const [input, output] = [writeIn(folder, "events.csv", "city\nOslo\nOslo\nLima\n"), join(folder, "out.parquet")];
  const sql = "select city, count(*) as n from events group by 1 order by 1";
  await succeed(["query", input, sql, "--output", output]);
  const expected = [
    ["Lima", "1"],
    ["Oslo", "2"],
  ];
  expect(await duckdb(`from '${output}'`)).toEqual(expected);

  const failed = await triecube(["query", input, "select 1 / (count(*) - 3) from events", "--output", output]);
  expect(failed.status).toBe(1);
  expect(await duckdb(`from '${output}'`)).toEqual(expected);
  expect((await triecube(["query", input, sql, "-o", input])).stderr).toMatch(/the file that the query reads/);
  expect((await triecube(["query", input, sql, "-o", join(folder, "no", "x")])).stderr).toMatch(/Cannot write/);
  expect(readdirSync(folder).sort()).toEqual(["events.csv", "out.parquet"]);

  await succeed(["query", input, sql, "--format", "arrow", "--output", join(folder, "out")]);
  expect(tableFromIPC(readFileSync(join(folder, "out"))).numRows).toBe(2);
});

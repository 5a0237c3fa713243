import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { inferModel, querySource } from "../../src/database/index.ts";
import { temporaryFolder } from "../support/stores.ts";

/** `count` good rows, then one with strays, then a good one. */
const withStrays = (count) =>
  new Blob([
    "dt,zip,amount,qty\n",
    "2026-01-01,10115,1.25,2\n".repeat(count),
    "soon,EC1,TBD,2\n",
    "2026-02-01,10117,3,2\n",
  ]);

test.each([
  ["select sum(amount) as x from events", "amount", (count) => count * 1.25 + 3],
  ["select sum(amount * qty) as x from events", "amount", (count) => count * 2.5 + 6],
  ["select sum(amount) as x from events group by amount order by amount desc limit 1", "amount", () => 3],
  ["select count(*) as x from events where amount > 2 and zip::text like '1%'", "amount", () => 1],
  ["select count(distinct date_trunc('month', dt)) as x from events", "dt", () => 2],
])("a stray is a bad row of %s, in the sample or after it", async (sql, column, answer) => {
  for (const count of [3, 60_000]) {
    await expect(querySource(withStrays(count), sql)).rejects.toThrow(`line ${count + 2}, column "${column}"`);
    const { rows, badRows } = await querySource(withStrays(count), sql, { maxBadRows: 1 });
    expect([rows, badRows.length]).toEqual([[{ x: answer(count) }], 1]);
  }
});

test("a column that the query can use as text keeps all its values", async () => {
  for (const count of [3, 60_000]) {
    const { rows } = await querySource(withStrays(count), "select zip from events group by 1 order by 1");
    expect(rows.map(({ zip }) => zip)).toEqual(["10115", "10117", "EC1"]);
  }
});

test("a key of JSON that only late rows have can be queried", async () => {
  const source = new Blob(['{"user":"a"}\n'.repeat(60_000), '{"user":"b","Price":2.5,"coupon":"x"}\n']);
  const answer = async (sql) => (await querySource(source, sql)).rows;
  expect(await answer("select sum(e.price) as x from events e")).toEqual([{ x: 2.5 }]);
  expect(await answer("select count(*) as x from events where price * 2 > 4 and coupon = 'x'")).toEqual([{ x: 1 }]);
  expect(await answer("select count(distinct coupon) as x from events")).toEqual([{ x: 1 }]);
  await expect(answer("select count(distinct usr) from events")).rejects.toThrow('Did you mean "user"?');
});

test.each(["parquet", "json"])("a nested field of %s has its path as its name", async (format) => {
  const path = join(temporaryFolder(), `events.${format}`);
  await (await (await DuckDBInstance.create()).connect()).run(
    `copy (select 1 as id, {os: {name: 'x'}} as props) to '${path}'`,
  );
  const ask = (value) => querySource(fileSource(path), `select ${value} from events e`);
  for (const value of [
    '"props.os.name"',
    "props.os.name",
    "e.props.os.name",
    "props->'os'->>'name'",
    "e.props->'os'->'name'",
  ]) {
    expect((await ask(value)).rows).toEqual([{ "props.os.name": "x" }]);
  }
  await expect(ask("props")).rejects.toThrow('It is nested: name one of its fields, such as "props.os.name"');
});

test.each(["1767225600\n1767312000", "20260101\n20260102"])("%j are times if the query says so", async (times) => {
  const answer = async (sql) => (await querySource(new Blob([`dt\n${times}\n`]), sql)).rows[0].x;
  expect(await answer("select count(*) as x from events where dt >= '2026-01-02'")).toBe(1);
  expect(await answer("select min(date_trunc('month', dt))::date as x from events")).toBe("2026-01-01");
  expect(await answer("select min(dt) as x from events")).toBe(Number.parseInt(times, 10));
});

test("inferring from rows that are all bad names the first", async () => {
  await expect(inferModel(new Blob(["a,b\n1,2,3\n"]))).rejects.toThrow("line 2: The row has 3 fields");
});

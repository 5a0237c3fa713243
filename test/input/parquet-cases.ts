// The tests that both Parquet decoders must pass.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { fileSource, reopenFile } from "../../bindings/node/file-source.ts";
import { openInput, readSplit } from "../../src/input/index.ts";
import { temporaryFolder } from "../support/stores.ts";
import { asText, readAll, readRecords, trickle } from "./support.ts";

const COLUMNS = {
  dt: "date '1969-12-01' + (i // 100)::int",
  user: "md5((i * 7 % 5000)::text)",
  country: "case when i % 11 > 0 then '国' || i % 300 end",
  id: "9007199254740993 + i",
  tiny: "(i % 200 - 100)::tinyint",
  unsigned: "(i % 2048 * 2097151)::uinteger",
  price: "case when i % 3 > 0 then ((i - 500) / 100)::decimal(9,2) end",
  wide: "(i - 9000)::decimal(30,4) * 1000",
  flag: "case when i % 5 > 0 then i % 2 = 0 end",
  local: "timestamp '2026-01-01' + to_microseconds(i * 1234567)",
  key: "md5(i::text)::uuid",
  clock: "time '00:00' + to_seconds(i)",
};
const NAMES = Object.keys(COLUMNS);

const duck = await (await DuckDBInstance.create()).connect();
const list = Object.entries(COLUMNS).map(([name, sql]) => `${sql} as "${name}"`);
await duck.run(`create table t as select [i] as list, {a: i, b: 'x'} as struct, ${list} from range(7000) r(i)`);
const expected = (await duck.runAndReadAll(`select ${NAMES.map((name) => `"${name}"::text`)} from t`)).getRows();

async function write(name, select, settings = "") {
  const path = join(temporaryFolder(), name);
  await duck.run(`copy (${select}) to '${path}' (format parquet, row_group_size 2048 ${settings})`);
  return path;
}

export function parquetCases() {
  test.each(["snappy", "zstd", "gzip", "uncompressed, parquet_version v2"])(
    "reads %s as DuckDB does",
    async (codec) => {
      const path = await write("all.parquet", "from t", `, compression ${codec}`);
      const read = async (split, request) => readSplit(split, await reopenFile(split), request);
      const columns = asText(...NAMES.toReversed());
      const { names, rows, splits } = await readAll(fileSource(path), { columns, splitBytes: 1, read });
      expect(names).toEqual(["list", "struct.a", "struct.b", ...NAMES]);
      expect(splits.length).toBe(4);
      expect(rows.map((row) => JSON.stringify(row.reverse()))).toEqual(expected.map((row) => JSON.stringify(row)));
    },
  );

  test("gives the types and values of the same rows as CSV, also from a stream", async () => {
    const path = await write("same.parquet", "select * exclude (list, struct) from t limit 3000");
    await duck.run(`copy (from '${path}') to '${path}.csv'`);
    const { types, rows } = await readAll(fileSource(`${path}.csv`));
    for (const source of [fileSource(path), trickle(readFileSync(path), 5000)]) {
      const parquet = await readAll(source);
      expect(parquet.types).toEqual(types);
      expect(parquet.rows.join("\n")).toBe(rows.join("\n"));
    }
  });

  test.each(["v1", "v2"])("reads structs, lists and maps of %s as it reads the same rows in JSON", async (version) => {
    const maybe = (every, sql) => `case when i % ${every} > 0 then ${sql} end`;
    const typed = `{string_value: ${maybe(2, "'p' || i % 9")}, int_value: case when i % 2 = 0 then i end}`;
    const select = `select i,
      ${maybe(3, `{os: ${maybe(4, "{name: 'os' || i % 5, beta: i % 7 = 0}")}, day: date '2026-01-01' + i::int}`)} as context,
      ${maybe(5, `[[${maybe(2, "i")}], [], null, [1, 2]][1:i % 6]`)} as lists,
      [{sku: 'a"' || i, price: ${maybe(3, "i")}}, null][1:i % 3] as items,
      ${maybe(7, `map {'k' || i % 3: i, 'all': ${maybe(2, "1")}}`)} as extra,
      [{key: 'page', value: ${typed}}, {key: 'n' || i % 2, value: null}][1:i % 3] as params,
      json_object('plan', 'p' || i % 2)::text as text
      from range(5000) r(i)`;
    const path = await write("nested.parquet", select, `, parquet_version ${version}`);
    await duck.run(`copy (${select}) to '${path}.jsonl'`);
    const expectedRows = await readRecords(fileSource(`${path}.jsonl`));
    expect(expectedRows[1]).toMatchObject({ "context.os.name": "os1", "params.page": "p1", "text.plan": "p1" });
    expect(await readRecords(fileSource(path))).toEqual(expectedRows);
    const columns = ["context.day", "context.os.beta", "context.os.name"];
    expect(await readRecords(fileSource(path), { columns })).toEqual(
      await readRecords(fileSource(`${path}.jsonl`), { columns }),
    );
  });

  test("leaves instants, and reads local times on the zone's clock", async () => {
    const select = "select timestamptz '2025-05-30 23:59:59Z' as a, timestamp_ns '2025-05-30 23:59:59.123456789' as b";
    const { rows } = await readAll(fileSource(await write("zones.parquet", select)), { zone: "Europe/Madrid" });
    expect(rows).toEqual([["2025-05-30 23:59:59", "2025-05-30 21:59:59.123456"]]);
  });

  test("names an unreadable column, the row of a bad value, and a damaged file", async () => {
    const path = await write("faults.parquet", "select *, interval 1 day as span from t");
    await expect(readAll(fileSource(path), { columns: ["Span"] })).rejects.toThrow('column "Span" is of a type');
    const columns = [{ name: "wide", type: { kind: "uint32" } }];
    const { badRows } = await readAll(fileSource(path), { columns, splitBytes: 1, maxBadRows: 7000 });
    expect(badRows.at(-1)).toMatchObject({ line: 7000, value: "-2001000.0000" });
    expect((await (await openInput(fileSource(path))).sample()).estimatedRows).toBe(7000);

    const bytes = readFileSync(path);
    for (const damaged of [bytes.subarray(0, 5000), Buffer.from(bytes).fill(0xff, 4, 200_000)]) {
      writeFileSync(path, damaged);
      await expect(readAll(fileSource(path))).rejects.toThrow("faults.parquet cannot be read as Parquet");
    }
  });
}

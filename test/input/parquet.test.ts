import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test, vi } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { openLocalFile } from "../../bindings/node/local-file.ts";
import { openInput } from "../../src/input/index.ts";
import { temporaryFolder } from "../support/stores.ts";
import { parquetCases } from "./parquet-cases.ts";
import { readAll } from "./support.ts";

vi.stubEnv("TRIECUBE_NATIVE", "0");
parquetCases();

test("DuckDB's deltas of 32-bit numbers are kept from the addon, which refuses the widest", async () => {
  const path = join(temporaryFolder(), "wide.parquet");
  const ids = Array.from({ length: 3000 }, (_, i) => String((i * 2654435761) % 2 ** 32));
  const select = "select (i * 2654435761 % 4294967296)::uinteger as id, i from range(3000) r(i)";
  await (await (await DuckDBInstance.create()).connect()).run(`copy (${select}) to '${path}' (parquet_version v2)`);
  const decodeParquet = vi.fn();
  const source = { listInputs: async () => [{ ...openLocalFile(path), decodeParquet }] };
  expect((await readAll(source, { columns: ["id"] })).rows.flat()).toEqual(ids);
  expect(decodeParquet).not.toHaveBeenCalled();
  await readAll(source, { columns: ["i"] });
  expect(decodeParquet).toHaveBeenCalled();
});

test("a file is cut into whole rounds of the readers", async () => {
  const path = join(temporaryFolder(), "groups.parquet");
  const sql = `copy (select i % 7 as id from range(12 * 2048) r(i)) to '${path}' (row_group_size 2048)`;
  await (await (await DuckDBInstance.create()).connect()).run(sql);
  const input = await openInput(fileSource(path));
  const groups = (slots) => input.splits(4 * 2048 * 8, slots).map(({ range }) => range.end - range.start);
  expect(groups(1)).toEqual([4, 4, 4]);
  expect(groups(2)).toEqual([3, 3, 3, 3]);
});

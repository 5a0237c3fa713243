import { statSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test, vi } from "vitest";
import { localFile } from "../../bindings/node/local-file.ts";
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
  const source = { listInputs: async () => [{ ...localFile(path, statSync(path).size), decodeParquet }] };
  expect((await readAll(source, { columns: ["id"] })).rows.flat()).toEqual(ids);
  expect(decodeParquet).not.toHaveBeenCalled();
  await readAll(source, { columns: ["i"] });
  expect(decodeParquet).toHaveBeenCalled();
});

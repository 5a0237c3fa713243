// The files of apache/parquet-testing, through either decoder.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { dataPath } from "../support/shared-data.ts";
import { temporaryFolder } from "../support/stores.ts";
import { asText, readAll } from "./support.ts";

const strict = new TextDecoder("utf-8", { fatal: true });

function bytesAsText(hex) {
  try {
    return strict.decode(Buffer.from(hex, "hex"));
  } catch {
    return `\\x${hex.toLowerCase()}`;
  }
}

/** Floats and times have more than one spelling. */
function comparable(type, text) {
  if (text === null) return null;
  if (type === "TIMESTAMP") return text.replace(/^\+|Z$/g, "");
  return type === "FLOAT" ? Math.fround(text) : type === "DOUBLE" ? Number(text) : text;
}

export function publicParquetCases() {
  test.each(readdirSync(dataPath("parquet")).filter((name) => name.endsWith(".parquet")))("%s", async (name) => {
    const path = dataPath(`parquet/${name}`);
    const duck = await (await DuckDBInstance.create()).connect();
    const described = (await duck.runAndReadAll(`describe from '${path}'`)).getRows();
    const flat = described.filter(([, type]) => !/\[\]|STRUCT|MAP/.test(type));
    const list = flat.map(([column, type]) => (type === "BLOB" ? `hex("${column}")` : `"${column}"::text`));
    const expected = (await duck.runAndReadAll(`select ${[...list, 0]} from '${path}'`)).getRows();

    // Its last time overflowed when Spark wrote it. In 64-bit arithmetic it wraps back to this value.
    if (name === "int96_from_spark.parquet") expected[5][0] = "290000-12-30 23:00:00";

    const { names, rows } = await readAll(fileSource(path), { columns: asText(...flat.map(([column]) => column)) });
    expect(names).toEqual(expect.arrayContaining(flat.map(([column]) => column.trim())));
    expect(rows.map((row) => flat.map(([, type], i) => comparable(type, row[i])))).toEqual(
      expected.map((row) =>
        flat.map(([, type], i) => comparable(type, row[i] && type === "BLOB" ? bytesAsText(row[i]) : row[i])),
      ),
    );
    expect((await readAll(fileSource(path, { dateOrder: "mdy" }))).rows.length).toBe(expected.length);
  });

  test("list_columns.parquet has the lists that DuckDB finds", async () => {
    const path = dataPath("parquet/list_columns.parquet");
    const duck = await (await DuckDBInstance.create()).connect();
    const expected = await duck.runAndReadAll(`select to_json(columns(*))::text from '${path}'`);
    expect((await readAll(fileSource(path))).rows).toEqual(expected.getRows());
  });

  test("a page whose value has changed fails its checksum", async () => {
    const bytes = readFileSync(dataPath("parquet/plain-dict-uncompressed-checksum.parquet"));
    bytes[bytes.indexOf("a655fd0e")] ^= 1;
    const path = join(temporaryFolder(), "changed.parquet");
    writeFileSync(path, bytes);
    await expect(readAll(fileSource(path))).rejects.toThrow(/changed.parquet cannot be read as Parquet: .*checksum/);
  });
}

import { readdirSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test, vi } from "vitest";
import { fileSource } from "../../bindings/node/file-source.ts";
import { dataPath, readData } from "../support/shared-data.ts";
import { publicParquetCases } from "./public-parquet-cases.ts";
import { asText, file, readAll } from "./support.ts";

vi.stubEnv("TRIECUBE_NATIVE", "0");
publicParquetCases();

async function expectRows(source, objects) {
  const { rows } = await readAll(source, { columns: asText(...Object.keys(objects[0])) });
  const firstWrong = rows.findIndex((row, index) => row.join("\0") !== Object.values(objects[index]).join("\0"));
  expect([rows.length, firstWrong]).toEqual([objects.length, -1]);
}

test.each(readdirSync(dataPath("csv-spectrum/csvs")))("csv-spectrum's %s", async (name) => {
  // Git may have stripped the carriage returns from the files that are about them.
  const csv = String(readData(`csv-spectrum/csvs/${name}`)).replace(/\r?\n/g, name.includes("crlf") ? "\r\n" : "\n");
  await expectRows(file(csv), JSON.parse(readData(`csv-spectrum/json/${name.replace(".csv", ".json")}`)));
});

test.each([
  ["online-retail.csv.gz", "text text text integer timestamp decimal(8,3) integer text"],
  ["cdnow.csv.gz", "text date integer decimal(6,2)"],
  ["birdstrikes.csv.gz", "text text text date text text text text text text integer integer integer integer"],
  ["flights-20k.json.gz", "timestamp integer integer text text"],
])("%s has the values that a library reads", async (name, types) => {
  const path = `events/${name}`;
  await expectRows(
    fileSource(dataPath(path)),
    name.includes(".json") ? JSON.parse(readData(path)) : parse(readData(path), { columns: true }),
  );
  expect((await readAll(fileSource(dataPath(path)))).types.join(" ")).toBe(types);
});

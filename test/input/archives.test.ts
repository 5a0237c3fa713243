import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { BlobReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { describe, expect, test } from "vitest";
import { fileSource, reopenFile } from "../../bindings/node/file-source.ts";
import { readSplit } from "../../src/input/index.ts";
import { temporaryFolder } from "../support/stores.ts";
import { file, readAll, readRecords, trickle } from "./support.ts";

async function zip(files, options = {}) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, contents] of Object.entries(files)) await writer.add(name, new BlobReader(new Blob([contents])));
  return Buffer.from(await writer.close());
}

const duck = await (await DuckDBInstance.create()).connect();

async function written(name, select) {
  const path = join(temporaryFolder(), name);
  await duck.run(`copy (${select}) to '${path}'`);
  return readFileSync(path);
}

describe("Zstandard", () => {
  const select = "select i as n, md5(i::text) as id from range(20000) r(i)";

  test("is read from a file or a stream, frame after frame", async () => {
    const bytes = await written("a.jsonl.zst", select);
    const { rows } = await readAll(file(await written("a.jsonl", select)));
    expect((await readAll(file(bytes))).rows.join()).toBe(rows.join());
    expect((await readAll(trickle(Buffer.concat([bytes, bytes]), 999))).rows.join()).toBe([rows, rows].join());
  });

  test("that is cut short or damaged is refused", async () => {
    const bytes = await written("a.csv.zst", select);
    for (const broken of [bytes.subarray(0, -20), Buffer.concat([bytes, Buffer.from("trailing text")])]) {
      await expect(readAll(file(broken, "a.csv.zst"))).rejects.toThrow("a.csv.zst cannot be unzipped");
    }
  });

  test("may expand only so far", async () => {
    const frame = await written("a.csv.zst", "select repeat('x', 100000) as a, 1 as b from range(100)");
    const read = readAll(file(Buffer.concat(Array(30).fill(frame))), { columns: ["b"] });
    await expect(read).rejects.toMatchObject({ code: "LIMIT", message: expect.stringContaining("200 times") });
  });
});

describe("a ZIP archive", () => {
  test("is read as a folder is, here, where it is reopened, and from a stream", async () => {
    const bytes = await zip({
      "dt=2026-01-01/a.csv": "n\n1\n",
      "dt=2026-01-02/b.json.gz": gzipSync('{"n":2}'),
      "dt=2026-01-03/c.parquet": await written("c.parquet", "select 3 as n"),
      "__MACOSX/._a.csv": "junk",
      "README.txt": "About this export",
    });
    const path = join(temporaryFolder(), "export.zip");
    writeFileSync(path, bytes);
    const read = async (split, request) => readSplit(split, await reopenFile(split), request);
    const expected = [1, 2, 3].map((n) => ({ n: `${n}`, dt: `2026-01-0${n}` }));
    expect(await readRecords(fileSource(path))).toEqual(expected);
    expect(await readRecords(trickle(bytes, 100))).toEqual(expected);
    writeFileSync(path, await zip({ "a.csv": "n\n1\n", "b.json.gz": gzipSync('{"n":2}') }));
    expect((await readAll(fileSource(path), { read })).rows.flat()).toEqual(["1", "2"]);
  });

  test("names the file and the line of a bad row", async () => {
    const bytes = await zip({ "a.csv": "n,m\n1,2\n", "b.csv": "n,m\n1,2\n3\n" });
    await expect(readAll(file(bytes, "e.zip"))).rejects.toThrow("e.zip/b.csv, line 3");
  });

  test("is refused if it is damaged, locked, nested, or claims or proves to be too large", async () => {
    const stored = await zip({ "a.csv": "n\n12345\n" }, { level: 0 });
    const claiming = (size) => {
      const bytes = Buffer.from(stored);
      bytes.writeUInt32LE(size, bytes.indexOf("PK\x01\x02") + 24);
      return bytes;
    };
    for (const [bytes, message] of [
      [Buffer.from(stored.toString("latin1").replace("12345", "12346"), "latin1"), "cannot be unzipped"],
      [stored.subarray(0, -30), "cannot be unzipped"],
      [await zip({ "a.csv": "n\n1\n" }, { password: "secret" }), "has a password"],
      [await zip({ "inner.zip": stored }), "an archive inside another"],
      [claiming(2 ** 30), "the limit of 200 times"],
      [claiming(4), "cannot be unzipped"],
    ]) {
      await expect(readAll(file(bytes, "e.zip"))).rejects.toThrow(message);
    }
  });
});

describe("a workbook", () => {
  const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

  /** A cell is text, `{ number }` as it is stored, or `{ serial }` with a date's format. */
  function workbook(sheets) {
    const cell = (value, column, row) => {
      const at = `r="${"ABCDEF"[column]}${row + 1}"`;
      if (typeof value === "string") return `<c ${at} t="inlineStr"><is><t xml:space="preserve">${value}</t></is></c>`;
      if (value?.error) return `<c ${at} t="e"><f>1/0</f><v>${value.error}</v></c>`;
      return value ? `<c ${at}${value.serial ? ' s="1"' : ""}><v>${value.serial ?? value.number}</v></c>` : "";
    };
    const rowsOf = (rows) =>
      rows.map(
        (cells, row) => `<row r="${row + 1}">${cells.map((value, column) => cell(value, column, row)).join("")}</row>`,
      );
    const each = (make) =>
      Object.keys(sheets)
        .map((name, index) => make(name, index + 1))
        .join("");
    return zip({
      "[Content_Types].xml": "<Types/>",
      "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${each((name, n) => `<sheet name="${name}" sheetId="${n}" r:id="r${n}"/>`)}</sheets></workbook>`,
      "xl/_rels/workbook.xml.rels": `<Relationships>${each((_, n) => `<Relationship Id="r${n}" Type="${RELATIONS}/worksheet" Target="worksheets/sheet${n}.xml"/>`)}<Relationship Id="s" Type="${RELATIONS}/styles" Target="styles.xml"/></Relationships>`,
      "xl/styles.xml": `<styleSheet ${MAIN}><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
      ...Object.fromEntries(
        Object.values(sheets).map((rows, index) => [
          `xl/worksheets/sheet${index + 1}.xml`,
          `<worksheet ${MAIN}><sheetData>${rowsOf(rows).join("")}</sheetData></worksheet>`,
        ]),
      ),
    });
  }

  const events = [
    ["Events of January"],
    [],
    ["day", "at", "user", "amount"],
    [{ serial: 46023 }, { serial: "46023.416666666664" }, "007", { number: "1.1000000000000001" }],
    [{ serial: 46024 }, { serial: 46024 }, ' a,"b"', null],
  ];

  test("gives its one table, with times on the cube's clock and numbers as they are shown", async () => {
    const bytes = await workbook({ Notes: [["Exported by Ann"]], Events: events });
    expect(await readRecords(file(bytes, "e.xlsx"), { zone: "UTC" })).toEqual([
      { day: "2026-01-01", at: "2026-01-01 10:00:00", user: "007", amount: "1.1" },
      { day: "2026-01-02", at: "2026-01-02 00:00:00", user: 'a,"b"' },
    ]);
  });

  test("has error cells that are read as they are in CSV", async () => {
    const rows = [{ number: 1 }, { error: "#N/A" }, { error: "#DIV/0!" }].map((amount) => ["a", amount]);
    const source = file(await workbook({ Events: [["user", "amount"], ...rows] }), "e.xlsx");
    const read = await readAll(source, { columns: [{ name: "amount", role: "measure" }], maxBadRows: 1 });
    expect(read).toMatchObject({ rows: [["1"], [null]], badRows: [{ line: 4, value: "#DIV/0!" }] });
  });

  test("with a stray cell far away is refused before it takes the memory", async () => {
    const bytes = await zip({
      "xl/workbook.xml": "<workbook/>",
      "xl/worksheets/sheet1.xml": '<row><c r="XFD1048576"><v>1</v></c></row>',
    });
    await expect(readAll(file(bytes, "e.xlsx"))).rejects.toMatchObject({ code: "LIMIT" });
  });

  test("with two tables needs its sheet named", async () => {
    const source = file(
      await workbook({
        Events: events,
        Users: [
          ["id", "plan"],
          ["a", "pro"],
        ],
      }),
      "e.xlsx",
    );
    await expect(readAll(source)).rejects.toThrow('the sheets "Events", "Users". Choose one with --sheet');
    expect(await readRecords(source, { options: { sheet: "users" } })).toEqual([{ id: "a", plan: "pro" }]);
    await expect(readAll(source, { options: { sheet: "x" } })).rejects.toThrow('no sheet "x"');
  });
});

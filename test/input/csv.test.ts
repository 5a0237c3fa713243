import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { openInput } from "../../src/input/index.ts";
import { seeded } from "../support/random.ts";
import { asText, file, readAll, trickle } from "./support.ts";

const CLEAN = "dt,user,amount\n2026-01-13,007,1.50\n2026-01-14,NA,\n2026-01-15,é,1200.25\n";
const ROWS = [
  ["2026-01-13", "007", "1.50"],
  ["2026-01-14", "NA", null],
  ["2026-01-15", "é", "1200.25"],
];
const eachLine = (change) => CLEAN.trimEnd().split("\n").map(change).join("\n");

describe("CSV as people save it", () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      "byte-order mark": `\ufeff${CLEAN}`,
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "no last line break": CLEAN.trimEnd(),
      semicolons: CLEAN.replaceAll(",", ";"),
      tabs: CLEAN.replaceAll(",", "\t"),
      bars: CLEAN.replaceAll(",", "|"),
      "decimal commas": CLEAN.replaceAll(",", ";").replaceAll(".", ",").replace("1200", "1.200"),
      "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
      "all quoted": eachLine((line) => `"${line.replaceAll(",", '","')}"`),
      "space after the delimiter": CLEAN.replaceAll(",", ", ").replace("007", '"007"'),
      "delimiter at each end": eachLine((line) => `${line},`),
      "delimiter at the rows' ends": eachLine((line, index) => (index ? `${line},` : line)),
      "delimiter at the header's end": CLEAN.replace("amount", "amount,"),
      title: `Sales report\n\n${CLEAN}`,
      "title with a comma": `Sales, January\n\n${CLEAN}`,
      "padded title": `Sales report,,\n,,\n${CLEAN}`,
      "export details": `Exported,2026-02-01\nBy,someone\n\n${CLEAN}`,
      "padded export details": `Exported,2026-02-01,\nBy,someone,\n,,\n${CLEAN}`,
      comments: `# Sales, January\n# by day\n${CLEAN}`,
      "joined files": CLEAN.replace("2026-01-14", "dt,user,amount\n2026-01-14"),
      "joined files of two programs": CLEAN.replace("2026-01-14", '"DT","User","Amount"\n2026-01-14'),
      "joined files of Windows": `\ufeff${CLEAN}\ufeffdt,user,amount\n`.replaceAll("\n", "\r\n"),
      "sep line": `sep=;\n${CLEAN.replaceAll(",", ";")}`,
      "empty rows": `\n${CLEAN.replaceAll("\n", "\n\n  \n,,\n")}`,
      "header's case and spaces": CLEAN.replace("dt,user,amount", " DT ,User ,AMOUNT"),
      "column order": eachLine((line) => line.split(",").reverse().join(",")),
      "Hive's NULL": CLEAN.replace("NA,", "NA,\\N"),
      "day first": CLEAN.replace(/2026-01-(\d+)/g, "$1/01/2026"),
      gzip: gzipSync(CLEAN),
      "UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
      "UTF-16, big-endian": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
    }),
  )("%s", async (_, contents) => {
    const columns = ["dt", "user", "amount"];
    expect((await readAll(file(contents), { columns })).rows).toEqual(ROWS);
    expect((await readAll(file(contents), { columns, splitBytes: 9 })).rows.map((row) => row[0])).toEqual(
      ROWS.map((row) => row[0]),
    );
    expect((await readAll(trickle(contents), { columns })).rows).toEqual(ROWS);
  });

  test("an empty field is NULL, and quotes make it text", async () => {
    const { rows } = await readAll(file('a,b\n1,\n2,""\n3,"\\N"\n4,5" disk\n5, x \n'), { columns: asText("b") });
    expect(rows.flat()).toEqual([null, "", "\\N", '5" disk', " x "]);
  });

  test("bare NULLs and their quoted look-alikes stay apart across windows with and without quotes", async () => {
    const [bare, quoted] = ["1,\n2,\\N\n3,x\n".repeat(400), '1,""\n2,"\\N"\n3,"x"\n'];
    const request = { columns: asText("b"), memoryBytes: 1 << 15 };
    const { rows } = await readAll(file(`a,b\n${bare}${quoted}${bare}${quoted}`), request);
    const nulls = Array.from({ length: 400 }, () => [null, null, "x"]).flat();
    expect(rows.flat()).toEqual([...nulls, "", "\\N", "x", ...nulls, "", "\\N", "x"]);
  });

  test("a row that only resembles the header is a row, as is a lone column's name", async () => {
    expect((await readAll(file("a,b\nx,b\naa,b\na,b"))).rows.join("|")).toBe("x,b|aa,b");
    expect((await readAll(file("word\nword\n"))).rows).toEqual([["word"]]);
  });

  test("a first row of data is not taken for a header", async () => {
    await expect(readAll(file("17850,DE\n17851,FR\n"))).rejects.toThrow("holds the number 17850, so it is no header");
    await expect(readAll(file("ann,1767268800\nbob,1767268801\n"))).rejects.toThrow("holds the time 1767268800");
    for (const csv of ["ann,DE,view\nbob,FR,view\ncy,DE,buy\n", "ann,view,12.50\nbob,view,3.00\n"]) {
      await expect(readAll(file(csv))).rejects.toThrow("of a later row, so it is no header");
    }
    expect((await readAll(file("user,page\nann,page\nuser,page\n"))).rows).toEqual([["ann", "page"]]);
    expect((await readAll(file("user,page,q1\nuser,page,Age?\nann,home,31\n"))).names).toEqual(["user", "page", "q1"]);
    expect((await readAll(file("cohort,0,1\nMay,0,1\n"))).names).toEqual(["cohort", "0", "1"]);
    expect((await readAll(file("0,1\n5,6\n"))).names).toEqual(["0", "1"]);
    expect((await readAll(file("2025,2026\n5,6\n"))).names).toEqual(["2025", "2026"]);
  });

  test("a sample with no readable row says why", async () => {
    const { fault } = await (await openInput(file("a,b\n1,2,3\n"))).sample();
    expect(fault.message).toContain("events.csv, line 2: The row has 3 fields");
  });

  test("names every column", async () => {
    const { names } = await readAll(file(",a,A,__proto__,a_2\n1,2,3,4,5\n"));
    expect(names).toEqual(["column1", "a", "A_3", "__proto__", "a_2"]);
    expect((await readAll(file("user\nSmith; J\nb\nc\n"))).rows.flat()).toEqual(["Smith; J", "b", "c"]);
    expect(await readAll(file("a,b\n"))).toMatchObject({ names: ["a", "b"], rows: [] });
  });

  test("a later file may order its columns otherwise, but not lack one", async () => {
    const first = file("a,b\n1,x\n", "1.csv");
    const { rows } = await readAll([first, file("", "2.csv"), file("B;c;A\ny;0;2\n", "3.csv")]);
    expect(rows.join("|")).toBe("1,x|2,y");
    await expect(readAll([first, file("a,c\n1,2\n", "2.csv")])).rejects.toThrow('2.csv has no column "b"');
  });

  test("decodes the encoding that it is told", async () => {
    const bytes = (...values) => file(new Uint8Array([...Buffer.from("a,b\n1,x\n2,"), ...values, 10]));
    const read = async (source, encoding) => (await readAll(source, { options: { encoding } })).rows[1][1];
    expect(await read(bytes(0xc4, 0xe3, 0xba, 0xc3), "gbk")).toBe("你好");
    expect(await read(bytes(0x80, 0xe9), "windows-1252")).toBe("€é");
    await expect(read(bytes(0x80, 0xe9))).rejects.toThrow(/line 3: .*not UTF-8.*--encoding/);
    await expect(read(bytes(0x82, 0x20), "shift_jis")).rejects.toThrow(/line 3: .*not shift_jis/);
    await expect(read(bytes(), "klingon")).rejects.toThrow('encoding "klingon"');
  });

  test("validates UTF-8 as TextDecoder does", async () => {
    const random = seeded(3);
    const edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5];
    const fields = Array.from({ length: 30_000 }, () =>
      Array.from({ length: 1 + random.below(4) }, () => random.pick(edges)),
    );
    const csv = new Uint8Array([97, 10, 97, 10, ...fields.flatMap((field) => [...field, 10])]);
    const { badRows } = await readAll(file(csv), { columns: asText("a"), maxBadRows: 30_000 });
    const isInvalid = (field) => new TextDecoder().decode(new Uint8Array(field)).includes("\ufffd");
    expect(badRows.map((row) => row.line - 3).join()).toBe(
      fields.flatMap((field, i) => (isInvalid(field) ? i : [])).join(),
    );
  });
});

describe("faults", () => {
  const DIRTY = 'id,n\r\n"a\r\nb",1\r\n\r\nc,x\r\nd\r\ne,2,3\r\n"f"g,4\r\nh,5\r\n';
  const columns = ["id", { name: "n", role: "measure" }];

  test.each([5, 11, 1000])("the first bad row stops the read, with splits of %d bytes", async (splitBytes) => {
    await expect(readAll(file(DIRTY), { columns, splitBytes })).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringMatching(/^events.csv, line 5, column "n": The value "x" is not a number.*--max-bad-rows/),
    });
    await expect(readAll(file(DIRTY), { columns, splitBytes, maxBadRows: 2 })).rejects.toThrow(
      /line 7: The row has 3 fields, but the header has 2.*than the 2 allowed/,
    );
    const { rows, badRows } = await readAll(file(DIRTY), { columns, splitBytes, maxBadRows: 4 });
    expect(rows.join("|")).toBe("a\r\nb,1|h,5");
    expect(badRows.map(({ line, row }) => `${line} ${row}`)).toEqual([
      '5 {"id":"c","n":"x"}',
      "6 d",
      "7 e,2,3",
      '8 "f"g,4',
    ]);
  });

  test("an unclosed quote in endless input fails after a bounded read", async () => {
    let sent = 0;
    async function* endless() {
      yield new TextEncoder().encode('a,b\n1,2\n"3,4\n');
      for (const chunk = new TextEncoder().encode("5,6\n".repeat(1 << 18)); ; sent++) yield chunk;
    }
    await expect(readAll(endless(), { maxBadRows: 9 })).rejects.toMatchObject({
      code: "LIMIT",
      message: expect.stringMatching(/line 3: .*16 MiB.*quote/),
    });
    expect(sent).toBeLessThan(20);
  });

  test.each([
    ['a,b\n1,2\n"3,4\n5,6\n', /line 3: A quote in this row is never closed/],
    ['"a,b\n1,2\n', /line 1: .*quote/],
    ["a,b\n1,2,3\n4,5,6\n7,8,9\n", /line 2: The row has 3 fields/],
    ["a,b,c\n1,2\n", /line 2: The row has 2 fields/],
    ["2026-01-01,x\n2026-01-02,y\n", /no header/],
    ["", /events.csv is empty/],
    ["PK\x03\x04", /cannot be unzipped/],
    [gzipSync(CLEAN).subarray(0, 40), /cannot be unzipped/],
    [`${"a,".repeat(20_000)}a\n`, /limit of 16384 columns/],
  ])("refuses bad file %#", async (contents, message) => {
    await expect(readAll(file(contents))).rejects.toThrow(message);
  });

  test("reads a field of megabytes", async () => {
    const { rows } = await readAll(file(`a,b\n1,"${"x\n".repeat(2e6)}"\n2,y\n`), { splitBytes: 1e6 });
    expect(rows.map((row) => row[1].length)).toEqual([4e6, 1]);
  });

  test("stops at a signal", async () => {
    await expect(readAll(file(CLEAN), { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "ABORTED" });
  });
});

test("agrees with csv-parse on random files, across windows and splits", async () => {
  const random = seeded(7);
  let redone = 0;
  for (let round = 0; round < 300; round++) {
    const delimiter = random.pick([",", ";", "\t", "|"]);
    const names = Array.from({ length: 1 + random.below(5) }, (_, index) => `c${index}`);
    const pieces = ["a", "bc", "é", "😀", "0123456789abcdefg", '"', delimiter, "\n", "\r\n", `\nx${delimiter}y\n`];
    const field = (least) => {
      const text = Array.from({ length: least + random.below(4) }, () => random.pick(pieces)).join("");
      return /^"|[,;\t|\r\n]/.test(text) || random.chance(0.2) ? `"${text.replaceAll('"', '""')}"` : text;
    };
    const lines = Array.from({ length: random.below(60) }, () =>
      names.map((_, i) => field(Number(!i))).join(delimiter),
    );
    const csv = [names.join(delimiter), ...lines].map((line) => line + random.pick(["\n", "\r\n", "\n\n"])).join("");
    const expected = parse(csv, {
      delimiter,
      record_delimiter: ["\r\n", "\n"],
      relax_quotes: true,
      skip_empty_lines: true,
      cast: (value, { quoting }) => (value === "" && !quoting ? null : value),
    }).slice(1);
    const settings = {
      columns: asText(...names),
      options: { delimiter },
      memoryBytes: 16 * (16 + random.below(200)),
      splitBytes: 20 + random.below(500),
      maxBadRows: 1,
    };
    const result = await readAll(file(`${csv}x${delimiter.repeat(6)}x`), settings);
    expect(result.rows).toEqual(expected);
    expect(result.badRows.map((row) => row.line)).toEqual([csv.split("\n").length]);
    redone += result.redone;
  }
  expect(redone).toBeGreaterThan(0);
});

test("codes are as narrow as their count of values allows, and batches keep to their memory", async () => {
  const lines = Array.from({ length: 70_000 }, (_, row) => `${row % 255},${row % 256},u${row}`);
  const csv = file(["a,b,c", ...lines].join("\n"));
  const whole = await readAll(csv);
  expect(whole.batches[0].columns.map((column) => column.codes.BYTES_PER_ELEMENT)).toEqual([1, 2, 4]);
  const parts = await readAll(csv, { memoryBytes: 1 << 20 });
  expect(parts.batches.length).toBeGreaterThan(3);
  expect(parts.rows.join("\n")).toBe(lines.join("\n"));
  expect(whole.rows.join("\n")).toBe(lines.join("\n"));
});

test("a sample describes columns and consumes nothing", async () => {
  const lines = Array.from(
    { length: 50_000 },
    (_, row) => `${1767225600 + row},0${row % 9},${row === 5 ? "n/a" : row},`,
  );
  const csv = ["at,code,amount,note", ...lines].join("\n");
  const table = await openInput(trickle(csv, 1000));
  expect((await table.sample()).columns).toMatchObject([
    { type: { kind: "integer" }, temporal: true, numeric: true },
    { type: { kind: "text" }, temporal: false, numeric: false, distinct: 9, examples: ["00", "01", "02", "03", "04"] },
    { type: { kind: "integer" }, numeric: true },
    { type: { kind: "unknown" }, distinct: 0 },
  ]);
  const reader = table.read(table.splits(1)[0], { columns: [], memoryBytes: 1e8 });
  for await (const batch of reader) expect(batch.rows).toBe(50_000);
  expect(reader.report.rows).toBe(50_000);
  expect((await (await openInput(file(csv))).sample()).estimatedRows / 50_000).toBeCloseTo(1, 1);
});

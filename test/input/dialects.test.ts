import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { seeded } from "../support/random.ts";
import { asText, file, readAll, readRecords, trickle } from "./support.ts";

const lines = (...rows) => `${rows.flat().join("\n")}\n`;
const filler = (delimiter) => Array.from({ length: 9000 }, (_, n) => `${n}${delimiter}plain text`);
const notes = async (source, settings) => (await readAll(source, { columns: asText("note"), ...settings })).rows.flat();

describe("in TSV", () => {
  const texts = ['"blue', "hats", 'tv 55"', '"Blue" shoes', '"a" or "b"', '"open'];

  test("quotes that are only text stay, early or late", async () => {
    const rows = texts.map((text, n) => `${n}\t${text}`);
    expect(await notes(file(lines("n\tnote", rows, '9\t"whole"')))).toEqual([...texts, '"whole"']);
    const late = lines("n\tnote", filler("\t"), rows);
    for (const source of [file(late), trickle(late, 999)]) {
      expect((await notes(source, { splitBytes: 30_000 })).slice(9000)).toEqual(texts);
    }
  });

  test("quotes that a spreadsheet wrote still enclose, at any cut", async () => {
    const random = seeded(5);
    const values = Array.from({ length: 300 }, () => random.pick(["a\nb", "a\tb", 'a"b', "a\n\nb\nc", "plain", '"']));
    const text = lines(
      "n\tnote",
      values.map((value, n) => `${n}\t${value === "plain" ? value : `"${value.replaceAll('"', '""')}"`}`),
    );
    for (let window = 16; window < 60; window += 3) {
      expect(await notes(file(text), { memoryBytes: 16 * window, splitBytes: 10 * window })).toEqual(values);
    }
  });

  test("MySQL's escapes are undone", async () => {
    const text = lines("1\ta\\\tb\\\\", "2\tfirst\\\nsecond", "3\t\\N", '4\t"x');
    const options = { columns: ["n", "note"] };
    expect(await notes(file(text), { options })).toEqual(["a\tb\\", "first\nsecond", null, '"x']);
  });
});

describe("backslashes in quotes", () => {
  const rows = ['1,"say \\"hi\\", twice"', '2,"5\\""', '3,"C:\\\\new\\\\"', "4,C:\\dir\\"];
  const values = ['say "hi", twice', '5"', "C:\\new\\", "C:\\dir\\"];

  test("are found early or late, and then hold for all of the file", async () => {
    expect(await notes(file(lines("n,note", rows)))).toEqual(values);
    for (const late of [rows, [rows[1]]]) {
      const text = lines("n,note", rows[2], filler(","), late);
      const read = await notes(file(text), { splitBytes: 30_000 });
      expect([read[0], ...read.slice(9001)]).toEqual([values[2], ...late.map((row) => values[rows.indexOf(row)])]);
    }
  });

  test("late in a stream, name an option that works", async () => {
    const text = lines("n,note", filler(","), rows);
    await expect(notes(trickle(text, 999))).rejects.toThrow(/line 9002: .*--quoting backslash/);
    expect((await notes(trickle(text, 999), { options: { quoting: "backslash" } })).slice(9000)).toEqual(values);
  });

  test("are text where the file doubles its quotes", async () => {
    expect(await notes(file(lines("n,note", '1,"C:\\dir\\"', '2,"a ""b"""')))).toEqual(["C:\\dir\\", 'a "b"']);
  });
});

describe("a #Fields: header", () => {
  const header = ["#Software: Server 10.0", "#Version: 1.0", "#Fields: date time c-ip cs(User-Agent) cs-username "];
  const expected = [
    {
      date: "2026-01-01",
      time: "23:59:01",
      "c-ip": "10.0.0.1",
      "cs(User-Agent)": '"curl',
      timestamp: "2026-01-01 23:59:01",
    },
    {
      date: "2026-01-02",
      time: "00:00:02",
      "c-ip": "10.0.0.2",
      "cs-username": "ann",
      timestamp: "2026-01-02 00:00:02",
    },
  ];
  const rows = ['2026-01-01 23:59:01 10.0.0.1 "curl -', "2026-01-02 00:00:02 10.0.0.2 - ann"];

  test("names fields that spaces or tabs separate, and may come again", async () => {
    const restarted = lines(header, rows[0], header, rows[1]).replaceAll("\n", "\r\n");
    expect(await readRecords(file(restarted), { splitBytes: 40 })).toEqual(expected);
    expect(await readRecords(file(lines(header, rows).replaceAll("\n", " \r")))).toEqual(expected);
    expect(
      await readRecords(
        file(
          gzipSync(
            lines(
              header,
              rows.map((row) => row.replaceAll(" ", "\t")),
            ),
          ),
        ),
      ),
    ).toEqual(expected);
  });

  test("stops the load where it changes", async () => {
    const changed = lines(header, rows[0], "#Fields: date time s-ip cs-method cs-host", rows[1]);
    await expect(readAll(file(changed), { maxBadRows: 9 })).rejects.toThrow(
      "line 5: The log goes on with other fields",
    );
  });
});

test("columns names the fields of files with no header, as the refusal of one advises", async () => {
  const [bare, headed] = [file("2026-01-01;a\n2026-01-02;b\n"), file("dt;user\n2026-01-03;c\n")];
  await expect(readAll(bare)).rejects.toThrow("--columns");
  const { rows } = await readAll([bare, headed], { options: { columns: ["dt", "user"] } });
  expect(rows.map(([, user]) => user)).toEqual(["a", "b", "c"]);
  await expect(readAll(bare, { options: { columns: ["a", "b", "c"] } })).rejects.toThrow("has 2 fields");
});

test.each([
  ['10.0.0.1 - ann [01/Jan/2026:10:00:00 +0000] "GET /a,b HTTP/1.1" 200 5\n', "a web server's access log"],
  ["COPY public.events (dt, user_id) FROM stdin;\n2026-01-01\t1\n\\.\n", "an SQL dump"],
  ["\n<!DOCTYPE html>\n<html><body>Sign in, please</body></html>", "an HTML page"],
  ['<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', "XML"],
  [Buffer.from("89504e470d0a1a0a0000", "hex"), "a picture"],
  [Buffer.from("ffd8ffe000104a464946", "hex"), "a picture"],
  [gzipSync("%PDF-1.7\n1 0 obj"), "a PDF document"],
  ["-- MySQL dump 10.13\n", "an SQL dump"],
])("what is no table is refused as what it is: %#", async (contents, kind) => {
  await expect(readAll(file(contents))).rejects.toThrow(`events.csv is ${kind}`);
});

test.each([
  ["euc-kr", "8c63b9e6", "똠방"],
  ["big5", "8862a4a4", "Ê̄中"],
  ["windows-1252", "8093", "€“"],
])("%s is decoded as the Encoding Standard says", async (encoding, hex, text) => {
  const bytes = Buffer.concat([Buffer.from("note\n"), Buffer.from(hex, "hex")]);
  expect(await notes(trickle(bytes, 1), { options: { encoding } })).toEqual([text]);
});

test("a stated format is not second-guessed", async () => {
  const input = (format, text) => ({ name: "part", format, chunks: trickle(text) });
  const { rows, badRows } = await readAll(input("jsonl", '[1]\n{"items":[{"dt":"2026-01-01"}]}\n'), { maxBadRows: 1 });
  expect([rows.length, badRows.length]).toEqual([1, 1]);
  expect((await readAll(input("csv", "PAR1,b\n1,2\n"))).names).toEqual(["PAR1", "b"]);
});

import { expect, test } from "vitest";
import { canonicalId, ID_TYPE, idSpellings } from "../../src/values/id-spellings.ts";
import { seeded } from "../support/random.ts";
import { file, readAll, typed } from "./support.ts";

const UUID = "5d0c7f1e-93ab-4c2d-8e4f-a1b2c3d4e5f6";
const ids = async (fields, settings) => (await typed(fields, { type: ID_TYPE }, settings)).slice(1);

test.each([
  ["101", "101.0", "101.000000000", "101,0", "1.01e+02", "1.010000000000000000e+02", " 101 ", "\u00a0101\u00a0"],
  ["100000", "1e+05", "1E+05", "1.00E+05", "100,000", "100,000.00", "100\u00a0000", "100'000", "100 000"],
  ["12345670", "1.234567E7", "1.234567e+07"],
  ["-5", "-5.0"],
  ["1204", "1 204", " 1 204.00"],
  ["u1", " u1", "u1 ", "\tu1  "],
  ["Ann Lee of a long name", " Ann Lee of a long name ", "Ann Lee of a long name\u00a0"],
  ["5d0c7f1e93ab4c2d8e4fa1b2c3d4e5f6", "5D0C7F1E93AB4C2D8E4FA1B2C3D4E5F6", "5d0c7f1e93ab4c2d8e4fa1b2c3d4e5F6"],
  ["123456789012345678901234", "123456789012345678901234.00"],
  ["007", "'007", '="007"'],
  ["458305123456789000", "'458305123456789000"],
  ["customer-with-a-long-id", '="customer-with-a-long-id"'],
  [UUID, UUID.toUpperCase(), `{${UUID}}`, `{${UUID.toUpperCase()}}`, `urn:uuid:${UUID}`, `="${UUID}"`],
  [UUID, ` ${UUID}`],
  [UUID, UUID.replace(/f6$/, "F6")],
  ["1234567890123456", "1.234567890123456e+15"],
])("%s is one id in all its spellings", async (...fields) => {
  expect(await ids(fields)).toEqual(fields.map(() => fields[0]));
  for (const field of fields) expect([...(await ids([field])), canonicalId(field)]).toEqual([fields[0], fields[0]]);
});

test("other spellings stay as they are", async () => {
  const fields = ["007", "007.0", "7", "1234567.890", "1234567.89", "12e45", "1e5", "+44123", "Ann", "ann", "Nan"];
  fields.push(
    ...["'t Hart", "'", "{1}", "=1", "false", "NA"],
    "1.204",
    "1.000",
    "10.0.0.0",
    "1,20",
    "555 1234",
    "055 123 456",
    "1 204e5",
    "12 Main St",
    "5.",
    "5.0-",
    "1e-05",
    `${UUID.toUpperCase()}0`,
  );
  expect(await ids(fields)).toEqual(fields);
});

test("points group thousands where the decimal mark is a comma", async () => {
  const fields = ["1.204", "1.000", "1.204,00", "192.168.100.200"];
  expect(await ids(fields, { delimiter: ";" })).toEqual(["1204", "1000", "1204", "192.168.100.200"]);
});

test("words for a missing id are NULL, unless the column is declared text", async () => {
  const fields = ["", " ", "NaN", "NULL", "null", "None", "undefined", "-", "\\N", "[]", "{}", "[object Object]"];
  expect(await ids(fields)).toEqual(fields.map(() => null));
  for (const field of fields) expect(await ids([field, "a"])).toEqual([null, "a"]);
  expect(await typed([...fields, "101.0"], { type: { kind: "text" } })).toEqual(["text", ...fields, "101.0"]);
  expect((await readAll(file("user_id\nNA\nfalse\nu1\n"))).rows).toEqual([[null], [null], ["u1"]]);
});

test.each([
  ["4.58305E+17"],
  ["4,58305E+11"],
  ["1.2E+11"],
  ["1.23457e+06"],
  ["1.2345678901234568e+17"],
  ["458305123456789000", "668036987654321000"],
])("%s has lost digits", async (...fields) => {
  await expect(ids(fields)).rejects.toThrow(`line 2, column "x": The value "${fields[0]}" has lost its last digits`);
  await expect(typed(fields, { type: { kind: "integer" }, role: "id" })).rejects.toThrow("lost its last digits");
});

test("long ids that end in zeros by chance are whole", async () => {
  for (const fields of [
    ["458305123456789000", "668036987654321000", "668036987654321007"],
    ["1000000000000000000", "2000000000000000000"],
  ]) {
    expect(await ids(fields)).toEqual(fields);
  }
});

test("constants are spelled as files are", async () => {
  const random = seeded(3);
  const wholes = Array.from({ length: 300 }, () => String(random.below(100) * 10 ** random.below(8)));
  const fields = [...wholes, UUID].flatMap(idSpellings);
  expect(fields.length).toBeGreaterThan(3000);
  expect(await ids(fields)).toEqual(fields.map(canonicalId));
});

import { describe, expect, test } from "vitest";
import { seeded } from "../support/random.ts";
import { file, readAll, trickle, typed } from "./support.ts";

const TIME = { role: "time" };
const MEASURE = { role: "measure" };

describe("the narrowest type", () => {
  test.each([
    [["1", "-20", " 3 ", ""], "integer", "1", "-20", "3", null],
    [["9223372036854775807", "-9223372036854775808"], "integer", "9223372036854775807", "-9223372036854775808"],
    [["1", "2.5", "-.25"], "decimal(3,2)", "1.00", "2.50", "-0.25"],
    [["1.50000000000000000000000"], "decimal(2,1)", "1.5"],
    [["2.55e+00", "1.2E3"], "decimal(6,2)", "2.55", "1200.00"],
    [["1,234.5", "12"], "decimal(5,1)", "1234.5", "12.0"],
    [["1.234,5", "1\u00a0000", "2'000"], "decimal(5,1)", "1234.5", "1000.0", "2000.0"],
    [["−1.5", "(1,234.5)", "2.5-"], "decimal(5,1)", "-1.5", "-1234.5", "-2.5"],
    [["1,234,567"], "integer", "1234567"],
    [["1.234"], "decimal(4,3)", "1.234"],
    [["NaN", "-inf", "1.5"], "double", null, "-Infinity", "1.5"],
    [["1", "NA", "n/a", "NULL", "None", "-", "—", "#N/A", "nan"], "integer", "1", ...Array(8).fill(null)],
    [["2026-01-01", "0000-00-00", "NaT"], "date", "2026-01-01", null, null],
    [["0.30000000000000004", "123.5"], "double", "0.30000000000000004", "123.5"],
    [["TRUE", "false"], "boolean", "true", "false"],
    [["2024-02-29", "2026/1/5"], "date", "2024-02-29", "2026-01-05"],
    [["2026-01-01", "2026-01-01T10:00"], "timestamp", "2026-01-01 00:00:00", "2026-01-01 10:00:00"],
  ])("of %j is %s", async (fields, ...expected) => {
    expect(await typed(fields)).toEqual(expected);
  });

  test.each([
    ["007", "7"],
    ["+4412345"],
    ["555 123 456"],
    ["12e45"],
    ["9223372036854775808"],
    ["12345678901234567890123", "12345678901234567890124"],
    ["123456789012345678", "0.5"],
    ["192.168.100.200"],
    ["1.2.10"],
    ["1", "NA", "DE"],
    ["NA"],
    ["(555)"],
    ["yes", "no"],
    ["2023-02-29"],
    ["2026-01-01", "1"],
    ["-"],
    [""],
  ])("of %j is text, spelled as it was", async (...fields) => {
    expect(await typed(fields)).toEqual(["text", ...fields]);
  });

  test("widens from an earlier type", async () => {
    const decimal = { kind: "decimal", precision: 9, scale: 2 };
    expect(await typed(["1"], { atLeast: decimal })).toEqual(["decimal(18,2)", "1.00"]);
    expect(await typed(["2.5"], { atLeast: { kind: "integer" } })).toEqual(["decimal(18,1)", "2.5"]);
    expect(await typed(["1", "x"], { atLeast: { kind: "integer" } })).toEqual(["text", "1", "x"]);
    await expect(typed(["1.0", "x"], { atLeast: decimal })).rejects.toThrow('line 3, column "x": The value "x"');
    expect(await typed([""], { atLeast: { kind: "date" } })).toEqual(["date", null]);
    expect(await typed(["007", "+1"], MEASURE)).toEqual(["integer", "7", "1"]);
  });

  test("equal numbers are one value", async () => {
    const { batches } = await readAll(file("x\n9\n10\n-1\n1.0\n1.00\n0\n-0\n"));
    expect([...batches[0].columns[0].values]).toEqual([900n, 1000n, -100n, 100n, 0n]);
  });
});

test.each([
  [{ kind: "integer" }, "12.0", "12", "2.5"],
  [{ kind: "uint32" }, "4294967295", "4294967295", "4294967296"],
  [{ kind: "uint32" }, "0", "0", "-1"],
  [{ kind: "decimal", precision: 4, scale: 2 }, "99.99", "99.99", "100"],
  [{ kind: "decimal", precision: 4, scale: 2 }, "0.100", "0.10", "0.125"],
  [{ kind: "decimal", precision: 38, scale: 9 }, "9000000000.5", "9000000000.500000000", "1e29"],
  [{ kind: "double" }, "NaN", "NaN", "none at all"],
  [{ kind: "double" }, "1e3", "1000", "1e"],
  [{ kind: "boolean" }, "Y", "true", "2"],
  [{ kind: "date" }, "20260131", "2026-01-31", "20260132"],
])("a declared %j takes %s and refuses what does not fit", async (type, good, value, bad) => {
  expect((await typed([good], { type }))[1]).toBe(value);
  await expect(typed([good, bad], { type })).rejects.toThrow(`line 3, column "x": The value "${bad}"`);
});

test("doubles round as JavaScript's do", async () => {
  const random = seeded(5);
  const digits = (count) => Array.from({ length: count }, () => random.below(10)).join("");
  const fields = Array.from(
    { length: 5000 },
    () => `${digits(1 + random.below(12))}.${digits(random.below(14))}e${random.below(60) - 30}`,
  );
  for (let i = 0; i < 20_000; i++) fields.push(`${digits(1 + random.below(3))}.${digits(14 + random.below(3))}`);
  fields.push("9007199254740993", "9007199254740995", "4503599627370496.5", "9007199254740991.5");
  const [, ...values] = await typed(fields, { type: { kind: "double" } });
  expect(values.map(Number)).toEqual(fields.map(Number));
});

describe("times", () => {
  test.each([
    "2026-01-31 14:05",
    "2026-01-31T14:05:00.000",
    "2026-01-31T14:05:00Z",
    "2026-01-31 14:05:00 UTC",
    "2026-01-31T19:35:00+05:30",
    "2026-01-31 06:05:00-08",
    "2026.01.31 14:05",
    "31.01.2026, 14:05",
    "1/31/2026 2:05 PM",
    "1/31/26 2:05:00\u202fpm",
    "31-Jan-26 14:05",
    "January 31st, 2026 14:05",
    "Sat, 31 Jan 2026 14:05:00 GMT",
    "31/Jan/2026:15:05:00 +0100",
    "2026年1月31日 14:05",
    "2026-01-31 14:05:00 +0000 UTC",
    "2026-01-31 15:05:00 +0100 CET m=+0.000012",
    "2026-01-31 17:05:00 +0300 +03",
    "Sat Jan 31 2026 15:05:00 GMT+0100 (Central European Standard Time)",
    "Saturday, January 31, 2026, 2:05 PM",
    "January 31, 2026 at 2:05 PM",
    "Sat Jan 31 14:05:00 UTC 2026",
    "Sat Jan 31 15:05:00 +0100 2026",
    "2026-01-31T15:05+01:00[Europe/Paris]",
    "31-JAN-26 02.05.00.000000 PM",
    "31-JAN-26 02.05.00 PM",
    "31-JAN-2026 03.05.00.000000000 PM +01:00",
    "31.01.2026 14.05.00,000000",
    "/Date(1769868300000)/",
    "/Date(1769868300000-0500)/",
    "\\/Date(1769868300000+0100)\\/",
    "20260131140500",
    "202601311405",
    "20260131T140500Z",
    "1769868300",
    "1769868300.0",
    "1769868300000",
    "1769868300000000",
    "1769868300000000000",
  ])("%s", async (field) => {
    expect(await typed([field], TIME)).toEqual(["timestamp", "2026-01-31 14:05:00"]);
  });

  test.each([
    "46053",
    "2026-13-01",
    "2026-01-31 24:00",
    "2026-01-31 10:5",
    "2026-01-31 10:00 EST",
    "today",
    "2026-01-31 10:00 +01:00 or so",
  ])("refuses %s", async (field) => {
    await expect(typed([field], TIME)).rejects.toThrow(`"${field}" is no date or timestamp`);
  });

  test("agree with Date over the centuries", async () => {
    const random = seeded(9);
    const dates = Array.from({ length: 3000 }, () => new Date((random.unit() - 0.2) * 2e14).toISOString());
    const [, ...values] = await typed(dates);
    expect(values.map((value) => new Date(`${value.replace(" ", "T")}Z`).toISOString())).toEqual(dates);
  });

  test("a bare time is on the zone's clock, and so are the days of offsets and epochs", async () => {
    const fields = ["2025-05-30T23:59:59Z", "2025-05-30 23:59:59", "1748649599", "1969-12-31 23:59:59.5"];
    const settings = { zone: "Europe/Madrid" };
    const days = await typed(fields, { type: { kind: "date" } }, settings);
    expect(days).toEqual(["date", "2025-05-31", "2025-05-30", "2025-05-31", "1969-12-31"]);
    const [, ...instants] = await typed(fields, TIME, settings);
    expect(instants).toEqual([
      "2025-05-30 23:59:59",
      "2025-05-30 21:59:59",
      "2025-05-30 23:59:59",
      "1969-12-31 22:59:59.5",
    ]);
  });
});

describe("ambiguous spellings", () => {
  test("are refused with the setting that settles them", async () => {
    await expect(typed(["03/04/2026"])).rejects.toThrow(
      /line 2, column "x": "03\/04\/2026" is ambiguous.*--date-order/,
    );
    await expect(typed(["26/01/15"])).rejects.toThrow("dmy or ymd");
    await expect(typed(["5", "1,234"])).rejects.toThrow(/line 3.*"1,234" is ambiguous.*--decimal-mark/);
    await expect(typed(["1.234"], {}, { delimiter: ";" })).rejects.toThrow("--decimal-mark");
    expect(await typed(["03/04/2026"], {}, { options: { dateOrder: "mdy" } })).toEqual(["date", "2026-03-04"]);
    expect(await typed(["1,234"], {}, { options: { decimalMark: "," } })).toEqual(["decimal(4,3)", "1.234"]);
    expect(await typed(["01/01/2026"])).toEqual(["date", "2026-01-01"]);
    expect(await typed(["03.04.2026"])).toEqual(["date", "2026-04-03"]);
  });

  test("are settled by a later split, another column or another file", async () => {
    const csv = `d\n${"03/04/2026\n".repeat(20)}04/13/2026\n`;
    for (const settings of [{ splitBytes: 50 }, { memoryBytes: 256 }]) {
      expect(new Set((await readAll(file(csv), settings)).rows.flat())).toEqual(new Set(["2026-03-04", "2026-04-13"]));
    }
    expect((await readAll(file("a;b\n1.234;2,5\n"))).rows).toEqual([["1234", "2.5"]]);
    expect((await readAll([file("d\n03/04/2026\n"), file("d\n04/13/2026\n")])).rows[0]).toEqual(["2026-03-04"]);
  });

  test("are refused when a stream settles them too late, or a file both ways", async () => {
    const csv = `d\n${"03/04/2026\n".repeat(20)}04/13/2026\n`;
    await expect(readAll(trickle(csv), { memoryBytes: 256 })).rejects.toThrow("--date-order");
    await expect(readAll(file(`${csv}${"13/04/2026\n".repeat(5)}`), { splitBytes: 11 })).rejects.toThrow("contradict");
  });
});

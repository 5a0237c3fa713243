import fc from "fast-check";
import { expect, test } from "vitest";
import { Dictionary, DictionaryBuilder, MISSING } from "../../src/index.ts";
import { decodeStrings, encodeStrings } from "../../src/kernel/utf8-column.ts";
import { seeded } from "../support/random.ts";
import { expectRefusal, expectSame } from "./keys.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 200 });
const ascending = (values) => [...new Set(values)].sort((a, b) => (a < b ? -1 : 1));

test("integers keep all 64 bits", () => {
  expect(Dictionary.from([1, 4294967297, 9007199254740992n, 9007199254740993n]).size).toBe(4);
  expect([...Dictionary.from([-1, 1, 0, 4294967295], { type: "integer" })]).toEqual([-1n, 0n, 1n, 4294967295n]);
  check(fc.array(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), { minLength: 1 }), (values) => {
    const dictionary = Dictionary.fromBytes(Dictionary.from(values).toBytes());
    expect(dictionary.decodePacked()).toEqual(BigInt64Array.from(ascending(values)));
    expect(dictionary.decode(dictionary.encode(BigInt64Array.from(values)))).toEqual(values);
    expect(dictionary.at(dictionary.idOf(values[0]))).toBe(values[0]);
  });
  for (const value of [2n ** 63n, 2 ** 53, 1.5, "1"]) {
    expectRefusal(() => Dictionary.from([value], { type: "integer" }), "INVALID_ARGUMENT", /64-bit integer/);
  }
});

test.each([2 ** 12, 2 ** 32])("many integers below %i round-trip", (spread) => {
  const random = seeded(spread);
  const values = BigInt64Array.from({ length: 30_000 }, () => BigInt(random.below(spread) - 1000) * 1_000_003n);
  const { dictionary, ids } = Dictionary.fromWithIds(values);
  expectSame(dictionary.decode(), ascending(values));
  expectSame(dictionary.encode(values), ids);
  expectSame(dictionary.decodePacked(ids), values);
});

test("doubles have one zero and one NaN, which is last", () => {
  expect([...Dictionary.from([9, 10, -1, 1.0, 0, -0])]).toEqual([-1, 0, 1, 9, 10]);
  const otherNan = new Float64Array(
    BigUint64Array.of(0xfff8000000000001n, 0x7ff8000000000000n, 0x7ff0000000000000n).buffer,
  );
  expect([...Dictionary.from(otherNan)]).toEqual([Number.POSITIVE_INFINITY, Number.NaN]);
  check(fc.array(fc.double({ noNaN: true }), { minLength: 1 }), fc.double({ noNaN: true }), (values, probe) => {
    const dictionary = Dictionary.from(values);
    const sorted = ascending(values);
    expect([...dictionary]).toEqual(sorted);
    expect(dictionary.range({ lte: probe })).toEqual([0, sorted.filter((value) => value <= probe).length]);
  });
});

test("decimals are equal and ordered by value, at any precision", () => {
  const decimals = (values) => [...Dictionary.from(values, { type: "decimal" })];
  expect(decimals(["9", "10", "-1", "1.0", "1.00", "0", "-0"])).toEqual(["-1", "0", "1", "9", "10"]);
  expect(decimals([1e21, 1.5e-7, 12n, "+.50", "-0.123", "-0.12", "5."])).toEqual([
    "-0.123",
    "-0.12",
    "0.00000015",
    "0.5",
    "5",
    "12",
    "1000000000000000000000",
  ]);
  const scaled = (text) => {
    const [whole, fraction = ""] = text.split(".");
    return BigInt(whole + fraction.padEnd(20, "0"));
  };
  check(fc.array(fc.tuple(fc.bigInt(-(10n ** 30n), 10n ** 30n), fc.nat(20))), (pairs) => {
    const expected = ascending(pairs.map(([digits, scale]) => digits * 10n ** BigInt(20 - scale)));
    expect(decimals(pairs.map(([digits, scale]) => `${digits}e-${scale}`)).map(scaled)).toEqual(expected);
  });
  for (const value of ["", ".", "1,5", "e5", "1e600", Number.NaN, null]) {
    expectRefusal(() => decimals([value]), "INVALID_ARGUMENT", /decimal/);
  }
  const packed = Dictionary.from(encodeStrings(["2.50", "-3"]), { type: "decimal" }).decodePacked();
  expect(decodeStrings(packed)).toEqual(["-3", "2.5"]);
});

test("dates are days, whatever the host's zone", () => {
  const dates = Dictionary.from([new Date("2026-03-01"), "1969-12-31", "2026-03-01", "2024-02-29", "0001-01-01"]);
  expect([dates.type, ...dates]).toEqual(["date", "0001-01-01", "1969-12-31", "2024-02-29", "2026-03-01"]);
  expect([dates.floor("2025-01-01"), ...dates.encode([new Date(0), "1969-12-31"])]).toEqual([2, MISSING, 1]);
  for (const value of ["2026-02-30", "2026-1-1", "2026-01", new Date("2026-01-01T10:00Z"), new Date(Number.NaN), 5]) {
    expectRefusal(() => dates.idOf(value), "INVALID_ARGUMENT", /YYYY-MM-DD/);
  }
  expectRefusal(() => dates.prefixRange("2026"), "INVALID_ARGUMENT", /range/);
});

test("a builder takes its type from its options or its first value", () => {
  expect([...new DictionaryBuilder().add(-5n).add(3).addAll([3n, 20n]).finish()]).toEqual([-5n, 3n, 20n]);
  const builder = new DictionaryBuilder({ type: "decimal" }).add("9").add("10");
  expectRefusal(() => builder.add("9.5"), "INVALID_ARGUMENT", /after the greater "10"/);
});

test("a merge refuses different types, unless a dictionary is empty", () => {
  const numbers = Dictionary.from([2, 1]);
  expectRefusal(() => Dictionary.merge([numbers, Dictionary.from(["a"])]), "INVALID_ARGUMENT", /double and text/);
  expect([...Dictionary.merge([Dictionary.from([]), numbers]).dictionary]).toEqual([1, 2]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { compareText } from "../../src/values/compare.ts";
import { nearestName } from "../../src/values/names.ts";
import { expand, pack, unpack } from "../../src/values/packed.ts";
import { present } from "../../src/values/present.ts";
import { parseTypeName, typeName } from "../../src/values/type-names.ts";
import { toWhole } from "../../src/values/types.ts";
import { addWholes, multiplyWholes, quotient, remainder, subtractWholes } from "../../src/values/whole.ts";
import { widen, widenValues } from "../../src/values/widen.ts";

const SEEDED = { seed: 1, numRuns: 2000 };
const typeOf = (name) => parseTypeName(name) ?? { kind: "unknown" };
const near = (centre) => fc.bigInt(centre - 3n, centre + 3n);
const int64 = fc.oneof(
  near(0n),
  near(2n ** 53n),
  near(-(2n ** 53n)),
  near(-(2n ** 32n)),
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
);

test("whole numbers compute as bigints do, and are numbers whenever they can be", () => {
  const property = fc.property(int64, int64, (a, b) => {
    const operations =
      b === 0n
        ? [addWholes, subtractWholes, multiplyWholes]
        : [addWholes, subtractWholes, multiplyWholes, quotient, remainder];
    const expected = b === 0n ? [a, a, 0n] : [a + b, a - b, a * b, a / b, a % b];
    expect(operations.map((operation) => operation(toWhole(a), toWhole(b)))).toEqual(expected.map(toWhole));
  });
  fc.assert(property, SEEDED);
});

test("integers pack and unpack", () => {
  const values = fc.sample(int64, SEEDED);
  const packed = pack(values.map(toWhole), typeOf("integer"));
  expect(packed).toEqual(BigInt64Array.from(values));
  expect(unpack(packed.subarray(1), typeOf("integer"))).toEqual(values.slice(1).map(toWhole));
  expect(() => pack([2n ** 63n], typeOf("decimal(18,2)"))).toThrow("92233720368547758.08 has too many digits");
});

test.each([
  ["text", ["", "北京"]],
  ["boolean", [true, false]],
  ["double", [-0.5, Number.NaN]],
])("a coded column of %s expands", (name, values) => {
  const column = { codes: Uint8Array.of(2, 0, 1), values: pack(values, typeOf(name)) };
  expect(expand(column, typeOf(name))).toEqual([values[1], null, values[0]]);
});

test("text sorts as its UTF-8 bytes do", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "\0", "\ud7ff", "\uff5e", "\u{1f600}", "\u{10000}"),
    maxLength: 3,
  });
  const property = fc.property(text, text, (a, b) => {
    expect(Math.sign(compareText(a, b))).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)));
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["integer", [1, null, -5], [1, null, -5]],
  ["integer", [1, null, 2n ** 53n + 1n], [1n, null, 2n ** 53n + 1n]],
  ["decimal(18,2)", [1999, -5, null], [19.99, -0.05, null]],
  ["decimal(18,6)", [10n ** 17n + 500_000n], [100_000_000_000.5]],
  ["decimal(18,2)", [-5, 10n ** 18n - 1n], ["-0.05", "9999999999999999.99"]],
  ["date", [-1, null, -1], ["1969-12-31", null, "1969-12-31"]],
])("a column of %s reaches users exactly", (name, values, expected) => {
  expect(present({ type: typeOf(name), values })).toEqual(expected);
});

test("arrays agree on how their numbers look", () => {
  const type = { kind: "array", element: typeOf("integer") };
  expect(present({ type, values: [[1], null, [], [2n ** 60n, null]] })).toEqual([[1n], null, [], [2n ** 60n, null]]);
});

test.each([
  ["unknown", "date", "date"],
  ["uint32", "integer", "integer"],
  ["integer", "decimal(3,2)", "decimal(18,2)"],
  ["decimal(5,1)", "decimal(4,3)", "decimal(7,3)"],
  ["decimal(5,1)", "double", "double"],
  ["date", "timestamp", "timestamp"],
  ["text", "integer", undefined],
])("%s and %s widen to %s", (a, b, expected) => {
  for (const wider of [widen(typeOf(a), typeOf(b)), widen(typeOf(b), typeOf(a))]) {
    expect(wider && typeName(wider)).toBe(expected);
  }
});

test("values widen with their types", () => {
  expect(widenValues([15, null], typeOf("decimal(5,1)"), typeOf("decimal(7,3)"))).toEqual([1500, null]);
  expect(widenValues([15], typeOf("decimal(5,1)"), typeOf("double"))).toEqual([1.5]);
  expect(widenValues([1], typeOf("date"), typeOf("timestamp"))).toEqual([86_400_000_000]);
});

test.each(["decimal", "decimal(39,2)", "decimal(2,3)", "decimal(0,0)", "unknown", "int eger"])(
  "%s is no column type",
  (name) => {
    expect(parseTypeName(name)).toBeUndefined();
  },
);

test.each([
  ["usr_id", "user_id"],
  ["customer", "CustomerID"],
  ["td", "dt"],
  ["revenue", undefined],
])("the name nearest to %s is %s", (name, expected) => {
  expect(nearestName(name, ["dt", "device_id", "user_id", "CustomerID"])).toBe(expected);
});

import { expect, test } from "vitest";
import { Dictionary } from "../../src/index.ts";
import { seeded } from "../support/random.ts";
import { byBytes, countBefore, expectedIds, expectSame, keysOf, probesNear, SHAPES, sortedDistinct } from "./keys.ts";

const CODINGS = { 3: "plain", 4: "symbols", 5: "packed" };
const codingOf = (dictionary) => CODINGS[dictionary.toBytes()[16 + 12]];

function expectFound(dictionary, sorted, probes) {
  expectSame(dictionary.decode(), sorted);
  expectSame(
    probes.map((probe) => dictionary.ceiling(probe) ?? sorted.length),
    probes.map((probe) => countBefore(sorted, probe)),
  );
  const ascending = probes.toSorted(byBytes);
  expectSame(dictionary.encode(ascending), expectedIds(sorted, ascending));
}

test.each([
  ["uuids", 50, "plain"],
  ["uuids", 1000, "packed"],
  ["fixedWide", 1000, "packed"],
  ["urls", 1000, "symbols"],
])("%s, %i of them, are %s", (shape, count, coding) => {
  expect(codingOf(Dictionary.from(keysOf(SHAPES[shape], seeded(1), count)))).toBe(coding);
});

test("packed keys of any length and any mix of alphabets are found, as are the places of other strings", () => {
  const random = seeded(4);
  const alphabets = ["-", "\0", "01", "89ab", "0123456789", "0123456789abcdef", "ACGT", "\x01\x7f", "!09AZaz~"];
  let packed = 0;
  for (let length = 9; length <= 130; length++) {
    const positions = Array.from({ length }, () => [...random.pick(alphabets)]);
    const make = () => positions.map((letters) => random.pick(letters)).join("");
    const sorted = sortedDistinct(Array.from({ length: Math.ceil(12_000 / length) }, make));
    const dictionary = Dictionary.from(sorted);
    packed += Number(codingOf(dictionary) === "packed");
    expectFound(dictionary, sorted, [...probesNear(sorted, random, 100), ...Array.from({ length: 30 }, make), ""]);
  }
  expect(packed).toBeGreaterThan(100);
});

test("a letter that only one key has is packed too", () => {
  const random = seeded(5);
  const keys = keysOf(SHAPES.uuids, random, 2000).sort();
  keys[1000] = `${keys[1000].slice(0, -1)}X`;
  const dictionary = Dictionary.from(keys);
  expect(codingOf(dictionary)).toBe("packed");
  expectFound(dictionary, keys, [keys[1000], ...probesNear(keys, random, 300)]);
});

test("keys that use every byte value are plain", () => {
  const random = seeded(6);
  const values = BigInt64Array.from({ length: 3000 }, () => (BigInt(random.uint32()) << 32n) | BigInt(random.uint32()));
  const dictionary = Dictionary.from(values.sort());
  expect(codingOf(dictionary)).toBe("plain");
  expectSame(
    Array.from(values, (value) => dictionary.idOf(value)),
    [...values.keys()],
  );
});

test("a query that lacks the prefix of all keys is before or after them", () => {
  const sorted = sortedDistinct(keysOf(SHAPES.counters, seeded(7), 3000));
  expectFound(Dictionary.from(sorted), sorted, ["", "user", "user_", "usea_5", "usez_5", "user`", "v"]);
});

test("a hash table survives a source of values that encodes too", () => {
  const sorted = sortedDistinct(keysOf(SHAPES.urls, seeded(8), 700));
  const [outer, inner] = [Dictionary.from(sorted), Dictionary.from(sorted.slice(1))];
  function* values() {
    for (let round = 0; round < 5; round++) yield* inner.decode(inner.encode(sorted.slice(1)));
  }
  expectSame(outer.encode(values()), expectedIds(sorted, [...values()]));
});

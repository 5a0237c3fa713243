import fc from "fast-check";
import { expect, test } from "vitest";
import { lowerBound, mergeKeys, sortKeys, takeKeys } from "../../src/dictionary/keys/sort.ts";
import { Forest } from "../../src/dictionary/trie/forest.ts";
import { bytesAt, columnLength } from "../../src/kernel/utf8-column.ts";
import { seeded } from "../support/random.ts";
import { expectSame } from "./keys.ts";

// Keys of any bytes are written in hexadecimal here, which keeps their order.
function columnOf(keys) {
  let end = 0;
  return {
    bytes: Buffer.from(keys.join(""), "hex"),
    offsets: Uint32Array.from(["", ...keys], (key) => (end += key.length / 2)),
  };
}
const keysIn = (column) =>
  Array.from({ length: columnLength(column) }, (_, i) => Buffer.from(bytesAt(column, i)).toString("hex"));
const sorted = (keys) => [...new Set(keys)].sort();

const anyKey = fc
  .array(fc.constantFrom("00", "01", "ff", "00000000000000"), { maxLength: 6 })
  .map((parts) => parts.join(""));

test("sorting and merging agree with Array.sort on any bytes", () => {
  const property = fc.property(
    fc.array(fc.array(anyKey, { maxLength: 80, size: "max" }), { maxLength: 7 }),
    (lists) => {
      const expected = sorted(lists.flat());
      const { keys, ranks } = sortKeys(lists.map(columnOf));
      expectSame(keysIn(keys), expected);
      expectSame(keysIn(takeKeys(keys, ranks)), lists.flat());
      const merged = mergeKeys(lists.map(sorted).map(columnOf));
      expectSame(keysIn(merged.keys), expected);
      for (const [i, list] of lists.entries()) expectSame(keysIn(takeKeys(keys, merged.maps[i])), sorted(list));
      expect(lowerBound(keys, Uint8Array.of(1))).toBe(expected.filter((key) => key < "01").length);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([6, 0])("many keys of random bytes sort and round-trip through tries (fixed length %i)", (length) => {
  const random = seeded(length);
  const byte = () => random.below(256).toString(16).padStart(2, "0");
  const all = Array.from({ length: 70_000 }, () => Array.from({ length: length || random.below(9) }, byte).join(""));
  const { keys, ranks } = sortKeys(columnOf(all));
  expectSame(keysIn(keys), sorted(all));
  const forest = Forest.of(keys);
  expectSame(forest.lookUp(columnOf(all)), ranks);
  expectSame(keysIn(forest.keysAt(ranks)), all);
});

test("a merge sorts long runs of different keys whose words tie", () => {
  const random = seeded(3);
  const byte = () => random.pick(["00", "01", "7f", "ff"]);
  const key = () => byte().repeat(random.pick([7, 8, 30])) + Array.from({ length: random.below(7) }, byte).join("");
  const lists = [0, 3000, 1, 3000, 500].map((length) => sorted(Array.from({ length }, key)));
  const { keys, maps } = mergeKeys(lists.map(columnOf));
  expectSame(keysIn(keys), sorted(lists.flat()));
  for (const [i, list] of lists.entries()) expectSame(keysIn(takeKeys(keys, maps[i])), list);
});

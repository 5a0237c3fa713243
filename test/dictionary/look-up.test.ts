import { expect, test } from "vitest";
import { Dictionary, MISSING, memoryStore, PagedDictionary } from "../../src/index.ts";
import { encodeStrings } from "../../src/kernel/utf8-column.ts";
import { seeded } from "../support/random.ts";
import { expectedIds, expectRefusal, expectSame, keysOf, probesNear, SHAPES, sortedDistinct } from "./keys.ts";

test.each(Object.keys(SHAPES))("encodes many more %s than it holds, some of them absent, as a Map does", (shape) => {
  const random = seeded(7);
  const sorted = sortedDistinct(keysOf(SHAPES[shape], random, 700));
  const near = probesNear(sorted, random, 500);
  const probes = Array.from({ length: 10_000 }, () => random.pick(near));
  const dictionary = Dictionary.from(sorted);
  for (const values of [probes, probes.values(), encodeStrings(probes)]) {
    expectSame(dictionary.encode(values), expectedIds(sorted, probes));
  }
});

test("encodes many numbers, also with an empty dictionary", () => {
  const values = BigInt64Array.from({ length: 30_000 }, (_, i) => BigInt(i));
  const evens = Dictionary.from(values.filter((value) => value % 2n === 0n));
  expectSame(
    evens.encode(values),
    Array.from(values, (_, i) => (i % 2 ? MISSING : i / 2)),
  );
  expect(new Set(Dictionary.from([], { type: "integer" }).encode(values))).toEqual(new Set([MISSING]));
});

test("gives back and finds keys whose characters have every length in UTF-8", () => {
  const random = seeded(3);
  const characters = [..."a\x7f\x80é\u07ff\u0800語\ud7ff\ue000\ufeff\uffff"];
  const key = (length: number) => Array.from({ length }, () => random.pick(characters)).join("");
  const sorted = sortedDistinct(Array.from({ length: 600 }, (_, i) => key(i >> 1) + (i % 5 ? "" : "😀")));
  const dictionary = Dictionary.from(sorted);
  expect(sorted.map((_, id) => dictionary.at(id))).toEqual(sorted);
  expect(sorted.map((text) => dictionary.idOf(text))).toEqual([...sorted.keys()]);
});

test("a stored dictionary is read as the type that is named, or refused", async () => {
  const numbers = Dictionary.from([5n, 3n]);
  const store = memoryStore();
  await numbers.save(store, "n");
  const first: bigint | undefined = Dictionary.fromBytes(numbers.toBytes(), { type: "integer" }).at(0);
  expect(first).toBe(3n);
  expect((await Dictionary.load(store, "n", { type: "integer" })).at(1)).toBe(5n);
  const message = /of type integer, not text/;
  expectRefusal(() => Dictionary.fromBytes(numbers.toBytes(), { type: "text" }), "INVALID_ARGUMENT", message);
  await expect(Dictionary.load(store, "n", { type: "text" })).rejects.toThrow(message);
  await expect(PagedDictionary.open(store, "n", { type: "text" })).rejects.toThrow(message);
});

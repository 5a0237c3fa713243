import { describe, expect, test } from "vitest";
import { Dictionary, DictionaryBuilder } from "../../src/index.ts";
import { decodeStrings, encodeStrings } from "../../src/kernel/utf8-column.ts";
import { seeded } from "../support/random.ts";
import {
  byBytes,
  countBefore,
  expectedIds,
  expectSame,
  keysOf,
  lowerLimits,
  probesNear,
  SHAPES,
  sortedDistinct,
} from "./keys.ts";

function expectAgreement(dictionary, sorted, random) {
  expectSame(dictionary.decode(), sorted);
  expectSame([...dictionary], sorted);
  const probes = probesNear(sorted, random, 400);
  for (const batch of [sorted, probes, probes.toSorted(byBytes)]) {
    expectSame(dictionary.encode(batch), expectedIds(sorted, batch));
  }
  const answers = probes.map((probe) => [dictionary.idOf(probe), dictionary.floor(probe), dictionary.ceiling(probe)]);
  const expected = probes.map((probe) => {
    const before = countBefore(sorted, probe);
    if (sorted[before] === probe) return [before, before, before];
    return [undefined, before > 0 ? before - 1 : undefined, before < sorted.length ? before : undefined];
  });
  expectSame(answers.flat(), expected.flat());
  for (const probe of probes.slice(0, 10)) {
    expectSame(
      [...dictionary.values(...dictionary.prefixRange(probe))],
      sorted.filter((key) => key.startsWith(probe)),
    );
  }
  const ids = sorted.slice(0, 400).map(() => random.below(sorted.length));
  const values = ids.map((id) => sorted[id]);
  expectSame(
    ids.map((id) => dictionary.at(id)),
    values,
  );
  expectSame(decodeStrings(dictionary.decodePacked(ids)), values);
}

describe.each(Object.entries(SHAPES))("keys shaped like %s", (_name, shape) => {
  test.each([0, 1, 2, 16, 17, 257, 5000])("%i of them agree with a sorted array", (count) => {
    const random = seeded(count);
    const keys = keysOf(shape, random, count);
    expectAgreement(Dictionary.fromBytes(Dictionary.from(keys).toBytes()), sortedDistinct(keys), random);
  });

  test("they agree across many tries, memories and sorted runs", () => {
    lowerLimits();
    const random = seeded(1);
    const keys = keysOf(shape, random, 4000);
    const sorted = sortedDistinct(keys);
    const { dictionary, ids } = Dictionary.fromWithIds(keys);
    expectSame(ids, expectedIds(sorted, keys));
    expectAgreement(Dictionary.fromBytes(dictionary.toBytes()), sorted, random);
  });

  test("every way to build gives the same bytes", () => {
    lowerLimits();
    const keys = keysOf(shape, seeded(2), 1500);
    const repeated = sortedDistinct(keys).flatMap((key, i) => (i % 3 ? [key] : [key, key]));
    const single = new DictionaryBuilder();
    for (const key of repeated) single.add(key);
    const bulk = new DictionaryBuilder().addAll(repeated.slice(0, 1)).addAll(encodeStrings(repeated.slice(1)));
    const expected = Buffer.from(Dictionary.from(keys).toBytes());
    for (const built of [
      single.finish(),
      bulk.finish(),
      Dictionary.from(new Set(keys)),
      Dictionary.from(repeated),
      Dictionary.from([...repeated.filter((_, i) => i % 9), ...keys]),
      Dictionary.from(encodeStrings(keys)),
    ]) {
      expect(expected.equals(built.toBytes())).toBe(true);
    }
  });

  test("a merge holds every key and maps old ids to new", () => {
    lowerLimits();
    const random = seeded(3);
    const pool = keysOf(shape, random, 2000);
    const lists = [0, 1, 0.5, 0.5, 0.01].map((share) => sortedDistinct(pool.filter(() => random.chance(share * 0.8))));
    const sorted = sortedDistinct(lists.flat());
    const { dictionary, maps } = Dictionary.merge(lists.map((list) => Dictionary.from(list)));
    expectSame(dictionary.decode(), sorted);
    for (const [i, list] of lists.entries()) expectSame(maps[i], expectedIds(sorted, list));
  });
});

test("small dictionaries stay right when they outnumber the memory that they share", () => {
  lowerLimits();
  const dictionaries = Array.from({ length: 200 }, (_, i) => Dictionary.from([`a${i}`, `b${i}`]));
  for (let round = 0; round < 3; round++) {
    expect(dictionaries.map((dictionary, i) => dictionary.at(dictionary.idOf(`b${i}`)))).toEqual(
      dictionaries.map((_, i) => `b${i}`),
    );
  }
});

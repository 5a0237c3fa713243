import { expect, test } from "vitest";
import { lowerBound, mergeKeys, sortKeys, takeKeys } from "../../src/dictionary/keys/sort.ts";
import { appendParts } from "../../src/global-dictionary/append.ts";
import { chooseBoundaries } from "../../src/global-dictionary/boundaries.ts";
import { mergeRuns } from "../../src/global-dictionary/merge-runs.ts";
import { numberPart } from "../../src/global-dictionary/number-part.ts";
import { DictionaryReader } from "../../src/global-dictionary/reader.ts";
import { emptyDictionary } from "../../src/global-dictionary/state.ts";
import { verifyDictionary } from "../../src/global-dictionary/verify.ts";
import { bytesAt, columnLength, decodeStrings, encodeStrings, sliceColumn } from "../../src/kernel/utf8-column.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { seeded } from "../support/random.ts";
import { keysFrom, useSmallLimits } from "./small-limits.ts";

useSmallLimits();

const sorted = (strings) => sortKeys(encodeStrings(strings)).keys;

/** For each range, every list cut to it. */
function cutIntoRanges(lists, parts) {
  const samples = lists.map((list) => {
    const total = columnLength(list);
    const count = Math.min(total, 4 * parts);
    return {
      keys: takeKeys(
        list,
        Uint32Array.from({ length: count }, (_, i) => (i * total) / count),
      ),
      total,
    };
  });
  const boundaries = chooseBoundaries(samples, parts);
  const count = columnLength(boundaries);
  const cut = (list, p) =>
    p === 0 ? 0 : p > count ? columnLength(list) : lowerBound(list, bytesAt(boundaries, p - 1));
  return Array.from({ length: count + 1 }, (_, p) =>
    lists.map((list) => sliceColumn(list, cut(list, p), cut(list, p + 1))),
  );
}

const random = seeded(1);
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

test.each(
  Object.entries({
    "a long shared prefix": many(6, () => many(2000, () => `${"p".repeat(200)}${random.uint32()}`)),
    "one hot value": many(20, () => many(2000, () => (random.chance(0.8) ? "hot" : `${random.uint32()}`))),
    "lists of unlike sizes and ranges": many(6, (list) => keysFrom(10 ** list, 5 ** list)),
    "equal lists": many(5, () => keysFrom(0, 3000)),
  }),
)("no range exceeds 1.5 times the mean with %s", (_, strings) => {
  for (const parts of [2, 7, 32]) {
    const ranges = cutIntoRanges(strings.map(sorted), parts);
    const loads = ranges.map((lists) => lists.reduce((sum, list) => sum + columnLength(list), 0));
    expect(Math.max(...loads)).toBeLessThanOrEqual((1.5 * loads.reduce((a, b) => a + b)) / parts);
  }
});

test("parts give the ids that one pass would, also when a task runs twice", async () => {
  const store = memoryStore();
  const oracle = new Map();
  let state = emptyDictionary("text");
  for (let round = 0; round < 12; round++) {
    const strings = many(round % 5, () => many(random.below(300), () => `${random.below(20_000)}`));
    for (const value of strings.flat().sort()) if (!oracle.has(value)) oracle.set(value, oracle.size);
    const ranges = cutIntoRanges(strings.map(sorted), 1 + (round % 4));
    await numberPart(store, state, mergeKeys(ranges[0]));
    const results = await Promise.all(ranges.map((lists) => numberPart(store, state, mergeKeys(lists))));
    const appended = appendParts("users", state, JSON.parse(JSON.stringify(results.map(({ part }) => part))));
    for (const [p, { ids }] of results.entries()) {
      const final = ids.map((list) => [...list].map((id) => (id < state.size ? id : id + appended.shifts[p])));
      expect(final).toEqual(ranges[p].map((list) => decodeStrings(list).map((value) => oracle.get(value))));
    }
    state = await mergeRuns(store, appended.state);
  }
  await verifyDictionary(store, "users", state);
  const reader = new DictionaryReader(store, state);
  expect(decodeStrings(await reader.decode(oracle.values()))).toEqual([...oracle.keys()]);
  expect([...(await reader.encode(encodeStrings([...oracle.keys()])))]).toEqual([...oracle.values()]);
});

test("ids go up to 2^32 - 2 and no further", async () => {
  const store = memoryStore();
  // A run of no files stands for four billion keys that are never hit.
  const nearlyFull = { keyType: "text", size: 2 ** 32 - 3, runs: [{ size: 2 ** 32 - 3, keys: [] }] };
  const { ids, part } = await numberPart(store, nearlyFull, { keys: sorted(["a", "b"]) });
  const reader = new DictionaryReader(store, appendParts("users", nearlyFull, [part]).state);
  expect([...ids[0]]).toEqual([2 ** 32 - 3, 2 ** 32 - 2]);
  expect(await reader.encode(sorted(["a", "b"]))).toEqual(ids[0]);
  expect(decodeStrings(await reader.decode(ids[0]))).toEqual(["a", "b"]);
  expect(() => appendParts("users", reader.state, [{ size: 1, keys: [] }])).toThrow("limit of 4294967295");
});

test("verify finds a value with two ids, ranges out of order, and ids that are no permutation", async () => {
  const store = memoryStore();
  const empty = emptyDictionary("text");
  const partOf = async (...strings) => (await numberPart(store, empty, { keys: sorted(strings) })).part;
  const stateOf = (...runs) => runs.reduce((state, parts) => appendParts("users", state, parts).state, empty);
  const [a, b, c, d] = await Promise.all([..."abcd"].map((letter) => partOf(letter)));
  const verify = (state) => verifyDictionary(store, "users", state);
  await expect(verify(stateOf([a, b], [b]))).rejects.toThrow("two ids");
  await expect(verify(stateOf([b, a]))).rejects.toThrow("in order");
  const merged = await mergeRuns(store, stateOf([b], [c], [d], [a]));
  merged.runs[0].permutation.ranks = merged.runs[0].permutation.ids;
  await expect(verify(merged)).rejects.toThrow("disagree");
});

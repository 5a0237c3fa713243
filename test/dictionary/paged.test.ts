import { beforeEach, expect, test } from "vitest";
import { LIMITS } from "../../src/dictionary/limits.ts";
import { TrieCache } from "../../src/dictionary/paged/trie-cache.ts";
import { Forest } from "../../src/dictionary/trie/forest.ts";
import { Dictionary, memoryStore, PagedDictionary } from "../../src/index.ts";
import { decodeStrings, encodeStrings } from "../../src/kernel/utf8-column.ts";
import { seeded } from "../support/random.ts";
import { countingStore, failingStore } from "../support/stores.ts";
import { expectedIds, expectSame, keysOf, lowerLimits, probesNear, SHAPES, sortedDistinct } from "./keys.ts";

beforeEach(lowerLimits);

const uuids = sortedDistinct(keysOf(SHAPES.uuids, seeded(1), 5000));
const refusal = (code, message = /./) => ({ code, message: expect.stringMatching(message) });

async function saved(keys, store = memoryStore()) {
  await Dictionary.from(keys).save(store, "keys");
  return store;
}

test.each([
  ["uuids", 5000, 0],
  ["urls", 5000, 20_000],
  ["unicode", 3000, 1e9],
  ["counters", 0, 1000],
])("%s, %i of them under a budget of %i, answer as in memory", async (shape, count, memory) => {
  const random = seeded(2);
  const sorted = sortedDistinct(keysOf(SHAPES[shape], random, count));
  const store = await saved(sorted);
  const loaded = await Dictionary.load(store, "keys");
  expectSame(loaded.decode(), sorted);

  const paged = await PagedDictionary.open(store, "keys", { memory });
  const probes = [...probesNear(sorted, random, 500), ...sorted.toReversed()];
  expectSame(await paged.encode(probes), expectedIds(sorted, probes));
  const ids = sorted.map(() => random.below(sorted.length));
  expectSame(await paged.decode(ids), loaded.decode(ids));
  expectSame(decodeStrings(await paged.decodePacked(ids)), loaded.decode(ids));
  for (const [i, probe] of ["", ...probes.slice(0, 40)].entries()) {
    const ask = (dictionary) => [
      ...["idOf", "has", "floor", "ceiling", "prefixRange"].map((call) => dictionary[call](probe)),
      dictionary.range({ gt: probe }),
      dictionary.at(i * 131),
    ];
    expect(await Promise.all(ask(paged))).toEqual(ask(loaded));
  }
  const values = [];
  for await (const value of paged) values.push(value);
  expectSame(values, sorted);
});

test("a saved dictionary keeps its type", async () => {
  const paged = await PagedDictionary.open(await saved([5n, -2n]), "keys");
  expect([paged.type, await paged.at(0), await paged.idOf(5)]).toEqual(["integer", -2n, 1]);
});

test("a call reads each trie at most once, and only what the budget cannot keep is read again", async () => {
  const store = countingStore(await saved(uuids));
  const bytesRead = async (dictionary, keys) => {
    store.requests.length = 0;
    await dictionary.encode(keys);
    return store.requests.reduce((sum, request) => sum + request.bytes, 0);
  };
  const roomy = await PagedDictionary.open(store, "keys");
  expect(await bytesRead(roomy, [uuids[9]])).toBeLessThan(roomy.byteLength / 10);
  expect(await bytesRead(roomy, [...uuids, ...uuids])).toBeLessThan(roomy.byteLength);
  expect(await bytesRead(roomy, uuids)).toBe(0);

  const tight = await PagedDictionary.open(store, "keys", { memory: roomy.byteLength / 2 });
  await bytesRead(tight, uuids);
  expect((await bytesRead(tight, uuids)) / roomy.byteLength).toBeCloseTo(0.55, 0.7);
});

test("the cache turns out the least recently used, for a block that comes twice", () => {
  const cache = new TrieCache(30);
  for (const key of "abc") cache.keep(key, new Uint8Array(10));
  cache.peek("a");
  for (const key of "dde") cache.keep(key, new Uint8Array(10));
  cache.keep("huge", new Uint8Array(31));
  expect(["a", "b", "c", "d", "e", "huge"].filter((key) => cache.peek(key))).toEqual(["a", "c", "d"]);
  cache.budget = 10;
  expect(cache.byteLength).toBe(10);
  cache.clear();
  expect([cache.byteLength, cache.peek("d")]).toEqual([0, undefined]);
});

test("large tries are searched where they are kept, until they are turned out or forgotten", () => {
  Object.assign(LIMITS, { trieKeys: 2 ** 16, trieKeyBytes: 2 ** 20 });
  const keys = uuids.toSorted();
  const [trie] = Array.from(Forest.of(encodeStrings(keys)).tries(), (bytes) => bytes.slice());
  const cache = new TrieCache(2 * trie.length);
  for (const key of ["a@0", "b@0", "c@0", "c@0"]) cache.keepTrie(key, trie);
  expect(["a@0", "b@0", "c@0"].map((key) => cache.peekTrie(key)?.textAt(7))).toEqual([undefined, keys[7], keys[7]]);
  expect(cache.peekTrie("b@0").residents[0]).toBe(cache.peekTrie("b@0").residents[0]);
  cache.forget(["b"]);
  expect([cache.has("b@0"), cache.has("c@0"), cache.byteLength]).toEqual([false, true, trie.length]);
});

test("calls at once agree while they turn each other's large tries out of the cache", async () => {
  Object.assign(LIMITS, { trieKeys: 2 ** 11, trieKeyBytes: 2 ** 20 });
  const keys = uuids.toSorted();
  const paged = await PagedDictionary.open(await saved(keys), "keys", { memory: 100_000 });
  for (let round = 0; round < 4; round++) {
    const ranks = [0, 1, 2, 3].map((part) => keys.map((_, rank) => rank).slice((part * keys.length) / 5));
    const found = await Promise.all(ranks.map((some) => paged.encode(some.map((rank) => keys[rank]))));
    expect(found.map((ids) => [...ids])).toEqual(ranks);
  }
});

test("a damaged or missing file is named", async () => {
  const store = await saved(uuids);
  for (const { path } of await store.list("saved-dictionaries/")) {
    const bytes = await store.read(path);
    await store.delete(path);
    await expect(Dictionary.load(store, "keys")).rejects.toMatchObject(refusal("NOT_FOUND"));
    await store.create(path, [bytes.with(40, bytes[40] ^ 1)]);
    const encode = async () => (await PagedDictionary.open(store, "keys")).encode(uuids);
    await expect(encode()).rejects.toMatchObject(refusal("CORRUPT", new RegExp(path)));
    await store.delete(path);
    await store.create(path, [bytes]);
  }
});

test("a name is taken once, whatever it holds, until it is removed", async () => {
  const store = memoryStore();
  const name = "../Keys/你";
  const results = await Promise.allSettled([["a"], ["b"]].map((keys) => Dictionary.from(keys).save(store, name)));
  expect(results.map((result) => result.reason?.code)).toEqual([undefined, "CONFLICT"]);
  expect([...(await Dictionary.load(store, name))]).toEqual(["a"]);
  expect(await store.list("saved-dictionaries/")).toHaveLength(2);
  await Dictionary.remove(store, name);
  expect(await store.list("saved-dictionaries/")).toEqual([]);
  await expect(Dictionary.from([]).save(store, "")).rejects.toMatchObject(refusal("INVALID_ARGUMENT"));
});

test("a failed save leaves no dictionary, and a retry succeeds", async () => {
  const store = memoryStore();
  await expect(saved(uuids, failingStore(store, { at: 4 }))).rejects.toThrow();
  await expect(PagedDictionary.open(store, "keys")).rejects.toMatchObject(refusal("NOT_FOUND", /"keys"/));
  expectSame((await Dictionary.load(await saved(uuids, store), "keys")).decode(), uuids);
});

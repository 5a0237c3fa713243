import { describe, expect, test } from "vitest";
import { Dictionary } from "../../src/dictionary/dictionary.ts";
import { LIMITS } from "../../src/dictionary/limits.ts";
import { MISSING } from "../../src/dictionary/trie/trie.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { RUN_LIMITS } from "../../src/global-dictionary/limits.ts";
import { pageCache, setDictionaryMemory } from "../../src/global-dictionary/page-cache.ts";
import { encodeStrings } from "../../src/kernel/utf8-column.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { vacuum } from "../../src/store/vacuum.ts";
import { seeded } from "../support/random.ts";
import { countingStore, unusedFiles } from "../support/stores.ts";
import { keysFrom, useSmallLimits } from "./small-limits.ts";

const open = (store = memoryStore(), options) => GlobalDictionary.open(store, "users", options);
const runsOf = async (store) => (await new Snapshots(store).newest()).dictionaries.get("users").runs;
const bytesOf = (store, kind) => store.requests.reduce((sum, r) => sum + (r.operation === kind ? r.bytes : 0), 0);

async function tableOf(dictionary, afterBatch = () => {}) {
  const table = [];
  for await (const { values, ids } of dictionary.entries()) {
    table.push(...values.map((value, i) => [value, ids[i]]));
    await afterBatch();
  }
  return table.sort((a, b) => a[1] - b[1]);
}

describe("values", () => {
  test.each([0, 255, 256, 257, 65_535, 65_536, 65_537])("%i keys round-trip through a merge", async (count) => {
    const users = await open();
    const keys = keysFrom(0, count);
    const quarter = Math.floor(count / 4);
    for (let i = 1; i <= 4; i++) await users.add(keys.slice(0, i * quarter));
    const ids = await users.add(keys);
    expect([users.size, new Set(ids).size]).toEqual([count, count]);
    expect((await users.decode(ids)).join()).toBe(keys.join());
  });

  test("more keys than a Map holds stay apart", async () => {
    const values = new BigInt64Array(2 ** 24 + 1);
    const lowWords = new Uint32Array(values.buffer);
    for (let i = 0; i < values.length; i++) lowWords[2 * i] = i;
    const users = await open(memoryStore(), { type: "integer" });
    const ids = await users.add(values);
    expect([users.size, await users.decode(ids.subarray(-2))]).toEqual([16_777_217, [16_777_215n, 16_777_216n]]);
  });

  test("odd and colliding keys stay apart", async () => {
    const long = "a".repeat(255);
    const keys = ["", "\0", "a\0b", "a", "ab", `${long}你好`, "x".repeat(65_536), "～", "😀", "\ufeffa", "__proto__"];
    keys.push("Aa", "BB", "costarring", "liquid", "plumless", "buckeroo", "0KM2dD66", "007", "7");
    const users = await open();
    for (const key of keys) await users.add([key, key]);
    expect(await users.decode(keys.keys())).toEqual(keys);
    expect([...(await users.encode([long, ...keys]))]).toEqual([MISSING, ...keys.keys()]);
  });

  test("UTF-8 columns, from any offset, and iterables give the ids that arrays do", async () => {
    const users = await open();
    const { bytes, offsets } = encodeStrings(["skipped", "b", "é", "b"]);
    expect([...(await users.add({ bytes, offsets: Int32Array.from(offsets).subarray(1) }))]).toEqual([0, 1, 0]);
    expect([...(await users.encode(new Set(["é", "skipped"])))]).toEqual([1, MISSING]);
  });

  test("a long iterable may use another dictionary while it is read", async () => {
    const keys = keysFrom(0, 3000).map((key, i) => (i < 1500 ? key : `${key}é`.repeat(30)));
    function* mapped() {
      for (const key of keys) yield Dictionary.from([key]).at(0);
    }
    const users = await open();
    expect(await users.decode(await users.add(mapped()))).toEqual(keys);
  });

  test("integers keep all 64 bits, and a dictionary keeps its type", async () => {
    const store = memoryStore();
    const values = [1n, 4294967297n, 9007199254740992n, 9007199254740993n, -1n, 0n, 4294967295n];
    const ids = await (await open(store, { type: "integer" })).add([...values, 1]);
    const reopened = await open(store);
    expect([reopened.type, reopened.size, await reopened.decode(ids)]).toEqual(["integer", 7, [...values, 1n]]);
    await expect(reopened.add(["1"])).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
    await expect(open(store, { type: "text" })).rejects.toThrow('"users" holds integer keys, not text');
  });

  test("doubles that are equal share an id", async () => {
    const users = await open(memoryStore(), { type: "double" });
    await users.add([9, 10, -1, 1.0, 1, 0, -0]);
    expect(await users.decode([0, 1, 2, 3, 4])).toEqual([-1, 0, 1, 9, 10]);
  });

  test("bad arguments are refused, and add nothing", async () => {
    const users = await open();
    await users.add(["a"]);
    const column = (bytes, offsets) => ({ bytes: Uint8Array.from(bytes), offsets: Uint32Array.from(offsets) });
    const columns = [
      column([97], [0, 2]),
      column([97, 98], [0, 2, 1]),
      column([255], [0, 1]),
      column([195, 169], [0, 1, 2]),
    ];
    for (const values of [["b", "\ud800"], ["b", null], [1], "abc", undefined, ...columns]) {
      await expect(users.add(values)).rejects.toMatchObject({ name: "TriecubeError" });
    }
    for (const ids of [[1], [-1], [0.5], [MISSING], ["0"], 0]) {
      await expect(users.decode(ids)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
    }
    await expect(GlobalDictionary.open("./store", "users")).rejects.toThrow("Expected a store");
    await expect(GlobalDictionary.open(memoryStore())).rejects.toThrow("no name");
    await expect(open(memoryStore(), { type: "uuid" })).rejects.toMatchObject({ code: "UNSUPPORTED" });
    expect([await users.encode(["b"]), users.size]).toEqual([Uint32Array.of(MISSING), 1]);
  });
});

describe("growth", () => {
  useSmallLimits();

  test.each([0, 3000, 2 ** 28])("random appends agree with a Map under a budget of %i bytes", async (budget) => {
    setDictionaryMemory(budget);
    const random = seeded(budget);
    const store = memoryStore();
    const users = await open(store);
    const oracle = new Map();
    for (let round = 0; round < 60; round++) {
      const values = Array.from({ length: random.below(150) }, () => random.below(9000).toString(36));
      for (const value of values.toSorted()) if (!oracle.has(value)) oracle.set(value, oracle.size);
      const ids = await users.add(values);
      expect([...ids]).toEqual(values.map((value) => oracle.get(value)));
      expect(await users.decode(ids)).toEqual(values);
      expect(pageCache.byteLength).toBeLessThanOrEqual(budget);
    }
    const reopened = await open(store);
    await reopened.verify();
    expect(await tableOf(reopened)).toEqual([...oracle]);
    expect([...(await reopened.encode([...oracle.keys(), "?"]))]).toEqual([...oracle.values(), MISSING]);
  });

  test("300 appends leave few runs and files, and rewrite each key a few times", async () => {
    const store = countingStore(memoryStore());
    const users = await open(store);
    for (let day = 0; day < 300; day++) await users.add(keysFrom(day * 20, 20));
    store.requests.splice(0, Infinity, ...store.requests.filter(({ path }) => path.startsWith("data/")));
    expect((await runsOf(store)).map(({ size }) => size / 20)).toEqual([256, 16, 16, 4, 4, 4]);
    expect(bytesOf(store, "create")).toBeLessThan(6 * users.byteLength);
    expect((await store.list("versions/")).length).toBeLessThan(140);
    await vacuum(new Snapshots(store), { keep: 0 });
    expect(await unusedFiles(store)).toEqual([]);
  });

  test("no merge makes a run past its limit", async () => {
    RUN_LIMITS.mergedKeys = 50;
    const store = memoryStore();
    const users = await open(store);
    for (let day = 0; day < 20; day++) await users.add(keysFrom(day * 10, 10));
    expect(Math.max(...(await runsOf(store)).map(({ size }) => size))).toBe(40);
  });

  test("known values write nothing, and one look-up reads a small part", async () => {
    const store = countingStore(memoryStore());
    const users = await open(store);
    await users.add(keysFrom(0, 5000));
    store.requests.length = 0;
    await users.add(["key-77"]);
    expect(bytesOf(store, "create")).toBe(0);
    expect(bytesOf(store, "read")).toBeLessThan(users.byteLength / 4);
  });

  test("a full dictionary refuses new values and keeps the old", async () => {
    LIMITS.keys = 3;
    const users = await open();
    await users.add(["a", "b"]);
    await expect(users.add(["c", "d"])).rejects.toThrow('"users" holds 2 values, and 2 more would pass the limit');
    expect([...(await users.add(["c", "a"]))]).toEqual([2, 0]);
  });

  test("an export gives each value once while its runs are merged and vacuumed", async () => {
    const store = memoryStore();
    const users = await open(store);
    for (let day = 0; day < 3; day++) await users.add(keysFrom(day * 900, 900));
    const expected = await tableOf(users);
    let day = 3;
    const disturb = async () => {
      if (day < 17) await users.add(keysFrom(day++ * 900, 900));
      await vacuum(new Snapshots(store), { keep: 0 });
    };
    expect(await tableOf(users, disturb)).toEqual(expected);
  });
});

// The fixture is what the release of format 1 wrote for these seeded keys, and is never made again.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Dictionary, memoryStore, PagedDictionary, TriecubeError } from "../../src/index.ts";
import { checksum } from "../../src/kernel/checksum.ts";
import { seeded } from "../support/random.ts";
import { expectedIds, expectSame, keysOf, probesNear, SHAPES, sortedDistinct } from "./keys.ts";

type Old = { shape: string; count: number; bytes: string };
const { dictionaries, saved } = JSON.parse(readFileSync("test/fixtures/dictionaries-1.json", "utf8"));
const keysFor = ({ shape, count }) => sortedDistinct(keysOf(SHAPES[shape], seeded(count), count));

test.each<Old>(dictionaries)("$count keys shaped like $shape become the dictionary that is built today", (old) => {
  const dictionary = Dictionary.fromBytes(Buffer.from(old.bytes, "base64"));
  expectSame(dictionary.decode(), keysFor(old));
  expect(Buffer.from(dictionary.toBytes()).equals(Dictionary.from(keysFor(old)).toBytes())).toBe(true);
});

test("a saved dictionary is loaded, and is paged with and without a cache", async () => {
  const store = memoryStore();
  for (const [path, bytes] of Object.entries<string>(saved.files))
    await store.create(path, [Buffer.from(bytes, "base64")]);
  const keys = keysFor(saved);
  expectSame((await Dictionary.load(store, "old")).decode(), keys);
  const probes = probesNear(keys, seeded(1), 200);
  for (const memory of [0, 1 << 20]) {
    const paged = await PagedDictionary.open(store, "old", { memory });
    expectSame(await paged.encode(probes), expectedIds(keys, probes));
    expect(await paged.at(77)).toBe(keys[77]);
  }
});

test.each<Old>(dictionaries)("forged bytes of $shape are read or refused", (old) => {
  const random = seeded(5);
  let refused = 0;
  for (let round = 0; round < 100; round++) {
    const bytes = Buffer.from(old.bytes, "base64");
    bytes[16 + random.below(random.pick([32, bytes.length - 20]))] = random.pick([0, 255, random.below(256)]);
    bytes.writeUInt32LE(checksum(bytes.subarray(0, -4)), bytes.length - 4);
    try {
      Dictionary.fromBytes(bytes).decodePacked();
    } catch (error) {
      if (!(error instanceof TriecubeError)) throw error;
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(0);
});

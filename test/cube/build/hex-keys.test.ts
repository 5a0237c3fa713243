import { expect, test } from "vitest";
import { packHexKeys, unpackHexKeys } from "../../../src/cube/build/encode-ids/hex-keys.ts";
import {
  chooseRanges,
  mergeSlices,
  sampleList,
  sliceOf,
  sortForList,
} from "../../../src/cube/build/encode-ids/key-list.ts";
import { Scratch } from "../../../src/cube/build/schedule/scratch.ts";
import { decodeStrings, encodeStrings } from "../../../src/kernel/utf8-column.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { seeded } from "../../support/random.ts";

const UUID = "########-####-####-####-############";
const random = seeded(1);
const draw = (pattern) => pattern.replaceAll("#", () => random.below(16).toString(16));
const drawMany = (pattern, count) => Array.from({ length: count }, () => draw(pattern));

test("keys of any pattern come back as they were", () => {
  const drawn = Array.from({ length: 30 }, () =>
    Array.from({ length: random.below(60) }, () => random.pick(["#", "#", "#", "-", "G"])).join(""),
  );
  for (const pattern of [
    UUID,
    "#",
    "é#",
    "#".repeat(64),
    `${"-".repeat(15)}${"#".repeat(17)}`,
    ...drawn.map((own) => `${own}#`),
  ]) {
    const keys = drawMany(pattern, random.pick([1024, 4097]));
    expect(decodeStrings(unpackHexKeys(packHexKeys(encodeStrings(keys)))).join()).toBe(keys.join());
  }
});

test("one key that is unlike the first leaves all unpacked", () => {
  const keys = drawMany("u-####", 5000);
  for (const odd of [
    ["u-12g4"],
    ["u-12A4"],
    ["u-12/4"],
    ["u-12:4"],
    ["u-12`4"],
    ["u_1234"],
    ["u-123"],
    ["u-1234u", "-1234"],
  ]) {
    expect(packHexKeys(encodeStrings([...keys, ...odd]))).toBeUndefined();
  }
});

test.each([
  ["one pattern", [UUID, UUID, UUID]],
  ["an odd count of digits", ["s_###", "s_###"]],
  ["several patterns", ["####", "##-##", "#####"]],
  ["packed and other keys", ["####", "####", `###${"z".repeat(70)}`]],
  ["a single list", [UUID]],
])("ranges of %s merge into the sorted keys", async (_, patterns) => {
  const space = { store: memoryStore(), folder: "scratch" };
  const scratch = new Scratch(async () => space);
  const drawn = patterns.map((pattern) => drawMany(pattern, 3000));
  const sorted = drawn.map((keys) => sortForList(encodeStrings(keys)));
  expect(sorted[0].keys).toHaveProperty("pattern");
  const lists = await Promise.all(
    sorted.map(async ({ keys }) => ({ dictionary: "d", keys: await scratch.save(keys), ...sampleList(keys) })),
  );
  const [all, ofList] = [[], lists.map(() => [])];
  for (const range of chooseRanges(lists, 7)) {
    const places = [...lists.keys()].filter((i) => sliceOf(lists[i], range));
    const { keys, maps } = await mergeSlices(
      scratch,
      places.map((i) => sliceOf(lists[i], range)),
      range,
    );
    const merged = decodeStrings(keys);
    all.push(...merged);
    for (const [i, place] of places.entries())
      ofList[place].push(...(maps ? Array.from(maps[i], (at) => merged[at]) : merged));
  }
  expect(all).toEqual([...new Set(drawn.flat())].sort());
  expect(sorted.map(({ ranks }, i) => Array.from(ranks, (rank) => ofList[i][rank]))).toEqual(drawn);
});

import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { windowUnionSizes } from "../../src/bitmap/window.ts";
import { seeded } from "../support/random.ts";
import { atKey, RoaringBitmap32, SHAPES } from "./shapes.ts";

test.each([
  ["neighbouring", [4, 5, 7]],
  ["distant", [0, 65535]],
])("sliding unions under %s keys agree with roaring-wasm", (_, keys) => {
  const random = seeded(11);
  const shapes = Object.values(SHAPES).filter((shape) => shape !== SHAPES.full);
  const lists = Array.from({ length: 24 }, (_, i) =>
    i % 9 ? keys.flatMap((key) => atKey(key, random.pick(shapes)(random))) : [],
  );
  const bitmaps = lists.map((values) => Bitmap.from(values));
  const peers = lists.map((values) => new RoaringBitmap32(values));
  const rising = () => lists.map(() => random.below(lists.length + 1)).sort((a, b) => a - b);
  const ends = lists.map((_, i) => i + 1);
  const frames = [
    ...[1, 2, 7, 100].map((width) => [ends.map((end) => Math.max(0, end - width)), ends]),
    ...Array.from({ length: 20 }, () => [rising(), rising()]),
    [[], []],
  ];
  for (const [starts, ends] of frames) {
    const expected = starts.map((start, i) => RoaringBitmap32.orMany(peers.slice(start, ends[i])).size);
    expect(windowUnionSizes(bitmaps, starts, ends)).toEqual(expected);
  }
});

test("sliding unions count none and all of the 2^32 values", () => {
  expect(windowUnionSizes([Bitmap.from([])], [0], [1])).toEqual([0]);
  expect(windowUnionSizes([Bitmap.range(0, 2 ** 32), Bitmap.from([1])], [0, 1], [2, 2])).toEqual([2 ** 32, 1]);
});

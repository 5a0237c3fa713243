import roaring from "roaring-wasm";
import { expect } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";

export const { RoaringBitmap32 } = roaring;

const scattered = (random, count, width = 65536) => Array.from({ length: count }, () => random.below(width));
const span = (start, end, step = 1) =>
  Array.from({ length: Math.ceil((end - start) / step) }, (_, i) => start + i * step);
const runs = (random, count, longest) =>
  scattered(random, count).flatMap((start) => span(start, Math.min(65536, start + 1 + random.below(longest))));

/** The low halves of one container, of every kind and on both sides of each threshold. */
export const SHAPES = {
  absent: () => [],
  edges: () => [0, 65535],
  few: (random) => scattered(random, 1 + random.below(12)),
  crowded: (random) => scattered(random, 8 + random.below(60), 300).map((value) => 65535 - 2 * value),
  array: (random) => scattered(random, 20 + random.below(2000)),
  overlapping: (random) => scattered(random, 200 + random.below(1500), 4000).map((value) => 2 * value),
  largestArray: (random) => span(random.below(2), 2 * (4095 + random.below(2)), 2),
  smallestBitset: () => span(0, 2 * 4097, 2),
  bitset: (random) => scattered(random, 5000 + random.below(15000)),
  shortRuns: (random) => runs(random, 1 + random.below(400), 12),
  longRuns: (random) => [...runs(random, 1 + random.below(6), 3000), ...span(65500, 65536)],
  full: () => span(0, 65536),
};

export const atKey = (key, lows) => lows.map((low) => key * 65536 + low);

/** Values in no order and with repeats, under a few keys that two such sets often share. */
export function mixedValues(random) {
  const keys = [0, 1, 2, 700, 32768, 65535].filter(() => random.chance(0.6));
  return keys.flatMap((key) => atKey(key, random.pick(Object.values(SHAPES))(random)));
}

/** 64-bit values in no order, under a few high halves that two such sets often share. */
export function mixedValues64(random) {
  const shapes = [SHAPES.absent, SHAPES.edges, SHAPES.few, SHAPES.crowded, SHAPES.array, SHAPES.shortRuns];
  return [2n ** 32n - 1n, 0n, 1n, 2n ** 31n, 77n].flatMap((high) =>
    atKey(random.pick([0, 65535]), random.pick(shapes)(random)).map((low) => (high << 32n) + BigInt(low)),
  );
}

export const ascending = (values) => Uint32Array.from(new Set(values)).sort();

const sameValues = (a, b) => Buffer.from(a.buffer).equals(Buffer.from(b.buffer, b.byteOffset, b.byteLength));

/** Checks the members, and that both our reader and roaring-wasm's take the bytes. */
export function expectMembers(bitmap, sorted, label = "") {
  expect(bitmap.size, label).toBe(sorted.length);
  expect(sameValues(bitmap.toArray(), sorted), label).toBe(true);
  const bytes = bitmap.toBytes();
  // The reader joins runs that touch, so the same length shows that there were none.
  expect(Bitmap.fromBytes(bytes).byteLength, label).toBe(bytes.length);
  const peer = RoaringBitmap32.deserialize(bytes, "portable");
  expect(sameValues(peer.toUint32Array(), sorted), label).toBe(true);
  peer.dispose();
}

export const failsWith = (code, message) =>
  expect.objectContaining({ name: "TriecubeError", code, message: expect.stringMatching(message) });

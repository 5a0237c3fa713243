import { expect, test } from "vitest";
import { Bitmap, trustedBitmap } from "../../src/bitmap/bitmap.ts";
import { seeded } from "../support/random.ts";
import { ascending, atKey, expectMembers, failsWith, mixedValues, RoaringBitmap32, SHAPES } from "./shapes.ts";

const words = (...u16s) => new Uint8Array(Uint16Array.from(u16s.flat()).buffer);
/** One run container under key 0, from pairs of a start and a length less one. */
const runBytes = (cardinality, runs) =>
  Buffer.concat([words(12347, 0), Uint8Array.of(1), words(0, cardinality - 1, runs.length / 2, runs)]);

test("reads what roaring-wasm writes, with and without runs", () => {
  const random = seeded(7);
  for (let round = 0; round < 20; round++) {
    const values = mixedValues(random);
    const peer = new RoaringBitmap32(values);
    if (round % 2) peer.runOptimize();
    expectMembers(Bitmap.fromBytes(peer.serialize("portable")), ascending(values));
    peer.dispose();
  }
});

test("shares no memory with the bytes that it was given or gave", () => {
  const bytes = Buffer.from(Bitmap.from([1, 2, 3_000_000]).toBytes());
  const bitmap = Bitmap.fromBytes(bytes);
  bytes.fill(0);
  bitmap.toBytes().fill(0);
  expect([...Bitmap.fromBytes(bitmap.toBytes().buffer)]).toEqual([1, 2, 3_000_000]);
});

test("adopts trusted bytes at any alignment", () => {
  const sorted = ascending(mixedValues(seeded(8)));
  const bitmap = trustedBitmap(Buffer.concat([Buffer.of(0), Bitmap.from(sorted).toBytes()]).subarray(1), sorted.length);
  expectMembers(bitmap, sorted);
  expect(bitmap.max()).toBe(sorted.at(-1));
});

test("takes runs that touch, even more than a bitset's worth", () => {
  const singles = Array.from({ length: 65535 }, (_, value) => [value, 0]).flat();
  const touching = Bitmap.fromBytes(runBytes(65535, singles));
  const plain = Bitmap.range(0, 65535);
  const random = seeded(9);
  for (const shape of Object.values(SHAPES)) {
    const other = Bitmap.from([...shape(random), 70_000]);
    for (const name of ["union", "intersection", "difference", "symmetricDifference"]) {
      expectMembers(touching[name](other), plain[name](other).toArray(), name);
      expectMembers(other[name](touching), other[name](plain).toArray(), name);
    }
  }
});

test.each([
  ["no bytes", new Uint8Array(0), /cut short, at byte 0/],
  ["text", Buffer.from("hello, world"), /cookie, at byte 0/],
  ["too many containers", words(12346, 0, 1, 1), /more than 65,536 containers/],
  ["keys out of order", words(12346, 0, 2, 0, 5, 0, 5, 0, 24, 0, 26, 0, 1, 1), /keys are out of order, at byte 12/],
  ["a wrong offset", words(12346, 0, 1, 0, 0, 0, 17, 0, 1), /offset is wrong, at byte 12/],
  ["a repeated value", words(12346, 0, 1, 0, 0, 1, 16, 0, 4, 4), /values are out of order or range, at byte 16/],
  ["a bitset with a wrong count", words(12346, 0, 1, 0, 0, 5000, 16, 0, Array(4096).fill(1)), /count differs/],
  ["runs with a wrong count", runBytes(3, [0, 3]), /count differs/],
  ["no runs", runBytes(1, []), /count differs/],
  ["runs that overlap", runBytes(6, [0, 3, 3, 1]), /out of order/],
  ["a run past the container", runBytes(2, [65535, 1]), /out of order or range/],
  ["trailing bytes", words(12346, 0, 0, 0, 0), /more bytes follow the bitmap, at byte 8/],
])("refuses %s", (_, bytes, message) => {
  expect(() => Bitmap.fromBytes(bytes)).toThrow(failsWith("CORRUPT", message));
});

test("refuses a 64-bit bitmap by name, and an argument that is not bytes", () => {
  const wide = Buffer.concat([words(1, 0, 0, 0, 7, 0), Bitmap.from([1]).toBytes()]);
  expect(() => Bitmap.fromBytes(wide)).toThrow(failsWith("UNSUPPORTED", /64-bit/));
  expect(() => Bitmap.fromBytes("OjAAAA==")).toThrow(failsWith("INVALID_ARGUMENT", /Uint8Array/));
});

test("cut bytes are refused; altered bytes are refused or read as roaring-wasm reads them", () => {
  const random = seeded(10);
  const witness = Bitmap.from([1, 65536, 2 ** 32 - 1]);
  const shapes = [SHAPES.few, SHAPES.crowded, SHAPES.shortRuns, SHAPES.longRuns, SHAPES.smallestBitset];
  const outcomes = { read: 0, refused: 0 };
  for (let round = 0; round < 60; round++) {
    const keys = Array.from({ length: 1 + random.below(5) }, (_, key) => 9 * key);
    const original = Bitmap.from(keys.flatMap((key) => atKey(key, random.pick(shapes)(random)))).toBytes();
    for (let trial = 0; trial < 60; trial++) {
      const place = () => random.below(Math.min(original.length, random.pick([60, Infinity])));
      expect(() => Bitmap.fromBytes(original.subarray(0, place()))).toThrow(failsWith("CORRUPT", /cut short/));
      const bytes = original.slice();
      for (let i = random.below(2); i >= 0; i--) bytes[place()] ^= random.pick([1 << random.below(8), 255]);
      let bitmap: Bitmap;
      try {
        bitmap = Bitmap.fromBytes(bytes);
      } catch (error) {
        expect(error).toEqual(failsWith("CORRUPT", /at byte \d+/));
        outcomes.refused++;
        continue;
      }
      const peer = RoaringBitmap32.deserialize(bytes, "portable");
      expectMembers(bitmap.symmetricDifference(witness).symmetricDifference(witness), peer.toUint32Array());
      peer.dispose();
      outcomes.read++;
    }
  }
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
  expect([...witness.union(Bitmap.from([2]))]).toEqual([1, 2, 65536, 2 ** 32 - 1]);
});

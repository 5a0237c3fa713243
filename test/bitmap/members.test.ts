import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { BitmapBuilder } from "../../src/bitmap/builder.ts";
import { seeded } from "../support/random.ts";
import { ascending, expectMembers, failsWith, mixedValues, RoaringBitmap32 } from "./shapes.ts";

test.each([
  [null],
  [undefined],
  ["abc"],
  ["1"],
  [-1],
  [1.5],
  [2 ** 32],
  [2 ** 32 + 5],
  [Number.NaN],
  [1n],
  [Symbol.iterator],
])("%s is refused as a member", (value) => {
  expect(() => Bitmap.from([7, value])).toThrow(failsWith("INVALID_ARGUMENT", /index 1 .* 0 to 4294967295/));
  expect(() => Bitmap.from(new Set([7, value]))).toThrow(failsWith("INVALID_ARGUMENT", /index 1 /));
  expect(() => new BitmapBuilder().add(value)).toThrow(failsWith("INVALID_ARGUMENT", /0 to 4294967295/));
  expect(Bitmap.from([0, 1, 5, 2 ** 32 - 1]).has(value)).toBe(false);
  expect([...Bitmap.from([3])]).toEqual([3]);
});

test("any iterable or typed array gives members, and nothing else does", () => {
  function* nested() {
    for (const value of [3, 1, 2]) yield Bitmap.from([value, 9]).min();
  }
  const sources = [new Set([2, 1, 3]), nested(), Uint8Array.of(3, 2, 1), Float64Array.of(1, 3, 2), Bitmap.range(1, 4)];
  for (const source of sources) expect([...Bitmap.from(source)]).toEqual([1, 2, 3]);
  for (const source of [undefined, 5, "", { length: 1 }, Int32Array.of(-1), new Array(2)]) {
    expect(() => Bitmap.from(source)).toThrow(failsWith("INVALID_ARGUMENT", /Pass/));
  }
  expect(() => new Bitmap([1])).toThrow(failsWith("INVALID_ARGUMENT", /Bitmap.from/));
});

test.each([1, 4095, 4096, 4097, 65536])("%i values in a container agree with roaring-wasm", (count) => {
  for (const step of count < 65536 ? [1, 3] : [1]) {
    const low = Array.from({ length: count }, (_, i) => i * step);
    const values = [...low, ...low.map((value) => 2 ** 32 - 1 - value)];
    expectMembers(Bitmap.from(values), new RoaringBitmap32(values).toUint32Array());
  }
});

test("values in any order, of any number and spread, are sorted and left unchanged", () => {
  const random = seeded(4);
  for (const count of [2, 47, 48, 49, 300, 20_000]) {
    for (const spread of [3, 200, 60_000, 3_000_000, 2 ** 32]) {
      const base = random.below(2 ** 32 - spread);
      const values = Uint32Array.from({ length: count }, () => base + random.below(spread));
      const before = values.join();
      expectMembers(Bitmap.from(values), ascending(values), `${count} in ${spread}`);
      expect(values.join()).toBe(before);
    }
  }
});

test("has, rank, select, ranges and iteration agree with a sorted array", () => {
  const random = seeded(5);
  for (let round = 0; round < 30; round++) {
    const sorted = ascending(round ? mixedValues(random) : []);
    const bitmap = Bitmap.from(sorted);
    const peer = new RoaringBitmap32(sorted);
    const near = () => ((random.pick(sorted) ?? 0) + random.pick([0, 0, 1, -1, 40, 65536, -65536])) >>> 0;
    const probes = [0, 2 ** 32 - 1, ...Array.from({ length: 200 }, near)];
    expect(probes.map((value) => [bitmap.has(value), bitmap.rank(value)])).toEqual(
      probes.map((value) => [peer.has(value), peer.rank(value)]),
    );
    const places = [0, -1, sorted.length, -sorted.length - 1, ...probes.map(() => random.below(sorted.length))];
    expect(places.map((place) => bitmap.at(place))).toEqual(places.map((place) => sorted.at(place)));
    expect([bitmap.min(), bitmap.max(), bitmap.select(-1)]).toEqual([sorted[0], sorted.at(-1), undefined]);
    expect([...bitmap].join()).toBe(sorted.join());
    for (const [start, end] of [[near(), near()].sort((a, b) => a - b), [0, 2 ** 32], [0, 0], [2 ** 32, 2 ** 32]]) {
      const within = sorted.filter((value) => value >= start && value < end);
      expectMembers(bitmap.slice(start, end), within);
      expect(bitmap.rangeSize(start, end)).toBe(within.length);
    }
    peer.dispose();
  }
});

test("a range holds its start and not its end", () => {
  for (const [start, end] of [
    [5, 5],
    [5, 6],
    [65535, 65537],
    [1, 200_000],
    [2 ** 32 - 3, 2 ** 32],
  ]) {
    expectMembers(
      Bitmap.range(start, end),
      Uint32Array.from({ length: end - start }, (_, i) => start + i),
    );
  }
  for (const [start, end] of [
    [2, 1],
    [-1, 1],
    [0, 2 ** 32 + 1],
    [0.5, 2],
    [1, undefined],
  ]) {
    expect(() => Bitmap.range(start, end)).toThrow(failsWith("INVALID_ARGUMENT", /of a range/));
  }
});

test("a bitmap prints its members", () => {
  expect(JSON.stringify({ ids: Bitmap.from([2, 1]) })).toBe('{"ids":[1,2]}');
  expect(`${Bitmap.range(0, 99)}`).toBe("Bitmap(99) {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, ...}");
});

test("millions of values give the same set one at a time and all at once", () => {
  const random = seeded(6);
  const values = Uint32Array.from({ length: 2_200_000 }, (_, i) => (i % 8 ? random.below(3_000_000) : random.uint32()));
  const builder = new BitmapBuilder();
  for (const value of values) builder.add(value);
  const expected = values.toSorted().filter((value, i, all) => value !== all[i - 1]);
  expectMembers(builder.finish(), expected);
  expectMembers(Bitmap.from(values), expected);
});

test("a builder goes on after a refusal and after finish", () => {
  const builder = new BitmapBuilder();
  expect(builder.finish().size).toBe(0);
  const first = builder.add(9).addRange(2, 4).finish();
  expect(() => builder.addMany([100, -1])).toThrow(failsWith("INVALID_ARGUMENT", /index 1 is -1/));
  expect([...builder.addMany([9, 0]).finish()]).toEqual([0, 2, 3, 9]);
  expect([...first]).toEqual([2, 3, 9]);
});

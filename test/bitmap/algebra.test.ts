import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { seeded } from "../support/random.ts";
import { ascending, atKey, expectMembers, failsWith, mixedValues, RoaringBitmap32, SHAPES } from "./shapes.ts";

const KEEPS = {
  union: (inLeft, inRight) => inLeft || inRight,
  intersection: (inLeft, inRight) => inLeft && inRight,
  difference: (inLeft, inRight) => inLeft && !inRight,
  symmetricDifference: (inLeft, inRight) => inLeft !== inRight,
};

function expectAlgebra(leftValues, rightValues, label) {
  const [left, right] = [new Set(leftValues), new Set(rightValues)];
  const [a, b] = [Bitmap.from(leftValues), Bitmap.from(rightValues)];
  const all = ascending([...left, ...right]);
  const sizes = {};
  for (const [name, keeps] of Object.entries(KEEPS)) {
    const expected = all.filter((value) => keeps(left.has(value), right.has(value)));
    expectMembers(a[name](b), expected, `${label} ${name}`);
    expect(a[`${name}Size`](b), `${label} ${name}Size`).toBe(expected.length);
    sizes[name] = expected.length;
  }
  expect([a.equals(b), a.isSubsetOf(b), a.isSupersetOf(b), a.isDisjointFrom(b)], label).toEqual([
    sizes.symmetricDifference === 0,
    sizes.difference === 0,
    sizes.union === left.size,
    sizes.intersection === 0,
  ]);
}

test.each(Object.keys(SHAPES))("%s with every kind of container agrees with Set", (name) => {
  const random = seeded(name.length);
  for (const [other, shape] of Object.entries(SHAPES)) {
    expectAlgebra(atKey(3, SHAPES[name](random)), atKey(3, shape(random)), other);
  }
});

test("short arrays and runs that collide often agree with Set", () => {
  const random = seeded(1);
  for (let round = 0; round < 1500; round++) {
    const base = random.pick([0, 65536 - 120, 2 ** 32 - 240]);
    const stride = random.pick([1, 2]);
    const values = () =>
      Array.from({ length: random.below(random.pick([20, 300])) }, () => base + stride * random.below(120));
    expectAlgebra(values(), values(), `round ${round}`);
  }
});

test("chains of operations on many keys agree with roaring-wasm", () => {
  const random = seeded(2);
  const peerNames = { union: "or", intersection: "and", difference: "andNot", symmetricDifference: "xor" };
  const pool = Array.from({ length: 16 }, (_, i) => {
    const values = i % 4 ? mixedValues(random) : Array.from({ length: 3000 }, random.uint32);
    return [Bitmap.from(values), new RoaringBitmap32(values)];
  });
  for (let round = 0; round < 400; round++) {
    const [[a, peerA], [b, peerB]] = [random.pick(pool), random.pick(pool)];
    const [name, peerName] = random.pick(Object.entries(peerNames));
    const result = [a[name](b), RoaringBitmap32[peerName](peerA, peerB)];
    expectMembers(result[0], result[1].toUint32Array(), `round ${round}`);
    pool.push(result);
  }
});

const LISTS = {
  mixed: (random) => Array.from({ length: random.below(8) }, () => mixedValues(random)),
  tiny: (random) =>
    Array.from({ length: 2000 }, () => Array.from({ length: random.below(6) }, () => 2 ** 31 + random.below(300_000))),
  spread: (random) =>
    Array.from({ length: 60 }, () => Array.from({ length: 30 }, () => random.below(90) * 2 ** 25 + random.below(50))),
  runs: (random) =>
    Array.from({ length: 3 + random.below(30) }, () => random.pick([SHAPES.shortRuns, SHAPES.longRuns])(random)),
  bitsets: (random) => Array.from({ length: 1 + random.below(10) }, () => SHAPES.bitset(random)),
};

test.each(Object.keys(LISTS))("many-way operations on %s sets agree with Set", (name) => {
  const random = seeded(3);
  for (let round = 0; round < 8; round++) {
    const lists = LISTS[name](random);
    const bitmaps = lists.map((values) => Bitmap.from(values));
    const sets = lists.map((values) => new Set(values));
    const all = ascending(lists.flat());
    const common = all.filter((value) => sets.every((set) => set.has(value)));
    expectMembers(Bitmap.union(bitmaps), all);
    expect(Bitmap.unionSize(bitmaps.values())).toBe(all.length);
    expectMembers(Bitmap.intersection(bitmaps), common);
    expect(Bitmap.intersectionSize(bitmaps)).toBe(common.length);
  }
});

test("no operands give the empty set, and one gives itself", () => {
  const one = Bitmap.from([4, 5]);
  for (const name of ["union", "intersection"]) {
    expect([Bitmap[name]([]).size, Bitmap[`${name}Size`]([])]).toEqual([0, 0]);
    expect([[...Bitmap[name]([one])], Bitmap[`${name}Size`]([one, one, one])]).toEqual([[4, 5], 2]);
  }
});

test("a union of ranges stays as small as ranges are", () => {
  const ranges = [0, 1, 2].map((i) => Bitmap.range(i * 20_000, i * 20_000 + 9000));
  expect(Bitmap.union(ranges).byteLength).toBeLessThan(30);
});

test("the set of all 2^32 values is counted exactly", () => {
  const all = Bitmap.range(0, 2 ** 32);
  const some = Bitmap.from([0, 70_000, 2 ** 32 - 1]);
  expect([all.size, all.rank(2 ** 32 - 1), all.max(), all.intersectionSize(all)]).toEqual([
    2 ** 32,
    2 ** 32,
    2 ** 32 - 1,
    2 ** 32,
  ]);
  expect(all.difference(some).size).toBe(2 ** 32 - 3);
  expect(Bitmap.unionSize([some, all, some])).toBe(2 ** 32);
  expect(Bitmap.fromBytes(all.toBytes()).equals(all)).toBe(true);
});

test("an operand that is no Bitmap is refused", () => {
  const bitmap = Bitmap.from([1]);
  for (const operand of [undefined, null, [1], new Set([1]), 1]) {
    for (const name of ["union", "unionSize", "symmetricDifferenceSize", "equals", "isSupersetOf"]) {
      expect(() => bitmap[name](operand)).toThrow(failsWith("INVALID_ARGUMENT", /Pass a Bitmap/));
    }
    expect(() => Bitmap.union([bitmap, operand])).toThrow(failsWith("INVALID_ARGUMENT", /Pass a Bitmap/));
  }
  expect(() => Bitmap.unionSize(undefined)).toThrow(failsWith("INVALID_ARGUMENT", /list of bitmaps/));
});

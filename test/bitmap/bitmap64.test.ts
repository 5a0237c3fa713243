import { expect, test } from "vitest";
import { Bitmap, Bitmap64 } from "../../src/index.ts";
import { seeded } from "../support/random.ts";
import { failsWith, mixedValues64 } from "./shapes.ts";

const END = 2n ** 64n;
const sorted = (values) => [...BigUint64Array.from(new Set(values)).sort()];
const text = (values) => [...values].join();

test("has every method of Bitmap", () => {
  const names = (kind) => [kind, kind.prototype].flatMap(Reflect.ownKeys).filter((name) => name !== "operands");
  expect(new Set(names(Bitmap64))).toEqual(new Set(names(Bitmap)));
});

test("set algebra agrees with Set", () => {
  const random = seeded(64);
  for (let round = 0; round < 25; round++) {
    const lists = [0, 1, 2].map(() => mixedValues64(random));
    const [[a, b, c], sets] = [lists.map((list) => Bitmap64.from(list)), lists.map((list) => new Set(list))];
    const all = sorted(lists.flat());
    const where = (keep) => all.filter((value) => keep(...sets.map((set) => set.has(value))));
    const operations = {
      union: (x, y) => x || y,
      intersection: (x, y) => x && y,
      difference: (x, y) => x && !y,
      symmetricDifference: (x, y) => x !== y,
    };
    for (const [name, keep] of Object.entries(operations)) {
      const [result, expected] = [a[name](b), where(keep)];
      expect([text(result), result.size, a[`${name}Size`](b)]).toEqual([
        text(expected),
        expected.length,
        expected.length,
      ]);
      expect(text(Bitmap64.fromBytes(result.toBytes()).toArray())).toBe(text(expected));
      expect(result.byteLength).toBe(result.toBytes().length);
    }
    const shared = where((x, y, z) => x && y && z);
    expect([text(Bitmap64.union([a, b, c])), Bitmap64.unionSize([a, b, c])]).toEqual([text(all), all.length]);
    expect([text(Bitmap64.intersection([a, b, c])), Bitmap64.intersectionSize([a, b, c])]).toEqual([
      text(shared),
      shared.length,
    ]);
    const both = a.intersection(b);
    expect([both.isSubsetOf(a), b.isSupersetOf(both), a.difference(b).isDisjointFrom(b)]).toEqual([true, true, true]);
    expect(a.equals(b)).toBe(text(a) === text(b));
  }
});

test("look-ups, ranks and slices agree with a sorted array", () => {
  const random = seeded(65);
  for (let round = 0; round < 10; round++) {
    const values = sorted([...mixedValues64(random), 5n]);
    const bitmap = Bitmap64.from(new BigUint64Array(values).reverse());
    expect([bitmap.min(), bitmap.max(), bitmap.at(-1), bitmap.select(values.length)]).toEqual([
      values[0],
      values.at(-1),
      values.at(-1),
      undefined,
    ]);
    const probes = sorted([
      0n,
      END - 1n,
      2n ** 32n,
      ...[0n, 0n, 1n, 1n].map((step) => BigInt.asUintN(64, random.pick(values) + step)),
    ]);
    for (const [i, probe] of probes.entries()) {
      const rank = values.filter((value) => value <= probe).length;
      expect([bitmap.has(probe), bitmap.rank(probe), bitmap.select(rank)]).toEqual([
        values.includes(probe),
        rank,
        values[rank],
      ]);
      const inside = values.filter((value) => value >= probe && value < (probes[i + 2] ?? END));
      expect([text(bitmap.slice(probe, probes[i + 2])), bitmap.rangeSize(probe, probes[i + 2])]).toEqual([
        text(inside),
        inside.length,
      ]);
    }
  }
});

test("ranges cross buckets and reach the end", () => {
  const long = Bitmap64.range(2n ** 32n - 2n, 2n ** 35n + 3n);
  expect([long.size, long.min(), long.max()]).toEqual([2 ** 35 - 2 ** 32 + 5, 2n ** 32n - 2n, 2n ** 35n + 2n]);
  expect(JSON.stringify(Bitmap64.range(END - 2n, END))).toBe('["18446744073709551614","18446744073709551615"]');
  expect(String(Bitmap64.range(END, END))).toBe("Bitmap64(0) {}");
  expect(() => Bitmap64.range(0n, END)).toThrow(failsWith("LIMIT", /2 \*\* 42/));
});

test("refuses what is no member, no operand or no whole bitmap", () => {
  for (const value of [1, -1n, END, "1"]) {
    expect(() => Bitmap64.from([0n, value])).toThrow(failsWith("INVALID_ARGUMENT", /index 1/));
    expect(Bitmap64.from([1n]).has(value)).toBe(false);
  }
  expect(() => Bitmap64.from([]).union(Bitmap.from([]))).toThrow(failsWith("INVALID_ARGUMENT", /a Bitmap64/));
  const bytes = Bitmap64.from([1n, 2n ** 40n]).toBytes();
  const damaged = [bytes.with(8, 255).with(9, 255), Buffer.concat([bytes, bytes]), Bitmap.from([1]).toBytes()];
  for (const wrong of [...damaged, ...Array.from(bytes, (_, length) => bytes.subarray(0, length))]) {
    expect(() => Bitmap64.fromBytes(wrong)).toThrow(failsWith("CORRUPT", /64-bit bitmap: .* at byte \d+/));
  }
});

import { expect, test } from "vitest";
import { CellScope } from "../../../src/cube/cells/cell-scope.ts";
import { cubeModule } from "../../../src/kernel/generated/cube.ts";
import { queryModule } from "../../../src/kernel/generated/query.ts";
import { seeded } from "../../support/random.ts";

const inKernel = (task) => new CellScope(cubeModule.recent).briefly(task);
const LENGTHS = [1, 3, 16, 17, 1023, 1024, 1025, 5000, 16_384];

function throughStream(values) {
  return inKernel((scope) => {
    const [stream, out] = [scope.allocate(5 * values.length + 256), scope.allocate(4 * values.length)];
    const end = scope.wasm.encodeStream(scope.put(values), values.length, stream);
    expect(scope.wasm.decodeStream(stream, values.length, out)).toBe(end);
    return {
      bytes: scope.kernel.u8(stream, end - stream).slice(),
      values: scope.kernel.u32(out, values.length).slice(),
      bits: (8 * (end - stream)) / values.length,
    };
  });
}

function pickFromStream(bytes, count, rows) {
  const kernel = queryModule.recent;
  return kernel.scoped((scope) => {
    const out = scope.allocate(rows.byteLength);
    kernel.exports.decodeStreamAt(scope.put(bytes), count, scope.put(rows), rows.length, out);
    return kernel.u32(out, rows.length).slice();
  });
}

const SHAPES = {
  any: (next) => next(),
  sparse: (next, random) => (random.chance(0.1) ? next() : 0),
  runs: (next, random, before) => (random.chance(0.2) ? next() : before),
  rising: (next, _, before) => before + (next() % 7),
  "rising in runs": (next, random, before) => before + (random.chance(0.2) ? next() : 0),
};

test.each(Object.keys(SHAPES))("a stream gives back %s values of every width", (name) => {
  const random = seeded(name.length);
  for (let width = 0; width <= 32; width++) {
    const base = random.pick([0, 1, 2 ** 32 - 2 ** width]);
    const next = () => base + Math.floor((random.below(2 ** 16) * 2 ** 16 + random.below(2 ** 16)) / 2 ** (32 - width));
    const values = new Uint32Array(random.pick(LENGTHS));
    for (let i = 0; i < values.length; i++) values[i] = SHAPES[name](next, random, values[i - 1] ?? 5);
    expect(throughStream(values).values.join()).toBe(values.join());
    const share = random.pick([0.001, 0.03, 0.3]);
    const rows = Uint32Array.from(values.keys()).filter(() => random.chance(share));
    expect(pickFromStream(throughStream(values).bytes, values.length, rows).join()).toBe(
      rows.map((row) => values[row]).join(),
    );
  }
});

test("runs, gaps and rising values take few bits", () => {
  const random = seeded(1);
  const bitsOf = (name) => {
    const values = new Uint32Array(16_384);
    for (let i = 0; i < values.length; i++)
      values[i] = SHAPES[name](() => random.below(2 ** 20), random, values[i - 1] ?? 0);
    return throughStream(values).bits;
  };
  expect(bitsOf("any")).toBeLessThan(20.1);
  expect(bitsOf("sparse")).toBeLessThan(3.3);
  expect(bitsOf("runs")).toBeLessThan(5.3);
  expect(bitsOf("rising")).toBeLessThan(3.1);
});

const NUMBERS = {
  seconds: (random) => 1_767_225_600_000_000n + 1_000_000n * BigInt(random.below(86_400)),
  microseconds: (random) => -BigInt(random.below(2 ** 20)) * 82_397n - BigInt(random.below(7)),
  extremes: (random) => random.pick([-(2n ** 63n), 2n ** 63n - 1n, 0n, -1n]),
  "a huge factor": (random) => BigInt(random.below(100) - 50) * 3n ** 30n,
  prices: (random) => (random.below(100_000) - 500) / 100,
  doubles: (random) => random.pick([-0, Number.NaN, Infinity, 1e300, 5e-324, 0.1 + 0.2, 1.5]),
};

test.each(Object.keys(NUMBERS))("a page of numbers gives back every bit of %s", (name) => {
  const random = seeded(name.length);
  const doubles = typeof NUMBERS[name](random) === "number";
  for (const length of LENGTHS) {
    const share = random.pick([1, 0.9, 0.05, 0]);
    const present = Uint8Array.from({ length }, () => Number(random.chance(share)));
    const numbers = (doubles ? Float64Array : BigInt64Array).from({ length }, (_, i) =>
      present[i] ? NUMBERS[name](random) : doubles ? 0 : 0n,
    );
    const decoded = inKernel((scope) => {
      const [marks, scratch, page, out] = [
        scope.put(present),
        ...[16, 10, 8].map((bytes) => scope.allocate(bytes * length + 512)),
      ];
      scope.wasm.encodeNumberPage(scope.put(numbers), marks, length, doubles, scratch, scope.allocate(16), page);
      scope.wasm.decodeNumberPage(page, marks, length, scratch, out);
      return scope.kernel.i64(out, length).join();
    });
    expect(decoded).toBe(new BigInt64Array(numbers.buffer).join());
  }
});

test("text by position gives back any bytes, in values of one length and of many", () => {
  const random = seeded(5);
  for (let round = 0; round < 60; round++) {
    const alphabet = Array.from({ length: random.pick([1, 2, 17, 300]) }, () => random.below(256));
    const [count, least, spread] = [random.pick(LENGTHS.slice(0, -1)), random.below(14), random.pick([1, 1, 2, 9])];
    const offsets = new Uint32Array(count + 1);
    for (let i = 0; i < count; i++) offsets[i + 1] = offsets[i] + least + random.below(spread);
    const text = Uint8Array.from({ length: offsets[count] }, () => random.pick(alphabet));
    const decoded = inKernel((scope) => {
      const room = 40 * count + 4096;
      const [scratch, page, newOffsets, newText] = [8 * count + 64, room, 4 * count + 4, text.length].map((bytes) =>
        scope.allocate(bytes),
      );
      scope.wasm.encodeCharacters(scope.put(text), scope.put(offsets), count, scratch, page, page + room);
      scope.wasm.decodeCharacters(page, count, scratch, newOffsets, newText);
      return [scope.kernel.u32(newOffsets, count + 1).join(), scope.kernel.u8(newText, text.length).join()];
    });
    expect(decoded).toEqual([offsets.join(), text.join()]);
  }
});

import { describe, expect, it } from "vitest";
import { cutSegments, rowsOf } from "../../../src/cube/build/assemble/cut-segments.ts";
import { chooseRanges, readSlice, sampleList, sliceOf } from "../../../src/cube/build/encode-ids/key-list.ts";
import { Scratch } from "../../../src/cube/build/schedule/scratch.ts";
import { windowOf } from "../../../src/cube/segment/windows.ts";
import { decodeStrings, encodeStrings } from "../../../src/kernel/utf8-column.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { seeded } from "../../support/random.ts";

describe("cutting segments", () => {
  it("puts every row in one segment, within the capacity", () => {
    const random = seeded(1);
    for (let round = 0; round < 200; round++) {
      const batches = Array.from({ length: 1 + random.below(5) }, () =>
        [null, ...Array.from({ length: 70 }, (_, day) => day - 20)]
          .filter(() => random.chance(0.4))
          .map((day) => [day, 1 + random.below(random.chance(0.05) ? 300 : 10)]),
      );
      const capacity = 1 + random.below(400);
      const segments = cutSegments(batches, capacity).map(({ runs }) => runs);
      expect(Math.max(...segments.map(rowsOf))).toBeLessThanOrEqual(capacity);
      const reached = batches.map(() => 0);
      for (const { batch, start, end } of segments.flat()) {
        expect(start).toBe(reached[batch]);
        reached[batch] = end;
      }
      expect(reached).toEqual(batches.map((days) => days.reduce((sum, [, rows]) => sum + rows, 0)));
    }
  });

  it.each([
    [1000, 1000],
    [30, 28],
    [27, 7],
  ])("with room for %i days cuts only at windows of %i", (capacity, length) => {
    const days = Array.from({ length: 100 }, (_, i) => [20_000 + i, 1]);
    const segments = cutSegments([days], capacity).map(({ runs }) => runs);
    expect(segments.length === 1).toBe(capacity >= days.length);
    for (const [{ start }] of segments.slice(1)) {
      expect(windowOf(days[start][0], length)).toBe(windowOf(days[start - 1][0], length) + 1);
    }
  });
});

describe.each([
  ["one hot value", (random) => (random.chance(0.9) ? "hot" : `${random.uint32()}`)],
  ["a long shared prefix", (random) => `https://example.com/${"a/".repeat(100)}${random.below(1e6)}`],
  ["ids that grow with time", (random, list) => `${1e6 + list * 2000 + random.below(4000)}`],
])("keys with %s", (_, draw) => {
  it("fall into parts within 1.5 times their mean, each key into one", async () => {
    const random = seeded(2);
    const scratch = new Scratch(async () => space);
    const space = { store: memoryStore(), folder: "scratch" };
    const sorted = Array.from({ length: 12 }, (_, list) =>
      [...new Set(Array.from({ length: 6000 }, () => draw(random, list)))].sort(),
    );
    const lists = await Promise.all(
      sorted
        .map(encodeStrings)
        .map(async (keys) => ({ dictionary: "d", keys: await scratch.save(keys), ...sampleList(keys) })),
    );
    const found = lists.map(() => []);
    const sizes = [];
    for (const range of chooseRanges(lists, 10)) {
      const before = found.flat().length;
      for (const [i, list] of lists.entries()) {
        const slice = sliceOf(list, range);
        if (slice) found[i].push(...decodeStrings(await readSlice(scratch, slice, range)));
      }
      sizes.push(found.flat().length - before);
    }
    expect(found).toEqual(sorted);
    expect(Math.max(...sizes)).toBeLessThan((1.5 * sorted.flat().length) / 10);
  });
});

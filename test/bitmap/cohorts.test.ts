import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { countCohorts } from "../../src/bitmap/cohorts.ts";
import { seeded } from "../support/random.ts";
import { atKey, RoaringBitmap32, SHAPES } from "./shapes.ts";

test.each([
  ["few periods of any shape", 8, (random) => random.pick(Object.values(SHAPES))(random)],
  ["many thin periods", 60, (random) => Array.from({ length: random.below(200) }, () => random.below(900))],
])("cohorts over %s agree with roaring-wasm", (_, count, lowHalves) => {
  const random = seeded(5);
  for (let round = 0; round < 12; round++) {
    const [firstOnly, sameSets] = [round % 3 > 0, round % 2 > 0];
    const draw = () => [3, 4, 900].flatMap((key) => (random.below(5) ? atKey(key, lowHalves(random)) : []));
    const lists = Array.from({ length: count }, (_, i) => {
      const started = draw();
      return {
        started,
        active: sameSets ? started : draw(),
        width: round < 6 ? count - i : random.below(count - i + 1),
      };
    });
    const actives = lists.map(({ active }) => new RoaringBitmap32(active));
    const seen = new RoaringBitmap32();
    const expected = lists.map(({ started, width }, i) => {
      const members = new RoaringBitmap32(started).andNotInPlace(seen);
      if (firstOnly) seen.orInPlace(members);
      return [members.size, ...actives.slice(i, i + width).map((active) => members.andCardinality(active))];
    });
    const periods = lists.map(({ started, active, width }) => {
      const starters = Bitmap.from(started);
      return { started: starters, active: sameSets ? starters : Bitmap.from(active), width };
    });
    expect(countCohorts(periods, firstOnly)).toEqual(expected);
  }
});

test("cohorts count none and all of the 2^32 values", () => {
  const [none, all] = [Bitmap.from([]), Bitmap.range(0, 2 ** 32)];
  expect(countCohorts([{ started: none, active: none, width: 1 }], true)).toEqual([[0, 0]]);
  expect(countCohorts([{ started: all, active: all, width: 1 }], true)).toEqual([[2 ** 32, 2 ** 32]]);
});

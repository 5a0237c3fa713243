import { test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { cutBitmap } from "../../src/bitmap/cut.ts";
import { seeded } from "../support/random.ts";
import { ascending, atKey, expectMembers, SHAPES } from "./shapes.ts";

test("a cut has the members of its range", () => {
  const random = seeded(5);
  const shapes = Object.values(SHAPES).filter((shape) => shape !== SHAPES.full);
  for (const keys of [[], [3], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], [0, 2, 5, 6, 9, 65535]]) {
    const values = ascending(keys.flatMap((key) => atKey(key, random.pick(shapes)(random))));
    const bitmap = Bitmap.from(values);
    const bound = () => random.pick([0, 2 ** 32, 65536 * random.below(13), random.below(65536 * 13)]);
    for (let i = 0; i < 25; i++) {
      const [start, end] = [Math.min(bound(), 2 ** 32 - 1), bound()].sort((a, b) => a - b);
      const expected = values.filter((value) => value >= start && value < end);
      expectMembers(cutBitmap(bitmap, start, end), expected, `${keys}: ${start} to ${end}`);
    }
  }
});

import { expect, test } from "vitest";
import { Bitmap } from "../../../src/bitmap/bitmap.ts";
import { Checkpoint } from "../../../src/runtime/checkpoint.ts";
import { countSets } from "../../../src/sql/execute/cube/count-sets.ts";
import { seeded } from "../../support/random.ts";

test.each([0, 1, 2, 7, 16, 45])("the counts of ids in %i sets are those of a plain tally", async (count) => {
  const random = seeded(count);
  const ids = Array.from({ length: 500 }, (_, i) => i * 997);
  const sets = Array.from({ length: count }, () => ids.filter((_, i) => random.chance(i / 499)));
  const parts = await countSets(
    sets.map((set) => Bitmap.from(set)),
    [Bitmap.from(ids)],
    new Checkpoint(),
  );
  const found = parts.flatMap((part) => Array.from(part.ids, (id) => [id, part.count])).sort((a, b) => a[0] - b[0]);
  expect(found).toEqual(ids.map((id) => [id, sets.filter((set) => set.includes(id)).length]));
  expect(new Set(parts.map((part) => part.count)).size).toBe(parts.length);
});

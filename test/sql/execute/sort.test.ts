import { describe, expect, test } from "vitest";
import { seeded } from "../../support/random.ts";
import { BUDGETS, COLUMNS, orderOf, randomKey, randomRows, run, table, text } from "./support.ts";

describe.each(Object.entries(BUDGETS))("a sort %s", (_, budget) => {
  test("agrees with a stable sort, with and without a limit", async () => {
    for (let seed = 0; seed < 50; seed++) {
      const random = seeded(seed);
      const rows = randomRows(random, seed === 0 ? 40_000 : random.pick([0, 1, 30, 2000]));
      const names = Array.from({ length: 1 + random.below(3) }, () => random.pick(Object.keys(COLUMNS)));
      const keys = names.map((name) => randomKey(random, name));
      const limit = seed === 0 ? undefined : random.pick([undefined, undefined, 0, 1, 17, 900]);
      const input = table(rows, ["row", "url", ...names], seed);
      const expected = rows.toSorted(orderOf(keys)).slice(0, limit);
      const found = await run({ kind: "sort", input, keys, limit }, budget());
      expect(text(found), `seed ${seed}`).toBe(text(expected.map((row) => input.names.map((name) => row[name]))));
    }
  });
});

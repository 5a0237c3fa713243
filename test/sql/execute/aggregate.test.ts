import { describe, expect, test } from "vitest";
import { column } from "../../../src/expression/tree.ts";
import { seeded } from "../../support/random.ts";
import {
  BUDGETS,
  COLUMNS,
  expectSameRows,
  groupsOf,
  orderOf,
  randomCall,
  randomKey,
  randomRows,
  ref,
  run,
  table,
  typeOf,
} from "./support.ts";

const NAMES = Object.keys(COLUMNS);
const keysOf = (names) => names.map((name, i) => ({ name: `key ${i}`, expression: ref(name) }));

describe.each(Object.entries(BUDGETS))("aggregates %s", (_, budget) => {
  test("agree with plain loops, for any keys and calls", async () => {
    for (let seed = 0; seed < 60; seed++) {
      const random = seeded(seed);
      const rows = randomRows(random, random.pick([0, 1, 40, 700, 2500]));
      const names = Array.from({ length: random.below(4) }, () => random.pick(NAMES));
      const calls = [0, 1, 2].map((i) => randomCall(random, `call ${i}`));
      const groups = names.length > 0 ? groupsOf(rows, names) : [rows];
      const expected = groups.map((group) => [
        ...names.map((name) => group[0][name]),
        ...calls.map(({ of }) => of(group)),
      ]);
      const input = table(rows, [...names, "flag", ...calls.map(({ args }) => args[0].name)], seed);
      expectSameRows(
        await run({ kind: "aggregate", input, keys: keysOf(names), calls }, budget()),
        expected,
        `seed ${seed}`,
      );
    }
  });

  test("count a row as often as its weight says", async () => {
    for (let seed = 0; seed < 20; seed++) {
      const random = seeded(seed);
      const rows = randomRows(random, 300).map((row) => ({ ...row, r_small: random.pick([null, 1, 2, 5]) }));
      const calls = [0, 1, 2].map((i) => randomCall(random, `call ${i}`));
      const repeated = rows.flatMap((row) => new Array(row.r_small ?? 1).fill(row));
      const expected = groupsOf(repeated, ["word"]).map((group) => [
        group[0].word,
        ...calls.map(({ of }) => of(group)),
      ]);
      const input = table(rows, [...NAMES, "r_small"], seed);
      const plan = { kind: "aggregate", input, keys: keysOf(["word"]), calls, weight: ref("r_small") };
      expectSameRows(await run(plan, budget()), expected, `seed ${seed}`);
    }
  });

  test("follow the order of first, string_agg and array_agg, and make bitmaps", async () => {
    for (let seed = 0; seed < 15; seed++) {
      const random = seeded(seed);
      const rows = randomRows(random, 800);
      const [key, value] = [random.pick(["id", "small", "word"]), random.pick(NAMES)];
      const order = [randomKey(random, random.pick(NAMES)), randomKey(random, "row")];
      const calls = [
        { name: "a", type: typeOf(value), function: { kind: "first" }, args: [ref(value)], order },
        {
          name: "b",
          type: { kind: "array", element: typeOf(value) },
          function: { kind: "array_agg" },
          args: [ref(value)],
          order,
        },
        { name: "c", type: typeOf("url"), function: { kind: "string_agg" }, args: [ref("url"), ref("word")], order },
        { name: "d", type: { kind: "bitmap" }, function: { kind: "bitmap_agg" }, args: [ref("id")] },
      ];
      const expected = groupsOf(rows.toSorted(orderOf(order)), [key]).map((group) => [
        group[0][key],
        group[0][value],
        group.map((row) => row[value]),
        group
          .filter(({ url }) => url !== null)
          .map(({ url, word }, i) => (i > 0 ? (word ?? "") : "") + url)
          .join("") || null,
        [...new Set(group.flatMap(({ id }) => id ?? []))].sort((a, b) => a - b),
      ]);
      const plan = { kind: "aggregate", input: table(rows, NAMES, seed), keys: keysOf([key]), calls };
      expectSameRows(await run(plan, budget()), expected, `seed ${seed}`);
    }
  });
});

/** Tries every chain of different rows. */
function longestChain(rows, window, strictly, chain = []) {
  const fits = (row) =>
    !chain.includes(row) &&
    row.steps[chain.length] &&
    (chain.length === 0 || (row.time - chain.at(-1).time >= Number(strictly) && row.time - chain[0].time <= window));
  return Math.max(
    chain.length,
    ...rows.filter(fits).map((row) => longestChain(rows, window, strictly, [...chain, row])),
  );
}

test.each([false, true])("window_funnel takes a row for each step, with strict increase %s", async (strictIncrease) => {
  const random = seeded(1);
  const rows = Array.from({ length: 5000 }, () => ({
    user: random.below(800),
    time: random.below(6),
    steps: [0, 1, 2, 3].map(() => random.pick([true, true, false, false, null])),
  }));
  const columns = ["user", "time", "a", "b", "c", "d"].map((name, i) =>
    column(name, { kind: i < 2 ? "integer" : "boolean" }),
  );
  const input = { kind: "values", columns, rows: rows.map(({ user, time, steps }) => [user, time, ...steps]) };
  const call = {
    name: "level",
    type: { kind: "integer" },
    function: { kind: "window_funnel", window: 3, strictIncrease },
    args: columns.slice(1),
  };
  const plan = { kind: "aggregate", input, keys: [{ name: "key", expression: columns[0] }], calls: [call] };
  const expected = groupsOf(rows, ["user"]).map((group) => [group[0].user, longestChain(group, 3, strictIncrease)]);
  expect(new Set(expected.map(([, level]) => level)).size).toBe(5);
  expectSameRows(await run(plan, BUDGETS["in memory"]()), expected);
});

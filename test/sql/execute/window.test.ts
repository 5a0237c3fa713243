import { describe, test } from "vitest";
import { constant } from "../../../src/expression/tree.ts";
import { reachOf } from "../../../src/sql/execute/window/chunks.ts";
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
const [INTEGER, DOUBLE] = [{ kind: "integer" }, { kind: "double" }];

/** Each gives its type, its arguments, and its result from where a row stands. */
const FUNCTIONS = {
  row_number: () => [INTEGER, [], ({ at }) => at + 1],
  rank: () => [INTEGER, [], ({ peerOf, at }) => peerOf.indexOf(peerOf[at]) + 1],
  dense_rank: () => [INTEGER, [], ({ peerOf, at }) => peerOf[at] + 1],
  percent_rank: () => [DOUBLE, [], ({ peerOf, at }) => peerOf.indexOf(peerOf[at]) / Math.max(1, peerOf.length - 1)],
  cume_dist: () => [DOUBLE, [], ({ peerOf, at }) => (peerOf.lastIndexOf(peerOf[at]) + 1) / peerOf.length],
  ntile: () => [INTEGER, [constant(4, INTEGER)], ({ rows, at }) => rows.map((_, i) => 1 + (i % 4)).sort()[at]],
  lag: (name) => [typeOf(name), [ref(name)], ({ rows, at }) => rows[at - 1]?.[name] ?? null],
  lead: (name) => [
    typeOf(name),
    [ref(name), ref("small"), ref(name)],
    ({ rows, at }) => (rows[at].small === null ? null : (rows[at + rows[at].small] ?? rows[at])[name]),
  ],
  first_value: (name) => [typeOf(name), [ref(name)], ({ frame }) => frame[0]?.[name] ?? null],
  last_value: (name) => [typeOf(name), [ref(name)], ({ frame }) => frame.at(-1)?.[name] ?? null],
  nth_value: (name) => [typeOf(name), [ref(name), constant(3, INTEGER)], ({ frame }) => frame[2]?.[name] ?? null],
};

function randomWindowCall(random, name) {
  const unit = random.pick(["rows", "peers"]);
  const frame = [random.pick([-Infinity, -Infinity, -2, 0, 1]), random.pick([Infinity, 3, 0, 0, -1])].map((offset) => ({
    unit,
    offset,
  }));
  if (random.below(2) === 0) {
    const call = randomCall(random, name);
    return { ...call, frame, at: (standing) => call.of(standing.frame) };
  }
  const kind = random.pick(Object.keys(FUNCTIONS));
  const [type, args, at] = FUNCTIONS[kind](random.pick(NAMES));
  return { name, type, function: { kind }, args, frame, at };
}

function resultsOf(rows, order, calls) {
  let peer = 0;
  const peerOf = rows.map((row, at) => (at > 0 && order(rows[at - 1], row) !== 0 ? ++peer : peer));
  return rows.map((row, at) => [
    row.row,
    ...calls.map((call) => {
      const [start, end] = call.frame;
      const distance = (other) => (start.unit === "rows" ? other - at : peerOf[other] - peerOf[at]);
      const frame = rows.filter((_, other) => distance(other) >= start.offset && distance(other) <= end.offset);
      return call.at({ rows, at, peerOf, frame });
    }),
  ]);
}

describe.each(Object.entries(BUDGETS))("a window %s", (_, budget) => {
  test("agrees with plain loops", async () => {
    for (let seed = 0; seed < 100; seed++) {
      const random = seeded(seed);
      const rows = randomRows(random, random.pick([0, 1, 50, 130]));
      const [names, sorts] = [0, 1].map(() => Array.from({ length: random.below(3) }, () => random.pick(NAMES)));
      const order = sorts.map((name) => randomKey(random, name));
      // Every other window has only calls that can be taken in chunks.
      const all = Array.from({ length: 40 }, (_, i) => randomWindowCall(random, `call ${i}`));
      const calls = all.filter((call) => seed % 2 === 0 || reachOf(call)).slice(0, 3 + 3 * (seed % 2));
      const input = { kind: "window", input: table(rows, NAMES, seed), partition: names.map(ref), order, calls };
      const outputs = [ref("row"), ...calls].map(({ name, type }) => ({
        name,
        expression: { kind: "column", name, type },
      }));
      const expected = groupsOf(rows.toSorted(orderOf(order)), names).flatMap((group) =>
        resultsOf(group, orderOf(order), calls),
      );
      expectSameRows(await run({ kind: "project", input, outputs }, budget()), expected, `seed ${seed}`);
    }
  });
});

test("a window in many chunks gives what it does in memory", async () => {
  for (let seed = 0; seed < 8; seed++) {
    const random = seeded(seed);
    // The first rows have one partition, which is all that the operator has seen when it runs out of memory.
    const rows = randomRows(random, 4000).map((row, i) => ({ ...row, small: i < 2000 ? 0 : row.small }));
    const all = Array.from({ length: 60 }, (_, i) => randomWindowCall(random, `call ${i}`));
    const calls = all.filter((call) => reachOf(call)).slice(0, 12);
    const order = [randomKey(random, random.pick(["id", "day", "url"]))];
    const plan = { kind: "window", input: table(rows, NAMES, seed), partition: [ref("small")], order, calls };
    expectSameRows(
      await run(plan, BUDGETS["with spill files"]()),
      await run(plan, BUDGETS["in memory"]()),
      `seed ${seed}`,
    );
  }
});

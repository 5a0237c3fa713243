import { describe, test } from "vitest";
import { seeded } from "../../support/random.ts";
import { BUDGETS, COLUMNS, expectSameRows, randomRows, ref, run, table, text } from "./support.ts";

const NAMES = Object.keys(COLUMNS);
const TYPES = ["inner", "left", "right", "full", "semi", "anti", "mark", "mark"];

function joined({ type, keys, condition, membership }, lefts, rights) {
  const same = (a, b) => a === b || text(a) === text(b);
  const pairs = (left, right) =>
    (!condition || right.r_flag) &&
    keys.every(
      ({ left: { name }, nullsEqual }) => (nullsEqual || left[name] !== null) && same(left[name], right[`r_${name}`]),
    );
  const matchedRights = new Set();
  const rows = lefts.flatMap((left) => {
    const found = rights.filter((right) => pairs(left, right));
    for (const right of found) matchedRights.add(right);
    if (membership) {
      const [value, members] = [left[membership.left.name], found.map((right) => right[membership.right.name])];
      if (value !== null && members.some((member) => same(member, value))) return [[left.row, true]];
      return [[left.row, members.length > 0 && (value === null || members.includes(null)) ? null : false]];
    }
    if (type === "mark") return [[left.row, found.length > 0]];
    if (type === "semi" || type === "anti") return found.length > 0 === (type === "semi") ? [[left.row]] : [];
    if (found.length === 0 && (type === "left" || type === "full")) return [[left.row, null, null]];
    return found.map((right) => [left.row, right.r_row, right.r_word]);
  });
  const alone = type === "right" || type === "full" ? rights.filter((right) => !matchedRights.has(right)) : [];
  return [...rows, ...alone.map((right) => [null, right.r_row, right.r_word])];
}

describe.each(Object.entries(BUDGETS))("a join %s", (_, budget) => {
  test("agrees with nested loops", async () => {
    for (let seed = 0; seed < 96; seed++) {
      const random = seeded(seed);
      const [lefts, rights] = ["", "r_"].map((prefix) => randomRows(random, random.pick([0, 1, 60, 150, 150]), prefix));
      const names = Array.from({ length: random.pick([0, 0, 1, 1, 1, 2]) }, () => random.pick(["row", ...NAMES]));
      const sides = (name) => ({ left: ref(name), right: ref(`r_${name}`) });
      const member = random.pick(NAMES);
      const used = ["row", "word", "flag", member, ...names];
      const join = {
        kind: "join",
        type: TYPES[seed % 8],
        left: table(lefts, used, seed),
        right: table(
          rights,
          used.map((name) => `r_${name}`),
          seed + 1,
        ),
        keys: names.map((name) => ({ ...sides(name), nullsEqual: random.below(3) === 0 })),
        condition: random.below(3) === 0 ? ref("r_flag") : undefined,
        mark: "marked",
        membership: seed % 8 === 7 ? sides(member) : undefined,
      };
      const extra =
        seed % 8 < 4 ? [ref("r_row"), ref("r_word")] : seed % 8 < 6 ? [] : [{ ...ref("flag"), name: "marked" }];
      const outputs = [ref("row"), ...extra].map((expression) => ({ name: expression.name, expression }));
      expectSameRows(
        await run({ kind: "project", input: join, outputs }, budget()),
        joined(join, lefts, rights),
        `seed ${seed}`,
      );
    }
  });
});

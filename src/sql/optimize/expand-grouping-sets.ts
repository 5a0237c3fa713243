// ROLLUP, CUBE and GROUPING SETS are a union of plain groupings, each of which finds its own best cuboid.
import { constant, INTEGER } from "../../expression/tree.ts";
import type { Query, Union } from "../logical/plan.ts";
import { rewriteUp } from "../logical/traverse.ts";

export function expandGroupingSets(query: Query): Query {
  return rewriteUp(query, (node) => {
    if (node.kind !== "groupingSets") return undefined;
    const { input, keys, calls, sets, groupings } = node;
    const branches = sets.map((set): Union["branches"][0] => ({
      input: { kind: "aggregate", input, keys: set.map((index) => keys[index]), calls },
      expressions: [
        ...keys.map(({ slot }, index) => (set.includes(index) ? slot : constant(null, slot.type))),
        ...calls.map(({ slot }) => slot),
        ...groupings.map((one) =>
          constant(
            one.keys.reduce((bits, key) => bits * 2 + Number(!set.includes(key)), 0),
            INTEGER,
          ),
        ),
      ],
    }));
    return { plan: { kind: "union", slots: [...keys, ...calls, ...groupings].map(({ slot }) => slot), branches } };
  });
}

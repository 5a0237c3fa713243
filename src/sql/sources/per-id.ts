// GROUP BY and DISTINCT on a distinct column, as bundles.
import { type Column, columnsOf, type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import { onlyIf } from "../compose.ts";
import type { Planner } from "../planner.ts";
import type { AggregateCall } from "../rows/aggregates.ts";
import { oncePerId, setsOf, withSets } from "../rows/bundles.ts";
import { rowOrder, type SortKey } from "../rows/sort.ts";
import { type Bundles, type Demand, demandOf, type GroupKey, type Source, usesValueOf, widened } from "./source.ts";

/** One row for each combination of `keys`, of which one is an id: the row that is first in `order`. */
export function bundleDistinct(
  planner: Planner,
  input: Source,
  keys: Expression[],
  demand: Demand,
  order: SortKey[] = [],
): Bundles | undefined {
  const id = keys.find((key) => planner.idColumnOf(key)) as Column | undefined;
  const others = keys.filter((key) => key !== id);
  const sortedBy = order.map((key) => key.expression);
  const bundles = id && input.bundle?.({ ...widened(demand, [...others, ...sortedBy]), copies: 1 }, id);
  if (!bundles) return undefined;
  const { evaluator } = planner;
  return {
    members: [id],
    async step() {
      const frame = await bundles.step();
      const inOrder = rowOrder(order, await evaluator.all(frame, sortedBy));
      return oncePerId(frame, id, await evaluator.all(frame, others), inOrder);
    },
  };
}

/** The groups of `keys`, of which one is an id, if at most one `min` or `max` is asked of them. */
export function bundleGroups(
  planner: Planner,
  input: Source,
  keys: GroupKey[],
  calls: AggregateCall[],
  { expressions }: Demand,
): Bundles | undefined {
  const { slot: member } = keys.find(({ expression }) => planner.idColumnOf(expression)) as GroupKey;
  const named = new Set(expressions.flatMap(columnsOf).map(keyOf));
  const asked = calls.filter(({ slot }) => named.has(keyOf(slot)));
  const isExtreme = ({ name }: AggregateCall): boolean => name === "min" || name === "max";
  if (asked.length > 1 || !asked.every(isExtreme) || usesValueOf(expressions, member)) return undefined;
  const order = asked.map(({ name, argument, filters }): SortKey => {
    return { expression: onlyIf(filters, argument as Expression), descending: name === "max", nullsFirst: false };
  });
  const grouped = keys.map((key) => key.expression);
  const bundles = bundleDistinct(planner, input, grouped, demandOf([]), order);
  if (!bundles) return undefined;
  const slots = [...keys, ...asked].map(({ slot }) => slot);
  return {
    members: [member],
    async step() {
      const frame = await bundles.step();
      const values = await planner.evaluator.all(frame, [...grouped, ...order.map((key) => key.expression)]);
      const columns = new Map(slots.map((slot, i): [string, Value[]] => [keyOf(slot), values[i]]));
      return withSets({ length: frame.length, columns }, setsOf(frame));
    },
  };
}

// GROUP BY and DISTINCT on a distinct column, as bundles.
import { type Column, columnsOf, type Expression, keyOf } from "../../expression/tree.ts";
import { onlyIf } from "../compose.ts";
import type { Planner } from "../planner.ts";
import type { AggregateCall } from "../rows/aggregates.ts";
import { idsIn, SETS, withSets } from "../rows/bundles.ts";
import { pick, takeRows } from "../rows/frame.ts";
import { groupById } from "../rows/id-groups.ts";
import { rowOrder, type SortKey } from "../rows/sort.ts";
import { type Bundles, type Demand, demandOf, type GroupKey, type Source, usesValueOf, widened } from "./source.ts";

/** A `min` or `max`: the value that comes first by a key. */
interface Extreme {
  slot: Column;
  key: SortKey;
}

/** One row for each combination of `keys`, if one of them is an id, with a column for each extreme. */
export function bundleDistinct(
  planner: Planner,
  input: Source,
  keys: Expression[],
  demand: Demand,
  extremes: Extreme[] = [],
): Bundles | undefined {
  const id = keys.find((key) => planner.idColumnOf(key)) as Column | undefined;
  const others = keys.filter((key) => key !== id);
  const compared = extremes.map(({ key }) => key.expression);
  const bundles = id && input.bundle?.({ ...widened(demand, [...others, ...compared]), copies: 1 }, id);
  if (!bundles) return undefined;
  const { evaluator } = planner;
  return {
    members: [id],
    async step() {
      const frame = await bundles.step();
      const values = await evaluator.all(frame, compared);
      const orders = extremes.length > 0 ? extremes.map(({ key }, i) => rowOrder([key], [values[i]])) : [() => 0];
      const groups = groupById(idsIn(frame, id), await evaluator.all(frame, others), orders);
      const firstsBy = (order: number): number[] => groups.map(({ firsts }) => firsts[order]);
      const sets = groups.map(({ ids }) => ids);
      const result = withSets(takeRows(frame, firstsBy(0)), sets);
      for (const [i, { slot }] of extremes.entries()) result.columns.set(keyOf(slot), pick(values[i], firstsBy(i)));
      return result;
    },
  };
}

/** The groups of `keys`, of which one is an id, if only `min` and `max` are asked of them. */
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
  if (!asked.every(isExtreme) || usesValueOf(expressions, member)) return undefined;
  const extremes = asked.map(({ slot, name, argument, filters }) => ({
    slot,
    key: { expression: onlyIf(filters, argument as Expression), descending: name === "max", nullsFirst: false },
  }));
  const grouped = keys.map((key) => key.expression);
  const bundles = bundleDistinct(planner, input, grouped, demandOf([]), extremes);
  if (!bundles) return undefined;
  const made = [...asked.map(({ slot }) => slot), SETS];
  const slots = [...keys.map(({ slot }) => slot), ...made];
  return {
    members: [member],
    async step() {
      const frame = await bundles.step();
      const values = await planner.evaluator.all(frame, [...grouped, ...made]);
      return { length: frame.length, columns: new Map(slots.map((slot, i) => [keyOf(slot), values[i]])) };
    },
  };
}

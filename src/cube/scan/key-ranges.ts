// A query whose groups' sets do not fit in memory together is answered in passes, each for some of the groups.
import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope, Packed } from "../cells/cell-scope.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import type { Coding } from "./coding.ts";

/** Groups in kernel memory: a column for each key and each slot of the plan. */
export interface RolledGroups {
  count: number;
  keys: Packed[];
  slots: (Numbers & { sets?: UnitedSets })[];
}

/** For each key, the places among its results that a pass takes. A key may gain results, so the last range is open. */
export type KeyRanges = readonly { start: number; end: number }[];

export const allGroups = (keys: readonly Coding[]): KeyRanges => keys.map(() => ({ start: 0, end: Infinity }));

/**
 * Cuts the widest range into up to `parts` that have about equal shares of some groups' ids. Gives `undefined` if every
 * range is down to one place.
 */
export function cutRanges(
  { kernel }: CellScope,
  keys: readonly Coding[],
  ranges: KeyRanges,
  groups: RolledGroups,
  parts: number,
): KeyRanges[] | undefined {
  const widths = ranges.map(({ start, end }, i) => Math.min(end, keys[i].size) - start);
  const key = widths.indexOf(Math.max(...widths));
  if (key < 0 || widths[key] < 2) return undefined;
  const { start, end } = ranges[key];
  const places = kernel.u32(groups.keys[key].pointer, groups.count);
  const weights = new Float64Array(widths[key]);
  for (const { sets } of groups.slots) {
    const entries = sets && kernel.u32(sets.entries, 2 * groups.count);
    if (entries) for (let i = 0; i < groups.count; i++) weights[places[i] - start] += entries[2 * i + 1];
  }
  const share = weights.reduce((sum, weight) => sum + weight) / parts;
  const edges = [start];
  for (let place = 1, before = weights[0]; place < weights.length; before += weights[place++]) {
    const isLastChance = edges.length === 1 && place === weights.length - 1;
    if (before + weights[place] / 2 > share * edges.length || isLastChance) edges.push(start + place);
  }
  return edges.map((edge, i) => ranges.with(key, { start: edge, end: edges[i + 1] ?? end }));
}

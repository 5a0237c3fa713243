// Aggregation groups from a history of queries.
import type { AggregationGroup } from "../model/schema.ts";

/** The dimensions that some queries need, and how many those queries are. */
export interface Combination {
  dimensions: string[];
  queries: number;
}

/** A group of this many dimensions already allows a thousand cuboids. */
const GROUP_SIZE = 10;
const MOST_GROUPS = 8;
/** A dimension must bring in this share of the history. */
const LEAST_SHARE = 0.01;

export const countQueries = (combinations: readonly Combination[]): number =>
  combinations.reduce((sum, { queries }) => sum + queries, 0);

export const covers = (dimensions: readonly string[], combination: Combination): boolean =>
  combination.dimensions.every((name) => dimensions.includes(name));

/** The distinct combinations, the most frequent first. */
export function tally(combinations: readonly Combination[]): Combination[] {
  const found = new Map<string, Combination>();
  for (const { dimensions, queries } of combinations) {
    const key = JSON.stringify(dimensions);
    found.set(key, { dimensions, queries: (found.get(key)?.queries ?? 0) + queries });
  }
  return [...found.values()].sort((a, b) => b.queries - a.queries);
}

/**
 * A dimension's weight is the number of further queries that the group would cover with it. The heaviest goes in, and
 * the rest are weighed again. When none is heavy enough alone, all that one query lacks are weighed together.
 */
function growGroup(history: readonly Combination[], leastWeight: number): string[] {
  const group: string[] = [];
  for (;;) {
    const open = history.filter((combination) => !covers(group, combination));
    const lacking = open.map(({ dimensions }) => dimensions.filter((name) => !group.includes(name)));
    const additions = tally(lacking.map((dimensions) => ({ dimensions, queries: 1 })))
      .filter(({ dimensions }) => group.length + dimensions.length <= GROUP_SIZE)
      .map(({ dimensions }) => {
        const larger = [...group, ...dimensions];
        return { dimensions, weight: countQueries(open.filter((other) => covers(larger, other))) / dimensions.length };
      })
      .filter(({ weight }) => weight >= leastWeight)
      .sort((a, b) => b.weight - a.weight);
    const heaviest = additions.find(({ dimensions }) => dimensions.length === 1) ?? additions[0];
    if (!heaviest) return group;
    group.push(...heaviest.dimensions);
  }
}

/** Each group is grown from the queries that the earlier ones leave out. Its dimensions are in the order taken. */
export function proposeGroups(history: readonly Combination[]): AggregationGroup[] {
  const leastWeight = LEAST_SHARE * countQueries(history);
  const groups: AggregationGroup[] = [];
  let left = history.filter(({ dimensions }) => dimensions.length > 0);
  while (groups.length < MOST_GROUPS) {
    const includes = growGroup(left, leastWeight);
    if (includes.length === 0) break;
    const covered = left.filter((combination) => covers(includes, combination));
    const mandatory = includes.filter((name) => covered.every(({ dimensions }) => dimensions.includes(name)));
    groups.push({ includes, mandatory, hierarchies: [], joints: [] });
    left = left.filter((combination) => !covered.includes(combination));
  }
  return groups;
}

/** A combination with this share of the history gets a cuboid to itself. */
const OWN_SHARE = 0.1;

/**
 * Cuboids for a history, the most used first. While a cuboid has few cells, its ids decide its size and speed, so rare
 * combinations share one as long as `isSmall` holds for it.
 */
export function packCombinations(
  history: readonly Combination[],
  isSmall: (dimensions: string[]) => boolean,
): Combination[] {
  const ownQueries = OWN_SHARE * countQueries(history);
  const own = history.filter(({ queries }) => queries >= ownQueries).map((combination) => ({ ...combination }));
  const shared: Combination[] = [];
  for (const combination of history.slice(own.length)) {
    const joined = ({ dimensions }: Combination): string[] => [...new Set([...dimensions, ...combination.dimensions])];
    const host =
      [...own, ...shared].find(({ dimensions }) => covers(dimensions, combination)) ??
      shared.find((cuboid) => isSmall(joined(cuboid)));
    if (host) Object.assign(host, { dimensions: joined(host), queries: host.queries + combination.queries });
    else shared.push({ ...combination });
  }
  return [...own, ...shared].sort((a, b) => b.queries - a.queries);
}

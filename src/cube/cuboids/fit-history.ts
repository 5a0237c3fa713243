// Chooses cuboids for a history of queries: greedy by speed-up for each byte, under a storage budget.
import { type Combination, covers } from "./advice.ts";

/** Some queries of a history. */
export interface CuboidDemand extends Combination {
  /** The share of their rows in segments that they take whole, and so read without the time. */
  wholeShare: number;
}

/** A cuboid that could be built. */
export interface Offer {
  dimensions: string[];
  bytes: number;
  /** What a query takes on it, as a share of what it takes with no cuboid. */
  cost: number;
}

export const withoutTime = <Some extends Combination>(combination: Some, time: string | undefined): Some => ({
  ...combination,
  dimensions: combination.dimensions.filter((name) => name !== time),
});

/** The sum of the logarithms of the queries' costs, so that no slow query outweighs many common ones. */
function totalCost(demands: readonly CuboidDemand[], time: string | undefined, built: readonly Offer[]): number {
  const costOf = (demand: CuboidDemand): number =>
    built.reduce((least, { dimensions, cost }) => (covers(dimensions, demand) ? Math.min(least, cost) : least), 1);
  return demands.reduce((sum, demand) => {
    const { queries, wholeShare } = demand;
    return sum + queries * Math.log(wholeShare * costOf(withoutTime(demand, time)) + (1 - wholeShare) * costOf(demand));
  }, 0);
}

/** The `required` offers, and those of the others that serve the demands best within `budget` bytes. */
export function fitHistory(
  demands: readonly CuboidDemand[],
  time: string | undefined,
  { required, others }: { required: Offer[]; others: Offer[] },
  budget: number,
): Offer[] {
  const chosen = [...required];
  for (;;) {
    const room = chosen.reduce((left, { bytes }) => left - bytes, budget);
    const now = totalCost(demands, time, chosen);
    const [best] = others
      .filter(({ bytes }) => bytes <= room)
      .map((offer) => ({ offer, gain: now - totalCost(demands, time, [...chosen, offer]) }))
      .filter(({ gain }) => gain > 0)
      .sort((a, b) => b.gain / b.offer.bytes - a.gain / a.offer.bytes);
    if (!best) return [...required, ...others.filter((offer) => chosen.includes(offer))];
    chosen.push(best.offer);
  }
}

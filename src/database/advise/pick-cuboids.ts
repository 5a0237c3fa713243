// Proposes cuboids for a history, tries them on one segment, and keeps the best.
import { packCombinations, tally } from "../../cube/cuboids/advice.ts";
import { queryTime, ROW_TIME } from "../../cube/cuboids/costs.ts";
import { type CuboidDemand, fitHistory, type Offer, withoutTime } from "../../cube/cuboids/fit-history.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { dimensionOf } from "../../cube/segment/dimensions.ts";
import type { Segment, StoredCuboid } from "../../cube/segment/segment.ts";
import { rewriteSegments } from "../../cube/write/rewrite.ts";
import type { Store } from "../../store/store.ts";
import { countRows } from "../state/cube-state.ts";

/** How many cuboids of each kind are tried, and how many at a time, to bound memory. */
const MOST_TRIED = 12;
const TRIED_AT_ONCE = 12;
/** With at least this many rows a cell, grouping the cells takes less time than uniting their ids. */
const ROWS_A_SHARED_CELL = 32;

const sameNames = (a: string[], b: string[]): boolean => a.length === b.length && a.every((name) => b.includes(name));

/** Builds the cuboids in the largest segment, and throws that away. */
async function tryCuboids(
  store: Store,
  schema: CubeSchema,
  segments: Segment[],
  cuboids: string[][],
): Promise<Offer[]> {
  if (segments.length === 0) return cuboids.map((dimensions) => ({ dimensions, bytes: 0, cost: 0.5 }));
  const largest = segments.reduce((most, segment) => (segment.rows >= most.rows ? segment : most));
  const discarding = {
    location: store.location,
    read: store.read.bind(store),
    create: async () => true,
  } as unknown as Store;
  const universes = largest.distinct.map(({ universe }) => universe);
  const timeOf = (cuboid: StoredCuboid): number => queryTime(cuboid, [...universes.keys()], universes);
  const offers: Offer[] = [];
  for (let first = 0; first < cuboids.length; first += TRIED_AT_ONCE) {
    const some = cuboids.slice(first, first + TRIED_AT_ONCE);
    const trial = (await rewriteSegments(discarding, schema, [largest], { cuboids: some })) as Segment;
    const slowest = trial.rowTable ? trial.rows * ROW_TIME : timeOf(trial.cuboids[0]);
    for (const dimensions of some) {
      const built = trial.cuboids.find((cuboid) => sameNames(cuboid.dimensions, dimensions)) ?? trial.cuboids[0];
      const bytes = (built.bytes * countRows(segments)) / largest.rows;
      offers.push({ dimensions, bytes, cost: timeOf(built) / slowest });
    }
  }
  return offers;
}

const mostCells = (segment: Segment, dimensions: string[]): number =>
  dimensions.reduce((cells, name) => cells * Math.max(1, dimensionOf(segment, name)?.values ?? 1), 1);

/** The most used combinations, each by itself and packed with others, as they are asked and without the time. */
function proposeCuboids(schema: CubeSchema, segments: Segment[], demands: CuboidDemand[]): string[][] {
  const isSmall = (dimensions: string[]): boolean =>
    segments.reduce((cells, segment) => cells + mostCells(segment, dimensions), 0) * ROWS_A_SHARED_CELL <=
    countRows(segments);
  const timeless = demands
    .filter(({ wholeShare }) => wholeShare > 0)
    .map((one) => withoutTime(one, schema.time?.column));
  return [tally(demands), tally(timeless)]
    .flatMap((history) => [history, packCombinations(history, isSmall)])
    .flatMap((combinations) => combinations.slice(0, MOST_TRIED))
    .map(({ dimensions }) => schema.dimensions.filter((name) => dimensions.includes(name)))
    .filter(({ length }) => length > 0 && length < schema.dimensions.length);
}

/** The cuboid of time alone, then those that speed the demands up most within the budget. */
export async function pickCuboids(
  store: Store,
  schema: CubeSchema,
  segments: Segment[],
  demands: CuboidDemand[],
  budget: number,
): Promise<{ cuboids: string[][]; bytes: number }> {
  const time = schema.time?.column;
  const always = time === undefined ? [] : [[time]];
  const wanted = [...always, ...proposeCuboids(schema, segments, demands)];
  const different = wanted.filter((cuboid, i) => wanted.findIndex((other) => sameNames(cuboid, other)) === i);
  const others = await tryCuboids(store, schema, segments, different);
  const chosen = fitHistory(demands, time, { required: others.splice(0, always.length), others }, budget);
  return {
    cuboids: chosen.map(({ dimensions }) => dimensions),
    bytes: Math.round(chosen.reduce((sum, { bytes }) => sum + bytes, 0)),
  };
}

// The cuboids that a model's aggregation groups allow.
import { TriecubeError } from "../../errors.ts";
import type { AggregationGroup, CubeSchema } from "../model/schema.ts";

/** Places in the schema's dimensions, ascending. */
export type Cuboid = number[];

/** Listing more would be of no use to anyone. */
const MOST_LISTED = 100_000;

/** A choice among one group's cuboids: how many steps it takes of each unit. */
export class Choice {
  readonly #mandatory: number[];
  /** A hierarchy has a step for each level; a joint or a free dimension has one. */
  readonly #units: number[][][];
  readonly #mostUnits: number;
  readonly #steps: number[];

  constructor(mandatory: number[], units: number[][][], mostUnits: number, steps = units.map(() => 0)) {
    this.#mandatory = mandatory;
    this.#units = units;
    this.#mostUnits = mostUnits;
    this.#steps = steps;
  }

  get cuboid(): Cuboid {
    const chosen = this.#units.flatMap((unit, i) => unit.slice(0, this.#steps[i]).flat());
    return [...this.#mandatory, ...chosen].sort((a, b) => a - b);
  }

  /** The choices with one more step, of a unit from `firstUnit` on. */
  larger(firstUnit = 0): Choice[] {
    const steps = this.#steps;
    const isFull = steps.filter(Boolean).length >= this.#mostUnits;
    return this.#units.flatMap((unit, i) =>
      i < firstUnit || steps[i] === unit.length || (isFull && steps[i] === 0)
        ? []
        : new Choice(this.#mandatory, this.#units, this.#mostUnits, steps.with(i, steps[i] + 1)),
    );
  }

  /** How many choices the group has, counted without listing them. */
  get groupSize(): number {
    // The ways to take 0, 1, 2... of the units so far.
    let ways = [1];
    for (const { length } of this.#units)
      ways = [...ways, 0].map((count, taken) => count + (ways[taken - 1] ?? 0) * length);
    return ways.slice(0, this.#mostUnits + 1).reduce((sum, count) => sum + count);
  }

  /** This choice and, from a group's smallest, each other one once. */
  *all(): Generator<Choice> {
    yield this;
    for (const choice of this.larger(this.#steps.findLastIndex(Boolean))) yield* choice.all();
  }
}

export function toCuboid({ dimensions }: CubeSchema, names: readonly string[]): Cuboid {
  return dimensions.flatMap((name, place) => (names.includes(name) ? place : []));
}

export function cuboidNames({ dimensions }: CubeSchema, cuboid: Cuboid): string[] {
  return cuboid.map((place) => dimensions[place]);
}

/** Drops repeats. */
export function unique(cuboids: Iterable<Cuboid>): Cuboid[] {
  return [...new Map(Array.from(cuboids, (cuboid) => [cuboid.join(), cuboid])).values()];
}

/** The smallest choice of each group. A model with no groups allows every cuboid. */
export function smallestChoices(schema: CubeSchema): Choice[] {
  const everything: AggregationGroup = { includes: schema.dimensions, mandatory: [], hierarchies: [], joints: [] };
  return (schema.groups.length ? schema.groups : [everything]).map((group) => {
    const { includes, mandatory, hierarchies, joints, maxDimensions = Infinity } = group;
    const ruled = [mandatory, ...hierarchies, ...joints].flat();
    const units = [
      ...hierarchies.map((levels) => levels.map((name) => [name])),
      ...joints.map((names) => [names]),
      ...includes.filter((name) => !ruled.includes(name)).map((name) => [[name]]),
    ].map((steps) => steps.map((names) => toCuboid(schema, names)));
    return new Choice(toCuboid(schema, mandatory), units, maxDimensions);
  });
}

/** The base, which every model allows, then the cuboids that it names. */
export function requiredCuboids(schema: CubeSchema): Cuboid[] {
  return unique([schema.dimensions, ...schema.cuboids].map((names) => toCuboid(schema, names)));
}

/** Every cuboid that may be built, the base first, or `undefined` if there are more than `limit`. */
export function allowedCuboids(schema: CubeSchema, limit: number): Cuboid[] | undefined {
  const found = new Map(requiredCuboids(schema).map((cuboid) => [cuboid.join(), cuboid]));
  for (const smallest of smallestChoices(schema)) {
    if (smallest.groupSize - 1 > limit) return undefined;
    for (const { cuboid } of smallest.all()) {
      if (cuboid.length > 0) found.set(cuboid.join(), cuboid);
      if (found.size > limit) return undefined;
    }
  }
  return [...found.values()];
}

/** As `allowedCuboids`, but too many are an error. */
export function listCuboids(schema: CubeSchema): Cuboid[] {
  const cuboids = allowedCuboids(schema, MOST_LISTED);
  if (cuboids) return cuboids;
  throw new TriecubeError(
    "LIMIT",
    `The model allows more than ${MOST_LISTED} cuboids, too many to list. Give data to see the ones that would be built, or add groups.`,
  );
}

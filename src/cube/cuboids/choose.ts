// The default planner: greedy by benefit per byte, under a storage budget, on estimates from a sample.
import { type CubeSchema, mainId } from "../model/schema.ts";
import type { CuboidChoice, RowPiece } from "../segment/segment.ts";
import { type CuboidSize, cellBytes, queryTime, ROW_TIME, setBytes, shapeOf } from "./costs.ts";
import { type Choice, type Cuboid, cuboidNames, smallestChoices, toCuboid } from "./lattice.ts";
import { type SizeOfCuboid, sampleSizes } from "./sample-sizes.ts";
import { Workload } from "./workload.ts";

/** Each cuboid costs a pass over its parent in every build and merge. */
const MOST_CHOSEN = 12;
/** In the units of `Workload.benefit`: about one percent off the typical query. */
const LEAST_BENEFIT = 0.05;
/** A search stops once it reaches cuboids that are nearly as slow as the rows or base, or this many steps from its start. */
const SLOWEST_SHARE = 0.7;
const MOST_STEPS = 8;
/** Beside a row table, the base is built only if it has this many rows for each cell. */
const BASE_ROWS_PER_CELL = 3;
/** Fewer rows than this are read as fast as any cuboid, so a small load spends neither time nor bytes on one. */
const LEAST_CUBED_ROWS = 1024;
/** How often another distinct column is counted, for each time that the main id is. */
const OTHER_ID_WEIGHT = 0.25;

/** With no row table, the cuboids beside the base may take this many times its bytes. */
const BASE_BUDGET = 1.5;
/**
 * Beside a row table, cuboids may take about what the global dictionaries save. A store without those spells each id
 * out at least once a day. A cube with few ids or no days has the budget for each row.
 */
const BUDGET = { perDailyId: 13.5, perRow: 6 };

interface Candidate {
  cuboid: Cuboid;
  size: CuboidSize;
  /** The places of the distinct columns that it holds, once it is chosen. */
  columns?: number[];
}

/** Distinct columns that go into a cuboid together, and the queries that count them. */
interface IdGroup {
  columns: number[];
  weight: number;
  workload: Workload;
}

/** One more cuboid, or one more group of columns in a chosen one. */
type Step = [Candidate, IdGroup];

class Planner {
  readonly chosen: Candidate[] = [];
  /** Every cuboid that was estimated. */
  readonly candidates = new Map<string, Candidate>();
  readonly #sizeOf: SizeOfCuboid;
  /** The columns of the first group. Until a cuboid is chosen, no others are counted in it. */
  readonly #leading: number[];
  readonly #bytes: (candidate: Candidate, columns: number[]) => number;
  readonly #universes: number[];
  /** The time of a query that no chosen cuboid answers. */
  readonly #slowest: number;
  /** Every cuboid has the first. With no row table to fall back on, that has all columns. */
  readonly #groups: IdGroup[];
  #room: number;

  constructor(schema: CubeSchema, sample: RowPiece, totalRows: number) {
    const keepsRows = schema.rows !== false;
    const shape = shapeOf(schema, [sample]);
    this.#sizeOf = sampleSizes(schema, sample);
    // The whole load has more ids than the sample, though not in proportion.
    this.#universes = this.#sizeOf([]).ids.map((ids) => Math.ceil(ids * Math.sqrt(totalRows / sample.rows)) + 1);
    this.#bytes = ({ cuboid, size, columns: held }, columns) =>
      columns.reduce(
        (sum, place) => sum + setBytes(size, place, shape, this.#universes[place]),
        held ? 0 : cellBytes(cuboid, size, shape),
      );

    const all = schema.distinct.map((_, place) => place);
    const main = Math.max(
      0,
      schema.distinct.findIndex(({ column }) => column === mainId(schema)),
    );
    const split =
      keepsRows && all.length > 1 ? [main, ...all.filter((place) => place !== main)].map((place) => [place]) : [all];
    [this.#leading] = split;
    const base = this.#candidate(toCuboid(schema, schema.dimensions));
    this.#slowest = keepsRows ? sample.rows * ROW_TIME : this.#time(base, all);
    this.#groups = split.map((columns, i) => ({
      columns,
      weight: i === 0 ? 1 : OTHER_ID_WEIGHT,
      workload: new Workload(base.cuboid.length, schema.time !== null, this.#slowest),
    }));
    const dailyIds = schema.time ? this.#sizeOf([0]).ids.reduce((sum, ids) => sum + ids, 0) : 0;
    this.#room = keepsRows
      ? Math.max(BUDGET.perDailyId * dailyIds, BUDGET.perRow * sample.rows)
      : this.#bytes(base, all) * (1 + BASE_BUDGET);

    const roots = smallestChoices(schema);
    const required = schema.cuboids.map((names) => toCuboid(schema, names));
    if (!keepsRows || base.size.cells * BASE_ROWS_PER_CELL <= sample.rows) required.unshift(base.cuboid);
    // Daily users, retention and rolling windows all read the cuboid of time alone.
    const nearRoots = roots.flatMap((root) => [root, ...root.larger()]);
    if (schema.time && nearRoots.some(({ cuboid }) => cuboid.join() === "0")) required.push([0]);
    for (const cuboid of required) for (const group of this.#groups) this.#take([this.#candidate(cuboid), group]);
    this.#search(roots, this.chosen.length + MOST_CHOSEN);
  }

  #search(roots: Choice[], mostChosen: number): void {
    const [first, ...others] = this.#groups;
    for (let climbed = -1; ; ) {
      const hasRoom = this.chosen.length < mostChosen;
      if (hasRoom && climbed < this.chosen.length) for (const root of roots) this.#climb(root);
      climbed = this.chosen.length;
      const steps = [
        ...(hasRoom ? Array.from(this.candidates.values(), (candidate): Step => [candidate, first]) : []),
        ...this.chosen.flatMap((candidate) => others.map((group): Step => [candidate, group])),
      ];
      const best = this.#best(steps, (step) => step);
      if (!best || this.#score(best) === 0) return;
      this.#take(best);
    }
  }

  #candidate(cuboid: Cuboid): Candidate {
    const candidate = this.candidates.get(cuboid.join()) ?? { cuboid, size: this.#sizeOf(cuboid, this.#leading) };
    this.candidates.set(cuboid.join(), candidate);
    return candidate;
  }

  #time({ size }: Candidate, columns: number[]): number {
    return queryTime(size, columns, this.#universes);
  }

  #take([candidate, { columns, workload }]: Step): void {
    if (candidate.columns && columns.every((place) => candidate.columns?.includes(place))) return;
    this.#room -= this.#bytes(candidate, columns);
    if (!candidate.columns) {
      this.chosen.push(candidate);
      candidate.size = this.#sizeOf(candidate.cuboid);
    }
    candidate.columns = [...(candidate.columns ?? []), ...columns];
    workload.add(candidate.cuboid, this.#time(candidate, columns));
  }

  #score([candidate, { columns, weight, workload }]: Step): number {
    if (candidate.columns && columns.every((place) => candidate.columns?.includes(place))) return 0;
    const [bytes, time] = [this.#bytes(candidate, columns), this.#time(candidate, columns)];
    if (candidate.cuboid.length === 0 || bytes > this.#room || time > this.#slowest * SLOWEST_SHARE) return 0;
    const benefit = weight * workload.benefit(candidate.cuboid, time);
    return benefit < LEAST_BENEFIT ? 0 : benefit / bytes;
  }

  /** The item of the best score, or among equals the fastest. */
  #best<Item>(items: Item[], stepOf: (item: Item) => Step): Item | undefined {
    const scored = items.map((item) => {
      const step = stepOf(item);
      return { item, score: this.#score(step), time: this.#time(step[0], step[1].columns) };
    });
    return scored.sort((a, b) => b.score - a.score || a.time - b.time)[0]?.item;
  }

  /**
   * Estimates the cuboids along one path of best single steps. A dimension that another determines, as city does
   * country, adds no cells, so the path soon takes it.
   */
  #climb(root: Choice): void {
    const [first] = this.#groups;
    let choice: Choice | undefined = root;
    for (let step = 0; choice && step < MOST_STEPS; step++) {
      if (this.#time(this.#candidate(choice.cuboid), first.columns) > this.#slowest * SLOWEST_SHARE) return;
      choice = this.#best(choice.larger(), ({ cuboid }) => [this.#candidate(cuboid), first]);
    }
  }
}

/** Cuboids that hold every distinct column. */
export const wholeCuboids = (cuboids: readonly string[][]): CuboidChoice[] =>
  cuboids.map((dimensions) => ({ dimensions }));

/** The cuboids to build, and all that were weighed. `sample` has at least one row. */
export function planCuboids(
  schema: CubeSchema,
  sample: RowPiece,
  totalRows: number,
): { chosen: CuboidChoice[]; weighed: string[][] } {
  if (schema.rows !== false && totalRows < LEAST_CUBED_ROWS)
    return { chosen: wholeCuboids(schema.cuboids), weighed: [] };
  const { chosen, candidates } = new Planner(schema, sample, totalRows);
  return {
    chosen: chosen.map(({ cuboid, columns = [] }) => ({
      dimensions: cuboidNames(schema, cuboid),
      distinct: columns.map((place) => schema.distinct[place].column),
    })),
    weighed: Array.from(candidates.values(), ({ cuboid }) => cuboidNames(schema, cuboid)).filter(
      ({ length }) => length > 0,
    ),
  };
}

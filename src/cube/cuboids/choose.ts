// The default planner: greedy by benefit per byte, under a storage budget, on estimates from a sample.
import { Scope } from "../../kernel/kernel.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { RowPiece } from "../segment/segment.ts";
import { type CuboidSize, queryTime, ROW_TIME, STORAGE_BUDGET, shapeOf, storedBytes } from "./costs.ts";
import { type Choice, type Cuboid, namesOf, smallestChoices, toCuboid } from "./lattice.ts";
import { Sketcher } from "./sketches.ts";
import { Workload } from "./workload.ts";

const SAMPLE_ROWS = 16_384;
/** Each cuboid costs a pass over its parent in every build and merge. */
const MOST_CHOSEN = 12;
/** In the units of `Workload.benefit`: about one percent off the typical query. */
const LEAST_BENEFIT = 0.05;
/** A search stops once it reaches cuboids that are nearly as slow as the base, or this many steps from its start. */
const SLOWEST_SHARE = 0.7;
const MOST_STEPS = 8;
/** Beside a row table, the base is built only if it answers in less than this share of the rows' time. */
const BASE_SHARE = 0.5;
/** Fewer rows than this are read as fast as any cuboid, so a small load spends neither time nor bytes on one. */
const LEAST_CUBED_ROWS = 1024;
/** New cells turn up more and more slowly, so a sample's rate of growth overstates the whole's. */
const GROWTH_DAMPING = 1.3;

interface Candidate {
  cuboid: Cuboid;
  bytes: number;
  time: number;
}

/** Estimates any cuboid of a piece from a sample of its ids, each with all its rows. */
function sampleSizes(schema: CubeSchema, piece: RowPiece): (cuboid: Cuboid) => CuboidSize {
  const sketcher = new Sketcher();
  // Its blocks go with the sketcher's kernel.
  const scope = new Scope(sketcher.kernel);
  const share = Math.min(1, SAMPLE_ROWS / piece.rows);
  const halves = [0, share / 2].map((from) =>
    sketcher.hashRows(scope, schema, piece, sketcher.sample(scope, piece, from, share / 2)),
  );
  const scale = piece.rows / Math.max(1, halves[0].count + halves[1].count);
  const sketches = Array.from({ length: 1 + schema.distinct.length }, () => sketcher.create());
  return (cuboid) => {
    for (const sketch of sketches) sketcher.clear(sketch);
    const [half, whole] = halves.map((rows) => {
      sketcher.observe(rows, cuboid, sketches);
      return Math.max(1, sketcher.count(sketches[0]));
    });
    const growth = Math.min(1, Math.max(0, Math.log2(whole / half))) ** GROWTH_DAMPING;
    return { cells: whole * scale ** growth, ids: sketches.slice(1).map((sketch) => sketcher.count(sketch) * scale) };
  };
}

class Planner {
  readonly chosen: Candidate[] = [];
  /** Every cuboid that was estimated. */
  readonly candidates = new Map<string, Candidate>();
  readonly #estimate: (cuboid: Cuboid) => Candidate;
  /** The time of a query that no chosen cuboid answers: on the rows or, if the cube keeps none, on the base. */
  readonly #slowest: number;
  /** The base, if it is built in any case. */
  readonly #given: Cuboid | undefined;
  readonly #workload: Workload;
  #room: number;

  constructor(schema: CubeSchema, sample: RowPiece, totalRows: number) {
    const sizeOf = sampleSizes(schema, sample);
    const shape = shapeOf(schema, [sample]);
    // The whole load has more ids than the sample, though not in proportion.
    const universes = sizeOf([]).ids.map((ids) => Math.ceil(ids * Math.sqrt(totalRows / sample.rows)) + 1);
    this.#estimate = (cuboid) => {
      const size = sizeOf(cuboid);
      return { cuboid, bytes: storedBytes(cuboid, size, shape, universes), time: queryTime(size, universes) };
    };
    const [base, ...required] = [schema.dimensions, ...schema.cuboids].map((names) => toCuboid(schema, names));
    const keepsRows = schema.rows !== false;
    const { time, bytes } = this.#estimate(base);
    this.#given = keepsRows ? undefined : base;
    this.#slowest = keepsRows ? sample.rows * ROW_TIME : time;
    this.#workload = new Workload(base.length, schema.time !== null, this.#slowest);
    this.#room = bytes * STORAGE_BUDGET;

    const roots = smallestChoices(schema);
    // Daily users, retention and rolling windows all read the cuboid of time alone.
    const nearRoots = roots.flatMap((root) => [root, ...root.larger()]);
    if (schema.time && nearRoots.some(({ cuboid }) => cuboid.join() === "0")) required.push([0]);
    if (keepsRows && time < this.#slowest * BASE_SHARE) required.push(base);
    for (const cuboid of required) this.#choose(this.#candidate(cuboid));

    for (let round = 0; round < MOST_CHOSEN; round++) {
      for (const root of roots) this.#climb(root);
      const best = this.#best([...this.candidates.values()], (candidate) => candidate);
      if (!best || this.#score(best) === 0) break;
      this.#choose(best);
    }
  }

  #candidate(cuboid: Cuboid): Candidate {
    const candidate = this.candidates.get(cuboid.join()) ?? this.#estimate(cuboid);
    this.candidates.set(cuboid.join(), candidate);
    return candidate;
  }

  #choose(candidate: Candidate): void {
    if (this.chosen.includes(candidate) || candidate.cuboid.length === this.#given?.length) return;
    this.chosen.push(candidate);
    this.#workload.add(candidate.cuboid, candidate.time);
    this.#room -= candidate.bytes;
  }

  #score({ cuboid, bytes, time }: Candidate): number {
    if (cuboid.length === 0 || bytes > this.#room || time > this.#slowest * SLOWEST_SHARE) return 0;
    const benefit = this.#workload.benefit(cuboid, time);
    return benefit < LEAST_BENEFIT ? 0 : benefit / bytes;
  }

  /** The item of the best score, or among equals the fastest. */
  #best<Item>(items: Item[], candidateOf: (item: Item) => Candidate): Item | undefined {
    const scored = items.map((item) => ({ item, score: this.#score(candidateOf(item)), time: candidateOf(item).time }));
    return scored.sort((a, b) => b.score - a.score || a.time - b.time)[0]?.item;
  }

  /**
   * Estimates the cuboids along one path of best single steps. A dimension that another determines, as city does
   * country, adds no cells, so the path soon takes it.
   */
  #climb(root: Choice): void {
    let choice: Choice | undefined = root;
    for (let step = 0; choice && step < MOST_STEPS; step++) {
      if (this.#candidate(choice.cuboid).time > this.#slowest * SLOWEST_SHARE) return;
      choice = this.#best(choice.larger(), ({ cuboid }) => this.#candidate(cuboid));
    }
  }
}

/** The cuboids to build beside the row table or the base, and all that were weighed. `sample` has at least one row. */
export function planCuboids(
  schema: CubeSchema,
  sample: RowPiece,
  totalRows: number,
): { chosen: string[][]; weighed: string[][] } {
  if (schema.rows !== false && totalRows < LEAST_CUBED_ROWS) return { chosen: schema.cuboids, weighed: [] };
  const { chosen, candidates } = new Planner(schema, sample, totalRows);
  const names = (list: Iterable<Candidate>): string[][] => Array.from(list, ({ cuboid }) => namesOf(schema, cuboid));
  return { chosen: names(chosen), weighed: names(candidates.values()).filter((cuboid) => cuboid.length > 0) };
}

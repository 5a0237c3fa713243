import { type Column, type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import type { Planner } from "../planner.ts";
import { IDS_PER_INTERSECTION, idsIn, pairsById, setsOf, unbundled, weightsOf, withSets } from "../rows/bundles.ts";
import { type Frame, repeated, type Step } from "../rows/frame.ts";
import {
  addUnmatched,
  type Both,
  candidatesOf,
  countPairs,
  firstMatches,
  matchingPairs,
  type Pairs,
  pairUp,
} from "../rows/pairs.ts";
import { filtered } from "./basic.ts";
import { type Bundles, type Demand, holding, readsOnly, type Source, widened } from "./source.ts";

/** One side of a join. */
export interface JoinSide {
  source: Source;
  /** Set if the other side's rows are kept without a match: a column that is true on this side's own rows. */
  present?: Column;
  /** Set on a right side of which only a match counts, as in EXISTS: a left row pairs with at most one of its rows. */
  tested?: boolean;
}

/** A join in memory: by hashing on its equalities, then by testing its other conditions. */
export class Join implements Source {
  readonly raw: boolean;
  readonly #planner: Planner;
  readonly #left: JoinSide;
  readonly #right: JoinSide;
  readonly #conditions: Expression[] = [];

  constructor(planner: Planner, left: JoinSide, right: JoinSide, conditions: Expression[]) {
    const [onLeft, onRight]: Expression[][] = [[], []];
    for (const condition of conditions) {
      if (!right.present && readsOnly(left.source, condition)) onLeft.push(condition);
      else if (!left.present && readsOnly(right.source, condition)) onRight.push(condition);
      else this.#conditions.push(condition);
    }
    this.raw = left.source.raw || right.source.raw;
    this.#planner = planner;
    this.#left = narrowed(left, onLeft);
    this.#right = narrowed(right, onRight);
  }

  owns(column: Column): boolean {
    return [this.#left, this.#right].some(
      ({ source, present }) => present?.name === column.name || source.owns(column),
    );
  }

  cubes(copies: number): CubeUse[] {
    return [this.#left, this.#right].flatMap(({ source, tested }) => (tested ? [] : source.cubes(copies)));
  }

  where(conditions: Expression[]): Source {
    const [planner, left, right] = [this.#planner, this.#left, this.#right];
    if (!left.present && !right.present) return new Join(planner, left, right, [...this.#conditions, ...conditions]);
    const [onLeft, onRight, after]: Expression[][] = [[], [], []];
    for (const condition of conditions) {
      if (!left.present && readsOnly(left.source, condition)) onLeft.push(condition);
      else if (!right.present && readsOnly(right.source, condition)) onRight.push(condition);
      else after.push(condition);
    }
    const join = new Join(planner, narrowed(left, onLeft), narrowed(right, onRight), this.#conditions);
    return filtered(planner, join, after);
  }

  plan(demand: Demand): Step {
    const wider = widened(demand, this.#conditions);
    return this.#joined([planSide(this.#left, wider), planSide(this.#right, wider)]);
  }

  bundle(demand: Demand, id?: Column): Bundles | undefined {
    const [left, right] = [this.#left, this.#right];
    // Bundles can repeat an id that has several matches.
    if (right.tested && !right.present && demand.copies > 1) return undefined;
    const link = this.#conditions.find((condition) => this.#planner.sharesIds(this.#equated(condition) ?? []));
    if (link) return holding(this.#bundleOn(link, demand), id);
    const wider = widened(demand, this.#conditions);
    const side = left.source.raw ? left : right;
    const bundles = left.source.raw && right.source.raw ? undefined : bundleSide(side, wider, id);
    if (!bundles) return undefined;
    const stepOf = (one: JoinSide): Step => (one === side ? bundles.step : planSide(one, wider));
    return { members: bundles.members, step: this.#joined([stepOf(left), stepOf(right)]) };
  }

  #bundleOn(link: Expression, demand: Demand): Bundles | undefined {
    const keys = this.#equated(link) as Both<Column>;
    const conditions = this.#conditions.filter((condition) => condition !== link);
    const wider = widened(demand, conditions);
    const left = bundleSide(this.#left, wider, keys[0]);
    const right = left && bundleSide(this.#right, wider, keys[1]);
    if (!left || !right) return undefined;
    const members = [...left.members, ...right.members];
    return { members, step: async () => this.#joinBundles([await left.step(), await right.step()], keys, conditions) };
  }

  /** Intersects the sets of pairs of bundles, unless there are so many pairs that hashing each id is quicker. */
  async #joinBundles(bundles: Both<Frame>, keys: Both<Column>, conditions: Expression[]): Promise<Frame> {
    const { candidates, others } = await this.#candidates(bundles, conditions, [[], []]);
    const ids = bundles.flatMap(weightsOf).reduce((sum, weight) => sum + weight, 0);
    if (countPairs(candidates) * IDS_PER_INTERSECTION <= ids) {
      const matched = await matchingPairs(this.#planner.evaluator, bundles, candidates, others);
      const kept = [this.#right.present, this.#left.present].map(Boolean);
      const sides = bundles.map((frame, i) => ({ frame, key: keys[i], kept: kept[i] }));
      const { pairs, sets } = pairsById(sides, matched);
      return withSets(pairUp(bundles, pairs), sets);
    }
    const frames = bundles.map(unbundled) as Both<Frame>;
    const pairs = await this.#pairs(
      frames,
      conditions,
      frames.map((frame, i) => [idsIn(frame, keys[i])]) as Both<Value[][]>,
    );
    const [left, right] = frames.map(setsOf);
    const sets = pairs[0].map((row, i) => left[row] ?? right[pairs[1][i]] ?? null);
    return withSets(pairUp(frames, pairs), sets);
  }

  #joined([readLeft, readRight]: Both<Step>): Step {
    return async () => {
      const frames: Both<Frame> = [await readLeft(), await readRight()];
      return pairUp(frames, await this.#pairs(frames, this.#conditions, [[], []]));
    };
  }

  async #pairs(frames: Both<Frame>, conditions: Expression[], keys: Both<Value[][]>): Promise<Pairs> {
    const { candidates, others } = await this.#candidates(frames, conditions, keys);
    const matches = await matchingPairs(this.#planner.evaluator, frames, candidates, others);
    const pairs = this.#right.tested ? firstMatches(matches, frames[0].length) : matches;
    if (this.#right.present) addUnmatched(pairs[0], pairs[1], frames[0].length);
    if (this.#left.present) addUnmatched(pairs[1], pairs[0], frames[1].length);
    return pairs;
  }

  /** The rows that agree on `keys` and on the equalities among the conditions, and the conditions that are left. */
  async #candidates(
    frames: Both<Frame>,
    conditions: Expression[],
    keys: Both<Value[][]>,
  ): Promise<{ candidates: number[][]; others: Expression[] }> {
    const others: Expression[] = [];
    for (const condition of conditions) {
      const operands = this.#equated(condition);
      if (!operands) others.push(condition);
      else
        for (const side of [0, 1]) keys[side].push(await this.#planner.evaluator.values(frames[side], operands[side]));
    }
    return { candidates: candidatesOf(frames, keys), others };
  }

  /** The left and the right operand of a condition that equates the two sides. */
  #equated(condition: Expression): Expression[] | undefined {
    if (condition.kind !== "call" || condition.name !== "=") return undefined;
    return [condition.args, condition.args.toReversed()].find(
      ([a, b]) => readsOnly(this.#left.source, a) && readsOnly(this.#right.source, b),
    );
  }
}

function narrowed(side: JoinSide, conditions: Expression[]): JoinSide {
  return conditions.length > 0 ? { ...side, source: side.source.where(conditions) } : side;
}

function demandOn({ present, tested }: JoinSide, given: Demand): Demand {
  const demand = tested ? { ...given, copies: 1, cells: undefined } : given;
  return present ? { ...demand, pushdown: "columns" } : demand;
}

function marked({ present }: JoinSide, step: Step): Step {
  if (!present) return step;
  return async () => {
    const { length, columns } = await step();
    return { length, columns: new Map(columns).set(keyOf(present), repeated(true, length)) };
  };
}

function planSide(side: JoinSide, demand: Demand): Step {
  return marked(side, side.source.plan(demandOn(side, demand)));
}

function bundleSide(side: JoinSide, demand: Demand, id: Column | undefined): Bundles | undefined {
  const bundles = side.source.bundle?.(demandOn(side, demand), id);
  return bundles && { ...bundles, step: marked(side, bundles.step) };
}

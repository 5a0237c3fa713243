import { TriecubeError } from "../../errors.ts";
import { type Column, type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import type { Planner } from "../planner.ts";
import { besideEachOther, checkRowCount, type Frame, NO_ROW, repeated, type Step, takeRows } from "../rows/frame.ts";
import { groupBoth } from "../rows/groups.ts";
import { filtered } from "./basic.ts";
import { type Demand, readsOnly, type Source, widened } from "./source.ts";

/** One side of a join. */
export interface JoinSide {
  source: Source;
  /** Set if the other side's rows are kept without a match: a column that is true on this side's own rows. */
  present?: Column;
}

/** The most pairs of rows that a join tries. */
const MAX_PAIRS = 200_000_000;
/** Pairs are tried so many at a time, so that memory follows the result. */
const PAIRS_AT_ONCE = 1 << 16;

type Pairs = [left: number[], right: number[]];

function pairUp(left: Frame, right: Frame, pairs: Pairs): Frame {
  return besideEachOther(takeRows(left, pairs[0]), takeRows(right, pairs[1]));
}

/** For each left row, the right rows with the same keys. NULL matches nothing. */
function candidatesOf(leftKeys: Value[][], rightKeys: Value[][], left: Frame, right: Frame): number[][] {
  const { groupOf, firsts } = groupBoth(leftKeys, rightKeys, left.length + right.length);
  const members = firsts.map((): number[] => []);
  for (let row = 0; row < right.length; row++) {
    if (rightKeys.every((keys) => keys[row] !== null)) members[groupOf[left.length + row]].push(row);
  }
  const candidates = Array.from(groupOf.subarray(0, left.length), (group) => members[group]);
  if (candidates.reduce((sum, rows) => sum + rows.length, 0) <= MAX_PAIRS) return candidates;
  throw new TriecubeError(
    "LIMIT",
    `A join would compare more than ${MAX_PAIRS.toLocaleString("en")} pairs of rows. Join on an equality, or filter or group its sides first.`,
  );
}

/** Adds a pair with no other side for each row of one side that found no match. */
function addUnmatched(own: number[], other: number[], length: number): void {
  const matched = new Uint8Array(length);
  for (const row of own) if (row !== NO_ROW) matched[row] = 1;
  for (let row = 0; row < length; row++) {
    if (matched[row]) continue;
    own.push(row);
    other.push(NO_ROW);
  }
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
    return [...this.#left.source.cubes(copies), ...this.#right.source.cubes(copies)];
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
    const [readLeft, readRight] = [planSide(this.#left, wider), planSide(this.#right, wider)];
    return async () => {
      const [left, right] = [await readLeft(), await readRight()];
      const pairs = await this.#match(left, right);
      if (this.#right.present) addUnmatched(pairs[0], pairs[1], left.length);
      if (this.#left.present) addUnmatched(pairs[1], pairs[0], right.length);
      return pairUp(left, right, pairs);
    };
  }

  /** The left and the right operand of a condition that equates the two sides. */
  #equated(condition: Expression): Expression[] | undefined {
    if (condition.kind !== "call" || condition.name !== "=") return undefined;
    return [condition.args, condition.args.toReversed()].find(
      ([a, b]) => readsOnly(this.#left.source, a) && readsOnly(this.#right.source, b),
    );
  }

  async #match(left: Frame, right: Frame): Promise<Pairs> {
    const { evaluator } = this.#planner;
    const [leftKeys, rightKeys]: Value[][][] = [[], []];
    const others: Expression[] = [];
    for (const condition of this.#conditions) {
      const operands = this.#equated(condition);
      if (operands) {
        leftKeys.push(await evaluator.values(left, operands[0]));
        rightKeys.push(await evaluator.values(right, operands[1]));
      } else others.push(condition);
    }
    const pairs: Pairs = [[], []];
    let tried: Pairs = [[], []];
    const candidates = candidatesOf(leftKeys, rightKeys, left, right);
    for (let row = 0; row < left.length; row++) {
      for (const other of candidates[row]) {
        tried[0].push(row);
        tried[1].push(other);
      }
      if (tried[0].length < PAIRS_AT_ONCE && row < left.length - 1) continue;
      const passed = others.length > 0 ? await evaluator.passing(pairUp(left, right, tried), others) : tried[0].keys();
      for (const pair of passed) {
        pairs[0].push(tried[0][pair]);
        pairs[1].push(tried[1][pair]);
      }
      checkRowCount(pairs[0].length);
      tried = [[], []];
    }
    return pairs;
  }
}

function narrowed(side: JoinSide, conditions: Expression[]): JoinSide {
  return conditions.length > 0 ? { ...side, source: side.source.where(conditions) } : side;
}

function planSide({ source, present }: JoinSide, demand: Demand): Step {
  if (!present) return source.plan(demand);
  const step = source.plan({ ...demand, pushdown: "columns" });
  return async () => {
    const { length, columns } = await step();
    return { length, columns: new Map(columns).set(keyOf(present), repeated(true, length)) };
  };
}

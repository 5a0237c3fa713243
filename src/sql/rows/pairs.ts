// Matching the rows of two frames, for joins.
import { TriecubeError } from "../../errors.ts";
import type { Expression } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { Evaluator } from "../evaluator.ts";
import { besideEachOther, checkRowCount, type Frame, NO_ROW, takeRows } from "./frame.ts";
import { groupBoth } from "./groups.ts";

export type Both<T> = [left: T, right: T];

/** Row numbers of two frames, side by side. */
export type Pairs = Both<number[]>;

/** The most pairs of rows that a join tries. */
const MAX_PAIRS = 200_000_000;
/** Pairs are tried so many at a time, so that memory follows the result. */
const PAIRS_AT_ONCE = 1 << 16;

export function pairUp([left, right]: Both<Frame>, pairs: Pairs): Frame {
  return besideEachOther(takeRows(left, pairs[0]), takeRows(right, pairs[1]));
}

/** For each left row, the right rows with the same keys. NULL matches nothing. */
export function candidatesOf([left, right]: Both<Frame>, [leftKeys, rightKeys]: Both<Value[][]>): number[][] {
  const { groupOf, firsts } = groupBoth(leftKeys, rightKeys, left.length + right.length);
  const members = firsts.map((): number[] => []);
  for (let row = 0; row < right.length; row++) {
    if (rightKeys.every((keys) => keys[row] !== null)) members[groupOf[left.length + row]].push(row);
  }
  return Array.from(groupOf.subarray(0, left.length), (group) => members[group]);
}

export function countPairs(candidates: number[][]): number {
  return candidates.reduce((sum, rows) => sum + rows.length, 0);
}

/** The candidates that meet all conditions. */
export async function matchingPairs(
  evaluator: Evaluator,
  frames: Both<Frame>,
  candidates: number[][],
  conditions: Expression[],
): Promise<Pairs> {
  if (countPairs(candidates) > MAX_PAIRS) {
    throw new TriecubeError(
      "LIMIT",
      `A join would compare more than ${MAX_PAIRS.toLocaleString("en")} pairs of rows. Join on an equality, or filter or group its sides first.`,
    );
  }
  if (conditions.length === 0) checkRowCount(countPairs(candidates));
  const pairs: Pairs = [[], []];
  let tried: Pairs = [[], []];
  for (let row = 0; row < candidates.length; row++) {
    for (const other of candidates[row]) {
      tried[0].push(row);
      tried[1].push(other);
    }
    if (conditions.length === 0 || (tried[0].length < PAIRS_AT_ONCE && row < candidates.length - 1)) continue;
    for (const pair of await evaluator.passing(pairUp(frames, tried), conditions)) {
      pairs[0].push(tried[0][pair]);
      pairs[1].push(tried[1][pair]);
    }
    checkRowCount(pairs[0].length);
    tried = [[], []];
  }
  return conditions.length === 0 ? tried : pairs;
}

/** Adds a pair with no other side for each row of one side that found no match. */
export function addUnmatched(own: number[], other: number[], length: number): void {
  const matched = new Uint8Array(length);
  for (const row of own) if (row !== NO_ROW) matched[row] = 1;
  for (let row = 0; row < length; row++) {
    if (matched[row]) continue;
    own.push(row);
    other.push(NO_ROW);
  }
}

/** The first pair of each of `length` left rows that has any. */
export function firstMatches([left, right]: Pairs, length: number): Pairs {
  const seen = new Uint8Array(length);
  const firsts: Pairs = [[], []];
  for (const [i, row] of left.entries()) {
    if (seen[row]) continue;
    seen[row] = 1;
    firsts[0].push(row);
    firsts[1].push(right[i]);
  }
  return firsts;
}

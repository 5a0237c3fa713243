// Rows that differ only in one id can travel as a bundle: one row with the set of their ids. Joining and grouping by the
// id is then algebra on a few bitmaps, and reads no dictionary. A column that holds the id has only `true` or NULL in
// a bundle, and a row whose set is NULL stands for one row with no id.
import { Bitmap } from "../../bitmap/bitmap.ts";
import { type Column, column, INTEGER, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import { checkRowCount, type Frame, NO_ROW, takeRows } from "./frame.ts";
import { bitmapsOf, type IdCell, IdSubset, sizeOf } from "./id-cell.ts";
import type { Pairs } from "./pairs.ts";

/** The column of a frame of bundles that holds their sets. */
export const SETS: Column = column("#sets", INTEGER);

/** Intersecting two small sets takes about as long as hashing so many single ids. */
export const IDS_PER_INTERSECTION = 4;

export type Sets = (IdCell | null)[];

export function setsOf(frame: Frame): Sets {
  return frame.columns.get(keyOf(SETS)) as Sets;
}

export function withSets({ length, columns }: Frame, sets: Sets): Frame {
  return { length, columns: new Map(columns).set(keyOf(SETS), sets as Value[]) };
}

/** The ids that one column has in each bundle. An outer join can leave it NULL where other columns hold the id. */
export function idsIn(frame: Frame, member: Column): Sets {
  const present = frame.columns.get(keyOf(member)) as Value[];
  return setsOf(frame).map((set, row) => (present[row] === null ? null : set));
}

/** How many rows each bundle stands for. */
export function weightsOf(frame: Frame): number[] {
  return setsOf(frame).map((set) => (set === null ? 1 : sizeOf(set)));
}

export function unionOf(sets: IdCell[]): Bitmap {
  const bitmaps = bitmapsOf(sets);
  return bitmaps.length === 1 ? bitmaps[0] : Bitmap.union(bitmaps);
}

/** A row for each id. */
export function unbundled(frame: Frame): Frame {
  checkRowCount(weightsOf(frame).reduce((rows, weight) => rows + weight, 0));
  const rows: number[] = [];
  const ids: Sets = [];
  for (const [row, set] of setsOf(frame).entries()) {
    if (set === null || typeof set === "number") ids.push(set);
    else for (const id of unionOf([set]).toArray()) ids.push(id);
    while (rows.length < ids.length) rows.push(row);
  }
  return withSets(takeRows(frame, rows), ids);
}

/** One side of a join on ids. */
export interface BundleSide {
  frame: Frame;
  key: Column;
  /** Whether its rows are kept where they have no match. */
  kept: boolean;
}

/** Narrows pairs of bundles to the ids that they share, and adds pairs for the ids that outer joins keep. */
export function pairsById(sides: BundleSide[], candidates: Pairs): { pairs: Pairs; sets: Sets } {
  const ids = sides.map(({ frame, key }) => idsIn(frame, key).map((set) => (set === null ? null : unionOf([set]))));
  const partners = ids.map((side) => side.map((): Bitmap[] => []));
  const pairs: Pairs = [[], []];
  const sets: Sets = [];
  const add = (left: number, right: number, set: IdCell | null): void => {
    pairs[0].push(left);
    pairs[1].push(right);
    sets.push(set);
  };
  for (const [i, left] of candidates[0].entries()) {
    const right = candidates[1][i];
    const [a, b] = [ids[0][left], ids[1][right]];
    const shared = a && b && new IdSubset(a, b, true);
    if (!shared || shared.size === 0) continue;
    add(left, right, shared);
    partners[0][left].push(b);
    partners[1][right].push(a);
  }
  for (const [side, { frame, kept }] of sides.entries()) {
    for (let row = 0; kept && row < frame.length; row++) {
      const [own, matched] = [ids[side][row], partners[side][row]];
      const rest = own && matched.length > 0 ? new IdSubset(own, unionOf(matched), false) : setsOf(frame)[row];
      if (rest === null || sizeOf(rest) > 0) add(side === 0 ? row : NO_ROW, side === 0 ? NO_ROW : row, rest);
    }
  }
  return { pairs, sets };
}

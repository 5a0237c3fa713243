// Functions of bitmaps. A NULL operand is the empty set, so that a group or a day without rows needs no special case.
import { Bitmap } from "../../bitmap/bitmap.ts";
import type { Value } from "../../values/types.ts";
import type { Scalar } from "./scalar.ts";

const orEmpty = (set: Bitmap | null): Bitmap => set ?? Bitmap.from([]);

function ofSets(compute: (sets: Bitmap[]) => Value): Scalar {
  return { takesNull: true, compute: (...sets: (Bitmap | null)[]) => compute(sets.map(orEmpty)) };
}

/** The names with spaces are for the planner, which uses them where only a size is wanted, or ids are not yet values. */
export const BITMAP_SCALARS: Record<string, Scalar> = {
  bitmap_and: ofSets((sets) => Bitmap.intersection(sets)),
  bitmap_or: ofSets((sets) => Bitmap.union(sets)),
  bitmap_xor: ofSets(([a, b]) => a.symmetricDifference(b)),
  bitmap_andnot: ofSets(([a, b]) => a.difference(b)),
  "bitmap_and size": ofSets((sets) => Bitmap.intersectionSize(sets)),
  "bitmap_or size": ofSets((sets) => Bitmap.unionSize(sets)),
  "bitmap_xor size": ofSets(([a, b]) => a.symmetricDifferenceSize(b)),
  "bitmap_andnot size": ofSets(([a, b]) => a.differenceSize(b)),
  bitmap_count: ofSets(([set]) => set.size),
  "bitmap or empty": ofSets(([set]) => set),
  "bitmap ids": ofSets(([set]) => Array.from(set.toArray())),
  "bitmap has": {
    takesNull: true,
    compute: (set: Bitmap | null, id: number | null) => (id === null ? null : id >= 0 && (set?.has(id) ?? false)),
  },
};

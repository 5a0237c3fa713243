import { Bitmap } from "../../bitmap/bitmap.ts";
import type { Value } from "../../values/types.ts";

/** The members of `ids` that are inside, or outside, another set. Most are only counted, so they are built late. */
export class IdSubset {
  readonly size: number;
  readonly build: () => Bitmap;

  constructor(ids: Bitmap, other: Bitmap, inside: boolean) {
    const shared = ids.intersectionSize(other);
    this.size = inside ? shared : ids.size - shared;
    this.build = () => (inside ? ids.intersection(other) : ids.difference(other));
  }
}

/** The ids of one row on their way to an aggregate: a set, or a single id. */
export type IdCell = Bitmap | IdSubset | number;

export function emptyBitmap(): Bitmap {
  return Bitmap.from([]);
}

/** A NULL where a bitmap is expected is the empty set. */
export function asBitmap(value: Value): Bitmap {
  return (value as Bitmap | null) ?? emptyBitmap();
}

/** Bitmaps whose union is that of the cells. */
export function bitmapsOf(cells: IdCell[]): Bitmap[] {
  const bitmaps: Bitmap[] = [];
  const singles: number[] = [];
  for (const cell of cells) {
    if (typeof cell === "number") singles.push(cell);
    else bitmaps.push(cell instanceof IdSubset ? cell.build() : cell);
  }
  if (singles.length > 0) bitmaps.push(Bitmap.from(singles));
  return bitmaps;
}

export function sizeOf(cell: IdCell): number {
  return typeof cell === "number" ? 1 : cell.size;
}

export function unionSize(cells: IdCell[]): number {
  if (cells.length === 1) return sizeOf(cells[0]);
  return cells.every((cell) => typeof cell === "number") ? new Set(cells).size : Bitmap.unionSize(bitmapsOf(cells));
}

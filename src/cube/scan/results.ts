// Turns groups' columns in kernel memory into values.
import { Bitmap, trustedBitmap } from "../../bitmap/bitmap.ts";
import { toWhole, type Value, type Whole } from "../../values/types.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope } from "../cells/cell-scope.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import type { CubeCache } from "./cube-cache.ts";

/** The flags of a set's entry, as assembly/cube/set-entry.ts has them. */
const SAW_NULL = 1;
const ROARING = 2;

function tabulate(count: number, resultOf: (group: number) => Value): Value[] {
  const values = new Array<Value>(count);
  for (let group = 0; group < count; group++) values[group] = resultOf(group);
  return values;
}

/** Reads 64-bit integers, with no `bigint` for those that are exact as numbers. */
function wholeReader({ kernel }: CellScope, pointer: number, count: number): (group: number) => Whole {
  const halves = kernel.u32(pointer, count * 2);
  const wide = kernel.i64(pointer, count);
  return (group) => {
    const high = halves[2 * group + 1] | 0;
    if (high === 0) return halves[2 * group];
    return Math.abs(high) < 2 ** 20 ? high * 2 ** 32 + halves[2 * group] : toWhole(wide[group]);
  };
}

export function readCounts(work: CellScope, { data }: Numbers, count: number): Value[] {
  return tabulate(count, wholeReader(work, data.pointer, count));
}

export function readSums(
  work: CellScope,
  { data, extra }: Numbers,
  counts: Numbers,
  count: number,
  doubles: boolean,
): Value[] {
  const countOf = wholeReader(work, counts.data.pointer, count);
  if (doubles) {
    const [sums, errors] = [data, extra].map(({ pointer }) => work.kernel.f64(pointer, count));
    return tabulate(count, (group) => (countOf(group) ? sums[group] + errors[group] : null));
  }
  const [lowOf, carryOf] = [data, extra].map(({ pointer }) => wholeReader(work, pointer, count));
  return tabulate(count, (group) => {
    if (!countOf(group)) return null;
    const carry = carryOf(group);
    return carry ? (BigInt(carry) << 64n) + BigInt(lowOf(group)) : lowOf(group);
  });
}

export function readExtremes(work: CellScope, { data, extra }: Numbers, count: number, doubles: boolean): Value[] {
  const present = work.kernel.u8(extra.pointer, count);
  const floats = work.kernel.f64(data.pointer, count);
  const wholeOf = wholeReader(work, data.pointer, count);
  return tabulate(count, (group) => (present[group] ? (doubles ? floats[group] : wholeOf(group)) : null));
}

export function readSizes(work: CellScope, sets: UnitedSets, count: number): Value[] {
  const entries = work.kernel.u32(sets.entries, count * 2);
  return tabulate(count, (group) => entries[2 * group + 1]);
}

export function readNullFlags(work: CellScope, sets: UnitedSets, count: number): Value[] {
  const entries = work.kernel.u32(sets.entries, count * 2);
  return tabulate(count, (group) => (entries[2 * group] & SAW_NULL) !== 0);
}

/** With a `cache`, the sets that were not written by the union are the cache's own. */
export function readBitmaps(
  { kernel }: CellScope,
  sets: UnitedSets,
  count: number,
  cache: CubeCache | undefined,
): Value[] {
  const entries = kernel.u32(sets.entries, count * 2);
  const empty = Bitmap.from([]);
  return tabulate(count, (group) => {
    const size = entries[2 * group + 1];
    if (size === 0) return empty;
    const address = (entries[2 * group] & ~3) >>> 0;
    const isRoaring = entries[2 * group] & ROARING;
    const make = (): Bitmap =>
      isRoaring
        ? trustedBitmap(kernel.u8(address + 4, kernel.u32(address, 1)[0]).slice(), size)
        : Bitmap.from(kernel.u32(address, size));
    const [start, bytes] = isRoaring ? [sets.bitmaps, sets.bitmapBytes] : [sets.lists, sets.listedIds * 4];
    return cache && (address < start || address >= start + bytes) ? cache.bitmapAt(address, make) : make();
  });
}

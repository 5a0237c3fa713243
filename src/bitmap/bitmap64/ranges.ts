// Ranges of 64-bit values, as buckets.
import { TriecubeError } from "../../errors.ts";
import { firstIndex } from "../../kernel/utf8-column.ts";
import { Bitmap } from "../bitmap.ts";
import { highOf, lowOf } from "./arguments.ts";
import { addBucket, type Buckets } from "./buckets.ts";

const BUCKET_VALUES = 2 ** 32;
/** A range takes about 1 MB of bytes for each 2 ** 32 members. */
const LONGEST_RANGE = 2 ** 42;

/** The low halves of the values from `start` up to `end` that have a key. */
function lowRange(key: number, start: bigint, end: bigint): [number, number] {
  return [key === highOf(start) ? lowOf(start) : 0, key === highOf(end) ? lowOf(end) : BUCKET_VALUES];
}

export function bucketsOfRange(start: bigint, end: bigint): Buckets {
  if (end - start > LONGEST_RANGE) {
    throw new TriecubeError("LIMIT", `A range may have 2 ** 42 members, and this one has ${end - start}. Use slice.`);
  }
  const buckets: Buckets = { keys: [], bitmaps: [] };
  let whole: Bitmap | undefined;
  for (let key = highOf(start); key <= highOf(end); key++) {
    const [first, stop] = lowRange(key, start, end);
    const isWhole = stop - first === BUCKET_VALUES;
    if (isWhole) whole ??= Bitmap.range(first, stop);
    addBucket(buckets, key, isWhole && whole ? whole : Bitmap.range(first, stop));
  }
  return buckets;
}

export function sliceBuckets({ keys, bitmaps }: Buckets, start: bigint, end: bigint): Buckets {
  const buckets: Buckets = { keys: [], bitmaps: [] };
  for (let i = firstIndex(keys.length, (at) => keys[at] >= highOf(start)); keys[i] <= highOf(end); i++) {
    const [first, stop] = lowRange(keys[i], start, end);
    addBucket(buckets, keys[i], stop - first === BUCKET_VALUES ? bitmaps[i] : bitmaps[i].slice(first, stop));
  }
  return buckets;
}

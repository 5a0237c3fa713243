// A 64-bit set is a 32-bit bitmap for each value of the high 32 bits, its key.
import { Bitmap } from "../bitmap.ts";

/** Keys ascend, and no bitmap is empty. Neither array changes once it is made. */
export interface Buckets {
  keys: number[];
  bitmaps: Bitmap[];
}

export function addBucket({ keys, bitmaps }: Buckets, key: number, bitmap: Bitmap): void {
  if (bitmap.size === 0) return;
  keys.push(key);
  bitmaps.push(bitmap);
}

/** How an operation treats the keys of one side alone, and what it makes of two bitmaps of one key. */
export interface Operation {
  keepsLeft: boolean;
  keepsRight: boolean;
  ofBoth(left: Bitmap, right: Bitmap): Bitmap;
}

export const BUCKET_UNION: Operation = { keepsLeft: true, keepsRight: true, ofBoth: (a, b) => a.union(b) };
export const BUCKET_INTERSECTION: Operation = {
  keepsLeft: false,
  keepsRight: false,
  ofBoth: (a, b) => a.intersection(b),
};
export const BUCKET_DIFFERENCE: Operation = { keepsLeft: true, keepsRight: false, ofBoth: (a, b) => a.difference(b) };
export const BUCKET_SYMMETRIC_DIFFERENCE: Operation = {
  keepsLeft: true,
  keepsRight: true,
  ofBoth: (a, b) => a.symmetricDifference(b),
};

/** Up to this many bitmaps unite quickest in pairs, which copy nothing where one holds the other. */
export const FEW_BITMAPS = 4;

export function uniteGroup(group: Bitmap[]): Bitmap {
  return group.length > FEW_BITMAPS ? Bitmap.union(group) : group.reduce(BUCKET_UNION.ofBoth);
}

export function combineBuckets(left: Buckets, right: Buckets, { keepsLeft, keepsRight, ofBoth }: Operation): Buckets {
  const result: Buckets = { keys: [], bitmaps: [] };
  const keep = (side: Buckets, index: number): void => {
    result.keys.push(side.keys[index]);
    result.bitmaps.push(side.bitmaps[index]);
  };
  let [i, j] = [0, 0];
  while (i < left.keys.length && j < right.keys.length) {
    const order = left.keys[i] - right.keys[j];
    if (order === 0) addBucket(result, left.keys[i], ofBoth(left.bitmaps[i], right.bitmaps[j]));
    else if (order < 0 && keepsLeft) keep(left, i);
    else if (order > 0 && keepsRight) keep(right, j);
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  while (keepsLeft && i < left.keys.length) keep(left, i++);
  while (keepsRight && j < right.keys.length) keep(right, j++);
  return result;
}

export function countShared(left: Buckets, right: Buckets): number {
  let shared = 0;
  for (let i = 0, j = 0; i < left.keys.length && j < right.keys.length; ) {
    const order = left.keys[i] - right.keys[j];
    if (order === 0) shared += left.bitmaps[i].intersectionSize(right.bitmaps[j]);
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  return shared;
}

/** Calls `visit` with each key that any operand has, ascending, and with that key's bitmaps. */
export function groupByKey(operands: Buckets[], visit: (key: number, bitmaps: Bitmap[]) => void): void {
  const all = operands.flatMap(({ bitmaps }) => bitmaps);
  // Each entry is a key above its bitmap's index, so that one numeric sort groups them.
  const entries = new BigUint64Array(all.length);
  const words = new Uint32Array(entries.buffer);
  let index = 0;
  for (const { keys } of operands) {
    for (const key of keys) {
      words[2 * index + 1] = key;
      words[2 * index] = index++;
    }
  }
  entries.sort();
  for (let at = 0; at < words.length; ) {
    const key = words[at + 1];
    const group: Bitmap[] = [];
    for (; words[at + 1] === key; at += 2) group.push(all[words[at]]);
    visit(key, group);
  }
}

/** The buckets of values in any order. It may reorder them. */
export function bucketsOfValues(values: BigUint64Array): Buckets {
  const words = new Uint32Array(values.buffer, values.byteOffset, 2 * values.length);
  let grouped = 1;
  while (grouped < values.length && words[2 * grouped - 1] <= words[2 * grouped + 1]) grouped++;
  if (grouped < values.length) values.sort();
  const lows = new Uint32Array(values.length);
  const buckets: Buckets = { keys: [], bitmaps: [] };
  for (let start = 0, end = 0; start < values.length; start = end) {
    const key = words[2 * start + 1];
    for (; words[2 * end + 1] === key; end++) lows[end] = words[2 * end];
    addBucket(buckets, key, Bitmap.from(lows.subarray(start, end)));
  }
  return buckets;
}

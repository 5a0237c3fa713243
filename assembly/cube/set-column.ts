// Making and storing columns of set entries. On disk, a cell's entry is twice its size, plus one if it saw a NULL.
import { numberAt } from "./packed";
import { ROARING, roaringSpan, SAW_NULL, sizeOf, writeEntry } from "./set-entry";

export function largestId(ids: usize, count: usize): u32 {
  let largest: u32 = 0;
  for (let i: usize = 0; i < count; i++) largest = max(largest, load<u32>(ids + (i << 2)));
  return largest;
}

/** Writes the entries' stored form as 64-bit numbers, and gives the sum of their sizes. */
export function storedSizes(entries: usize, count: usize, out: usize): f64 {
  let total: u64 = 0;
  for (let at: usize = 0; at < count << 3; at += 8) {
    const size = u64(sizeOf(entries + at));
    store<u64>(out + at, (size << 1) | u64(load<u32>(entries + at) & SAW_NULL));
    total += size;
  }
  return f64(total);
}

/** How many ids the sets of at most `listLimit` hold. */
export function listedIds(sizes: usize, width: usize, count: usize, listLimit: u32): u32 {
  let total: u32 = 0;
  for (let i: usize = 0; i < count; i++) {
    const size = u32(numberAt(sizes, width, i) >> 1);
    total += size <= listLimit ? size : 0;
  }
  return total;
}

/** Makes entries for sets that lie in cell order at `lists` and `bitmaps`. */
export function storedEntries(
  sizes: usize,
  width: usize,
  count: usize,
  listLimit: u32,
  lists: usize,
  bitmaps: usize,
  entries: usize,
): void {
  for (let i: usize = 0; i < count; i++) {
    const stored = numberAt(sizes, width, i);
    const size = u32(stored >> 1);
    if (size <= listLimit) {
      writeEntry(entries + (i << 3), lists, u32(stored) & SAW_NULL, size);
      lists += size << 2;
    } else {
      writeEntry(entries + (i << 3), bitmaps, (u32(stored) & SAW_NULL) | ROARING, size);
      bitmaps += roaringSpan(bitmaps);
    }
  }
}

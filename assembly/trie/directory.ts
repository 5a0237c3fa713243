// A directory lists the tries in one memory: their u32 number, the u32 rank of each one's first key, then their addresses.

export class Directory {
  @inline static tries(directory: usize): u32 {
    return load<u32>(directory);
  }

  @inline static base(directory: usize, index: u32): u32 {
    return load<u32>(directory + (index << 2), 4);
  }

  @inline static trie(directory: usize, index: u32): usize {
    return load<u32>(directory + ((Directory.tries(directory) + index) << 2), 4);
  }
}

/** The last of `count` ascending u32 bases, the first of them 0, that is at most `rank`. */
export function rangeOf(bases: usize, count: u32, rank: u32): u32 {
  let low: u32 = 0;
  for (let span = count; span > 1; span -= span >> 1) {
    low += (span >> 1) & -u32(load<u32>(bases + ((low + (span >> 1)) << 2)) <= rank);
  }
  return low;
}

/**
 * Groups ranks by the range that holds each. `grouped` gets them, counted from their range's base; `ends`, zero at
 * first, where each group ends; and each rank is replaced by its index in `grouped`.
 */
export function groupRanks(ranks: usize, count: u32, bases: usize, ranges: u32, grouped: usize, ends: usize): void {
  const ranksEnd = ranks + (count << 2);
  for (let at = ranks; at < ranksEnd; at += 4) {
    const counter = ends + (rangeOf(bases, ranges, load<u32>(at)) << 2);
    store<u32>(counter, load<u32>(counter) + 1);
  }
  let total: u32 = 0;
  for (let counter = ends; counter < ends + (ranges << 2); counter += 4) {
    const size = load<u32>(counter);
    store<u32>(counter, total);
    total += size;
  }
  for (let at = ranks; at < ranksEnd; at += 4) {
    const range = rangeOf(bases, ranges, load<u32>(at)) << 2;
    const index = load<u32>(ends + range);
    store<u32>(ends + range, index + 1);
    store<u32>(grouped + (index << 2), load<u32>(at) - load<u32>(bases + range));
    store<u32>(at, index);
  }
}

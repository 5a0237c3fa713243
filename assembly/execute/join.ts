import { NO_ROW } from "./words";

function startOfGroup(ends: usize, group: u32): u32 {
  return group ? load<u32>(ends + ((group - 1) << 2)) : 0;
}

/**
 * Lists up to `most` pairs of a left row and a right row of its group. `order` lists the right rows by group, and `ends`
 * has the position after each group's. `bands`, if given, narrow each left row's positions, as `findBands` writes them.
 * `cursor` is the next left row, and how many of its pairs have been listed.
 */
export function listPairs(
  groups: usize,
  length: u32,
  order: usize,
  ends: usize,
  bands: usize,
  cursor: usize,
  most: u32,
  lefts: usize,
  rights: usize,
): u32 {
  let count: u32 = 0;
  let row = load<u32>(cursor);
  let listed = load<u32>(cursor, 4);
  for (; row < length; row++, listed = 0) {
    const group = load<u32>(groups + (row << 2));
    if (group == NO_ROW) continue;
    const start = bands ? load<u32>(bands + (row << 3)) : startOfGroup(ends, group);
    const size = (bands ? load<u32>(bands + (row << 3), 4) : load<u32>(ends + (group << 2))) - start;
    for (; listed < size && count < most; listed++, count++) {
      store<u32>(lefts + (count << 2), row);
      store<u32>(rights + (count << 2), load<u32>(order + ((start + listed) << 2)));
    }
    if (listed < size) break;
  }
  store<u32>(cursor, row);
  store<u32>(cursor, listed, 4);
  return count;
}

/** Gives each position the greatest word of its group's rows so far. `words` and `groups` are by row. */
export function runningMaxima(words: usize, groups: usize, order: usize, from: u32, to: u32, out: usize): void {
  for (let position = from; position < to; position++) {
    const row = load<u32>(order + (position << 2));
    let word = load<u64>(words + (row << 3));
    if (
      position > 0 &&
      load<u32>(groups + (row << 2)) == load<u32>(groups + (load<u32>(order + ((position - 1) << 2)) << 2))
    )
      word = max(word, load<u64>(out + ((position - 1) << 3)));
    store<u64>(out + (position << 3), word);
  }
}

/** The first position whose word is above `limit`, or with `orEqual` not below it. The words ascend. */
function firstPast(words: usize, low: u32, high: u32, limit: u64, orEqual: bool): u32 {
  while (low < high) {
    const middle = (low + high) >> 1;
    const word = load<u64>(words + (middle << 3));
    if (word > limit || (orEqual && word == limit)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Writes for each left row the start and end of those positions of its group where `highs` has reached the row's floor
 * and `lows` has not passed its ceiling. Either pair may be absent.
 */
export function findBands(
  groups: usize,
  length: u32,
  ends: usize,
  highs: usize,
  floors: usize,
  lows: usize,
  ceilings: usize,
  out: usize,
): void {
  for (let row: u32 = 0; row < length; row++) {
    const group = load<u32>(groups + (row << 2));
    if (group == NO_ROW) continue;
    let start = startOfGroup(ends, group);
    let end = load<u32>(ends + (group << 2));
    if (ceilings) end = firstPast(lows, start, end, load<u64>(ceilings + (row << 3)), false);
    if (floors) start = firstPast(highs, start, end, load<u64>(floors + (row << 3)), true);
    store<u32>(out + (row << 3), start);
    store<u32>(out + (row << 3), end, 4);
  }
}

/** Sets the flags of the listed rows. */
export function flagRows(rows: usize, length: u32, flags: usize): void {
  for (let at = rows; at < rows + (usize(length) << 2); at += 4) store<u8>(flags + load<u32>(at), 1);
}

/** Clears in `out` the flags that are set in `flags`. */
export function clearFlagged(flags: usize, length: u32, out: usize): void {
  for (let row: usize = 0; row < length; row += 16)
    v128.store(out + row, v128.andnot(v128.load(out + row), v128.load(flags + row)));
}

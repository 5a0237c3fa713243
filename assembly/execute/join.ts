import { NO_ROW } from "./words";

/**
 * Lists up to `most` pairs of a left row and a right row of its group. `order` lists the right rows by group, and `ends`
 * has the position after each group's. `cursor` is the next left row, and how many of its pairs have been listed.
 */
export function listPairs(
  groups: usize,
  length: u32,
  order: usize,
  ends: usize,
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
    const start: u32 = group ? load<u32>(ends + ((group - 1) << 2)) : 0;
    const size = load<u32>(ends + (group << 2)) - start;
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

/** Sets the flags of the listed rows. */
export function flagRows(rows: usize, length: u32, flags: usize): void {
  for (let at = rows; at < rows + (usize(length) << 2); at += 4) store<u8>(flags + load<u32>(at), 1);
}

/** Clears in `out` the flags that are set in `flags`. */
export function clearFlagged(flags: usize, length: u32, out: usize): void {
  for (let row: usize = 0; row < length; row += 16)
    v128.store(out + row, v128.andnot(v128.load(out + row), v128.load(flags + row)));
}

// Raw rows on their way into the base cuboid. A row's value is `table[code]`, and code 0 is NULL.
import { codeAt, codeMask } from "./packed";
import { addressOf, SAW_NULL, sizeOf, writeEntry } from "./set-entry";

/** Gives each group an empty list in `ids`, with room for its rows, which start at its item of `starts`. */
export function emptyLists(starts: usize, groups: usize, ids: usize, entries: usize): void {
  for (let group: usize = 0; group < groups; group++) {
    writeEntry(entries + (group << 3), ids + (load<u32>(starts + (group << 2)) << 2), 0, 0);
  }
}

/** Adds each row's id to its group's list. */
export function listIds(codes: usize, width: usize, table: usize, groups: usize, count: usize, entries: usize): void {
  const mask = codeMask(width);
  for (let row: usize = 0; row < count; row++) {
    const code = codeAt(codes, width, mask, row);
    const entry = entries + (load<u32>(groups + (row << 2)) << 3);
    if (code) {
      const size = sizeOf(entry);
      store<u32>(addressOf(entry) + (size << 2), load<u32>(table + (code << 2)));
      store<u32>(entry, size + 1, 4);
    } else {
      store<u32>(entry, load<u32>(entry) | SAW_NULL);
    }
  }
}

/** Lists the group and the 64-bit value of each row that has one, and gives how many those are. */
export function listValues(
  codes: usize,
  width: usize,
  table: usize,
  groups: usize,
  count: usize,
  outGroups: usize,
  outValues: usize,
): u32 {
  const mask = codeMask(width);
  let kept: u32 = 0;
  for (let row: usize = 0; row < count; row++) {
    const code = codeAt(codes, width, mask, row);
    store<u32>(outGroups + (kept << 2), load<u32>(groups + (row << 2)));
    store<u64>(outValues + (kept << 3), load<u64>(table + (code << 3)));
    kept += u32(code != 0);
  }
  return kept;
}

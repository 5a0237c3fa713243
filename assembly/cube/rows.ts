// Rows on their way into sets. A row has one id or, where its byte of `present` is 0, none.
import { orIntoFlat } from "../roaring/flat";
import { cellAt } from "./packed";
import { listBits } from "./select";
import { addressOf, ROARING, SAW_NULL, sizeOf, writeEntry } from "./set-entry";

/** Gives each group an empty list in `ids`, with room for its rows, which start at its item of `starts`. */
export function emptyLists(starts: usize, groups: usize, ids: usize, entries: usize): void {
  for (let group: usize = 0; group < groups; group++) {
    writeEntry(entries + (group << 3), ids + (load<u32>(starts + (group << 2)) << 2), 0, 0);
  }
}

/** Adds each listed row's id to its group's list. */
export function listIds(ids: usize, present: usize, rows: usize, groups: usize, count: usize, entries: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const row = cellAt(rows, i);
    const entry = entries + (load<u32>(groups + (i << 2)) << 3);
    const held = load<u64>(entry);
    const isThere = u64(load<u8>(present + row));
    // A NULL writes too, where the group's next id or nothing will be, since a branch would often be mispredicted.
    store<u32>((u32(held) & ~3) + (u32(held >> 32) << 2), load<u32>(ids + (row << 2)));
    store<u64>(entry, (held | ((isThere ^ 1) * SAW_NULL)) + (isThere << 32));
  }
}

/** Sets each listed row's id in its group's bitset, or else its group's byte of `sawNull`. */
export function markRowIds(
  ids: usize,
  present: usize,
  rows: usize,
  groups: usize,
  count: usize,
  bitsets: usize,
  bitsetBytes: usize,
  sawNull: usize,
): void {
  for (let i: usize = 0; i < count; i++) {
    const row = cellAt(rows, i);
    const group = load<u32>(groups + (i << 2));
    const id = load<u32>(ids + (row << 2));
    const isThere = u32(load<u8>(present + row));
    const word = bitsets + group * bitsetBytes + ((id >> 5) << 2);
    store<u32>(word, load<u32>(word) | (isThere << id));
    store<u8>(sawNull + group, u32(load<u8>(sawNull + group)) | (isThere ^ 1));
  }
}

/** Lists the places of the 32-bit numbers that are not zero, and gives how many there are. */
export function listNonZero(numbers: usize, count: u32, out: usize): u32 {
  let found: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(out + (found << 2), i);
    found += u32(load<u32>(numbers + (i << 2)) != 0);
  }
  return found;
}

/**
 * Spells the listed cells' sets out as rows: one for each id, and one with no id for a cell that saw a NULL. `owners`
 * gets each row's position in the list. It gives the count of rows. `flat` is all zeros, and is left so.
 */
export function setsToRows(
  entries: usize,
  cells: usize,
  count: u32,
  flat: usize,
  chunks: u32,
  ids: usize,
  present: usize,
  owners: usize,
): u32 {
  let rows: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const entry = entries + (cellAt(cells, i) << 3);
    const size = sizeOf(entry);
    if (load<u32>(entry) & ROARING) {
      orIntoFlat(addressOf(entry) + 4, flat);
      listBits(flat, chunks << 10, ids + (rows << 2));
      memory.fill(flat, 0, chunks << 13);
    } else {
      memory.copy(ids + (rows << 2), addressOf(entry), size << 2);
    }
    memory.fill(present + rows, 1, size);
    store<u8>(present + rows + size, 0);
    store<u32>(ids + ((rows + size) << 2), 0);
    for (const end = rows + size + (load<u32>(entry) & SAW_NULL); rows < end; rows++)
      store<u32>(owners + (rows << 2), i);
  }
  return rows;
}

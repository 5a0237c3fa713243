// Lists rows by their groups, keeping the order of each group's rows.

/** Adds up the rows of each group. */
export function countByGroup(groups: usize, length: u32, counts: usize): void {
  for (let at = groups; at < groups + (usize(length) << 2); at += 4) {
    const count = counts + (load<u32>(at) << 2);
    store<u32>(count, load<u32>(count) + 1);
  }
}

/** Turns counts into the positions at which their groups begin, marks those if there are `starts`, and gives the end. */
export function countsToPositions(counts: usize, length: u32, position: u32, starts: usize): u32 {
  for (let at = counts; at < counts + (usize(length) << 2); at += 4) {
    const count = load<u32>(at);
    store<u32>(at, position);
    if (starts) store<u8>(starts + position, 1);
    position += count;
  }
  return position;
}

/** Lists the rows from `from` up to `to` at their groups' positions, which move on. */
export function placeByGroup(groups: usize, from: u32, to: u32, positions: usize, order: usize): void {
  for (let row = from; row < to; row++) {
    const next = positions + (load<u32>(groups + (row << 2)) << 2);
    const position = load<u32>(next);
    store<u32>(next, position + 1);
    store<u32>(order + (position << 2), row);
  }
}

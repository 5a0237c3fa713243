// Lists of u32 ids, in which a key that is not found yet has the id MISSING.

const MISSING: u32 = 0xffffffff;

export function countUp(ids: usize, count: u32, first: u32): void {
  for (let i: u32 = 0; i < count; i++) store<u32>(ids + (i << 2), first + i);
}

/** Overwrites the list's start with the positions of the missing ids, and gives their number. */
export function listMissing(ids: usize, count: u32): u32 {
  let found: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const isMissing = load<u32>(ids + (i << 2)) == MISSING;
    store<u32>(ids + (found << 2), i);
    found += u32(isMissing);
  }
  return found;
}

/** Gives each missing id the next of `answers`, which may be missing too. */
export function fillMissing(ids: usize, count: u32, answers: usize): void {
  for (let at = ids; at < ids + (count << 2); at += 4) {
    const id = load<u32>(at);
    store<u32>(at, select(load<u32>(answers), id, id == MISSING));
    answers += usize(id == MISSING) << 2;
  }
}

/** Adds `shift` to each id that is not missing. */
export function shiftIds(ids: usize, count: u32, shift: u32): void {
  for (let at = ids; at < ids + (count << 2); at += 4) {
    const id = load<u32>(at);
    store<u32>(at, select(id, id + shift, id == MISSING));
  }
}

/** Replaces each position by the table's entry there. */
export function gather(positions: usize, count: u32, table: usize): void {
  for (let at = positions; at < positions + (count << 2); at += 4) {
    store<u32>(at, load<u32>(table + (load<u32>(at) << 2)));
  }
}

/** Writes each id into the table at its position. */
export function scatter(ids: usize, positions: usize, count: u32, table: usize): void {
  for (let at: usize = 0; at < count << 2; at += 4) {
    store<u32>(table + (load<u32>(positions + at) << 2), load<u32>(ids + at));
  }
}

/**
 * Inverts part of a permutation whose entries start at `position`: an id from `low` up to `low + size` gets its
 * position in `window`. The other ids write to one spare entry after it, which saves a branch.
 */
export function invert(ids: usize, count: u32, position: u32, low: u32, size: u32, window: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(window + (min(load<u32>(ids + (i << 2)) - low, size) << 2), position + i);
  }
}

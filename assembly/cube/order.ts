// Ordering sets' entries by group, and cutting the groups into tasks. A lane is one thread's share of the cells, and has
// a number for each group.
import { cellAt } from "./packed";
import { sizeOf } from "./set-entry";

/** Work is counted in ids. Reaching a set takes as long as this many, and a chunk of a Roaring set no longer than that. */
const ENTRY_WORK: u64 = 4;
const MOST_CHUNK_WORK: u32 = 2048;

export function countGroups(groups: usize, count: usize, sizes: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const at = sizes + (load<u32>(groups + (i << 2)) << 2);
    store<u32>(at, load<u32>(at) + 1);
  }
}

/** Turns the lanes' sizes of groups into where each starts, and gives the largest group's size. */
export function groupStarts(sizes: usize, count: usize, lanes: usize): u32 {
  const stride = count << 2;
  let start: u32 = 0;
  let largest: u32 = 0;
  for (let first = sizes; first < sizes + stride; first += 4) {
    const before = start;
    for (let at = first; at < sizes + lanes * stride; at += stride) {
      const size = load<u32>(at);
      store<u32>(at, start);
      start += size;
    }
    largest = max(largest, start - before);
  }
  return largest;
}

/** Moves the listed cells' entries to their groups' cursors. */
export function orderEntries(
  entries: usize,
  cells: usize,
  groups: usize,
  count: usize,
  cursors: usize,
  out: usize,
): void {
  for (let i: usize = 0; i < count; i++) {
    const cursor = cursors + (load<u32>(groups + (i << 2)) << 2);
    const position = load<u32>(cursor);
    store<u32>(cursor, position + 1);
    store<u64>(out + (position << 3), load<u64>(entries + (cellAt(cells, i) << 3)));
  }
}

/** Orders by group the entries of lanes that have one for each group, and writes where each group's stop. */
export function interleaveLanes(entries: usize, groups: u32, lanes: u32, out: usize, ends: usize): void {
  for (let group: u32 = 0; group < groups; group++) {
    for (let lane: u32 = 0; lane < lanes; lane++, out += 8)
      store<u64>(out, load<u64>(entries + ((lane * groups + group) << 3)));
    store<u32>(ends + (group << 2), (group + 1) * lanes);
  }
}

export function sumSizes(entries: usize, count: usize): f64 {
  let sums = i64x2.splat(0);
  for (let i: usize = 1; i < count; i += 2) sums = i64x2.add(sums, i64x2.shr_u(v128.load(entries + (i << 3) - 8), 32));
  const last = count & 1 ? i64(sizeOf(entries + (count << 3) - 8)) : 0;
  return f64(i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1) + last);
}

/** What `cutGroups` counts at most for some entries. */
export function mostWork(ids: f64, entries: u32): f64 {
  return ids + f64(ENTRY_WORK * entries);
}

/**
 * Cuts the groups into runs of about `taskWork`, and gives how many there are. Each gets two numbers in `out`: the group
 * after its last, and its work. Only a run of one group has more than `largeWork`, which is at least twice `taskWork`.
 * With `skipsSingles`, a group of one entry takes no work.
 */
export function cutGroups(
  ordered: usize,
  ends: usize,
  groups: u32,
  chunks: u32,
  skipsSingles: bool,
  taskWork: f64,
  largeWork: f64,
  out: usize,
): u32 {
  let cut = out;
  let sum: u64 = 0;
  let first: u32 = 0;
  for (let group: u32 = 0; group < groups; group++) {
    const last = ordered + (load<u32>(ends + (group << 2)) << 3);
    let entry = ordered + (group ? load<u32>(ends + (group << 2) - 4) << 3 : 0);
    let work = ENTRY_WORK * u64((last - entry) >> 3);
    if (!skipsSingles || last - entry > 8)
      for (; entry < last; entry += 8) work += u64(min(sizeOf(entry), chunks * MOST_CHUNK_WORK));
    if (group > first && (sum >= u64(taskWork) || sum + work > u64(largeWork))) {
      store<u64>(cut, u64(group) | (min<u64>(sum, u32.MAX_VALUE) << 32));
      cut += 8;
      sum = 0;
      first = group;
    }
    sum += work;
  }
  store<u64>(cut, u64(groups) | (min<u64>(sum, u32.MAX_VALUE) << 32));
  return u32((cut - out) >> 3) + 1;
}

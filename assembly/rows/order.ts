// Puts rows in the order of the row table: by day, then by main id with NULL first, then by time. Ties keep their order.
import { allocate, allocateFilled, release } from "../memory";

const MOST_DIGIT_BITS: u32 = 11;
const COUNTERS = memory.data(4 << MOST_DIGIT_BITS, 16);
/** Runs up to this long are sorted by insertion. */
const SHORT_RUN: u32 = 12;

/** Sorts pairs of a row, in the low half, and an id of `bits` bits. It gives whichever buffer they end in. */
export function sortById(pairs: usize, spare: usize, count: u32, bits: u32): usize {
  // Clearing and summing the counters must not outweigh a small day's rows.
  const widest = min(MOST_DIGIT_BITS, 34 - clz(count));
  const passes = (bits + widest - 1) / widest;
  for (let pass: u32 = 0; pass < passes; pass++) {
    const digitBits = (bits + passes - 1) / passes;
    const shift = pass * digitBits;
    if (shift >= 32) break;
    const mask = (u32(1) << digitBits) - 1;
    memory.fill(COUNTERS, 0, 4 << digitBits);
    const end = pairs + (count << 3);
    for (let at = pairs; at < end; at += 8) {
      const counter = COUNTERS + (((load<u32>(at, 4) >> shift) & mask) << 2);
      store<u32>(counter, load<u32>(counter) + 8);
    }
    let start = u32(spare);
    for (let counter = COUNTERS; counter <= COUNTERS + (mask << 2); counter += 4) {
      const bytes = load<u32>(counter);
      store<u32>(counter, start);
      start += bytes;
    }
    for (let at = pairs; at < end; at += 8) {
      const counter = COUNTERS + (((load<u32>(at, 4) >> shift) & mask) << 2);
      const to = load<u32>(counter);
      store<u32>(counter, to + 8);
      store<u64>(to, load<u64>(at));
    }
    const sorted = spare;
    spare = pairs;
    pairs = sorted;
  }
  return pairs;
}

function timeAt(times: usize, place: usize): i64 {
  return load<i64>(times + (load<u32>(place) << 3));
}

function insertByTime(rows: usize, count: u32, times: usize): void {
  for (let next = rows + 4; next < rows + (count << 2); next += 4) {
    const row = load<u32>(next);
    const time = timeAt(times, next);
    let at = next;
    for (; at > rows && timeAt(times, at - 4) > time; at -= 4) store<u32>(at, load<u32>(at - 4));
    store<u32>(at, row);
  }
}

/** A merge sort, which only looks at rows that are in order already, as a log's mostly are. */
function sortByTime(rows: usize, count: u32, times: usize, spare: usize): void {
  if (count <= SHORT_RUN) {
    inline.always(insertByTime(rows, count, times));
    return;
  }
  const half = count >> 1;
  let right = rows + (half << 2);
  sortByTime(rows, half, times, spare);
  sortByTime(right, count - half, times, spare);
  if (timeAt(times, right - 4) <= timeAt(times, right)) return;
  memory.copy(spare, rows, half << 2);
  const leftEnd = spare + (half << 2);
  const end = rows + (count << 2);
  let left = spare;
  for (; left < leftEnd && right < end; rows += 4) {
    const takesRight = u32(timeAt(times, right) < timeAt(times, left));
    store<u32>(rows, load<u32>(select<usize>(right, left, takesRight)));
    right += takesRight << 2;
    left += (takesRight ^ 1) << 2;
  }
  memory.copy(rows, left, leftEnd - left);
}

function listRows(pairs: usize, count: u32, times: usize, spare: usize, order: usize): void {
  let isInOrder = true;
  for (let i: u32 = 0; i < count; i++) store<u32>(order + (i << 2), load<u32>(pairs + (i << 3)));
  if (!times) return;
  let first: u32 = 0;
  for (let i: u32 = 1; i <= count; i++) {
    if (i < count && load<u32>(pairs + (i << 3), 4) == load<u32>(pairs + (first << 3), 4)) {
      if (timeAt(times, order + (i << 2)) < timeAt(times, order + (i << 2) - 4)) isInOrder = false;
      continue;
    }
    if (!isInOrder) sortByTime(order + (first << 2), i - first, times, spare);
    isInOrder = true;
    first = i;
  }
}

/** Whether `orderRows` would leave them as they are. */
export function areRowsInOrder(days: usize, ids: usize, present: usize, times: usize, count: u32): bool {
  let keyBefore: u64 = 0;
  let timeBefore = i64.MIN_VALUE;
  for (let row: u32 = 0; row < count; row++) {
    const part = (load<u32>(days + (row << 2)) << 1) | load<u8>(present + row);
    const key = (u64(part) << 32) | u64(load<u32>(ids + (row << 2)));
    const time = times ? load<i64>(times + (row << 3)) : 0;
    if (u32(key < keyBefore) | (u32(key == keyBefore) & u32(time < timeBefore))) return false;
    keyBefore = key;
    timeBefore = time;
  }
  return true;
}

/**
 * Lists the rows in order. `days` are 32-bit ranks below `dayCount`. A NULL id is 0 in `ids` and in `present`.
 * `times` is 0 if a day's rows have no order in time.
 */
export function orderRows(
  days: usize,
  dayCount: u32,
  ids: usize,
  present: usize,
  times: usize,
  count: u32,
  order: usize,
): void {
  // Each day has a part for its NULL ids and a part for the others.
  const ends = allocateFilled(dayCount << 3);
  let everyBit: u32 = 0;
  for (let row: u32 = 0; row < count; row++) {
    const end = ends + (load<u32>(days + (row << 2)) << 3) + (u32(load<u8>(present + row)) << 2);
    store<u32>(end, load<u32>(end) + 1);
    everyBit |= load<u32>(ids + (row << 2));
  }
  let start: u32 = 0;
  let largest: u32 = 0;
  for (let end = ends; end < ends + (dayCount << 3); end += 4) {
    const size = load<u32>(end);
    store<u32>(end, start);
    start += size;
    largest = max(largest, size);
  }
  const pairs = allocate(count << 3);
  const spare = allocate(largest << 3);
  for (let row: u32 = 0; row < count; row++) {
    const end = ends + (load<u32>(days + (row << 2)) << 3) + (u32(load<u8>(present + row)) << 2);
    const place = load<u32>(end);
    store<u32>(end, place + 1);
    store<u64>(pairs + (place << 3), (u64(load<u32>(ids + (row << 2))) << 32) | u64(row));
  }
  start = 0;
  for (let part: u32 = 0; part < dayCount << 1; part++) {
    const size = load<u32>(ends + (part << 2)) - start;
    const own = pairs + (start << 3);
    const sorted = part & 1 && size > 1 ? sortById(own, spare, size, 32 - clz(everyBit)) : own;
    listRows(sorted, size, times, sorted == own ? spare : own, order + (start << 2));
    start += size;
  }
  release(spare);
  release(pairs);
  release(ends);
}

// A stable sort, one key at a time. `order` lists rows, and `starts` has a byte for each position that is set where a
// run of rows begins that the keys so far cannot tell apart. Each run is split by the leading bits in which its words
// differ, again and again. All state is in a `Sorter`, so the work can stop after any step.
import { countsOf, RADIX_BITS, Sorter, STEP_ROWS } from "./sorter";
import { TEXT, wordAt } from "./words";

const INSERTION_ROWS: u32 = 24;
const SKIPPED_ROWS: u32 = 512;

const FIND = 0;
const SURVEY = 1;
const FILL = 2;
const MARK = 3;
const COUNT = 4;
const SCATTER = 5;
const COPY = 6;

function nextWith(starts: usize, from: u32, flag: i8): u32 {
  let bits = 0;
  for (; !bits; from += 16) bits = i8x16.bitmask(i8x16.eq(v128.load(starts + from), i8x16.splat(flag)));
  return from - 16 + ctz(bits);
}

function sharedBytes(a: usize, b: usize, most: u32): u32 {
  for (let at: u32 = 0; at < most; at += 16) {
    const bits = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (bits) return min(most, at + ctz(bits));
  }
  return most;
}

function survey(sorter: Sorter, rows: usize, from: u32, to: u32): void {
  const first = sorter.data + (load<u32>(rows) << 3);
  for (let i = from; i < to; i++) {
    const row = load<u32>(rows + (i << 2));
    if (sorter.nulls && load<u8>(sorter.nulls + row)) sorter.nullCount++;
    else if (sorter.kind == TEXT && !sorter.nullCount) {
      const span = sorter.data + (row << 3);
      sorter.depth = sharedBytes(load<u32>(first), load<u32>(span), min(sorter.depth, load<u32>(span, 4)));
    }
  }
}

/** A run that has NULLs is first split into those and the rest. */
function fill(sorter: Sorter, rows: usize, from: u32, to: u32): void {
  const words = sorter.words;
  const kind = sorter.kind;
  const data = sorter.data;
  const depth = sorter.depth;
  const flip = sorter.flip;
  const nulls = sorter.nullCount ? sorter.nulls : 0;
  let least = sorter.least;
  let greatest = sorter.greatest;
  let descents: u32 = 0;
  for (let i = from; i < to; i++) {
    const row = load<u32>(rows + (i << 2));
    const word = nulls
      ? u64(load<u8>(nulls + row) ^ sorter.nullsFirst)
      : inline.always(wordAt(kind, data, row, depth)) ^ flip;
    store<u64>(words + (i << 3), word);
    descents |= u32(word < greatest);
    least = min(least, word);
    greatest = max(greatest, word);
  }
  sorter.least = least;
  sorter.greatest = greatest;
  if (descents) sorter.ascends = false;
}

function insertionSort(words: usize, rows: usize, size: u32): void {
  for (let i: u32 = 1; i < size; i++) {
    const word = load<u64>(words + (i << 3));
    const row = load<u32>(rows + (i << 2));
    let at = i;
    for (; at > 0 && load<u64>(words + ((at - 1) << 3)) > word; at--) {
      store<u64>(words + (at << 3), load<u64>(words + ((at - 1) << 3)));
      store<u32>(rows + (at << 2), load<u32>(rows + ((at - 1) << 2)));
    }
    store<u64>(words + (at << 3), word);
    store<u32>(rows + (at << 2), row);
  }
}

function bucketCount(sorter: Sorter): u32 {
  return u32((sorter.greatest - sorter.least) >> sorter.shift) + 1;
}

/** Counts the rows of each bucket or, with `rows`, moves them to where the counts point. */
function distribute(sorter: Sorter, rows: usize, from: u32, to: u32): void {
  const words = sorter.words;
  const least = sorter.least;
  const shift = sorter.shift;
  const spare = sorter.spare;
  const counts = countsOf(sorter);
  for (let i = from; i < to; i++) {
    const count = counts + (usize((load<u64>(words + (i << 3)) - least) >> shift) << 2);
    const position = load<u32>(count);
    store<u32>(count, position + 1);
    if (rows) store<u32>(spare + (position << 2), load<u32>(rows + (i << 2)));
  }
}

/** Turns the counts into positions, and gives the greatest. */
function markBuckets(sorter: Sorter): u32 {
  const counts = countsOf(sorter);
  let position: u32 = 0;
  let largest: u32 = 0;
  for (let bucket: u32 = 0, buckets = bucketCount(sorter); bucket < buckets; bucket++) {
    const count = load<u32>(counts + (bucket << 2));
    store<u32>(counts + (bucket << 2), position);
    store<u8>(sorter.starts + sorter.low + position, 1);
    position += count;
    largest = max(largest, count);
  }
  return largest;
}

/** Where every bucket is small, one insertion sort finishes them all, with no word fetched again. */
function finishBuckets(sorter: Sorter, rows: usize): void {
  const words = sorter.words;
  const counts = countsOf(sorter);
  const moved = counts + (4 << RADIX_BITS);
  for (let i: u32 = 0; i < sorter.size; i++) {
    const word = load<u64>(words + (i << 3));
    const count = counts + (usize((word - sorter.least) >> sorter.shift) << 2);
    const position = load<u32>(count);
    store<u32>(count, position + 1);
    store<u64>(moved + (position << 3), word);
    store<u32>(sorter.spare + (position << 2), load<u32>(rows + (i << 2)));
  }
  insertionSort(moved, sorter.spare, sorter.size);
  memory.copy(words, moved, sorter.size << 3);
  memory.copy(rows, sorter.spare, sorter.size << 2);
}

/** Goes on to the next run, or else looks at the parts of this one. */
function finishRun(sorter: Sorter, isSorted: bool): u32 {
  if (isSorted) sorter.low += sorter.size;
  return FIND;
}

function afterFill(sorter: Sorter, rows: usize): u32 {
  if (sorter.least == sorter.greatest) return finishRun(sorter, true);
  if (sorter.ascends) return MARK;
  if (sorter.size <= INSERTION_ROWS) {
    insertionSort(sorter.words, rows, sorter.size);
    return MARK;
  }
  const bits = min(RADIX_BITS, 31 - i32(clz(sorter.size)));
  sorter.shift = max(0, 64 - i32(clz(sorter.greatest - sorter.least)) - bits);
  memory.fill(countsOf(sorter), 0, bucketCount(sorter) << 2);
  return COUNT;
}

/**
 * Finishes the runs that end within the next few rows, if they are all in order already, as each user's rows are by
 * time. It spares many short runs a pass each through the phases.
 */
function skipAscending(sorter: Sorter): bool {
  const starts = sorter.starts + sorter.low;
  const rows = sorter.order + (sorter.low << 2);
  const flags = sorter.spare;
  const kind = sorter.kind;
  const data = sorter.data;
  const flip = sorter.flip;
  let size = min(SKIPPED_ROWS, sorter.length - sorter.low);
  sorter.tried = sorter.low + size;
  while (!load<u8>(starts + size)) size--;
  let previous: u64 = 0;
  let descents: u32 = 0;
  for (let i: u32 = 0; i < size; i++) {
    const word = inline.always(wordAt(kind, data, load<u32>(rows + (i << 2)), 0)) ^ flip;
    const isStart = u32(load<u8>(starts + i));
    descents |= u32(word < previous) & ~isStart;
    store<u8>(flags + i, isStart | u32(word != previous));
    previous = word;
  }
  if (descents || !size) return false;
  memory.copy(starts, flags, size);
  sorter.low += size;
  sorter.tried = 0;
  return true;
}

/** Works on about `budget` rows, and tells whether the sort by this key is done. */
export function continueSort(address: usize, budget: i32): bool {
  const sorter = changetype<Sorter>(address);
  while (budget > 0) {
    if (sorter.phase == FIND) {
      // The byte after the last start is clear, which ends the search for a run of several rows.
      if (sorter.low >= sorter.length) return true;
      sorter.low = nextWith(sorter.starts, sorter.low, 0) - 1;
      if (sorter.low >= sorter.length) return true;
      if (sorter.low >= sorter.tried && !sorter.nulls && sorter.kind != TEXT && skipAscending(sorter)) {
        budget -= SKIPPED_ROWS;
        continue;
      }
      sorter.size = nextWith(sorter.starts, sorter.low + 1, 1) - sorter.low;
      sorter.nullCount = 0;
      sorter.depth = u32.MAX_VALUE;
      sorter.least = u64.MAX_VALUE;
      sorter.greatest = 0;
      sorter.ascends = true;
      sorter.phase = sorter.nulls || sorter.kind == TEXT ? SURVEY : FILL;
    }
    const rows = sorter.order + (sorter.low << 2);
    const from = sorter.done;
    const to = min(sorter.size, from + STEP_ROWS);
    const ends = to == sorter.size;
    const wordsDecide = sorter.kind != TEXT && !sorter.nullCount;
    budget -= to - from + 8;
    sorter.done = ends ? 0 : to;
    switch (sorter.phase) {
      case SURVEY:
        survey(sorter, rows, from, to);
        if (ends) sorter.phase = FILL;
        break;
      case FILL:
        fill(sorter, rows, from, to);
        if (ends) sorter.phase = afterFill(sorter, rows);
        break;
      case MARK:
        for (let i = max<u32>(from, 1), words = sorter.words, starts = sorter.starts + sorter.low; i < to; i++) {
          store<u8>(starts + i, u8(load<u64>(words + (i << 3)) != load<u64>(words + ((i - 1) << 3))));
        }
        if (ends) sorter.phase = finishRun(sorter, wordsDecide);
        break;
      case COUNT:
        distribute(sorter, 0, from, to);
        if (!ends) break;
        sorter.phase = markBuckets(sorter) <= INSERTION_ROWS && from == 0 ? MARK : SCATTER;
        if (sorter.phase == MARK) finishBuckets(sorter, rows);
        break;
      case SCATTER:
        distribute(sorter, rows, from, to);
        if (ends) sorter.phase = COPY;
        break;
      default:
        memory.copy(rows + (from << 2), sorter.spare + (from << 2), (to - from) << 2);
        if (!ends) break;
        sorter.tried = max(sorter.tried, sorter.low + sorter.size);
        sorter.phase = finishRun(sorter, wordsDecide && sorter.shift == 0);
    }
  }
  return false;
}

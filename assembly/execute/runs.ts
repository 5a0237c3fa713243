// Loops on runs of rows, such as those of one id. Run `k` is from `bounds[k]` up to `bounds[k + 1]`, and may be empty.
import { fromSteps } from "../rows/stream";
import { listMarked, markChanges, markKept } from "../vector/marks";
import { hashOfWord } from "./numbering";
import { NO_ROW } from "./words";

/**
 * The bounds of the same runs among the rows whose flag is set, if there are `flags`, and that are not NULL. `counts`
 * has 8 bytes for every 16 rows, and 8 more.
 */
export function narrowRuns(
  flags: usize,
  nulls: usize,
  length: u32,
  bounds: usize,
  count: u32,
  counts: usize,
  out: usize,
): void {
  for (let row: u32 = 0, before: u32 = 0; row <= length; row += 16) {
    const marks = inline.always(markKept(flags, nulls, row));
    store<u32>(counts + (row >> 1), before);
    store<u32>(counts + (row >> 1), marks, 4);
    before += popcnt(marks);
  }
  for (let at: usize = 0; at <= count << 2; at += 4) {
    const row = load<u32>(bounds + at);
    const entry = counts + ((row >> 4) << 3);
    store<u32>(out + at, load<u32>(entry) + popcnt(load<u32>(entry, 4) & ((1 << (row & 15)) - 1)));
  }
}

/** Lists the rows whose 32-bit number differs from the one before, and then `length`. Counts the runs. */
export function listRuns(numbers: usize, length: u32, bounds: usize): u32 {
  let at = bounds;
  for (let row: u32 = 0; row < length; row += 16) {
    at = inline.always(listMarked(inline.always(markChanges(numbers + (row << 2))) | u32(row == 0), row, length, at));
  }
  store<u32>(at, length);
  return u32((at - bounds) >> 2);
}

export function runLengths(bounds: usize, count: u32, out: usize): void {
  for (let at: usize = 0; at < count << 2; at += 16) {
    const lengths = i32x4.sub(v128.load(bounds + at, 4), v128.load(bounds + at));
    v128.store(out + 2 * at, i64x2.extend_low_i32x4_u(lengths));
    v128.store(out + 2 * at, i64x2.extend_high_i32x4_u(lengths), 16);
  }
}

/** The first or the last row whose bit is set, among 56 from `row` on that are before `end`; or NO_ROW. */
function edgeWithin(bits: usize, row: u32, end: u32, last: bool): u32 {
  const set = (load<u64>(bits + (row >> 3)) >> (row & 7)) & ((u64(1) << min<u32>(end - row, 56)) - 1);
  return (row + u32(last ? 63 - clz(set) : ctz(set))) | -u32(set == 0);
}

/** Lists each run's first or last row whose flag is set and not NULL, or NO_ROW. `bits` has a bit for each row, and 8 bytes. */
export function listFlaggedEdges(
  flags: usize,
  nulls: usize,
  bounds: usize,
  count: u32,
  last: bool,
  bits: usize,
  out: usize,
): void {
  for (let row: u32 = 0, length = load<u32>(bounds + (count << 2)); row < length; row += 16) {
    store<u16>(bits + (row >> 3), inline.always(markKept(flags, nulls, row)));
  }
  for (let at: usize = 0; at < count << 2; at += 4) {
    const end = load<u32>(bounds + at, 4);
    let row = load<u32>(bounds + at);
    let found = inline.always(edgeWithin(bits, row, end, last));
    for (row += 56; row < end; row += 56) {
      const edge = edgeWithin(bits, row, end, last);
      if (edge != NO_ROW && (last || found == NO_ROW)) found = edge;
    }
    store<u32>(out + at, found);
  }
}

/** Moves each listed row back to the first of its run that has the same time. */
export function rewindTies(bounds: usize, count: u32, times: usize, rows: usize): void {
  for (let at: usize = 0; at < count << 2; at += 4) {
    let row = load<u32>(rows + at);
    while (row > load<u32>(bounds + at) && load<i64>(times + (row << 3) - 8) == load<i64>(times + (row << 3))) row--;
    store<u32>(rows + at, row);
  }
}

/** Gives each row the number of its run. */
export function numberRowsByRun(bounds: usize, count: u32, out: usize): void {
  const length = load<u32>(bounds + (count << 2));
  memory.fill(out, 0, (length + 1) << 2);
  for (let at = bounds + 4; at < bounds + (count << 2); at += 4) {
    const start = out + (load<u32>(at) << 2);
    store<u32>(start, load<u32>(start) + 1);
  }
  fromSteps(out, length, 0);
}

/** Writes a sum and a count for each run, as `sumSmallIntegers` does. `totals` has 8 bytes for each row, and 8 more. */
export function sumRuns(values: usize, bounds: usize, count: u32, totals: usize, states: usize): void {
  const zero = i64x2.splat(0);
  let before = zero;
  store<i64>(totals, 0);
  for (let at: usize = 0, end = load<u32>(bounds + (count << 2)) << 3; at < end; at += 16) {
    let pair = v128.load(values + at);
    pair = i64x2.add(pair, i64x2.shuffle(zero, pair, 0, 2));
    v128.store(totals + at, i64x2.add(pair, before), 8);
    before = i64x2.add(before, i64x2.shuffle(pair, pair, 1, 1));
  }
  for (let run: u32 = 0; run < count; run++, states += 16) {
    const start = load<u32>(bounds + (run << 2));
    const end = load<u32>(bounds + (run << 2), 4);
    store<i64>(states, load<i64>(totals + (end << 3)) - load<i64>(totals + (start << 3)));
    store<i64>(states, end - start, 8);
  }
}

function flagFirsts<Word>(runs: usize, values: usize, length: u32, rows: usize, table: usize, flags: usize): void {
  // Most repeats follow at once, and need no look-up.
  let end = rows + 4;
  store<u32>(rows, 0);
  for (let row: u32 = 1; row < length; row++) {
    const value = values + row * sizeof<Word>();
    const isNew = u32(load<Word>(value) != load<Word>(value - sizeof<Word>()));
    store<u32>(end, row);
    end += (isNew | u32(load<u32>(runs + (row << 2)) != load<u32>(runs + (row << 2) - 4))) << 2;
  }
  const mask = u32.MAX_VALUE >> clz(u32(end - rows));
  memory.fill(table, 0, (mask + 1) << 2);
  memory.fill(flags, 0, length);
  for (; rows < end; rows += 4) {
    const row = load<u32>(rows);
    const run = load<u32>(runs + (row << 2));
    const value = load<Word>(values + row * sizeof<Word>());
    let slot = inline.always(hashOfWord(u64(value) + (u64(run) << 40))) & mask;
    let other = load<u32>(table + (slot << 2)) - 1;
    for (; other != NO_ROW; other = load<u32>(table + (slot << 2)) - 1) {
      if (load<u32>(runs + (other << 2)) == run && load<Word>(values + other * sizeof<Word>()) == value) break;
      slot = (slot + 1) & mask;
    }
    if (other != NO_ROW) continue;
    store<u32>(table + (slot << 2), row + 1);
    store<u8>(flags + row, 1);
  }
}

/** Flags the rows whose value, of 4 or 8 bytes, is new to their run. `scratch` has 36 bytes for each row. */
export function flagFirstInRuns(runs: usize, values: usize, width: u32, length: u32, scratch: usize, out: usize): void {
  const table = scratch + (length << 2) + 4;
  if (width == 4) flagFirsts<u32>(runs, values, length, scratch, table, out);
  else flagFirsts<u64>(runs, values, length, scratch, table, out);
}

/** Lists the rows that differ from the one before in some column, and counts them. `columns` has the addresses of their codes. */
export function listChangedRows(columns: usize, count: u32, length: u32, out: usize): u32 {
  let at = out;
  for (let row: u32 = 0; row < length; row += 16) {
    let changes = u32(row == 0);
    for (let column = columns; column < columns + (count << 2); column += 4) {
      changes |= inline.always(markChanges(load<u32>(column) + (row << 2)));
    }
    at = inline.always(listMarked(changes, row, length, at));
  }
  return u32((at - out) >> 2);
}

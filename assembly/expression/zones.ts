// Instants to a zone's clock and back. A zone's table has an entry for each day, modulo its length, which JavaScript
// fills when a loop stops for the lack of it. An entry is the day, and the offsets before and after the one change in
// the three days around it, with that change's instant.

import { allocateZeroed } from "../memory";
import { integerAt, setInteger } from "./lanes";
import { DAY, dayOf } from "./times";

/** 89 years, so that the days of one column seldom push each other out. */
const ENTRIES = 1 << 15;
/** Keeps a day's mark from being 0, which an empty entry has. */
const MARK: i64 = 1 << 40;

function entryOf(table: usize, day: i32): usize {
  return table + ((day & (ENTRIES - 1)) << 5);
}

export function createZone(): usize {
  return allocateZeroed(ENTRIES << 5);
}

export function setOffsets(table: usize, day: i32, before: f64, after: f64, changeAt: f64): void {
  const entry = entryOf(table, day);
  store<i64>(entry, i64(day) + MARK);
  store<i64>(entry, i64(before) * 1000000, 8);
  store<i64>(entry, i64(after) * 1000000, 16);
  store<i64>(entry, i64(changeAt) * 1000000, 24);
}

export function dayOfRow(times: usize, row: u32): i32 {
  return dayOf(integerAt(times, row));
}

/**
 * As in PostgreSQL, a clock reading that is repeated means the later instant, and one that is skipped has the offset
 * from before the change. A repeated midnight means the earlier one, so that a day holds all of its instants.
 */
export function shiftZone(out: usize, times: usize, start: u32, count: u32, table: usize, toClock: bool): u32 {
  let midnight: i64 = 0;
  let entry: usize = 0;
  for (let row = start; row < count; row++) {
    const time = integerAt(times, row);
    if (u64(time - midnight) >= u64(DAY) || !entry) {
      const day = dayOf(time);
      midnight = i64(day) * DAY;
      entry = entryOf(table, day);
      if (load<i64>(entry) != i64(day) + MARK) return row;
    }
    const before = load<i64>(entry, 8);
    const after = load<i64>(entry, 16);
    const changeAt = load<i64>(entry, 24);
    if (toClock) setInteger(out, row, time + (time < changeAt ? before : after));
    else {
      const early = time - after < changeAt || (time == midnight && time - before < changeAt);
      setInteger(out, row, time - (early ? before : after));
    }
  }
  return count;
}

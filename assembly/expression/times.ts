// The calendar on clock readings, which are microseconds since 1970. The times of a batch mostly lie within a few
// years, so its loops count units from the first one, two rows at a time, and look up what a day gives in a table.
import { civilFromDays, daysFromCivil, floorDivide } from "../input/calendar";
import { integerAt, isSet, setInteger } from "./lanes";

export const DAY: i64 = 86400000000;
const HOUR: i64 = 3600000000;
const MINUTE: i64 = 60000000;
/** The first day of the year 1, and the last of 9999. */
const FIRST_DAY = -719162;
const LAST_DAY = 2932896;

/** src/values/calendar.ts has the same list. The first eight are also the units to which a time can be truncated. */
enum Field {
  Day = 0,
  Week = 1,
  Month = 2,
  Quarter = 3,
  Year = 4,
  Decade = 5,
  Century = 6,
  Millennium = 7,
  IsoYear = 8,
  DayOfWeek = 9,
  IsoDayOfWeek = 10,
  DayOfYear = 11,
  DaysSince1970 = 12,
  MonthsSinceYear0 = 13,
  Hour = 14,
  Minute = 15,
  MicrosOfMinute = 16,
}

export function dayOf(clock: i64): i32 {
  return i32((clock < 0 ? clock - (DAY - 1) : clock) / DAY);
}

/** 0 for Monday. */
function weekdayOf(day: i32): i32 {
  return (((day + 3) % 7) + 7) % 7;
}

export function fieldOfDay(day: i32, field: Field): i32 {
  if (field == Field.DaysSince1970) return day;
  if (field == Field.DayOfWeek) return weekdayOf(day + 1);
  if (field == Field.IsoDayOfWeek) return weekdayOf(day) + 1;
  // An ISO week belongs to the year of its Thursday.
  const counted = field == Field.Week || field == Field.IsoYear ? day - weekdayOf(day) + 3 : day;
  const civil = civilFromDays(counted);
  const year = civil >> 9;
  const month = (civil >> 5) & 15;
  switch (field) {
    case Field.Day:
      return civil & 31;
    case Field.Week:
      return (counted - daysFromCivil(year, 1, 1)) / 7 + 1;
    case Field.Month:
      return month;
    case Field.Quarter:
      return (month + 2) / 3;
    case Field.Decade:
      return floorDivide<i32>(year, 10);
    case Field.Century:
      return floorDivide<i32>(year + 99, 100);
    case Field.Millennium:
      return floorDivide<i32>(year + 999, 1000);
    case Field.DayOfYear:
      return day - daysFromCivil(year, 1, 0);
    case Field.MonthsSinceYear0:
      return year * 12 + month - 1;
    default:
      return year;
  }
}

/** Weeks start on Monday, and centuries in years that end in 01. */
function startOfUnit(day: i32, unit: Field): i32 {
  if (unit <= Field.Week) return unit == Field.Day ? day : day - weekdayOf(day);
  if (unit == Field.Month) return day - fieldOfDay(day, Field.Day) + 1;
  const count = fieldOfDay(day, unit);
  if (unit == Field.Quarter) return daysFromCivil(fieldOfDay(day, Field.Year), count * 3 - 2, 1);
  if (unit <= Field.Decade) return daysFromCivil(unit == Field.Year ? count : count * 10, 1, 1);
  return daysFromCivil((count - 1) * (unit == Field.Century ? 100 : 1000) + 1, 1, 1);
}

/** The same day of another month, or that month's last. */
export function addMonths(day: i32, months: i32): i32 {
  const target = fieldOfDay(day, Field.MonthsSinceYear0) + months;
  const year = floorDivide<i32>(target, 12);
  const month = target - year * 12 + 1;
  return min(daysFromCivil(year, month, fieldOfDay(day, Field.Day)), daysFromCivil(year, month + 1, 0));
}

/** Whether all the clock readings are of one day. */
export function isOneDay(clocks: usize, count: u32): bool {
  const midnight = i64(dayOf(integerAt(clocks, 0))) * DAY;
  const first = i64x2.splat(midnight);
  const last = i64x2.splat(midnight + DAY - 1);
  // A reading outside the day makes one of the differences negative. The last row is tested first, as rows come by day.
  let signs = i64x2.splat(midnight + DAY - 1 - integerAt(clocks, count - 1));
  signs = v128.or(signs, i64x2.splat(integerAt(clocks, count - 1) - midnight));
  if (i64x2.bitmask(signs)) return false;
  for (let row: u32 = 0; row + 1 < count; row += 2) {
    const pair = v128.load(clocks + (row << 3));
    signs = v128.or(signs, v128.or(i64x2.sub(pair, first), i64x2.sub(last, pair)));
  }
  return !i64x2.bitmask(signs);
}

/** A whole number under 2^52 becomes a double by taking this one's bits, and then losing its value. */
const TWO_TO_52: f64 = 4503599627370496.0;
/** Counts of units are exact within 2^49 microseconds, which are 17 years. */
const NEAR_BITS = 49;
/** A midnight this many days before a batch's first time is the origin from which it counts. */
const DAYS_BEFORE = 3200;
/** What each day from the origin gives, and the call that worked it out. */
const OF_DAYS = memory.data(8 << 13, 8);
const CALL_OF_DAYS = memory.data(4 << 13, 4);
let calls: u32 = 0;

/**
 * Writes how many whole units each time lies after `origin`, modulo `cycle` if there is one. Fails if a time is before
 * the origin, or far from it.
 */
function countUnits(out: usize, clocks: usize, count: u32, origin: i64, unit: i64, cycle: i32): bool {
  const origins = i64x2.splat(origin);
  const magic = f64x2.splat(TWO_TO_52);
  // Half a microsecond more keeps a product with the rounded reciprocal from falling short of a whole unit.
  const centred = f64x2.splat(TWO_TO_52 - 0.5);
  const halves = f64x2.splat(0.5);
  const perUnit = f64x2.splat(1 / f64(unit));
  const cycles = f64x2.splat(cycle);
  const perCycle = f64x2.splat(1 / f64(cycle));
  let bits = i64x2.splat(0);
  for (let at: usize = 0; at < count << 3; at += 16) {
    const pair = at + 8 < count << 3 ? v128.load(clocks + at) : v128.load64_splat(clocks + at);
    const offsets = i64x2.sub(pair, origins);
    bits = v128.or(bits, offsets);
    let units = f64x2.floor(f64x2.mul(f64x2.sub(v128.or(offsets, magic), centred), perUnit));
    if (cycle) units = f64x2.sub(units, f64x2.mul(f64x2.floor(f64x2.mul(f64x2.add(units, halves), perCycle)), cycles));
    v128.store(out + at, v128.xor(f64x2.add(units, magic), magic));
  }
  return !v128.any_true(i64x2.shr_u(bits, NEAR_BITS));
}

function ofDay(day: i32, field: Field, truncates: bool): i64 {
  return truncates ? i64(startOfUnit(day, field)) * DAY : fieldOfDay(day, field);
}

/** A field of each time's date or, if it `truncates`, the start of that unit. */
function mapDays(out: usize, clocks: usize, count: u32, field: Field, truncates: bool): void {
  const first = dayOf(integerAt(clocks, 0)) - DAYS_BEFORE;
  if (out == clocks || !countUnits(out, clocks, count, i64(first) * DAY, DAY, 0)) {
    for (let row: u32 = 0, last = i32.MIN_VALUE, result: i64 = 0; row < count; row++) {
      const day = dayOf(integerAt(clocks, row));
      if (day != last || row == 0) result = ofDay(day, field, truncates);
      setInteger(out, row, result);
      last = day;
    }
  } else if (field == Field.DaysSince1970) {
    const firsts = i64x2.splat(first);
    for (let at = out; at < out + (count << 3); at += 16) v128.store(at, i64x2.add(v128.load(at), firsts));
  } else {
    const call = ++calls;
    for (let at = out; at < out + (count << 3); at += 8) {
      const index = load<u32>(at);
      if (load<u32>(CALL_OF_DAYS + (index << 2)) != call) {
        store<u32>(CALL_OF_DAYS + (index << 2), call);
        store<i64>(OF_DAYS + (index << 3), ofDay(first + index, field, truncates));
      }
      store<i64>(at, load<i64>(OF_DAYS + (index << 3)));
    }
  }
}

export function extractField(out: usize, clocks: usize, count: u32, field: Field): void {
  if (field < Field.Hour) {
    mapDays(out, clocks, count, field, false);
    return;
  }
  const origin = i64(dayOf(integerAt(clocks, 0)) - DAYS_BEFORE) * DAY;
  if (field == Field.Hour && countUnits(out, clocks, count, origin, HOUR, 24)) return;
  if (field == Field.Minute && countUnits(out, clocks, count, origin, MINUTE, 60)) return;
  for (let row: u32 = 0; row < count; row++) {
    const clock = integerAt(clocks, row);
    const time = u64(clock - i64(dayOf(clock)) * DAY);
    setInteger(
      out,
      row,
      field == Field.Hour ? time / HOUR : field == Field.Minute ? (time / MINUTE) % 60 : time % MINUTE,
    );
  }
}

export function truncateToDateUnit(out: usize, clocks: usize, count: u32, unit: Field): void {
  mapDays(out, clocks, count, unit, true);
}

/** Takes from each instant what its clock shows past the start of a unit, so that a repeated hour stays two. */
export function truncateToClockUnit(out: usize, instants: usize, clocks: usize, count: u32, length: i64): void {
  for (let row: u32 = 0; row < count; row++) {
    const rest = integerAt(clocks, row) % length;
    setInteger(out, row, integerAt(instants, row) - rest - ((rest >> 63) & length));
  }
}

/** Adds months, then days. Stops at a result outside the years 1 to 9999. */
export function moveDates(out: usize, clocks: usize, months: usize, days: usize, skip: usize, count: u32): u32 {
  for (let row: u32 = 0; row < count; row++) {
    if (isSet(skip, row)) continue;
    let clock = integerAt(clocks, row);
    const byMonths = integerAt(months, row);
    const byDays = integerAt(days, row);
    if (abs(byMonths) > 120000 || abs(byDays) > LAST_DAY - FIRST_DAY) return row;
    if (byMonths != 0) clock += i64(addMonths(dayOf(clock), i32(byMonths)) - dayOf(clock)) * DAY;
    clock += byDays * DAY;
    if (clock < FIRST_DAY * DAY || clock >= (LAST_DAY + 1) * DAY) return row;
    setInteger(out, row, clock);
  }
  return count;
}

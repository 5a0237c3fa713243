// The calendar on clock readings, which are microseconds since 1970. Neighbouring rows mostly share their day, so each
// loop keeps what it found for the last one.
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
  for (let row: u32 = 0; row + 1 < count && !i64x2.bitmask(signs); row += 2) {
    const pair = v128.load(clocks + (row << 3));
    signs = v128.or(i64x2.sub(pair, first), i64x2.sub(last, pair));
  }
  return !i64x2.bitmask(signs);
}

export function extractField(out: usize, clocks: usize, count: u32, field: Field): void {
  let midnight = i64.MAX_VALUE;
  let ofDay: i64 = 0;
  for (let row: u32 = 0; row < count; row++) {
    const clock = integerAt(clocks, row);
    if (u64(clock - midnight) >= u64(DAY) || row == 0) {
      const day = dayOf(clock);
      midnight = i64(day) * DAY;
      if (field < Field.Hour) ofDay = field == Field.DaysSince1970 ? day : fieldOfDay(day, field);
    }
    const time = u64(clock - midnight);
    if (field < Field.Hour) setInteger(out, row, ofDay);
    else if (field == Field.Hour) setInteger(out, row, time / HOUR);
    else setInteger(out, row, field == Field.Minute ? u32(time / MINUTE) % 60 : time % MINUTE);
  }
}

export function truncateToDateUnit(out: usize, clocks: usize, count: u32, unit: Field): void {
  let midnight = i64.MAX_VALUE;
  let start: i64 = 0;
  for (let row: u32 = 0; row < count; row++) {
    const clock = integerAt(clocks, row);
    if (u64(clock - midnight) >= u64(DAY) || row == 0) {
      const day = dayOf(clock);
      midnight = i64(day) * DAY;
      start = i64(startOfUnit(day, unit)) * DAY;
    }
    setInteger(out, row, start);
  }
}

/** Takes from each instant what its clock shows past the start of a unit, so that a repeated hour stays two. */
export function truncateToClockUnit(out: usize, instants: usize, clocks: usize, count: u32, length: i64): void {
  let start: i64 = 0;
  for (let row: u32 = 0; row < count; row++) {
    const clock = integerAt(clocks, row);
    if (u64(clock - start) >= u64(length)) start = floorDivide<i64>(clock, length) * length;
    setInteger(out, row, integerAt(instants, row) - (clock - start));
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

// The Gregorian calendar in eras of 400 years. Years start in March, so that a leap day comes last.

const DAYS_PER_ERA: i32 = 146097;
/** From 1 March of the year 0 to 1970. */
const DAYS_TO_EPOCH: i32 = 719468;
export const SECONDS_PER_DAY: i64 = 86400;

export function floorDivide<T extends number>(a: T, b: T): T {
  const quotient = a / b;
  return (quotient * b > a ? quotient - 1 : quotient) as T;
}

function daysBeforeYear(yearOfEra: i32): i32 {
  return yearOfEra * 365 + yearOfEra / 4 - yearOfEra / 100;
}

/** Days since 1970. Month 13 is next year's January. */
export function daysFromCivil(year: i32, month: i32, day: i32): i32 {
  const marchYear = year - i32(month < 3);
  const era = inline.always(floorDivide<i32>(marchYear, 400));
  const dayOfYear = (153 * (month < 3 ? month + 9 : month - 3) + 2) / 5 + day - 1;
  return era * DAYS_PER_ERA + daysBeforeYear(marchYear - era * 400) + dayOfYear - DAYS_TO_EPOCH;
}

/** The year, month and day as `year << 9 | month << 5 | day`, for days that are fewer than 2 ** 30 from 1970. */
export function civilFromDays(days: i32): i32 {
  const era = inline.always(floorDivide<i32>(days + DAYS_TO_EPOCH, DAYS_PER_ERA));
  const dayOfEra = days + DAYS_TO_EPOCH - era * DAYS_PER_ERA;
  const yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146096) / 365;
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const fromMarch = (5 * dayOfYear + 2) / 153;
  const month = fromMarch < 10 ? fromMarch + 3 : fromMarch - 9;
  const year = era * 400 + yearOfEra + i32(month < 3);
  return (year << 9) | (month << 5) | (dayOfYear - (153 * fromMarch + 2) / 5 + 1);
}

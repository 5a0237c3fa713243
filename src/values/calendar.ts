// The proleptic Gregorian calendar, on days and microseconds since 1970.
import type { Whole } from "./types.ts";
import { add, divideDown, multiply, remainder, subtract } from "./whole.ts";

export const MICROS_PER_SECOND = 1_000_000;
export const MICROS_PER_MINUTE = 60 * MICROS_PER_SECOND;
export const MICROS_PER_HOUR = 60 * MICROS_PER_MINUTE;
export const MICROS_PER_DAY = 24 * MICROS_PER_HOUR;

/** The lengths of the units that divide a day. */
export const CLOCK_UNITS = {
  microsecond: 1,
  millisecond: 1000,
  second: MICROS_PER_SECOND,
  minute: MICROS_PER_MINUTE,
  hour: MICROS_PER_HOUR,
};
export const DATE_UNITS = ["day", "week", "month", "quarter", "year", "decade", "century", "millennium"] as const;

export type DateUnit = (typeof DATE_UNITS)[number];
export type TimeUnit = DateUnit | keyof typeof CLOCK_UNITS;

/** Months and days count from 1. */
export interface CivilDate {
  year: number;
  month: number;
  day: number;
}

/** From 0000-03-01 to 1970-01-01. Years that start in March have their leap day last. */
const DAYS_BEFORE_EPOCH = 719_468;

const DATE = /^(\d{4})-(\d\d?)-(\d\d?)$/;
const TIMESTAMP = /^([\d-]+)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?(?: ?(Z|UTC|([+-])(\d\d)(?::?([0-5]\d))?))?)?$/i;

const daysBeforeMarch = (year: number): number =>
  year * 365 + Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);

/** Five months from March take 153 days, and the pattern repeats. */
const daysSinceMarch = (months: number): number => Math.floor((months * 153 + 2) / 5);

const pad = (value: number, length = 2): string => String(value).padStart(length, "0");
const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => pad(value));

/** Neighbouring timestamps mostly share their day. */
let latest = { days: 0, text: "1970-01-01 " };

/** A month outside 1 to 12 runs into the years around it. */
export function daysFromCivil(year: number, month: number, day: number): number {
  const carry = Math.floor((month - 3) / 12);
  return daysBeforeMarch(year + carry) + daysSinceMarch(month - 3 - carry * 12) + day - 1 - DAYS_BEFORE_EPOCH;
}

export function civilFromDays(days: number): CivilDate {
  const total = days + DAYS_BEFORE_EPOCH;
  let year = Math.floor(total / 365.2425) + 1;
  while (daysBeforeMarch(year) > total) year--;
  const dayOfYear = total - daysBeforeMarch(year);
  const months = Math.floor((dayOfYear * 5 + 2) / 153);
  const day = dayOfYear - daysSinceMarch(months) + 1;
  return months < 10 ? { year, month: months + 3, day } : { year: year + 1, month: months - 9, day };
}

function daysInMonth(year: number, month: number): number {
  return daysFromCivil(year, month + 1, 1) - daysFromCivil(year, month, 1);
}

/** The days of a date, if the calendar has it. */
export function validDate(year: number, month: number, day: number): number | undefined {
  const exists = month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return exists ? daysFromCivil(year, month, day) : undefined;
}

/** 0 for Monday to 6 for Sunday. */
export function weekdayOf(days: number): number {
  return (((days + 3) % 7) + 7) % 7;
}

/** The same day of another month, or that month's last. */
export function addMonths(days: number, months: number): number {
  const { year, month, day } = civilFromDays(days);
  return daysFromCivil(year, month + months, Math.min(day, daysInMonth(year, month + months)));
}

export function formatDate(days: number): string {
  const { year, month, day } = civilFromDays(days);
  return `${year < 0 ? "-" : ""}${pad(Math.abs(year), 4)}-${TWO_DIGITS[month]}-${TWO_DIGITS[day]}`;
}

/** Reads `YYYY-MM-DD`. */
export function parseDate(text: string): number | undefined {
  const match = DATE.exec(text);
  return match ? validDate(Number(match[1]), Number(match[2]), Number(match[3])) : undefined;
}

export function joinTimestamp(days: number, microsOfDay: Whole): Whole {
  return add(multiply(days, MICROS_PER_DAY), microsOfDay);
}

export function dayOf(micros: Whole): number {
  return Number(divideDown(micros, MICROS_PER_DAY));
}

/** Microseconds since midnight. */
export function timeOfDay(micros: Whole): number {
  const rest = Number(remainder(micros, MICROS_PER_DAY));
  return rest < 0 ? rest + MICROS_PER_DAY : rest;
}

/** `HH:MM:SS`, with a fraction if there is one. */
export function formatClock(micros: number): string {
  const seconds = Math.floor(micros / MICROS_PER_SECOND);
  const hours = Math.floor(seconds / 3600);
  const clock = `${TWO_DIGITS[hours] ?? hours}:${TWO_DIGITS[Math.floor(seconds / 60) % 60]}:${TWO_DIGITS[seconds % 60]}`;
  const fraction = micros - seconds * MICROS_PER_SECOND;
  return fraction === 0 ? clock : `${clock}.${pad(fraction, 6).replace(/0+$/, "")}`;
}

export function formatTimestamp(micros: Whole): string {
  const days = dayOf(micros);
  if (days !== latest.days) latest = { days, text: `${formatDate(days)} ` };
  return latest.text + formatClock(timeOfDay(micros));
}

/** Reads an ISO date with an optional time. `micros` is the time as written, before any offset applies. */
export function parseTimestamp(text: string): { micros: Whole; offsetSeconds?: number } | undefined {
  const match = TIMESTAMP.exec(text);
  const days = match ? parseDate(match[1]) : undefined;
  if (!match || days === undefined) return undefined;
  const [hour, minute, second, fraction] = match.slice(2, 6).map((part) => Number(part ?? 0));
  const clock = ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + Math.round(fraction * MICROS_PER_SECOND);
  if (minute > 59 || second > 59 || clock > MICROS_PER_DAY) return undefined;
  const micros = joinTimestamp(days, clock);
  const [zone, sign, offsetHours = 0, offsetMinutes = 0] = match.slice(6);
  if (zone === undefined) return { micros };
  const offset = Number(offsetHours) * 3600 + Number(offsetMinutes) * 60;
  return { micros, offsetSeconds: sign === "-" ? 0 - offset : offset };
}

/** The first day of the unit that holds a day. Weeks start on Monday, and centuries in years that end in 01. */
function truncateDate(days: number, unit: DateUnit): number {
  if (unit === "day") return days;
  if (unit === "week") return days - weekdayOf(days);
  const { year, month, day } = civilFromDays(days);
  switch (unit) {
    case "month":
      return days - day + 1;
    case "quarter":
      return daysFromCivil(year, month - ((month - 1) % 3), 1);
    case "year":
      return daysFromCivil(year, 1, 1);
    case "decade":
      return daysFromCivil(Math.floor(year / 10) * 10, 1, 1);
    case "century":
      return daysFromCivil(Math.floor((year - 1) / 100) * 100 + 1, 1, 1);
    case "millennium":
      return daysFromCivil(Math.floor((year - 1) / 1000) * 1000 + 1, 1, 1);
  }
}

export function isDateUnit(unit: string): unit is DateUnit {
  return DATE_UNITS.includes(unit as DateUnit);
}

export function truncateTimestamp(micros: Whole, unit: TimeUnit): Whole {
  if (isDateUnit(unit)) return joinTimestamp(truncateDate(dayOf(micros), unit), 0);
  return subtract(micros, timeOfDay(micros) % CLOCK_UNITS[unit]);
}

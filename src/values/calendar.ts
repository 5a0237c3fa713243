// The proleptic Gregorian calendar, on days and microseconds since 1970.
import { calendarModule } from "../kernel/generated/calendar.ts";
import type { Whole } from "./types.ts";
import { addWholes, divideDown, multiplyWholes, remainder } from "./whole.ts";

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

/** What the kernels read from a time, by their number for it. */
export const CALENDAR_FIELDS = [
  ...DATE_UNITS,
  "isoyear",
  "dow",
  "isodow",
  "doy",
  "days since 1970",
  "months since year 0",
  "hour",
  "minute",
  "micros of minute",
] as const;

export type CalendarField = (typeof CALENDAR_FIELDS)[number];

/** Months and days count from 1. */
export interface CivilDate {
  year: number;
  month: number;
  day: number;
}

const DATE = /^(\d{4})(?:([-/])(\d\d?)\2(\d\d?)|(\d\d)(\d\d))$/;
const TIMESTAMP =
  /^([\d/-]+?)(?:(?:T| +)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?(?: ?([AP])M)?)?(?: ?(Z|UTC|GMT|(?:(\+)|(?<=[ :.]\d*)-)(\d\d?)(?::?([0-5]\d)(?::([0-5]\d))?)?))?$/i;

const pad = (value: number, length = 2): string => String(value).padStart(length, "0");
const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => pad(value));

/** Neighbouring timestamps mostly share their day. */
let latest = { days: 0, text: "1970-01-01 " };

/** A month outside 1 to 12 runs into the years around it. */
export function daysFromCivil(year: number, month: number, day: number): number {
  const carry = Math.floor((month - 1) / 12);
  return calendarModule.shared.exports.daysFromCivil(year + carry, month - carry * 12, day);
}

export function civilFromDays(days: number): CivilDate {
  const packed = calendarModule.shared.exports.civilFromDays(days);
  return { year: packed >> 9, month: (packed >> 5) & 15, day: packed & 31 };
}

export function fieldOfDay(days: number, field: CalendarField): number {
  return calendarModule.shared.exports.fieldOfDay(days, CALENDAR_FIELDS.indexOf(field));
}

function daysInMonth(year: number, month: number): number {
  return daysFromCivil(year, month + 1, 1) - daysFromCivil(year, month, 1);
}

/** The days of a date, if the calendar has it. */
export function validDate(year: number, month: number, day: number): number | undefined {
  const exists = month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return exists ? daysFromCivil(year, month, day) : undefined;
}

/** The same day of another month, or that month's last. */
export function addMonths(days: number, months: number): number {
  return calendarModule.shared.exports.addMonths(days, months);
}

export function formatDate(days: number): string {
  const { year, month, day } = civilFromDays(days);
  return `${year < 0 ? "-" : ""}${pad(Math.abs(year), 4)}-${TWO_DIGITS[month]}-${TWO_DIGITS[day]}`;
}

/** Reads `YYYY-MM-DD`. */
export function parseDate(text: string): number | undefined {
  return text[4] === "-" ? parseYearFirst(text) : undefined;
}

/** Also reads `YYYY/MM/DD` and `YYYYMMDD`. */
function parseYearFirst(text: string): number | undefined {
  const match = DATE.exec(text);
  return match ? validDate(Number(match[1]), Number(match[3] ?? match[5]), Number(match[4] ?? match[6])) : undefined;
}

export function joinTimestamp(days: number, microsOfDay: Whole): Whole {
  return addWholes(multiplyWholes(days, MICROS_PER_DAY), microsOfDay);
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

/** Reads a date that starts with its year, with an optional time. `micros` is as written, before any offset applies. */
export function parseTimestamp(text: string): { micros: Whole; offsetSeconds?: number } | undefined {
  const match = text.length < 64 ? TIMESTAMP.exec(text) : null;
  const days = match ? parseYearFirst(match[1]) : undefined;
  if (!match || days === undefined) return undefined;
  const [written, minute, second, fraction] = match.slice(2, 6).map((part) => Number(part ?? 0));
  const [half, zone, plus, offsetHours = 0, offsetMinutes = 0, offsetSeconds = 0] = match.slice(6);
  const hour = half ? (written % 12) + (/p/i.test(half) ? 12 : 0) : written;
  const clock = ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + Math.round(fraction * MICROS_PER_SECOND);
  if (minute > 59 || second > 59 || clock > MICROS_PER_DAY || (half && written > 12)) return undefined;
  const micros = joinTimestamp(days, clock);
  if (zone === undefined) return { micros };
  const offset = Number(offsetHours) * 3600 + Number(offsetMinutes) * 60 + Number(offsetSeconds);
  return Number(offsetHours) > 15 ? undefined : { micros, offsetSeconds: plus ? offset : 0 - offset };
}

export function isDateUnit(unit: string): unit is DateUnit {
  return DATE_UNITS.includes(unit as DateUnit);
}

// The functions of the calendar that are too rare to earn a kernel. Their timestamps are clock readings.
import {
  addMonths,
  civilFromDays,
  dayOf,
  formatTimestamp,
  joinTimestamp,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  parseTimestamp,
  timeOfDay,
  validDate,
} from "../../values/calendar.ts";
import { intervalLength } from "../../values/interval.ts";
import type { DataType, Interval, Whole } from "../../values/types.ts";
import { addWholes, quotient, remainder } from "../../values/whole.ts";
import { zoneNamed } from "../../values/zones.ts";
import { ExpressionError, faultOf, quoted } from "../sql-text.ts";
import { DATE, DOUBLE, INTEGER, INTERVAL, TEXT } from "../tree.ts";
import { type Scalar, scalar } from "./scalar.ts";

/** The first day of the year 1, and the last of 9999. */
export const [FIRST_DAY, LAST_DAY] = [-719_162, 2_932_896];

const CLOCK: DataType = { kind: "timestamp", clock: true };
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?";
/** Dates in an order, or with a time, that only a layout can settle. */
const OTHER_DATE = new RegExp(
  `^([a-z]{3,9},? )?(\\d\\d?([-/.])\\d\\d?\\3(\\d\\d){1,2}|\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d?[- ]${MONTH}[-, ]+\\d{2,4}|${MONTH}( \\d\\d?\\w{0,2})?,? \\d{4}|\\d\\d?\\. [a-zä]{3,9}\\.? \\d{4}|\\d{4}年\\d\\d?月.*)($|[ T,])`,
  "i",
);

export function outsideCalendar(): ExpressionError {
  return new ExpressionError("This gives a date outside the years 1 to 9999.", "LIMIT", undefined, "out of range");
}

function makeDate(year: Whole, month: Whole, day: Whole): number {
  if (year < 1 || year > 9999) throw outsideCalendar();
  const days = validDate(Number(year), Number(month), Number(day));
  if (days === undefined) throw faultOf("out of range", `The calendar has no date ${year}-${month}-${day}.`);
  return days;
}

export function makeTimestamp(
  year: Whole,
  month: Whole,
  day: Whole,
  hour: Whole,
  minute: Whole,
  second: number,
): Whole {
  const clock = Math.round(((Number(hour) * 60 + Number(minute)) * 60 + second) * MICROS_PER_SECOND);
  if (hour >= 0 && minute >= 0 && minute < 60 && second >= 0 && second <= 60 && clock <= MICROS_PER_DAY) {
    return joinTimestamp(makeDate(year, month, day), clock);
  }
  throw faultOf("out of range", `A day has no time ${hour}:${minute}:${second}.`);
}

const lastDay = (day: number): number => addMonths(day - civilFromDays(day).day + 1, 1) - 1;

/** Whole months, then days. As in PostgreSQL, a borrowed month is as long as the earlier time's. */
function age(end: Whole, start: Whole): Interval {
  const [early, late, sign] = end < start ? [end, start, -1] : [start, end, 1];
  const [from, to] = [early, late].map((micros) => civilFromDays(dayOf(micros)));
  const clock = timeOfDay(late) - timeOfDay(early);
  const days = to.day - from.day - Number(clock < 0);
  const months = (to.year - from.year) * 12 + to.month - from.month - Number(days < 0);
  const signed = (count: number): number => sign * count + 0;
  return {
    months: signed(months),
    days: signed(days < 0 ? days + civilFromDays(lastDay(dayOf(early))).day : days),
    microseconds: signed(clock < 0 ? clock + MICROS_PER_DAY : clock),
  };
}

/** Makes days of 24 hours and, if asked, months of 30 days. */
function justify(interval: Interval, toMonths: boolean): Interval {
  const span = intervalLength(toMonths ? interval : { ...interval, months: 0 });
  const days = Number(quotient(span, MICROS_PER_DAY));
  const microseconds = Number(remainder(span, MICROS_PER_DAY));
  return toMonths
    ? { months: Math.trunc(days / 30) + 0, days: (days % 30) + 0, microseconds }
    : { ...interval, days, microseconds };
}

/** Spells a date or time so that text sorts as time does. Text that is no date stays as it is. */
function isoSpelling(text: string, zone = "UTC"): string {
  const { micros, offsetSeconds } = parseTimestamp(text.trim()) ?? {};
  if (micros !== undefined) {
    if (offsetSeconds === undefined) return formatTimestamp(micros);
    return formatTimestamp(zoneNamed(zone).toLocal(addWholes(micros, -offsetSeconds * MICROS_PER_SECOND)));
  }
  if (!OTHER_DATE.test(text.trim())) return text;
  const remedy = "Read the column with its layout, as in to_date(x, 'MM/DD/YYYY'), or build with it as a date.";
  throw faultOf(
    "invalid text",
    `The text ${quoted(text)} looks like a date, so its spelling cannot be compared with one. ${remedy}`,
  );
}

/** As `isoSpelling`, for a comparison with the likes of 20260102. Digits stay as they are, since they may be a code. */
function compactSpelling(text: string, zone?: string): string {
  if (/^\d+$/.test(text)) return text;
  return isoSpelling(text, zone).replace(/^(\d{4})-(\d\d)-(\d\d)(?: 00:00:00$)?/, "$1$2$3");
}

export const DATE_SCALARS: Record<string, Scalar> = {
  make_date: scalar([INTEGER, INTEGER, INTEGER], DATE, makeDate),
  make_timestamp: scalar([INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DOUBLE], CLOCK, makeTimestamp),
  justify_hours: scalar([INTERVAL], INTERVAL, (interval: Interval) => justify(interval, false)),
  justify_interval: scalar([INTERVAL], INTERVAL, (interval: Interval) => justify(interval, true)),
  iso_spelling: scalar([TEXT, TEXT], TEXT, isoSpelling, { required: 1 }),
  compact_spelling: scalar([TEXT, TEXT], TEXT, compactSpelling, { required: 1 }),
  last_day: { compute: lastDay },
  age: { compute: age },
};

// The fields that EXTRACT reads.
import {
  civilFromDays,
  dayOf,
  daysFromCivil,
  fieldOfDay,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  type TimeUnit,
  timeOfDay,
} from "../../../values/calendar.ts";
import type { Interval, Whole } from "../../../values/types.ts";
import { add, multiply, quotient, remainder } from "../../../values/whole.ts";

export interface TimeField {
  /** The field is the same throughout this unit. */
  steadyFor: TimeUnit;
  /** The digits after the point of what the readers give. */
  scale: number;
  ofTimestamp(micros: Whole): Whole;
  ofInterval?: (interval: Interval) => Whole;
}

const weekdayOf = (day: number): number => fieldOfDay(day, "isodow") - 1;
const yearOf = (day: number): number => civilFromDays(day).year;
const dayOfYear = (day: number): number => day - daysFromCivil(yearOf(day), 1, 0);
/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = (day: number): number => day - weekdayOf(day) + 3;

function dateField(ofDay: (day: number) => number, ofInterval?: TimeField["ofInterval"]): TimeField {
  return { steadyFor: "day", scale: 0, ofTimestamp: (micros) => ofDay(dayOf(micros)), ofInterval };
}

function clockField(steadyFor: TimeUnit, scale: number, ofClock: (micros: number) => Whole): TimeField {
  return {
    steadyFor,
    scale,
    ofTimestamp: (micros) => ofClock(timeOfDay(micros)),
    ofInterval: ({ microseconds }) => ofClock(microseconds),
  };
}

const withinMinute = (micros: number): Whole => remainder(micros, MICROS_PER_MINUTE);

/** A year counts as 365.25 days, and a month beyond whole years as 30. */
function intervalMicros({ months, days, microseconds }: Interval): Whole {
  const hours = (Math.trunc(months / 12) * 365.25 + (months % 12) * 30 + days) * 24;
  return add(multiply(hours, MICROS_PER_HOUR), microseconds);
}

export const TIME_FIELDS: ReadonlyMap<string, TimeField> = new Map(
  Object.entries<TimeField>({
    millennium: dateField((day) => Math.ceil(yearOf(day) / 1000)),
    century: dateField((day) => Math.ceil(yearOf(day) / 100)),
    decade: dateField((day) => Math.floor(yearOf(day) / 10)),
    year: dateField(yearOf, ({ months }) => quotient(months, 12)),
    quarter: dateField((day) => Math.ceil(civilFromDays(day).month / 3)),
    month: dateField(
      (day) => civilFromDays(day).month,
      ({ months }) => remainder(months, 12),
    ),
    day: dateField(
      (day) => civilFromDays(day).day,
      ({ days }) => days,
    ),
    week: dateField((day) => Math.ceil(dayOfYear(thursdayOf(day)) / 7)),
    isoyear: dateField((day) => yearOf(thursdayOf(day))),
    dow: dateField((day) => (weekdayOf(day) + 1) % 7),
    isodow: dateField((day) => weekdayOf(day) + 1),
    doy: dateField(dayOfYear),
    hour: clockField("hour", 0, (micros) => quotient(micros, MICROS_PER_HOUR)),
    minute: clockField("minute", 0, (micros) => remainder(quotient(micros, MICROS_PER_MINUTE), 60)),
    second: clockField("microsecond", 6, withinMinute),
    millisecond: clockField("microsecond", 3, withinMinute),
    microsecond: clockField("microsecond", 0, withinMinute),
    epoch: { steadyFor: "microsecond", scale: 6, ofTimestamp: (micros) => micros, ofInterval: intervalMicros },
  }),
);

// Functions that make one kind of time from another, or from a number or text.
import { addMonths, civilFromDays, dayOf, MICROS_PER_DAY, timeOfDay } from "../../../values/calendar.ts";
import type { Interval, Whole } from "../../../values/types.ts";
import { add, multiply } from "../../../values/whole.ts";
import { zoneNamed } from "../../../values/zones.ts";
import { ExpressionError, quoted } from "../../sql-text.ts";
import { DATE, DOUBLE, INTEGER, INTERVAL, strict, TEXT, TIMESTAMP } from "../../tree.ts";
import { cast, coerce } from "../coercion.ts";
import { type Builder, constantText, expectCount, typed, wrongTypes } from "./signature.ts";
import { checkedDay, timeArithmetic } from "./time-arithmetic.ts";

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

/** From a count of units since 1970, each of `unit` microseconds, to the clock of the cube's zone. */
function fromEpoch(unit: number, type = DOUBLE): Builder {
  return (args, context, name) => {
    const zone = zoneNamed(context.zone ?? "UTC");
    const convert = (given: Whole): Whole => {
      const count = Number(given);
      checkedDay(Math.floor((count * unit) / MICROS_PER_DAY));
      return zone.toLocal(add(multiply(Math.floor(count), unit), Math.round((count - Math.floor(count)) * unit)));
    };
    return typed([type], TIMESTAMP, convert)(args, context, name);
  };
}

export const TIME_CONVERSION: Record<string, Builder> = {
  age: typed([TIMESTAMP, TIMESTAMP], INTERVAL, age),
  last_day: (args, context, name) => {
    expectCount(name, args, 1);
    return strict(name, DATE, [cast(coerce(args[0], TIMESTAMP, context), DATE, context)], lastDay);
  },
  date_add: (args, context, name) => {
    expectCount(name, args, 2);
    const sum = timeArithmetic("+", args, context);
    if (sum) return sum;
    throw wrongTypes(name, args);
  },
  to_timestamp: fromEpoch(1_000_000),
  epoch_ms: fromEpoch(1000, INTEGER),
  to_date: (args, context, name) => {
    expectCount(name, args, 2);
    const layout = constantText(name, args[1], "YYYY-MM-DD");
    if (layout.toUpperCase() === "YYYY-MM-DD") return cast(coerce(args[0], TEXT, context), DATE, context);
    const message = `to_date reads only 'YYYY-MM-DD', not ${quoted(layout)}. Give the parts to make_date.`;
    throw new ExpressionError(message, "UNSUPPORTED");
  },
};

import { formatClock, joinTimestamp, MICROS_PER_DAY } from "./calendar.ts";
import type { Interval, Whole } from "./types.ts";

/** The microseconds by which SQL compares intervals: a month counts as 30 days. */
export function intervalLength({ months, days, microseconds }: Interval): Whole {
  return joinTimestamp(months * 30 + days, microseconds);
}

/** Carries fractions of months into days, and fractions of days into microseconds. */
export function wholeInterval(months: number, days: number, microseconds: number): Interval {
  const allDays = Math.round(((months % 1) * 30 + days) * 1e12) / 1e12;
  return {
    months: Math.trunc(months) + 0,
    days: Math.trunc(allDays) + 0,
    microseconds: Math.round((allDays % 1) * MICROS_PER_DAY + microseconds) + 0,
  };
}

export function scaleInterval({ months, days, microseconds }: Interval, factor: number): Interval {
  return wholeInterval(months * factor, days * factor, microseconds * factor);
}

/** As PostgreSQL prints it: `1 year 2 mons 3 days 04:05:06`, with a plus on a part that follows a negative one. */
export function formatInterval({ months, days, microseconds }: Interval): string {
  const all = Object.entries({ year: Math.trunc(months / 12), mon: months % 12, day: days });
  const counts = all.filter(([, count]) => count !== 0);
  const signOf = (count: number, i: number): string => (count < 0 ? "-" : i > 0 && counts[i - 1][1] < 0 ? "+" : "");
  const parts = counts.map(
    ([unit, count], i) => `${signOf(count, i)}${Math.abs(count)} ${unit}${count === 1 ? "" : "s"}`,
  );
  if (microseconds !== 0 || parts.length === 0) {
    parts.push(signOf(microseconds, parts.length) + formatClock(Math.abs(microseconds)));
  }
  return parts.join(" ");
}

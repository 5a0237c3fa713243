// Periods as consecutive numbers, so that "three periods later" is an addition.
import { civilFromDays, daysFromCivil, formatDate, parseDate } from "../values/calendar.ts";
import type { AnalysisOptions, Period } from "./options.ts";
import type { Group } from "./sets.ts";

/** From the Monday before 1 January 1970. */
const WEEK_SHIFT = 3;

/** The number of the period that holds a date or timestamp. */
export function periodNumber(text: string, period: Period): number {
  const day = parseDate(text.split(" ")[0]) as number;
  if (period !== "month") return period === "day" ? day : Math.floor((day + WEEK_SHIFT) / 7);
  const { year, month } = civilFromDays(day);
  return year * 12 + month - 1;
}

/** A period's first day. */
export function periodStart(number: number, period: Period): string {
  if (period === "month") return formatDate(daysFromCivil(0, number + 1, 1));
  return formatDate(period === "day" ? number : number * 7 - WEEK_SHIFT);
}

/** The first day of the period that holds a date or timestamp. */
export const periodLabel = (text: string, period: Period): string => periodStart(periodNumber(text, period), period);

/** The periods to report: from `from`, or the first with rows in any group, to the last with rows. */
export function periodRange(groups: Group[], period: Period, { from }: AnalysisOptions): [first: number, last: number] {
  let [first, last] = [Infinity, -Infinity];
  for (const { slices } of groups) {
    first = Math.min(first, periodNumber(slices[0].start, period));
    last = Math.max(last, periodNumber(slices[slices.length - 1].start, period));
  }
  return [from ? Math.max(first, periodNumber(from, period)) : first, last];
}

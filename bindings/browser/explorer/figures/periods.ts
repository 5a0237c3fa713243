import { periodNumber, periodStart } from "../../../../src/analysis/periods.ts";
import type { Period } from "../../../../src/database/index.ts";
import { formatDate, parseDate } from "../../../../src/values/calendar.ts";
import { formatCount } from "../../../../src/values/units.ts";
import { type Days, overlap } from "./scope.ts";

export const PERIODS: Period[] = ["day", "week", "month"];

const MOST_PERIODS = 20_000;

/** A period. `from` and `to` are those of its days that are counted. */
export interface Span extends Days {
  start: string;
  /** Whether some of its days are not counted, or it is not over. */
  isPartial: boolean;
}

/** Every period that has one of the days. */
export function spansOf(days: Days, period: Period): Span[] {
  const first = periodNumber(days.from, period);
  const length = periodNumber(days.to, period) - first + 1;
  if (length > MOST_PERIODS) {
    throw new Error(`From ${days.from} to ${days.to} there are ${formatCount(length)} ${period}s. Narrow the dates.`);
  }
  const today = new Date().toISOString().slice(0, 10);
  return Array.from({ length }, (_, i) => {
    const start = periodStart(first + i, period);
    const end = formatDate((parseDate(periodStart(first + i + 1, period)) as number) - 1);
    const { from, to } = overlap(days, { from: start, to: end });
    return { start, from, to, isPartial: from !== start || to !== end || (start <= today && today <= end) };
  });
}

/** The period that gives a readable number of them. */
export function fittingPeriod({ from, to }: Days): Period {
  const days = periodNumber(to, "day") - periodNumber(from, "day");
  return days > 150 ? "month" : days > 31 ? "week" : "day";
}

// Sets of days, as ascending ranges.
import type { DayRange } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import { formatDate, parseDate } from "../../values/calendar.ts";

/** A range of days, or every row, those with no time included. */
export type DaySelection = DayRange | "all";

/** Rows of some days, and perhaps rows with no time. */
export interface Dated {
  days: readonly DayRange[];
  undated: boolean;
}

const LISTED_RANGES = 6;

/** Reads `2026-01-03`, `FROM..TO` or `all`. */
export function parseDays(text: string): DaySelection {
  if (text === "all") return text;
  const ends = String(text).split("..").map(parseDate);
  const [first, last = first] = ends;
  if (ends.length <= 2 && !ends.includes(undefined) && (first as number) <= (last as number)) {
    return [first, last] as DayRange;
  }
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `${JSON.stringify(text)} is no range of days. Give a day as 2026-01-03, the first and last as 2026-01-03..2026-01-09, or all.`,
  );
}

/** The inverse of `parseDays`. */
export function formatSelection(selection: DaySelection): string {
  if (selection === "all") return selection;
  const [first, last] = selection;
  return first === last ? formatDate(first) : `${formatDate(first)}..${formatDate(last)}`;
}

/** Ranges for a message, cut short if they are many. */
export function formatDays(ranges: readonly DayRange[]): string {
  const more = ranges.length > LISTED_RANGES ? ` and later days up to ${formatDate(ranges[ranges.length - 1][1])}` : "";
  return ranges.slice(0, LISTED_RANGES).map(formatSelection).join(", ") + more;
}

/** The days that any of the holders has. */
export function unionOfDays(holders: readonly Pick<Dated, "days">[]): DayRange[] {
  const union: DayRange[] = [];
  for (const [first, last] of holders.flatMap(({ days }) => days).sort((a, b) => a[0] - b[0])) {
    const previous = union.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else union.push([first, last]);
  }
  return union;
}

/** Whether ranges, of which no two touch, hold all the days of others. */
export function holdsDays(ranges: readonly DayRange[], others: readonly DayRange[]): boolean {
  return others.every((other) => ranges.some((range) => range[0] <= other[0] && other[1] <= range[1]));
}

export function daysInside(ranges: readonly DayRange[], [from, to]: DayRange): DayRange[] {
  return ranges
    .filter(([first, last]) => first <= to && last >= from)
    .map(([first, last]) => [Math.max(first, from), Math.min(last, to)]);
}

export function daysOutside(ranges: readonly DayRange[], [from, to]: DayRange): DayRange[] {
  return [...daysInside(ranges, [-Infinity, from - 1]), ...daysInside(ranges, [to + 1, Infinity])];
}

/** Whether all, some or none of the rows are among the selected days. */
export function shareIn({ days, undated }: Dated, selection: DaySelection): "all" | "some" | "none" {
  if (selection === "all") return "all";
  if (daysInside(days, selection).length === 0) return "none";
  return undated || daysOutside(days, selection).length > 0 ? "some" : "all";
}

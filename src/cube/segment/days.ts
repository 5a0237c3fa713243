import { formatDate } from "../../values/calendar.ts";
import type { DayRange, SegmentEntry } from "./segment.ts";

/** Ascending days, which may repeat, as ranges. */
export function toDayRanges(days: Iterable<number>): DayRange[] {
  const ranges: DayRange[] = [];
  for (const day of days) {
    const last = ranges.at(-1);
    if (last && day <= last[1] + 1) last[1] = day;
    else ranges.push([day, day]);
  }
  return ranges;
}

export function listDays(ranges: readonly DayRange[]): number[] {
  return ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i));
}

/** `FIRST..LAST` over some segments, or `null` if none has a dated row. */
export function describeSpan(segments: readonly SegmentEntry[]): string | null {
  const ends = segments.flatMap(({ days }) => (days.length ? [days[0][0], days[days.length - 1][1]] : []));
  if (ends.length === 0) return null;
  ends.sort((a, b) => a - b);
  return `${formatDate(ends[0])}..${formatDate(ends[ends.length - 1])}`;
}

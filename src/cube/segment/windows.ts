/** The lengths in days of the aligned windows that segments are cut at and merged into, longest first. */
export const WINDOWS = [28, 7] as const;

/** Day 0 is a Thursday, and windows start on Mondays. */
const DAYS_SINCE_MONDAY = 3;

/** The number of the window of `length` days that holds a day. */
export function windowOf(day: number, length: number): number {
  return Math.floor((day + DAYS_SINCE_MONDAY) / length);
}

// Intervals as three integers for each row.
import { MICROS_PER_DAY } from "../../values/calendar.ts";
import type { Interval } from "../../values/types.ts";
import type { Vector } from "../../vector/vector.ts";
import { INTEGER, INTERVAL } from "../tree.ts";
import { addIntegers, divideIntegers, multiplyIntegers } from "./integers.ts";
import { type IntervalLanes, integer, type Operand } from "./operand.ts";
import { perRow } from "./per-row.ts";
import type { Rows } from "./rows.ts";

const PARTS = ["months", "days", "microseconds"] as const;

export function intervalsOf(parts: Vector[], { length }: Rows): IntervalLanes {
  return { kind: "interval", type: INTERVAL, length, nulls: 0, parts: () => parts };
}

/** The time between two instants, in which 24 hours make a day. Most are only compared, so the parts come late. */
export function intervalsOfSpan(span: Vector, rows: Rows): IntervalLanes {
  const day = integer(MICROS_PER_DAY, rows);
  const parts = (): Vector[] => [
    integer(0, rows),
    divideIntegers(span, day, "trunc", rows),
    divideIntegers(span, day, "remainder", rows),
  ];
  return { ...intervalsOf([], rows), parts, span };
}

/** Months, days and microseconds. */
export function intervalParts(intervals: Operand, rows: Rows): Vector[] {
  if (intervals.kind === "interval") return intervals.parts();
  return PARTS.map((part) => perRow([intervals], rows, INTEGER, (interval: Interval) => interval[part]));
}

/** The microseconds by which SQL compares intervals: a month counts as 30 days. */
export function intervalSpan(intervals: Operand, rows: Rows): Vector {
  if (intervals.kind === "interval" && intervals.span) return intervals.span;
  const [months, days, micros] = intervalParts(intervals, rows);
  const allDays = addIntegers(days, multiplyIntegers(months, integer(30, rows), rows), rows);
  return addIntegers(micros, multiplyIntegers(allDays, integer(MICROS_PER_DAY, rows), rows), rows);
}

// Arithmetic with dates, timestamps and intervals. NULLs are the caller's business.
import { MICROS_PER_DAY } from "../../values/calendar.ts";
import { scaleOf } from "../../values/decimal.ts";
import { wholeInterval } from "../../values/interval.ts";
import type { Interval } from "../../values/types.ts";
import { zoneOf } from "../../values/zones.ts";
import type { Vector } from "../../vector/vector.ts";
import { FIRST_DAY, LAST_DAY, outsideCalendar } from "../scalars/dates.ts";
import { nonZero } from "../scalars/scalar.ts";
import { ExpressionError } from "../sql-text.ts";
import { INTERVAL } from "../tree.ts";
import { compareRows } from "./compare.ts";
import { calculateDoubles, roundDoubles, wholesToIntegers } from "./doubles.ts";
import {
  addIntegers,
  divideIntegers,
  firstOutside,
  isInteger,
  multiplyIntegers,
  shiftDigits,
  subtractIntegers,
} from "./integers.ts";
import { intervalParts, intervalSpan, intervalsOf, intervalsOfSpan } from "./intervals.ts";
import { flatOf, type Implementation, integer, nullOnNull, type Operand, requireLane } from "./operand.ts";
import { perRow } from "./per-row.ts";
import type { Rows } from "./rows.ts";
import { clocksOf, instantsOf } from "./times.ts";

/** `unit` is how many of the times make a day. */
function withinCalendar(times: Vector, unit: number, rows: Rows): Vector {
  const [first, end] = [FIRST_DAY, LAST_DAY + 1].map((day) => BigInt(day) * BigInt(unit));
  if (firstOutside(times, first, end - 1n, rows) !== undefined) throw outsideCalendar();
  return times;
}

/** Months and days move the clock, so a day may have 23 or 25 hours. */
function moveDates(times: Operand, months: Vector, days: Vector, rows: Rows): Operand {
  if (isInteger(months, 0) && isInteger(days, 0)) return times;
  const [clocks, byMonths, byDays] = [clocksOf(times, rows), months, days].map((each) => requireLane(each, rows));
  const out = rows.newLane();
  if (rows.exports.moveDates(out, clocks, byMonths, byDays, rows.skip, rows.length) < rows.length)
    throw outsideCalendar();
  const moved = instantsOf(flatOf(out, times.type, rows), times.type, rows);
  if (zoneOf(times.type).isUtc) return moved;
  // A time that does not move must not change sides in a repeated hour.
  const [noMonths, noDays] = [months, days].map((part) => compareRows("=", part, integer(0, rows), rows));
  const unmoved = rows.bytesOf(rows.and(noMonths, noDays));
  rows.exports.blendLanes(requireLane(moved, rows), requireLane(times, rows), unmoved, rows.length);
  return moved;
}

function scaleIntervals(operator: string, intervals: Operand, factor: Operand, rows: Rows): Operand {
  if (factor.type.kind !== "double") {
    return intervalsOf(
      intervalParts(intervals, rows).map((part) => multiplyIntegers(part, factor, rows)),
      rows,
    );
  }
  return perRow([intervals, factor], rows, INTERVAL, ({ months, days, microseconds }: Interval, by: number) => {
    const scale = (part: number): number => (operator === "*" ? part * by : part / nonZero(by));
    const interval = wholeInterval(scale(months), scale(days), scale(microseconds));
    if (Object.values(interval).every(Number.isSafeInteger)) return interval;
    throw new ExpressionError("This gives an interval that is too long.", "LIMIT");
  });
}

/** The binder has put a time first in a sum, and an interval first in a product. */
export function calculateTimes(operator: string, a: Operand, b: Operand, rows: Rows): Operand {
  if (operator === "*" || operator === "/") return scaleIntervals(operator, a, b, rows);
  const combine = operator === "+" ? addIntegers : subtractIntegers;
  if (a.type.kind === "date") {
    return b.type.kind === "date" ? subtractIntegers(a, b, rows) : withinCalendar(combine(a, b, rows), 1, rows);
  }
  if (b.type.kind === "timestamp") return intervalsOfSpan(subtractIntegers(a, b, rows), rows);
  const parts = intervalParts(b, rows);
  if (a.type.kind === "interval") {
    return intervalsOf(
      intervalParts(a, rows).map((part, i) => combine(part, parts[i], rows)),
      rows,
    );
  }
  const [months, days] = parts
    .slice(0, 2)
    .map((part) => multiplyIntegers(part, integer(operator === "+" ? 1 : -1, rows), rows));
  return withinCalendar(combine(moveDates(a, months, days, rows), parts[2], rows), MICROS_PER_DAY, rows);
}

/** From a count since 1970 of units that have `10 ** digits` microseconds. */
export function fromEpoch(digits: number): Implementation {
  return nullOnNull(([counts], rows) => {
    if (counts.type.kind !== "double") {
      return withinCalendar(shiftDigits(counts, digits - scaleOf(counts.type), rows), MICROS_PER_DAY, rows);
    }
    // Taking the whole units first keeps the microseconds of a fraction, which one product would round away.
    const units = roundDoubles(counts, "floor", rows);
    const factor = { ...integer(10 ** digits, rows), type: counts.type };
    const fraction = calculateDoubles("*", calculateDoubles("-", counts, units, rows), factor, rows);
    const [whole, micros] = [units, roundDoubles(fraction, "half to even", rows)].map((x) => wholesToIntegers(x, rows));
    return withinCalendar(addIntegers(shiftDigits(whole, digits, rows), micros, rows), MICROS_PER_DAY, rows);
  });
}

/** The start of the stride that holds each time, counting from an origin. */
export const dateBin: Implementation = nullOnNull(([stride, times, origin], rows) => {
  const span = intervalSpan(stride, rows);
  const [months] = intervalParts(stride, rows);
  if (firstOutside(months, 0, 0, rows) !== undefined || firstOutside(span, 1, 2n ** 62n, rows) !== undefined) {
    throw new ExpressionError(
      "The stride of date_bin must be positive, and have no months. For those, use date_trunc.",
    );
  }
  return addIntegers(
    multiplyIntegers(divideIntegers(subtractIntegers(times, origin, rows), span, "floor", rows), span, rows),
    origin,
    rows,
  );
});

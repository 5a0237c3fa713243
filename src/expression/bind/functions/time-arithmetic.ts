import { dayOf, daysFromCivil, MICROS_PER_DAY } from "../../../values/calendar.ts";
import { addInterval, scaleInterval, wholeInterval } from "../../../values/interval.ts";
import { isNumeric, isTemporal } from "../../../values/type-names.ts";
import type { Interval, Whole } from "../../../values/types.ts";
import { quotient, remainder, subtract } from "../../../values/whole.ts";
import { ExpressionError } from "../../sql-text.ts";
import { type Context, DATE, DOUBLE, type Expression, INTEGER, INTERVAL, strict, TIMESTAMP } from "../../tree.ts";
import { adapt, cast, isWhole } from "../coercion.ts";
import { nonZero } from "./signature.ts";

const FIRST_DAY = daysFromCivil(1, 1, 1);
const LAST_DAY = daysFromCivil(9999, 12, 31);

export function checkedDay(day: number): number {
  if (day >= FIRST_DAY && day <= LAST_DAY) return day;
  throw new ExpressionError("This gives a date outside the years 1 to 9999.", "LIMIT");
}

function checkedInterval(interval: Interval): Interval {
  if (Object.values(interval).every(Number.isSafeInteger)) return interval;
  throw new ExpressionError("This gives an interval that is too long.", "LIMIT");
}

/** Arithmetic with dates, timestamps and intervals; absent if the operator does not apply to the types. */
export function timeArithmetic(name: string, [a, b]: Expression[], context: Context): Expression | undefined {
  const swapped = name === "+" ? isTemporal(b.type) : name === "*" && b.type.kind === "interval";
  const [left, right] = swapped ? [b, a] : [a, b];
  if (name === "+" || name === "-") return sum(name, left, right, context);
  const factor = adapt(right, DOUBLE, context);
  if (left.type.kind !== "interval" || !isNumeric(factor.type) || (name !== "*" && name !== "/")) return undefined;
  return strict(name, INTERVAL, [left, cast(factor, DOUBLE, context)], (interval: Interval, by: number) => {
    if (name === "*") return checkedInterval(scaleInterval(interval, by));
    return checkedInterval(
      wholeInterval(interval.months / nonZero(by), interval.days / by, interval.microseconds / by),
    );
  });
}

function sum(name: string, a: Expression, b: Expression, context: Context): Expression | undefined {
  const sign = name === "+" ? 1 : -1;
  const left = adapt(a, b.type.kind === "interval" ? TIMESTAMP : b.type, context);
  const right = adapt(b, name === "+" ? INTERVAL : left.type, context);
  const asTimestamp = (side: Expression): Expression => cast(side, TIMESTAMP, context);

  if (left.type.kind === "interval" && right.type.kind === "interval") {
    return strict(name, INTERVAL, [left, right], (x: Interval, y: Interval) =>
      checkedInterval({
        months: x.months + sign * y.months,
        days: x.days + sign * y.days,
        microseconds: x.microseconds + sign * y.microseconds,
      }),
    );
  }
  if (left.type.kind === "date" && isWhole(right.type)) {
    return strict(name, DATE, [left, right], (day: number, days: Whole) => checkedDay(day + sign * Number(days)));
  }
  if (isTemporal(left.type) && right.type.kind === "interval") {
    return strict(name, TIMESTAMP, [asTimestamp(left), right], (micros: Whole, interval: Interval) => {
      const moved = addInterval(micros, scaleInterval(interval, sign));
      checkedDay(dayOf(moved));
      return moved;
    });
  }
  if (name === "+" || !isTemporal(left.type) || !isTemporal(right.type)) return undefined;
  if (left.type.kind === "date" && right.type.kind === "date") return strict(name, INTEGER, [left, right], subtract);
  return strict(name, INTERVAL, [left, right].map(asTimestamp), (x: Whole, y: Whole) => {
    const span = subtract(x, y);
    return {
      months: 0,
      days: Number(quotient(span, MICROS_PER_DAY)),
      microseconds: Number(remainder(span, MICROS_PER_DAY)),
    };
  });
}

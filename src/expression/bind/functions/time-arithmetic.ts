import { isNumeric, isTemporal } from "../../../values/type-names.ts";
import type { Interval } from "../../../values/types.ts";
import {
  type Context,
  clockIn,
  constant,
  DATE,
  DOUBLE,
  type Expression,
  INTEGER,
  INTERVAL,
  timestampIn,
} from "../../tree.ts";
import { call } from "../call.ts";
import { adapt, cast, coerce, isWhole, unify } from "../coercion.ts";

const unit = (months: number, days: number, seconds: number): Interval => ({
  months,
  days,
  microseconds: seconds * 1e6,
});

/** The arguments of make_interval, and what one of each is. */
export const INTERVAL_PARTS = {
  years: unit(12, 0, 0),
  months: unit(1, 0, 0),
  weeks: unit(0, 7, 0),
  days: unit(0, 1, 0),
  hours: unit(0, 0, 3600),
  mins: unit(0, 0, 60),
  secs: unit(0, 0, 1),
};

export function makeInterval(counts: Expression[], context: Context): Expression {
  const parts = Object.values(INTERVAL_PARTS).map((one, i) => {
    const count = coerce(counts[i], isWhole(counts[i].type) ? INTEGER : DOUBLE, context);
    return call("*", INTERVAL, [constant(one, INTERVAL), count]);
  });
  return parts.reduce((total, part) => call("+", INTERVAL, [total, part]));
}

/** Arithmetic with dates, timestamps and intervals; absent if the operator does not apply to the types. */
export function timeArithmetic(name: string, [a, b]: Expression[], context: Context): Expression | undefined {
  const swapped = name === "+" ? isTemporal(b.type) : name === "*" && b.type.kind === "interval";
  const [left, right] = swapped ? [b, a] : [a, b];
  if (name === "+" || name === "-") return sum(name, left, right, context);
  const factor = adapt(right, DOUBLE, context);
  if (left.type.kind !== "interval" || !isNumeric(factor.type) || (name !== "*" && name !== "/")) return undefined;
  return call(name, INTERVAL, [left, name === "*" && isWhole(factor.type) ? factor : cast(factor, DOUBLE, context)]);
}

function sum(name: string, a: Expression, b: Expression, context: Context): Expression | undefined {
  const left = adapt(a, b.type.kind === "interval" ? timestampIn(context) : b.type, context);
  // What is taken from a time is another time or an interval, as its text tells.
  const spellsTime = b.kind === "constant" && /^\s*\d{4}[-/]?\d\d?[-/]?\d/.test(String(b.value));
  const isInterval = name === "+" || (left.type.kind === "timestamp" && !spellsTime);
  const right = adapt(b, isInterval ? INTERVAL : left.type, context);

  if (left.type.kind === "interval" && right.type.kind === "interval") return call(name, INTERVAL, [left, right]);
  if (left.type.kind === "date" && isWhole(right.type)) return call(name, DATE, [left, right]);
  if (isTemporal(left.type) && right.type.kind === "interval") {
    const time = coerce(left, clockIn(context), context);
    return call(name, time.type, [time, right]);
  }
  if (name === "+" || !isTemporal(left.type) || !isTemporal(right.type)) return undefined;
  if (left.type.kind === "date" && right.type.kind === "date") return call(name, INTEGER, [left, right]);
  return call(name, INTERVAL, unify([left, right], name, context));
}

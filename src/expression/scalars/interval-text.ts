import { CLOCK_UNITS, isDateUnit, MICROS_PER_SECOND, type TimeUnit } from "../../values/calendar.ts";
import { wholeInterval } from "../../values/interval.ts";
import type { Interval } from "../../values/types.ts";

const MONTHS = { month: 1, quarter: 3, year: 12, decade: 120, century: 1200, millennium: 12_000 };
const SHORT_UNITS = new Map<string, TimeUnit>([
  ["y", "year"],
  ["yr", "year"],
  ["mon", "month"],
  ["w", "week"],
  ["d", "day"],
  ["h", "hour"],
  ["hr", "hour"],
  ["m", "minute"],
  ["min", "minute"],
  ["s", "second"],
  ["sec", "second"],
  ["ms", "millisecond"],
  ["us", "microsecond"],
  ["centuries", "century"],
  ["millennia", "millennium"],
]);
const PART =
  /\s*(?:([+-]?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?|((?:[+-]\s*)?(?:\d+(?:\.\d*)?|\.\d+))\s*([a-z]+))/gy;

/** The unit that a word means, in the singular, the plural or for short. */
export function unitNamed(word: string): TimeUnit | undefined {
  const name = word.toLowerCase();
  const singular = name.replace(/s$/, "");
  if (isDateUnit(singular) || Object.hasOwn(CLOCK_UNITS, singular)) return singular as TimeUnit;
  return SHORT_UNITS.get(name) ?? SHORT_UNITS.get(singular);
}

/** Spells out ISO 8601's form, such as `p1dt2h`, in which M is a month before the T and a minute after it. */
function spellOut(text: string): string {
  const [, date, time = ""] = /^p([\d.ymwd-]*)(?:t([\d.hms-]+))?$/.exec(text) ?? [];
  return date === undefined ? text : date.replace("m", "mon") + time;
}

/** Reads counts of units and an optional clock: `1 year 2 days 03:00 ago`. */
export function parseInterval(text: string): Interval | undefined {
  const trimmed = spellOut(text.trim().toLowerCase());
  const sign = trimmed.endsWith(" ago") ? -1 : 1;
  const body = sign < 0 ? trimmed.slice(0, -4).trimEnd() : trimmed;
  let [months, days, micros, read] = [0, 0, 0, 0];
  for (const [part, clockSign, hours, minutes, seconds = 0, signed, word] of body.matchAll(PART)) {
    read += part.length;
    const count = signed?.replace(/\s/g, "");
    if (count === undefined) {
      const clock = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * MICROS_PER_SECOND;
      micros += clockSign === "-" ? -clock : clock;
      continue;
    }
    const unit = unitNamed(word);
    if (unit === undefined) return undefined;
    if (unit === "day" || unit === "week") days += Number(count) * (unit === "week" ? 7 : 1);
    else if (unit === "month") months += Number(count);
    else if (isDateUnit(unit)) months += Math.round(Number(count) * MONTHS[unit]);
    else micros += Number(count) * CLOCK_UNITS[unit];
  }
  if (read === 0 || read < body.length) return undefined;
  const interval = wholeInterval(sign * months, sign * days, sign * micros);
  return Object.values(interval).every(Number.isSafeInteger) ? interval : undefined;
}

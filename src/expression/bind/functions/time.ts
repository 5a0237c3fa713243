import {
  CLOCK_UNITS,
  civilFromDays,
  DATE_UNITS,
  dayOf,
  isDateUnit,
  type TimeUnit,
  validDate,
} from "../../../values/calendar.ts";
import { decimalType } from "../../../values/decimal.ts";
import type { Whole } from "../../../values/types.ts";
import { quotient, subtract } from "../../../values/whole.ts";
import { zoneNamed } from "../../../values/zones.ts";
import { unitNamed } from "../../interval-text.ts";
import { ExpressionError, quoted } from "../../sql-text.ts";
import { type Context, constant, DATE, type Expression, INTEGER, strict, TEXT, TIMESTAMP } from "../../tree.ts";
import { cast, coerce } from "../coercion.ts";
import { instant } from "../literals.ts";
import { aliased, type Builder, constantText, expectCount, typed } from "./signature.ts";
import { checkedDay } from "./time-arithmetic.ts";
import { TIME_FIELDS } from "./time-fields.ts";

/** Functions that are short for EXTRACT. */
const FIELD_FUNCTIONS: Record<string, string> = {
  ...Object.fromEntries(
    ["year", "quarter", "month", "week", "day", "hour", "minute", "isodow", "isoyear", "epoch"].map((f) => [f, f]),
  ),
  dayofmonth: "day",
  dayofweek: "dow",
  dayofyear: "doy",
  weekday: "dow",
  weekofyear: "week",
};

const truncateTimestamp = (micros: Whole, unit: TimeUnit): Whole => zoneNamed("UTC").startOf(micros, unit);

const MONTHS_IN: Partial<Record<TimeUnit, number>> = { month: 1, quarter: 3, year: 12 };

function unitOf(name: string, arg: Expression, allowed: readonly string[]): TimeUnit {
  const word = constantText(name, arg, "month");
  const unit = unitNamed(word) ?? word.toLowerCase();
  if (allowed.includes(unit)) return unit as TimeUnit;
  const message = `${name} does not know ${quoted(word)}. Use one of: ${allowed.join(", ")}.`;
  throw new ExpressionError(message, "INVALID_SQL", arg.location);
}

const dateTrunc: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const unit = unitOf(name, args[0], [...Object.keys(CLOCK_UNITS), ...DATE_UNITS]);
  const all = [constant(unit, TEXT), coerce(args[1], TIMESTAMP, context)];
  return strict(name, TIMESTAMP, all, (_: string, micros: Whole) => truncateTimestamp(micros, unit));
};

/** As in PostgreSQL the result is a decimal, so that dividing it keeps the fraction. */
const extract: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const ofInterval = args[1].type.kind === "interval";
  const fields = [...TIME_FIELDS].filter(([, field]) => !ofInterval || field.ofInterval);
  const known = fields.map(([key]) => key);
  const key = unitOf(name, args[0], known);
  const [, field] = fields[known.indexOf(key)];
  const read = (ofInterval ? field.ofInterval : field.ofTimestamp) as (value: never) => Whole;
  const all = [constant(key, TEXT), ofInterval ? args[1] : coerce(args[1], TIMESTAMP, context)];
  return strict(name, decimalType(field.scale), all, (_, value) => read(value));
};

/** How many starts of the unit lie after the first time, up to and including the second. Weeks are any 7 days. */
const dateDiff: Builder = (args, context, name) => {
  expectCount(name, args, 3);
  const unit = unitOf(name, args[0], [...Object.keys(CLOCK_UNITS), "day", "week", ...Object.keys(MONTHS_IN)]);
  const months = MONTHS_IN[unit];
  const ordinal = (micros: Whole): Whole => {
    if (!months) return isDateUnit(unit) ? dayOf(micros) : quotient(truncateTimestamp(micros, unit), CLOCK_UNITS[unit]);
    const { year, month } = civilFromDays(dayOf(micros));
    return Math.floor((year * 12 + month - 1) / months);
  };
  const all = [constant(unit, TEXT), ...args.slice(1).map((arg) => coerce(arg, TIMESTAMP, context))];
  return strict(name, INTEGER, all, (_: string, from: Whole, to: Whole) =>
    quotient(subtract(ordinal(to), ordinal(from)), unit === "week" ? 7 : 1),
  );
};

function makeDate(year: Whole, month: Whole, day: Whole): number {
  const days = validDate(Number(year), Number(month), Number(day));
  if (days === undefined) throw new ExpressionError(`The calendar has no date ${year}-${month}-${day}.`);
  return checkedDay(days);
}

function now(args: Expression[], context: Context, name: string): Expression {
  expectCount(name, args, 0);
  if (!context.timeless) return instant(context.text.startedAt, context);
  throw new ExpressionError("A model cannot use the current time, as each build would differ. Use it in queries.");
}

export const TIME: Record<string, Builder> = {
  date_trunc: dateTrunc,
  ...aliased("extract", ["date_part"], extract),
  ...Object.fromEntries(
    Object.entries(FIELD_FUNCTIONS).map(([name, field]): [string, Builder] => [
      name,
      (args, context) => {
        expectCount(name, args, 1);
        return extract([constant(field, TEXT), args[0]], context, "extract");
      },
    ]),
  ),
  ...aliased("date_diff", ["datediff"], dateDiff),
  date: (args, context, name) => {
    expectCount(name, args, 1);
    return cast(args[0], DATE, context);
  },
  make_date: typed([INTEGER, INTEGER, INTEGER], DATE, makeDate),
  ...aliased("now", ["current_timestamp", "localtimestamp"], now),
  ...aliased("current_date", ["today"], (args, context, name) => cast(now(args, context, name), DATE, context)),
};

// Fields and units of times, and the current time.
import { CLOCK_UNITS, DATE_UNITS, type TimeUnit } from "../../../values/calendar.ts";
import { decimalType } from "../../../values/decimal.ts";
import { isTemporal } from "../../../values/type-names.ts";
import type { Interval } from "../../../values/types.ts";
import { zoneOf } from "../../../values/zones.ts";
import { unitNamed } from "../../scalars/interval-text.ts";
import { ExpressionError, quoted } from "../../sql-text.ts";
import {
  type Context,
  clockIn,
  constant,
  DATE,
  type Expression,
  INTEGER,
  INTERVAL,
  isConstant,
  TEXT,
  TIMESTAMP,
  timestampIn,
} from "../../tree.ts";
import { call } from "../call.ts";
import { cast, coerce } from "../coercion.ts";
import { instant } from "../literals.ts";
import { bindArithmetic } from "./arithmetic.ts";
import { aliased, type Builder, constantText, expectCount, wrongTypes } from "./signature.ts";
import { makeInterval, timeArithmetic } from "./time-arithmetic.ts";
import { asClock, atTimeZone, timestampOfEpoch } from "./time-conversion.ts";

const UNITS = [...Object.keys(CLOCK_UNITS), ...DATE_UNITS];
const FIELDS = [...UNITS, "isoyear", "dow", "isodow", "doy", "epoch"];
const INTERVAL_FIELDS = [...Object.keys(CLOCK_UNITS), "day", "month", "year", "epoch"];
/** The digits after the point of the fields that have some. */
const SCALES: Record<string, number> = { second: 6, millisecond: 3, epoch: 6 };
/** Monday, 3 January 2000, from which time_bucket counts in TimescaleDB and DuckDB. */
const BUCKET_ORIGIN = 946_857_600e6;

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

function unitOf(name: string, arg: Expression, allowed: readonly string[]): TimeUnit {
  const word = constantText(name, arg, "month");
  const unit = unitNamed(word) ?? word.toLowerCase();
  if (allowed.includes(unit)) return unit as TimeUnit;
  const message = `${name} does not know ${quoted(word)}. Use one of: ${allowed.join(", ")}.`;
  throw new ExpressionError(message, "INVALID_SQL", arg.location);
}

const dateTrunc: Builder = (args, context, name) => {
  expectCount(name, args, 2, 3);
  const time = coerce(args[1], TIMESTAMP, context);
  if (args[2]) {
    const clock = atTimeZone(args[2], cast(time, timestampIn(context), context), context);
    return atTimeZone(args[2], dateTrunc([args[0], clock], context, name), context);
  }
  return call(name, time.type, [constant(unitOf(name, args[0], UNITS), TEXT), time]);
};

/** As in PostgreSQL the result is a decimal, so that dividing it keeps the fraction. */
const extract: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const { kind } = args[1].type;
  const field: string = unitOf(name, args[0], kind === "interval" ? INTERVAL_FIELDS : FIELDS);
  const time = kind === "interval" ? args[1] : coerce(args[1], kind === "date" ? clockIn(context) : TIMESTAMP, context);
  const result = call(name, decimalType(SCALES[field] ?? 0), [constant(field, TEXT), time]);
  return kind === "date" ? cast(result, decimalType(0), context) : result;
};

const dateDiff: Builder = (args, context, name) => {
  expectCount(name, args, 3);
  const unit = unitOf(name, args[0], UNITS.slice(0, UNITS.indexOf("year") + 1));
  return call(name, INTEGER, [constant(unit, TEXT), ...args.slice(1).map((arg) => coerce(arg, TIMESTAMP, context))]);
};

const dateBin: Builder = (args, context, name) => {
  expectCount(name, args, 3);
  const time = coerce(args[1], TIMESTAMP, context);
  return call(name, time.type, [coerce(args[0], INTERVAL, context), time, cast(args[2], time.type, context)]);
};

/** Unlike date_bin it counts on the clock, so that a day's bucket starts at midnight all year. */
const timeBucket: Builder = (args, context, name) => {
  expectCount(name, args, 2, 3);
  const [stride, time] = [coerce(args[0], INTERVAL, context), coerce(args[1], TIMESTAMP, context)];
  const { months, days } = (isConstant(stride) && (stride.value as Interval)) || { months: 0, days: 0 };
  const unit = { 1: "month", 3: "quarter", 12: "year" }[months];
  const type = args[1].type.kind === "date" ? DATE : time.type;
  if (unit && !args[2]) return cast(dateTrunc([constant(unit, TEXT), time], context, "date_trunc"), type, context);
  const counted = days === 0 || zoneOf(time.type).isUtc ? time : asClock(time, context);
  const origin = args[2] ?? constant(BUCKET_ORIGIN, clockIn(context));
  return cast(dateBin([stride, counted, origin], context, "date_bin"), type, context);
};

function now(args: Expression[], context: Context, name: string): Expression {
  expectCount(name, args, 0);
  if (context.timeless) {
    throw new ExpressionError("A model cannot use the current time, as each build would differ. Use it in queries.");
  }
  context.readsClock = true;
  return instant(context.text.startedAt, context);
}

const today: Builder = (args, context, name) => cast(now(args, context, name), DATE, context);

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
  epoch_ms: (args, context, name) => {
    if (args.length !== 1 || !isTemporal(args[0].type)) return timestampOfEpoch(args, context, name);
    const seconds = extract([constant("epoch", TEXT), args[0]], context, "extract");
    return bindArithmetic(
      [
        cast(bindArithmetic([seconds, constant(1e6, INTEGER)], context, "*"), INTEGER, context),
        constant(1000, INTEGER),
      ],
      context,
      "/",
    );
  },
  ...aliased("date_diff", ["datediff"], dateDiff),
  date_bin: dateBin,
  time_bucket: timeBucket,
  date_add: (args, context, name) => {
    expectCount(name, args, 2);
    const sum = timeArithmetic("+", args, context);
    if (sum) return sum;
    throw wrongTypes(name, args);
  },
  make_interval: makeInterval,
  age: (args, context, name) => {
    expectCount(name, args, 1, 2);
    const times = args.length === 1 ? [today([], context, name), args[0]] : args;
    return call(
      name,
      INTERVAL,
      times.map((time) => asClock(time, context)),
    );
  },
  ...aliased("now", ["current_timestamp", "transaction_timestamp", "statement_timestamp"], now),
  localtimestamp: (args, context, name) => asClock(now(args, context, name), context),
  ...aliased("current_date", ["today"], today),
};

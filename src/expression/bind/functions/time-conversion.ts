// Functions that make one kind of time from another, or from a number or text, and text from a time.
import { isNumeric } from "../../../values/type-names.ts";
import type { DataType } from "../../../values/types.ts";
import { isZone, zoneNamed, zoneOf } from "../../../values/zones.ts";
import { formatNumber } from "../../scalars/number-layout.ts";
import { parseLayout } from "../../scalars/time-layouts.ts";
import { ExpressionError, quoted } from "../../sql-text.ts";
import {
  type Context,
  clockIn,
  constant,
  DATE,
  DOUBLE,
  type Expression,
  isCall,
  TEXT,
  TIMESTAMP,
  timestampIn,
} from "../../tree.ts";
import { call } from "../call.ts";
import { cast, coerce } from "../coercion.ts";
import { type Builder, constantText, expectCount } from "./signature.ts";

const isClock = (type: DataType): boolean => type.kind === "timestamp" && type.clock === true;

/** What the clocks of a time's own zone show. */
export function asClock(time: Expression, context: Context): Expression {
  return cast(coerce(time, clockIn(context), context), clockIn(context), context);
}

function zoneArgument(arg: Expression): string {
  const name = constantText("AT TIME ZONE", arg, "Europe/Madrid");
  // PostgreSQL reads the sign of '+02' the wrong way round.
  if (isZone(name) && !/^[+-]/.test(name)) return name;
  const remedy = "Use a name such as 'America/New_York', or a fixed offset such as interval '-5 hours'.";
  throw new ExpressionError(`${quoted(name)} is no time zone. ${remedy}`, "INVALID_SQL", arg.location);
}

/** An instant gives what the zone's clocks show then, and a clock reading gives the instant at which they show it. */
export function atTimeZone(zone: Expression, given: Expression, context: Context): Expression {
  const time = coerce(given, TIMESTAMP, context);
  const type = isClock(time.type) ? timestampIn(context) : clockIn(context);
  if (zone.type.kind !== "interval") return call("timezone", type, [constant(zoneArgument(zone), TEXT), time]);
  const inUtc = (of: Expression): Expression => call("timezone", type, [constant("UTC", TEXT), of]);
  return isClock(type) ? call("+", type, [inUtc(time), zone]) : inUtc(call("-", time.type, [time, zone]));
}

/** `ts AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo'` is written for Tokyo's clock, by those who take ts for a clock reading. */
function withoutOwnZone(time: Expression, next: Expression): Expression {
  if (!isCall(time, "timezone") || next.type.kind !== "text") return time;
  const [zone, instant] = time.args;
  const [own, first, second] = [zoneOf(instant.type), ...[zone, next].map((each) => zoneNamed(zoneArgument(each)))];
  const isOwn = (other: typeof own): boolean => other === own || (other.isUtc && own.isUtc);
  return !isClock(instant.type) && isOwn(first) && !isOwn(second) ? instant : time;
}

/** Checks a layout while the statement is bound. */
function layoutArgument(name: string, arg: Expression): Expression {
  const layout = constantText(name, arg, name.startsWith("to_") ? "YYYY-MM-DD" : "%Y-%m-%d");
  parseLayout(name, layout);
  return constant(layout, TEXT);
}

const readLayout: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const type = name === "to_date" ? DATE : timestampIn(context);
  // A column of such text has often been read as dates already.
  if (args[0].type.kind === "date" || args[0].type.kind === "timestamp") return cast(args[0], type, context);
  return call(name, type, [coerce(args[0], TEXT, context), layoutArgument(name, args[1])]);
};

const layOut: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  if (name !== "to_char" || !isNumeric(args[0].type)) {
    return call(name, TEXT, [coerce(args[0], TIMESTAMP, context), layoutArgument(name, args[1])]);
  }
  const layout = constantText(name, args[1], "FM999,990.00");
  formatNumber("0", layout);
  return call(name, TEXT, [args[0], constant(layout, TEXT)]);
};

function laidOut(layout: string): Builder {
  return (args, context, name) => {
    expectCount(name, args, 1);
    return layOut([args[0], constant(layout, TEXT)], context, "strftime");
  };
}

export const timestampOfEpoch: Builder = (args, context, name) => {
  expectCount(name, args, 1);
  return call(name, timestampIn(context), [isNumeric(args[0].type) ? args[0] : coerce(args[0], DOUBLE, context)]);
};

export const TIME_CONVERSION: Record<string, Builder> = {
  timezone: (args, context, name) => {
    expectCount(name, args, 2);
    return atTimeZone(args[0], withoutOwnZone(args[1], args[0]), context);
  },
  date: (args, context, name) => {
    expectCount(name, args, 1);
    return cast(args[0], DATE, context);
  },
  last_day: (args, context, name) => {
    expectCount(name, args, 1);
    return call(name, DATE, [cast(coerce(args[0], clockIn(context), context), DATE, context)]);
  },
  to_timestamp: (args, context, name) => (args.length === 2 ? readLayout : timestampOfEpoch)(args, context, name),
  to_date: readLayout,
  strptime: readLayout,
  to_char: layOut,
  strftime: layOut,
  dayname: laidOut("%A"),
  monthname: laidOut("%B"),
};

// The calendar on timestamps, each on the clock of its type's zone.
import {
  CALENDAR_FIELDS,
  type CalendarField,
  CLOCK_UNITS,
  isDateUnit,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  type TimeUnit,
} from "../../values/calendar.ts";
import { type DataType, toWhole, type Whole } from "../../values/types.ts";
import { type Zone, zoneNamed, zoneOf } from "../../values/zones.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { gather } from "../../vector/gather.ts";
import { type ConstantVector, constantVector, type Vector } from "../../vector/vector.ts";
import { formatTime, layoutFields, parseLayout, steadyUnit } from "../scalars/time-layouts.ts";
import { INTEGER, TEXT } from "../tree.ts";
import { addIntegers, divideIntegers, multiplyIntegers, subtractIntegers } from "./integers.ts";
import { intervalParts, intervalSpan } from "./intervals.ts";
import { flatOf, type Implementation, integer, nullOnNull, type Operand, requireLane, rowValues } from "./operand.ts";
import { perRow } from "./per-row.ts";
import { Rows } from "./rows.ts";

const MONTHS_IN: Partial<Record<string, number>> = { month: 1, quarter: 3, year: 12 };
const OF_MINUTE = new Set(["second", "millisecond", "microsecond"]);

export const textOf = (constant: Operand): string => (constant as ConstantVector).value as string;

function shifted(times: Operand, zone: Zone, direction: "to clock" | "to instant", rows: Rows): Vector {
  if (zone.isUtc) return times as Vector;
  const lane = { kernel: rows.arena.kernel, times: presentTimes(times, rows), out: rows.newLane(), count: rows.length };
  zone.shiftLane(lane, direction);
  return flatOf(lane.out, INTEGER, rows);
}

/** Skipped rows may hold any number, and a zone would look up the day of each. */
function presentTimes(times: Operand, rows: Rows): number {
  if (!rows.skipped) return requireLane(times, rows);
  const out = rows.arena.allocateZeroed(8 * rows.length);
  rows.exports.blendLanes(out, requireLane(times, rows), rows.not(rows.skipped), rows.length);
  return out;
}

/** What the clocks of their zone show at some timestamps. */
export function clocksOf(times: Operand, rows: Rows): Vector {
  return shifted(times, zoneOf(times.type), "to clock", rows);
}

/** The timestamps of a type that show some clock readings. */
export function instantsOf(clocks: Operand, type: DataType, rows: Rows): Vector {
  return shifted(clocks, zoneOf(type), "to instant", rows);
}

/** Rows come by day, so a function of the date is mostly one value for a batch, which later steps handle at no cost. */
function firstAsConstant(lane: number, type: DataType, { arena, length }: Rows): Vector {
  return constantVector(toWhole(arena.kernel.i64(lane, 1)[0]), type, length);
}

export function fieldOfClocks(clocks: Operand, field: string, rows: Rows): Vector {
  const number = CALENDAR_FIELDS.indexOf(OF_MINUTE.has(field) ? "micros of minute" : (field as CalendarField));
  const [lane, out] = [requireLane(clocks, rows), rows.newLane()];
  const isSteady = number < CALENDAR_FIELDS.indexOf("hour") && rows.exports.isOneDay(lane, rows.length);
  rows.exports.extractField(out, lane, isSteady ? 1 : rows.length, number);
  return isSteady ? firstAsConstant(out, INTEGER, rows) : flatOf(out, INTEGER, rows);
}

function truncate(times: Operand, unit: TimeUnit, rows: Rows): Vector {
  const zone = zoneOf(times.type);
  const given = zone.isUtc ? requireLane(times, rows) : presentTimes(times, rows);
  const isSteady = isDateUnit(unit) && rows.exports.isOneDay(requireLane(clocksOf(times, rows), rows), rows.length);
  const lane = { kernel: rows.arena.kernel, times: given, out: rows.newLane(), count: isSteady ? 1 : rows.length };
  zone.truncateLane(lane, unit, zone.isUtc ? 0 : rows.newLane());
  return isSteady ? firstAsConstant(lane.out, times.type, rows) : flatOf(lane.out, times.type, rows);
}

function fieldOfIntervals(intervals: Operand, field: string, rows: Rows): Vector {
  const over = (count: Operand, unit: number): Vector => divideIntegers(count, integer(unit, rows), "trunc", rows);
  const within = (count: Operand, unit: number): Vector =>
    divideIntegers(count, integer(unit, rows), "remainder", rows);
  if (field === "epoch" && intervals.kind === "interval" && intervals.span) return intervals.span;
  const [months, days, micros] = intervalParts(intervals, rows);
  if (field === "year" || field === "month") return (field === "year" ? over : within)(months, 12);
  if (field === "day") return days;
  if (field === "hour") return over(micros, MICROS_PER_HOUR);
  if (field === "minute") return within(over(micros, MICROS_PER_MINUTE), 60);
  if (field !== "epoch") return within(micros, MICROS_PER_MINUTE);
  // A year counts as 365.25 days, which is more than its months do.
  const extra = multiplyIntegers(over(months, 12), integer(5.25 * MICROS_PER_DAY, rows), rows);
  return addIntegers(intervalSpan(intervals, rows), extra, rows);
}

/** How many starts of a unit there have been. */
function ordinalOf(times: Operand, unit: TimeUnit, rows: Rows): Vector {
  if (!isDateUnit(unit))
    return divideIntegers(truncate(times, unit, rows), integer(CLOCK_UNITS[unit], rows), "floor", rows);
  const months = MONTHS_IN[unit];
  const count = fieldOfClocks(clocksOf(times, rows), months ? "months since year 0" : "days since 1970", rows);
  return months ? divideIntegers(count, integer(months, rows), "floor", rows) : count;
}

/** Times that a layout shows alike are laid out once. */
export const layOut: Implementation = nullOnNull(([times, layout], rows, { name }) => {
  const parts = parseLayout(name, textOf(layout));
  const names = layoutFields(parts);
  const format = (some: Operand, within: Rows): Vector => {
    const clocks = clocksOf(some, within);
    const fields = names.map((field) =>
      field === "offset" ? subtractIntegers(clocks, some, within) : fieldOfClocks(clocks, field, within),
    );
    return perRow(fields, within, TEXT, (...values: Whole[]) => formatTime(parts, values as number[]));
  };
  const units = names.map(steadyUnit);
  if (units.includes("microsecond") || names.includes("offset")) return format(times, rows);
  const unit = (["minute", "hour"] as const).find((each) => units.includes(each)) ?? "day";
  const lane = presentTimes(truncate(times, unit, rows), rows);
  const [starts, data] = [new Map<number, number>(), rows.arena.allocate(4 * rows.length)];
  // A double tells minutes apart, and spares a bigint for each row.
  const [keys, codes] = [rows.arena.kernel.u32(lane, 2 * rows.length), rows.arena.kernel.u32(data, rows.length)];
  const examples: number[] = [];
  for (let row = 0, last = Number.NaN, code = 0; row < rows.length; row++) {
    const key = (keys[2 * row + 1] | 0) * 2 ** 32 + keys[2 * row];
    if (key !== last) {
      code = starts.get(key) ?? examples.push(row);
      starts.set(key, code);
      last = key;
    }
    codes[row] = code;
  }
  const list = { rows: rows.arena.put(Uint32Array.from(examples)), length: examples.length };
  const few = new Rows(rows.arena, list.length);
  const texts = rowValues(format(gather(flatOf(lane, times.type, rows), list, rows.arena), few), few);
  return { kind: "coded", type: TEXT, length: rows.length, data, book: new CodeBook(TEXT, texts) };
});

export const TIMES: Record<string, Implementation> = {
  date_trunc: nullOnNull(([unit, times], rows) => truncate(times, textOf(unit) as TimeUnit, rows)),
  extract: nullOnNull(([name, times], rows) => {
    const field = textOf(name);
    if (times.type.kind === "interval") return fieldOfIntervals(times, field, rows);
    return field === "epoch" ? times : fieldOfClocks(clocksOf(times, rows), field, rows);
  }),
  // The starts of the unit that lie after the first time, up to and including the second. Weeks are any 7 days.
  date_diff: nullOnNull(([name, from, to], rows) => {
    const unit = textOf(name) as TimeUnit;
    const count = subtractIntegers(ordinalOf(to, unit, rows), ordinalOf(from, unit, rows), rows);
    return unit === "week" ? divideIntegers(count, integer(7, rows), "trunc", rows) : count;
  }),
  timezone: nullOnNull(([zone, times], rows) => {
    const isClock = times.type.kind === "timestamp" && times.type.clock;
    return shifted(times, zoneNamed(textOf(zone)), isClock ? "to instant" : "to clock", rows);
  }),
};

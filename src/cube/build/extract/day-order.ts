// Orders a batch's rows by day, so that any run of days is a run of rows.
import { fromKeyBytes, toKeyBytes } from "../../../dictionary/key-bytes.ts";
import { sortKeys } from "../../../dictionary/sort.ts";
import { CLOCK_UNITS, MICROS_PER_DAY } from "../../../values/calendar.ts";
import { floorScale, groupRows, shift, translate } from "../../columns/loops.ts";
import { type Table, type TableColumn, takeRows } from "../../columns/table.ts";
import type { Grain, TimeColumn } from "../../model/schema.ts";

/** How many rows a day has. `null` stands for the rows with no time, which come first. */
export type DayRows = [day: number | null, rows: number];

/** A time column with each value at the start of its grain. */
export function cutToGrain(time: TableColumn, grain: Grain): TableColumn {
  if (time.type.kind !== "timestamp") return time;
  const unit = grain === "day" ? MICROS_PER_DAY : CLOCK_UNITS[grain];
  return { ...time, values: floorScale(time.values as BigInt64Array, unit, unit) };
}

export function orderByDay(table: Table, time: TimeColumn | null): { table: Table; days: DayRows[] } {
  if (!time) return { table, days: [[null, table.rows]] };
  const { type, codes, values } = table.columns.get(time.column) as TableColumn;
  const dayOfValue = type.kind === "timestamp" ? floorScale(values as BigInt64Array, MICROS_PER_DAY, 1) : values;
  const { keys, ranks } = sortKeys(toKeyBytes(dayOfValue));
  const days = [null, ...Array.from(fromKeyBytes(keys, "integer") as BigInt64Array, Number)];
  const { sizes, order } = groupRows(translate(codes, shift(ranks, 1)) as Uint32Array, days.length);
  return {
    table: order ? takeRows(table, order) : table,
    days: days.map((day, i): DayRows => [day, sizes[i]]).filter(([, rows]) => rows > 0),
  };
}

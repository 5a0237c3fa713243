// Orders a batch's rows by day, so that any run of days is a run of rows.

import { inZone, zoneOf } from "../../../values/zones.ts";
import { distinctNumbers } from "../../cells/combinations.ts";
import { gatherElements, groupRows, translate } from "../../columns/loops.ts";
import { type Table, type TableColumn, takeRows } from "../../columns/table.ts";
import type { TimeColumn } from "../../model/schema.ts";
import { daysOfTimes } from "../../segment/times.ts";

/** How many rows a day has. `null` stands for the rows with no time, which come first. */
export type DayRows = [day: number | null, rows: number];

/** A time column with each value at the start of its grain, and each start there once. */
function cutToGrain(time: TableColumn, { grain }: TimeColumn): TableColumn {
  if (time.type.kind !== "timestamp") return time;
  const starts = (time.values as BigInt64Array).slice();
  zoneOf(time.type).truncate(starts, grain);
  const { values, codes } = distinctNumbers(starts);
  return { type: time.type, values, codes: translate(time.codes, codes) };
}

/** `grains` is the time column of the ordered table, cut to its grain. */
export function orderByDay(
  table: Table,
  time: TimeColumn | null,
): { table: Table; days: DayRows[]; grains?: TableColumn } {
  if (!time) return { table, days: [[null, table.rows]] };
  const exact = table.columns.get(time.column) as TableColumn;
  const grains = cutToGrain({ ...exact, type: inZone(exact.type, time.zone) }, time);
  const dayOfValue = daysOfTimes(grains.values, grains.type);
  const days = [null, ...[...new Set(dayOfValue)].sort((a, b) => a - b)];
  const rankOf = new Map(days.map((day, rank) => [day, rank]));
  const ranks = Uint32Array.from(dayOfValue, (day) => rankOf.get(day) as number);
  const { sizes, order } = groupRows(translate(grains.codes, ranks) as Uint32Array, days.length);
  return {
    table: order ? takeRows(table, order) : table,
    days: days.map((day, i): DayRows => [day, sizes[i]]).filter(([, rows]) => rows > 0),
    grains: order ? { ...grains, codes: gatherElements(grains.codes, order) } : grains,
  };
}

// The days of a time column's values, which are dates or instants.
import { MICROS_PER_DAY } from "../../values/calendar.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { pack, unpack } from "../../values/packed.ts";
import type { ColumnType } from "../../values/types.ts";
import { inZone, zoneOf } from "../../values/zones.ts";

const DAY = BigInt(MICROS_PER_DAY);

/** The day of each value, on the clocks of its type's zone. */
export function daysOfTimes(values: PackedValues, type: ColumnType): number[] {
  if (type.kind !== "timestamp") return unpack(values, type) as number[];
  const clocks = (values as BigInt64Array).slice();
  zoneOf(type).localize(clocks);
  return Array.from(clocks, (clock) => Number(clock / DAY) - Number(clock % DAY < 0n));
}

/** The values with which days start. */
export function startsOfDays(days: number[], type: ColumnType): PackedValues {
  if (type.kind !== "timestamp") return pack(days, type);
  const starts = BigInt64Array.from(days, (day) => BigInt(day) * DAY);
  zoneOf(type).toInstants(starts);
  return starts;
}

/**
 * Turns stored timestamps into instants, in place. Format 1 kept the readings of the cube's clocks, and so has no zone
 * in their type.
 */
export function upgradeTimes(values: PackedValues, stored: ColumnType, zone: string | undefined): void {
  if (stored.kind === "timestamp" && !stored.zone) zoneOf(inZone(stored, zone)).toInstants(values as BigInt64Array);
}

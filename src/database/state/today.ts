import type { TimeColumn } from "../../cube/model/schema.ts";
import type { DayRange } from "../../cube/segment/segment.ts";
import { dayOf } from "../../values/calendar.ts";
import { zoneNamed } from "../../values/zones.ts";
import { daysInside } from "./days.ts";

/** The last of the days that is not in the future. Counting back from it, a row dated 2099 makes nothing look old. */
export function newestPastDay(days: readonly DayRange[], { zone }: TimeColumn): number | undefined {
  const today = dayOf(zoneNamed(zone).toLocal(Date.now() * 1000));
  return daysInside(days, [-Infinity, today]).at(-1)?.[1];
}

import type { TimeColumn } from "../../cube/model/schema.ts";
import type { DayRange } from "../../cube/segment/segment.ts";
import { dayOf } from "../../values/calendar.ts";
import { zoneNamed } from "../../values/zones.ts";

/** The present day in a cube's zone. */
export const todayIn = ({ zone }: TimeColumn): number => dayOf(zoneNamed(zone).toLocal(Date.now() * 1000));

/** The last of the days that is not in the future. Counting back from it, a row dated 2099 makes nothing look old. */
export function newestPastDay(days: readonly DayRange[], today: number): number | undefined {
  const range = days.findLast(([first]) => first <= today);
  return range && Math.min(range[1], today);
}

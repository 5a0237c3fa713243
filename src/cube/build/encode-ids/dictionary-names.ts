import { formatDate } from "../../../values/calendar.ts";

/** The name under which a store keeps a local column's dictionary for a day, or for the rows that have none. */
export function localDictionaryName(cube: string, dictionary: string, day: number | null): string {
  return JSON.stringify([cube, dictionary, day === null ? null : formatDate(day)]);
}

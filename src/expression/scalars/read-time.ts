// to_date, to_timestamp and strptime: text in a layout.
import { dayOf, daysFromCivil, fieldOfDay, joinTimestamp, timeOfDay } from "../../values/calendar.ts";
import type { DataType, Whole } from "../../values/types.ts";
import { faultOf, quoted } from "../sql-text.ts";
import { makeTimestamp } from "./dates.ts";
import { timestampOf } from "./read-text.ts";
import { type LayoutPart, MONTHS } from "./time-layouts.ts";

const OFFSET = "z|[+-]\\d\\d(?::?\\d\\d)?";
const WORDS: Record<string, string> = {
  MONTH: MONTHS.join("|"),
  MON: MONTHS.map((month) => month.slice(0, 3)).join("|"),
  DAY: "[a-z]+day",
  DY: "[a-z]{3}",
  AM: "[ap]m",
  OF: OFFSET,
  "TZH:TZM": OFFSET,
  TZHTZM: OFFSET,
};

const matchers = new WeakMap<LayoutPart[], RegExp[]>();

/** As in PostgreSQL, any separator in the layout stands for any in the text, and numbers need no padding. */
function matcherOf(part: LayoutPart): RegExp {
  if (typeof part === "string") {
    return new RegExp(
      /[\p{L}\p{N}]/u.test(part) ? `.{${[...part].length}}` : "(?:(?![+-]\\d\\d:?\\d\\d$)[^\\p{L}\\p{N}])?",
      "suy",
    );
  }
  const { postgres, width } = part.placeholder;
  return new RegExp(` *(?:${WORDS[postgres[0]] ?? `\\d{1,${width}}`})`, "iy");
}

/** What the text has for each placeholder, by name. It may end before the layout does. */
function split(text: string, parts: LayoutPart[]): Record<string, string> | undefined {
  const patterns = matchers.get(parts) ?? parts.map(matcherOf);
  matchers.set(parts, patterns);
  const found: Record<string, string> = {};
  let at = 0;
  for (let i = 0; i < parts.length && at < text.length; i++) {
    const part = parts[i];
    patterns[i].lastIndex = at;
    const [match] = patterns[i].exec(text) ?? [];
    if (match === undefined) return undefined;
    at += match.length;
    if (typeof part !== "string") found[part.placeholder.postgres[0]] = match.trim();
  }
  // A time after a date, or a fraction after the seconds, is dropped. A further digit would be part of a number.
  return at === 0 || /^\d/.test(text.slice(at)) ? undefined : found;
}

function offsetSeconds(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  return (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
}

function clockOf(found: Record<string, string>): Whole {
  const number = (name: string, otherwise: number): number => Number(found[name] ?? otherwise);
  const named = (found.MONTH ?? found.MON)?.slice(0, 3).toLowerCase();
  const month = named ? MONTHS.findIndex((each) => each.toLowerCase().startsWith(named)) + 1 : number("MM", 1);
  const year = found.YY ? number("YY", 0) + (number("YY", 0) < 70 ? 2000 : 1900) : number("YYYY", number("IYYY", 1));
  if (found.HH12 && (number("HH12", 0) < 1 || number("HH12", 0) > 12)) {
    throw faultOf("invalid text", `The hour ${found.HH12} is not on a 12-hour clock. Use HH24.`);
  }
  const hour = found.HH12 ? (number("HH12", 0) % 12) + (/^p/i.test(found.AM ?? "") ? 12 : 0) : number("HH24", 0);
  const second = number("SS", 0) + Number(`0.${found.US ?? found.MS ?? 0}`);
  const clock = makeTimestamp(year, month, number("DD", 1), hour, number("MI", 0), second);
  if (found.DDD) return joinTimestamp(daysFromCivil(year, 1, number("DDD", 1)), timeOfDay(clock));
  if (!found.IW) return clock;
  // The first ISO week is the one with 4 January.
  const fourth = daysFromCivil(year, 1, 4);
  const day = fourth - fieldOfDay(fourth, "isodow") + 7 * (number("IW", 1) - 1) + number("ID", 1);
  return joinTimestamp(day, timeOfDay(clock));
}

export function readTime(text: string, parts: LayoutPart[], type: DataType): Whole {
  const found = split(text.trim(), parts);
  if (!found) throw faultOf("invalid text", `${quoted(text)} is not in this layout.`);
  if (type.kind === "date") return dayOf(clockOf(found));
  const offset = found.OF ?? found["TZH:TZM"] ?? found.TZHTZM;
  return timestampOf(clockOf(found), offset === undefined ? undefined : offsetSeconds(offset), type);
}

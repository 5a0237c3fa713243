// Layouts of dates and times, as PostgreSQL's to_char and to_timestamp and DuckDB's strftime and strptime spell them.
import type { TimeUnit } from "../../values/calendar.ts";
import { ExpressionError, quoted } from "../sql-text.ts";

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
const DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

export interface Placeholder {
  /** The first is its name. */
  postgres: string[];
  strftime?: string;
  /** What `extract` calls it; `microsecond` counts from the start of the minute, and `offset` is in microseconds. */
  field: string;
  /** Numbers are padded to it with zeros, and by to_char names with spaces. */
  width: number;
  /** What is shown for the field's value, if not the value. */
  show?: (value: number) => string | number;
}

const twoDigits = (count: number): string => String(Math.floor(count)).padStart(2, "0");

function showOffset(micros: number, separator?: string): string {
  const minutes = Math.abs(micros / 60e6);
  const rest = separator === undefined && minutes % 60 === 0 ? "" : (separator ?? ":") + twoDigits(minutes % 60);
  return `${micros < 0 ? "-" : "+"}${twoDigits(minutes / 60)}${rest}`;
}

const PLACEHOLDERS: Placeholder[] = [
  { postgres: ["YYYY"], strftime: "%Y", field: "year", width: 4 },
  { postgres: ["YY"], strftime: "%y", field: "year", width: 2, show: (year) => year % 100 },
  { postgres: ["IYYY"], strftime: "%G", field: "isoyear", width: 4 },
  { postgres: ["MONTH"], strftime: "%B", field: "month", width: 9, show: (month) => MONTHS[month - 1] },
  { postgres: ["MON"], strftime: "%b", field: "month", width: 3, show: (month) => MONTHS[month - 1].slice(0, 3) },
  { postgres: ["MM"], strftime: "%m", field: "month", width: 2 },
  { postgres: ["DAY"], strftime: "%A", field: "isodow", width: 9, show: (day) => DAYS[day - 1] },
  { postgres: ["DY"], strftime: "%a", field: "isodow", width: 3, show: (day) => DAYS[day - 1].slice(0, 3) },
  { postgres: ["DDD"], strftime: "%j", field: "doy", width: 3 },
  { postgres: ["DD"], strftime: "%d", field: "day", width: 2 },
  { postgres: ["D"], field: "dow", width: 1, show: (day) => day + 1 },
  { postgres: ["WW"], field: "doy", width: 2, show: (day) => Math.ceil(day / 7) },
  { postgres: ["W"], field: "day", width: 1, show: (day) => Math.ceil(day / 7) },
  { postgres: ["IW"], strftime: "%V", field: "week", width: 2 },
  { postgres: ["ID"], strftime: "%u", field: "isodow", width: 1 },
  { postgres: [], strftime: "%w", field: "dow", width: 1 },
  { postgres: ["Q"], field: "quarter", width: 1 },
  { postgres: ["HH24"], strftime: "%H", field: "hour", width: 2 },
  { postgres: ["HH12", "HH"], strftime: "%I", field: "hour", width: 2, show: (hour) => hour % 12 || 12 },
  { postgres: ["AM", "PM"], strftime: "%p", field: "hour", width: 2, show: (hour) => (hour < 12 ? "AM" : "PM") },
  { postgres: ["MI"], strftime: "%M", field: "minute", width: 2 },
  { postgres: ["SS"], strftime: "%S", field: "microsecond", width: 2, show: (micros) => Math.floor(micros / 1e6) },
  {
    postgres: ["MS", "FF3"],
    strftime: "%g",
    field: "microsecond",
    width: 3,
    show: (micros) => Math.floor(micros / 1e3) % 1e3,
  },
  { postgres: ["US", "FF6"], strftime: "%f", field: "microsecond", width: 6, show: (micros) => micros % 1e6 },
  { postgres: ["OF"], strftime: "%z", field: "offset", width: 0, show: showOffset },
  { postgres: ["TZH:TZM"], field: "offset", width: 0, show: (micros) => showOffset(micros, ":") },
  { postgres: ["TZHTZM"], field: "offset", width: 0, show: (micros) => showOffset(micros, "") },
];

const POSTGRES_NAMES = PLACEHOLDERS.flatMap(({ postgres }) => postgres);
const POSTGRES_TOKEN = new RegExp(
  `"[^"]*"|SSSS|YYY(?!Y)|TZ(?!H)|(?:FM)?(?:${POSTGRES_NAMES.toSorted((a, b) => b.length - a.length).join("|")})|.`,
  "gisu",
);

/** `spelled` is PostgreSQL's spelling in the layout, whose case a name follows. */
export type LayoutPart = string | { placeholder: Placeholder; isPadded: boolean; spelled?: string };

/** The text and the fields of a function's layout. `FM` before a field, or `-` after `%`, leaves out its padding. */
export function parseLayout(name: string, layout: string): LayoutPart[] {
  const isPostgres = name.startsWith("to_");
  return (layout.match(isPostgres ? POSTGRES_TOKEN : /(?:%-?)?./gsu) ?? []).map((token) => {
    const bare = isPostgres ? token.replace(/^FM/i, "") : token.replace("%-", "%");
    const placeholder = PLACEHOLDERS.find(({ postgres, strftime }) =>
      isPostgres ? postgres.includes(bare.toUpperCase()) : strftime === bare,
    );
    if (placeholder) return { placeholder, isPadded: bare === token, spelled: isPostgres ? bare : undefined };
    if (isPostgres && /^([^a-z]|[tz]$)/i.test(token)) return token.replaceAll('"', "");
    if (!isPostgres && (token[0] !== "%" || token === "%%")) return token.replace("%%", "%");
    const known = isPostgres ? POSTGRES_NAMES : PLACEHOLDERS.flatMap(({ strftime }) => strftime ?? []);
    const remedy = isPostgres ? " Put other letters in double quotes." : "";
    throw new ExpressionError(
      `${name} cannot use ${quoted(layout)}. It supports ${known.join(", ")}.${remedy}`,
      "UNSUPPORTED",
    );
  });
}

export function layoutFields(parts: LayoutPart[]): string[] {
  return parts.flatMap((part) => (typeof part === "string" ? [] : part.placeholder.field));
}

/** The unit throughout which a field of `extract` or of a layout is the same. */
export function steadyUnit(field: string): TimeUnit {
  if (field === "hour" || field === "offset") return "hour";
  if (field === "minute") return field;
  return field === "epoch" || field.endsWith("second") ? "microsecond" : "day";
}

/** `values` follows `layoutFields`. */
export function formatTime(parts: LayoutPart[], values: number[]): string {
  let [text, next] = ["", 0];
  for (const part of parts) {
    if (typeof part === "string") {
      text += part;
      continue;
    }
    const { placeholder, isPadded, spelled } = part;
    const value = values[next++];
    const shown = placeholder.show?.(value) ?? value;
    const width = isPadded ? placeholder.width : 0;
    if (typeof shown === "number") text += String(shown).padStart(width, "0");
    else if (spelled === undefined) text += shown;
    else
      text += (
        /^[a-z]/.test(spelled) ? shown.toLowerCase() : /^.[A-Z]/.test(spelled) ? shown.toUpperCase() : shown
      ).padEnd(width);
  }
  return text;
}

// Dates as text in a layout: PostgreSQL's to_char and DuckDB's strftime.
import type { Whole } from "../../../values/types.ts";
import { powerOfTen, quotient } from "../../../values/whole.ts";
import { ExpressionError, quoted } from "../../sql-text.ts";
import { constant, strict, TEXT, TIMESTAMP } from "../../tree.ts";
import { coerce } from "../coercion.ts";
import { type Builder, constantText, expectCount } from "./signature.ts";
import { TIME_FIELDS, type TimeField } from "./time-fields.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

interface Placeholder {
  to_char?: string;
  strftime?: string;
  field: string;
  /** Numbers are padded to it with zeros, and by to_char names with spaces. */
  width: number;
  /** What is shown for the field's value, if not the value. */
  show?: (value: number) => string | number;
}

/** As each function spells them. Of two spellings that start alike, the longer is first. */
const PLACEHOLDERS: Placeholder[] = [
  { to_char: "YYYY", strftime: "%Y", field: "year", width: 4 },
  { to_char: "YY", strftime: "%y", field: "year", width: 2, show: (year) => year % 100 },
  { to_char: "IYYY", strftime: "%G", field: "isoyear", width: 4 },
  { to_char: "MONTH", strftime: "%B", field: "month", width: 9, show: (month) => MONTHS[month - 1] },
  { to_char: "MON", strftime: "%b", field: "month", width: 3, show: (month) => MONTHS[month - 1].slice(0, 3) },
  { to_char: "MM", strftime: "%m", field: "month", width: 2 },
  { to_char: "DAY", strftime: "%A", field: "isodow", width: 9, show: (day) => DAYS[day - 1] },
  { to_char: "DY", strftime: "%a", field: "isodow", width: 3, show: (day) => DAYS[day - 1].slice(0, 3) },
  { to_char: "DDD", strftime: "%j", field: "doy", width: 3 },
  { to_char: "DD", strftime: "%d", field: "day", width: 2 },
  { to_char: "WW", field: "doy", width: 2, show: (day) => Math.ceil(day / 7) },
  { to_char: "IW", strftime: "%V", field: "week", width: 2 },
  { to_char: "ID", strftime: "%u", field: "isodow", width: 1 },
  { strftime: "%w", field: "dow", width: 1 },
  { to_char: "Q", field: "quarter", width: 1 },
  { to_char: "HH24", strftime: "%H", field: "hour", width: 2 },
  { to_char: "MI", strftime: "%M", field: "minute", width: 2 },
  { to_char: "SS", strftime: "%S", field: "second", width: 2 },
];

type Part = string | { field: TimeField; textOf(value: number): string };

/** `spelled` is to_char's spelling in the layout, whose case a name follows. */
function partOf({ field, width, show }: Placeholder, padded: boolean, spelled?: string): Part {
  const textOf = (value: number): string => {
    const shown = show?.(value) ?? value;
    if (typeof shown === "number") return String(shown).padStart(padded ? width : 0, "0");
    if (spelled === undefined) return shown;
    const cased = /^[a-z]/.test(spelled) ? shown.toLowerCase() : /^.[A-Z]/.test(spelled) ? shown.toUpperCase() : shown;
    return cased.padEnd(padded ? width : 0);
  };
  return { field: TIME_FIELDS.get(field) as TimeField, textOf };
}

/** The text and the fields of a layout. `FM` before a field, or `-` after `%`, leaves out its padding. */
export function layoutParts(name: string, layout: string): Part[] {
  const isToChar = name === "to_char";
  const spelling = isToChar ? "to_char" : "strftime";
  const known = PLACEHOLDERS.flatMap((placeholder) => placeholder[spelling] ?? []);
  const tokens = isToChar ? new RegExp(`"[^"]*"|SSSS|(?:FM)?(?:${known.join("|")})|.`, "gisu") : /(?:%-?)?./gsu;
  return (layout.match(tokens) ?? []).map((token) => {
    const bare = isToChar ? token.replace(/^FM/i, "") : token.replace("%-", "%");
    const match = PLACEHOLDERS.find((each) => each[spelling] === (isToChar ? bare.toUpperCase() : bare));
    if (match) return partOf(match, bare === token, isToChar ? bare : undefined);
    if (isToChar ? !/^[a-z]/i.test(token) : token[0] !== "%") return isToChar ? token.replaceAll('"', "") : token;
    const message = `${name} cannot lay out ${quoted(layout)}. It supports ${known.join(", ")}.`;
    throw new ExpressionError(message, "UNSUPPORTED");
  });
}

const format: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const parts = layoutParts(name, constantText(name, args[1], name === "to_char" ? "YYYY-MM" : "%Y-%m"));
  const textOf = (part: Part, micros: Whole): string =>
    typeof part === "string"
      ? part
      : part.textOf(Number(quotient(part.field.ofTimestamp(micros), powerOfTen(part.field.scale))));
  const all = [coerce(args[0], TIMESTAMP, context), coerce(args[1], TEXT, context)];
  return strict(name, TEXT, all, (micros: Whole) => parts.map((part) => textOf(part, micros)).join(""));
};

function laidOut(layout: string): Builder {
  return (args, context, name) => {
    expectCount(name, args, 1);
    return format([args[0], constant(layout, TEXT)], context, "strftime");
  };
}

export const TO_CHAR: Record<string, Builder> = {
  to_char: format,
  strftime: format,
  dayname: laidOut("%A"),
  monthname: laidOut("%B"),
};

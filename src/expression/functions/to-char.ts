// Dates as text in a layout: PostgreSQL's to_char and DuckDB's strftime, for their numeric fields.
import type { Whole } from "../../values/types.ts";
import { powerOfTen, quotient } from "../../values/whole.ts";
import { coerce } from "../coercion.ts";
import { ExpressionError, quoted } from "../sql-text.ts";
import { strict, TEXT, TIMESTAMP } from "../tree.ts";
import { type Builder, constantText, expectCount } from "./signature.ts";
import { TIME_FIELDS, type TimeField } from "./time-fields.ts";

/** A field and its digits, as each function spells it. Of two spellings that start alike, the longer is first. */
const PLACEHOLDERS = [
  { to_char: "YYYY", strftime: "%Y", field: "year", width: 4 },
  { to_char: "IYYY", strftime: "%G", field: "isoyear", width: 4 },
  { to_char: "MM", strftime: "%m", field: "month", width: 2 },
  { to_char: "DDD", strftime: "%j", field: "doy", width: 3 },
  { to_char: "DD", strftime: "%d", field: "day", width: 2 },
  { to_char: "IW", strftime: "%V", field: "week", width: 2 },
  { to_char: "ID", strftime: "%u", field: "isodow", width: 1 },
  { to_char: "Q", field: "quarter", width: 1 },
  { to_char: "HH24", strftime: "%H", field: "hour", width: 2 },
  { to_char: "MI", strftime: "%M", field: "minute", width: 2 },
  { to_char: "SS", strftime: "%S", field: "second", width: 2 },
];

type Part = string | { field: TimeField; width: number };

/** The text and the fields of a layout. */
export function layoutParts(name: string, layout: string): Part[] {
  const spelling = name as "to_char" | "strftime";
  const known = PLACEHOLDERS.flatMap((placeholder) => placeholder[spelling] ?? []);
  const tokens = name === "to_char" ? new RegExp(`"[^"]*"|SSSS|${known.join("|")}|.`, "gisu") : /%?./gsu;
  return (layout.match(tokens) ?? []).map((token) => {
    const match = PLACEHOLDERS.find((each) => each[spelling] === (name === "to_char" ? token.toUpperCase() : token));
    if (match) return { field: TIME_FIELDS.get(match.field) as TimeField, width: match.width };
    if (name === "to_char" ? !/^[a-z]/i.test(token) : token[0] !== "%") {
      return name === "to_char" ? token.replaceAll('"', "") : token;
    }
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
      : String(quotient(part.field.ofTimestamp(micros), powerOfTen(part.field.scale))).padStart(part.width, "0");
  const all = [coerce(args[0], TIMESTAMP, context), coerce(args[1], TEXT, context)];
  return strict(name, TEXT, all, (micros: Whole) => parts.map((part) => textOf(part, micros)).join(""));
};

export const TO_CHAR: Record<string, Builder> = { to_char: format, strftime: format };

import { quoteName } from "../../values/names.ts";
import { isTemporal, typeName } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import type { ColumnRequest } from "../batch/split.ts";

const AS_TEXT = `give the column the type text in the model's "types"`;
const LONG_NUMBER = /^\W*(\d[^\da-z]*){19,}(e[+-]?\d+)?$/i;
const NAMED_ZONE = /\d:\d\d.* (?![AP]M\b|UTC|GMT)([A-Z]{2,5})( \d{4})?$/;

/** Ends the sentence "The value …" for a value whose last digits a spreadsheet or a float has lost. */
export const WHY_CUT = `has lost its last digits, as a floating-point number too large to be exact or in a spreadsheet, so it may stand for several ids. Export the ids as text or, if it is whole, ${AS_TEXT}.`;

/** Ends the sentence "The value …" for a value that does not fit its column. */
export function whyNot(value: string, type: ColumnType, request: ColumnRequest): string {
  if (type.kind === "text") {
    return "is a floating-point number too large to be exact. Write it as an integer or as text.";
  }
  if (isTemporal(type) || request.role === "time") {
    const zone = NAMED_ZONE.exec(value)?.[1];
    const region = /\d ([A-Z]\w+\/\S+)$/.exec(value)?.[1];
    if (region)
      return `names a zone but no offset. Write one such as +01:00, or leave the name out and give --zone ${region}.`;
    const remedy = zone
      ? `, as abbreviations such as ${zone} stand for several zones. Write an offset such as +01:00, or leave it out and give --zone`
      : " in this column's spelling. Write it like 2026-01-31 or 2026-01-31 14:30:00";
    return `is no date or timestamp${remedy}${request.role || request.type ? "" : `, or ${AS_TEXT}`}.`;
  }
  if (request.type) return `does not fit the column's type, ${typeName(type)}. Correct it, or change the model's type.`;
  if ((type.kind === "double" || isWide(type)) && LONG_NUMBER.test(value)) {
    return `has more digits than fit the type that other values give the column, ${typeName(type)}. Give it a type in the model's "types": decimal(38,s) or text to keep every digit, or double to round.`;
  }
  const sign = /[\p{Sc}%]/u.exec(value)?.[0];
  if (sign && /\d/.test(value)) {
    const formula = `replace(replace(${quoteName(request.name)}, '${sign}', ''), ',', '')::numeric`;
    return `has the sign ${sign}, so it is text and no number. Export plain numbers or, where all have this sign and a decimal point, use ${formula} in the query or as a computed column.`;
  }
  return `is not a number in this column's spelling. Correct it, leave the field empty for NULL, or ${AS_TEXT}.`;
}

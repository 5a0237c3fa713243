// Text functions. Positions and lengths count code points, and positions start at 1.
import type { Whole } from "../../../values/types.ts";
import { ExpressionError } from "../../sql-text.ts";
import { BOOLEAN, type Context, type Expression, INTEGER, rowwise, strict, TEXT } from "../../tree.ts";
import { cast } from "../coercion.ts";
import { aliased, type Builder, expectCount, typed, wrongTypes } from "./signature.ts";

const MAX_PADDED_LENGTH = 2 ** 20;
const SURROGATE = /[\ud800-\udfff]/;
const NON_ASCII = /[\u0080-\uffff]/;

/** Most text has no surrogates, and is then its own list of characters. */
const charactersOf = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text);

const lengthOf = (text: string): number => charactersOf(text).length;

/** Negative places count from the end. */
function slice(text: string, start: number, end?: number): string {
  const part = charactersOf(text).slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

/** SQL changes case a character at a time, so "ß" becomes "ẞ" and not "SS", and a last "Σ" is like any other. */
export function lower(text: string): string {
  if (!NON_ASCII.test(text)) return text.toLowerCase();
  return Array.from(text, (character) => [...character.toLowerCase()][0]).join("");
}

function upper(text: string): string {
  if (!NON_ASCII.test(text)) return text.toUpperCase();
  return Array.from(text.replaceAll("ß", "ẞ"), (each) =>
    lengthOf(each.toUpperCase()) === 1 ? each.toUpperCase() : each,
  ).join("");
}

function substring(text: string, start: Whole, count?: Whole): string {
  if (count !== undefined && count < 0) throw new ExpressionError(`The length of a substring is negative: ${count}.`);
  const first = Number(start) - 1;
  return slice(text, Math.max(0, first), count === undefined ? undefined : Math.max(0, first + Number(count)));
}

function trimming(left: boolean, right: boolean): Builder {
  const trim = (text: string, unwanted = " "): string => {
    const characters = charactersOf(text);
    let [start, end] = [0, characters.length];
    while (left && start < end && unwanted.includes(characters[start])) start++;
    while (right && start < end && unwanted.includes(characters[end - 1])) end--;
    return slice(text, start, end);
  };
  return typed([TEXT, TEXT], TEXT, trim, 1);
}

function padding(before: boolean): Builder {
  const pad = (text: string, length: Whole, filler = " "): string => {
    if (length > MAX_PADDED_LENGTH) {
      throw new ExpressionError(`Text can be padded to ${MAX_PADDED_LENGTH} characters, but not ${length}.`, "LIMIT");
    }
    const missing = Number(length) - lengthOf(text);
    if (missing <= 0 || filler === "") return slice(text, 0, Math.max(0, Number(length)));
    const fill = slice(filler.repeat(Math.ceil(missing / lengthOf(filler))), 0, missing);
    return before ? fill + text : text + fill;
  };
  return typed([TEXT, INTEGER, TEXT], TEXT, pad, 2);
}

function splitPart(text: string, separator: string, position: Whole): string {
  if (position === 0)
    throw new ExpressionError("split_part counts parts from 1, or backwards from -1, but was given 0.");
  const parts = separator === "" ? [text] : text.split(separator);
  return parts.at(position > 0 ? Number(position) - 1 : Number(position)) ?? "";
}

function position(text: string, wanted: string): number {
  const index = text.indexOf(wanted);
  return index < 0 ? 0 : lengthOf(text.slice(0, index)) + 1;
}

const asText = (args: Expression[], context: Context): Expression[] => args.map((arg) => cast(arg, TEXT, context));

export const TEXT_FUNCTIONS: Record<string, Builder> = {
  upper: typed([TEXT], TEXT, upper),
  lower: typed([TEXT], TEXT, lower),
  ...aliased("length", ["char_length", "character_length", "len"], typed([TEXT], INTEGER, lengthOf)),
  octet_length: typed([TEXT], INTEGER, (text: string) => new TextEncoder().encode(text).length),
  ...aliased("substring", ["substr"], typed([TEXT, INTEGER, INTEGER], TEXT, substring, 2)),
  left: typed([TEXT, INTEGER], TEXT, (text: string, count: Whole) => slice(text, 0, Number(count))),
  right: typed([TEXT, INTEGER], TEXT, (text: string, count: Whole) => (count === 0 ? "" : slice(text, -Number(count)))),
  ...aliased("btrim", ["trim"], trimming(true, true)),
  ltrim: trimming(true, false),
  rtrim: trimming(false, true),
  lpad: padding(true),
  rpad: padding(false),
  reverse: typed([TEXT], TEXT, (text: string) => [...text].reverse().join("")),
  replace: typed([TEXT, TEXT, TEXT], TEXT, (text: string, from: string, to: string) =>
    from === "" ? text : text.split(from).join(to),
  ),
  split_part: typed([TEXT, TEXT, INTEGER], TEXT, splitPart),
  ...aliased("strpos", ["position"], typed([TEXT, TEXT], INTEGER, position)),
  starts_with: typed([TEXT, TEXT], BOOLEAN, (text: string, start: string) => text.startsWith(start)),
  ends_with: typed([TEXT, TEXT], BOOLEAN, (text: string, end: string) => text.endsWith(end)),
  contains: typed([TEXT, TEXT], BOOLEAN, (text: string, part: string) => text.includes(part)),
  "||": (args, context, name) => {
    expectCount(name, args, 2);
    if (args.some(({ type }) => type.kind === "array")) throw wrongTypes(name, args);
    return strict(name, TEXT, asText(args, context), (a: string, b: string) => a + b);
  },
  concat: (args, context, name) => {
    expectCount(name, args, 1, Infinity);
    return rowwise(name, TEXT, asText(args, context), (row) => row.join(""));
  },
  concat_ws: (args, context, name) => {
    expectCount(name, args, 2, Infinity);
    return rowwise(name, TEXT, asText(args, context), ([separator, ...parts]) =>
      separator === null ? null : parts.filter((part) => part !== null).join(separator as string),
    );
  },
};

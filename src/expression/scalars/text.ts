// Text functions. Positions and lengths count code points, and positions start at 1.
import { md5 } from "@noble/hashes/legacy.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Whole } from "../../values/types.ts";
import { ExpressionError } from "../sql-text.ts";
import { INTEGER, TEXT } from "../tree.ts";
import { requireTextLength, type Scalar, scalar } from "./scalar.ts";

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

export function upper(text: string): string {
  if (!NON_ASCII.test(text)) return text.toUpperCase();
  return Array.from(text.replaceAll("ß", "ẞ"), (each) =>
    lengthOf(each.toUpperCase()) === 1 ? each.toUpperCase() : each,
  ).join("");
}

function trimming(left: boolean, right: boolean): Scalar {
  const trim = (text: string, unwanted = " "): string => {
    const characters = charactersOf(text);
    let [start, end] = [0, characters.length];
    while (left && start < end && unwanted.includes(characters[start])) start++;
    while (right && start < end && unwanted.includes(characters[end - 1])) end--;
    return slice(text, start, end);
  };
  return scalar([TEXT, TEXT], TEXT, trim, { required: 1, aliases: left && right ? ["trim"] : [] });
}

function padding(before: boolean): Scalar {
  const pad = (text: string, length: Whole, filler = " "): string => {
    if (length > MAX_PADDED_LENGTH) {
      throw new ExpressionError(`Text can be padded to ${MAX_PADDED_LENGTH} characters, but not ${length}.`, "LIMIT");
    }
    const missing = Number(length) - lengthOf(text);
    if (missing <= 0 || filler === "") return slice(text, 0, Math.max(0, Number(length)));
    const width = lengthOf(filler);
    const fill = filler.repeat(Math.floor(missing / width)) + slice(filler, 0, missing % width);
    return before ? fill + text : text + fill;
  };
  return scalar([TEXT, INTEGER, TEXT], TEXT, pad, { required: 2 });
}

function replace(text: string, from: string, to: string): string {
  const parts = from === "" ? [text] : text.split(from);
  requireTextLength((parts.length - 1) * to.length);
  return parts.join(to);
}

function repeat(text: string, count: Whole): string {
  requireTextLength(text.length * Number(count));
  return text.repeat(text === "" ? 0 : Math.max(0, Number(count)));
}

function translate(text: string, from: string, to: string): string {
  const [keys, replacements] = [[...from], [...to]];
  return Array.from(text, (each) => (keys.includes(each) ? (replacements[keys.indexOf(each)] ?? "") : each)).join("");
}

function initcap(text: string): string {
  return text.replace(/([\p{L}\p{N}])([\p{L}\p{N}]*)/gu, (_, first, rest) => upper(first) + lower(rest));
}

function characterOf(code: Whole): string {
  if (code > 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(Number(code));
  throw new ExpressionError(`There is no character ${code}.`);
}

export function joinTexts(separator: string, parts: (string | null)[]): string {
  const present = parts.filter((part) => part !== null);
  requireTextLength(present.reduce((length, part) => length + separator.length + part.length, 0));
  return present.join(separator);
}

function format(layout: string | null, ...parts: (string | null)[]): string | null {
  if (layout === null) return null;
  let next = 0;
  const pieces = layout.split(/(%(?:\d+\$)?.?)/s).map((piece, i) => {
    if (i % 2 === 0 || piece === "%%") return i % 2 === 0 ? piece : "%";
    if (!piece.endsWith("s"))
      throw new ExpressionError(`format knows %s, %1$s and %%, but not ${piece}.`, "UNSUPPORTED");
    next = piece === "%s" ? next + 1 : Number.parseInt(piece.slice(1), 10);
    if (parts[next - 1] === undefined) throw new ExpressionError(`format has no argument ${next} for ${piece}.`);
    return parts[next - 1];
  });
  // DuckDB's layout would otherwise come back with nothing filled in.
  if (next === 0 && parts.length > 0) throw new ExpressionError("format needs a %s in the place of each value.");
  return joinTexts("", pieces);
}

export const TEXT_SCALARS: Record<string, Scalar> = {
  octet_length: scalar([TEXT], INTEGER, (text: string) => new TextEncoder().encode(text).length),
  btrim: trimming(true, true),
  ltrim: trimming(true, false),
  rtrim: trimming(false, true),
  lpad: padding(true),
  rpad: padding(false),
  reverse: scalar([TEXT], TEXT, (text: string) => [...text].reverse().join("")),
  replace: scalar([TEXT, TEXT, TEXT], TEXT, replace),
  repeat: scalar([TEXT, INTEGER], TEXT, repeat),
  translate: scalar([TEXT, TEXT, TEXT], TEXT, translate),
  initcap: scalar([TEXT], TEXT, initcap),
  ascii: scalar([TEXT], INTEGER, (text: string) => text.codePointAt(0) ?? 0),
  chr: scalar([INTEGER], TEXT, characterOf),
  md5: scalar([TEXT], TEXT, (text: string) => bytesToHex(md5(utf8ToBytes(text)))),
  format: { takesNull: true, compute: format },
  concat: { takesNull: true, compute: (...parts: (string | null)[]) => joinTexts("", parts) },
  concat_ws: {
    takesNull: true,
    compute: (separator: string | null, ...parts: (string | null)[]) =>
      separator === null ? null : joinTexts(separator, parts),
  },
};

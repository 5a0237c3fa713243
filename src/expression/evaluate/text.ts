// LIKE and changes of case, on UTF-8.
import { encodeStrings } from "../../kernel/utf8-column.ts";
import type { FlatVector } from "../../vector/vector.ts";
import { lower, upper } from "../scalars/text.ts";
import { ExpressionError } from "../sql-text.ts";
import { TEXT } from "../tree.ts";
import {
  flatOf,
  type Implementation,
  nullOnNull,
  type Operand,
  requireLane,
  requireTextRoom,
  rowValues,
  truthsOf,
} from "./operand.ts";
import { perRow } from "./per-row.ts";
import type { Rows } from "./rows.ts";

/** Matching takes up to the pattern's length for each character of the text. */
const MAX_PATTERN_LENGTH = 1000;
/** What % and _ are to the kernel. */
const [ANY_TEXT, ANY_CHARACTER] = [0xff, 0xfe];

function changeCase(texts: Operand, name: "lower" | "upper", rows: Rows): Operand {
  const { arena, exports, length } = rows;
  const spans = { ...flatOf(requireLane(texts, rows), TEXT, rows), nulls: rows.skipped };
  requireTextRoom(spans, rows);
  const size = exports.spanBytes(spans.data, spans.nulls, length);
  const [bytes, out] = [arena.allocate(size), rows.newLane()];
  exports.packSpans(spans.data, spans.nulls, length, bytes, out, 0);
  if (exports.changeAsciiCase(bytes, size, (name === "lower" ? "A" : "a").charCodeAt(0)))
    return flatOf(out, TEXT, rows);
  return perRow([texts], rows, TEXT, name === "lower" ? lower : upper);
}

function likePattern(pattern: string, escapeCharacter: string, fold = (text: string) => text): Uint8Array {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new ExpressionError(`A LIKE pattern may have ${MAX_PATTERN_LENGTH} characters.`, "LIMIT");
  }
  if ([...escapeCharacter].length > 1) throw new ExpressionError("ESCAPE takes one character, or none.");
  const bytes: number[] = [];
  let escaped = false;
  for (const character of pattern) {
    if (!escaped && character === escapeCharacter) {
      escaped = true;
      continue;
    }
    if (!escaped && character === "_") bytes.push(ANY_CHARACTER);
    else if (escaped || character !== "%") bytes.push(...encodeStrings([fold(character)], { isTransient: true }).bytes);
    else if (bytes.at(-1) !== ANY_TEXT) bytes.push(ANY_TEXT);
    escaped = false;
  }
  if (escaped) throw new ExpressionError("This LIKE pattern ends with its escape character. Double it to match it.");
  return Uint8Array.from(bytes);
}

function match(texts: Operand, pattern: Uint8Array, rows: Rows): FlatVector {
  const out = rows.newMarks();
  rows.exports.matchLike(
    out,
    requireLane(texts, rows),
    rows.skip,
    rows.length,
    rows.arena.put(pattern),
    pattern.length,
  );
  return truthsOf(out, rows);
}

const like: Implementation = nullOnNull(([given, ...rest], rows, { name }) => {
  const { arena } = rows;
  const texts = name === "ilike" ? changeCase(given, "lower", rows) : given;
  const compile = (pattern: string, escapeCharacter = "\\"): Uint8Array =>
    likePattern(pattern, escapeCharacter, name === "ilike" ? lower : undefined);
  if (rest.every((arg) => arg.kind === "constant")) {
    return match(texts, compile(...(rest.map(({ value }) => value) as [string])), rows);
  }
  const [spans, out] = [requireLane(texts, rows), arena.allocateZeroed(rows.length)];
  const [patterns, escapes] = rest.map((arg) => rowValues(arg, rows) as string[]);
  const skip = rows.skip;
  // Patterns that differ by row mostly come from a small table that is joined.
  const compiled = new Map<string, [address: number, length: number]>();
  for (let row = 0; row < rows.length; row++) {
    if (arena.kernel.bytes[skip + row]) continue;
    const key = escapes ? `${escapes[row]}\0${patterns[row]}` : patterns[row];
    let pattern = compiled.get(key);
    if (!pattern) {
      const bytes = compile(patterns[row], escapes?.[row]);
      pattern = [arena.put(bytes), bytes.length];
      compiled.set(key, pattern);
    }
    rows.exports.matchLike(out + row, spans + 8 * row, skip + row, 1, ...pattern);
  }
  return truthsOf(out, rows);
});

export const TEXTS: Record<string, Implementation> = {
  like,
  ilike: like,
  lower: nullOnNull(([texts], rows) => changeCase(texts, "lower", rows)),
  upper: nullOnNull(([texts], rows) => changeCase(texts, "upper", rows)),
};

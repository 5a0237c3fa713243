import { ExpressionError } from "../../sql-text.ts";
import { BOOLEAN, TEXT } from "../../tree.ts";
import { type Builder, typed } from "./signature.ts";
import { lower } from "./text.ts";

/** Engines fail to compile regular expressions that are a few times longer. */
const MAX_PATTERN_LENGTH = 1000;

type Matcher = (text: string) => boolean;

/** The stretches between a pattern's percent signs, as regular expressions that repeat nothing. */
function stretchesOf(pattern: string, escapeCharacter: string, fold: (text: string) => string): string[] {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new ExpressionError(`A LIKE pattern may have ${MAX_PATTERN_LENGTH} characters.`, "LIMIT");
  }
  if ([...escapeCharacter].length > 1) throw new ExpressionError("ESCAPE takes one character, or none.");
  const stretches = [""];
  let escaped = false;
  for (const character of pattern) {
    if (!escaped && character === escapeCharacter) {
      escaped = true;
      continue;
    }
    if (!escaped && character === "%") stretches.push("");
    else if (!escaped && character === "_") stretches[stretches.length - 1] += ".";
    else stretches[stretches.length - 1] += `\\u{${fold(character).codePointAt(0)?.toString(16)}}`;
    escaped = false;
  }
  if (escaped) throw new ExpressionError("This LIKE pattern ends with its escape character. Double it to match it.");
  return stretches;
}

/** Taking each stretch at its first match is always right, so nothing is tried twice. */
function matcherOf(stretches: string[]): Matcher {
  const last = stretches.length - 1;
  const searches = stretches.map(
    (source, i) => new RegExp(i === last ? `${source}$` : source, i === 0 ? "suy" : "sug"),
  );
  return (text) => {
    let from = 0;
    for (const search of searches) {
      search.lastIndex = from;
      if (!search.test(text)) return false;
      from = search.lastIndex;
    }
    return true;
  };
}

const like: Builder = (args, context, name) => {
  const fold = name === "ilike" ? lower : (text: string): string => text;
  let latest: { pattern: string; escapeCharacter: string; matches: Matcher } | undefined;
  const test = (text: string, pattern: string, escapeCharacter = "\\"): boolean => {
    if (latest?.pattern !== pattern || latest.escapeCharacter !== escapeCharacter) {
      latest = { pattern, escapeCharacter, matches: matcherOf(stretchesOf(pattern, escapeCharacter, fold)) };
    }
    return latest.matches(fold(text));
  };
  return typed([TEXT, TEXT, TEXT], BOOLEAN, test, 2)(args, context, name);
};

export const LIKE: Record<string, Builder> = { like, ilike: like };

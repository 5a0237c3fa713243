// Regular expressions are written as in PostgreSQL, and compiled by RE2JS. ../evaluate/regex matches them.
import type { RE2JS } from "re2js";
import { ExpressionError, faultOf, quoted } from "../sql-text.ts";
import { TEXT } from "../tree.ts";
import { type Scalar, scalar } from "./scalar.ts";

const MAX_PATTERN_LENGTH = 10_000;
/** Each character of the text may take a step for each instruction. */
const MAX_INSTRUCTIONS = 50_000;
const MAX_KEPT_PATTERNS = 64;
const BRACKETS = String.raw`\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]`;
const WORD = "\\pL\\p{Nd}_";
/** PostgreSQL's escapes that RE2 spells otherwise. Its `\m` and `\M` are only one side of `\b`. */
const ESCAPES: Record<string, string> = {
  "\\w": `[${WORD}]`,
  "\\W": `[^${WORD}]`,
  "\\y": "\\b",
  "\\Y": "\\B",
  "\\m": "\\b",
  "\\M": "\\b",
  "\\Z": "\\z",
};
/** In RE2 these classes hold only ASCII. */
const CLASSES: Record<string, string> = {
  "\\w": WORD,
  "[:alpha:]": "\\pL",
  "[:alnum:]": "\\pL\\p{Nd}",
  "[:upper:]": "\\p{Lu}",
  "[:lower:]": "\\p{Ll}",
};
const REGEX_TOKEN = new RegExp(String.raw`\\.|${BRACKETS}|[*+?}]\??`, "gsu");

let library: typeof import("re2js") | undefined;
const compiled = new Map<string, RE2JS>();

export async function loadRegexLibrary(): Promise<void> {
  library ??= await import("re2js");
}

export const isRegexCall = (name: string): boolean => name.startsWith("regexp_");

function flagBits(flags: string, allowed: string, { RE2JS }: NonNullable<typeof library>): number {
  let bits = RE2JS.DOTALL;
  for (const flag of flags) {
    if (!allowed.includes(flag)) {
      throw new ExpressionError(`${quoted(flag)} is no flag here. Use any of: ${[...allowed].join(", ")}.`);
    }
    if (flag === "i" || flag === "c")
      bits = (bits & ~RE2JS.CASE_INSENSITIVE) | (flag === "i" ? RE2JS.CASE_INSENSITIVE : 0);
    else if (flag !== "g") bits = (bits & RE2JS.CASE_INSENSITIVE) | (flag === "s" ? RE2JS.DOTALL : RE2JS.MULTILINE);
  }
  return bits;
}

function compile(pattern: string, flags: string, allowed: string): RE2JS {
  if (!library) throw new Error("The library of regular expressions is not loaded.");
  const bits = flagBits(flags, allowed, library);
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new ExpressionError(`A regular expression may have ${MAX_PATTERN_LENGTH} characters.`, "LIMIT");
  }
  // PostgreSQL takes the longest match, unless the pattern asks for a short one. Finding it is slow, and with no
  // alternatives and no repeated groups it is also the first.
  let longest = /\||\)[*+?{]/.test(pattern) ? library.RE2JS.LONGEST_MATCH : 0;
  const source = pattern.replace(REGEX_TOKEN, (token) => {
    if (/^[*+?}]\?$/.test(token)) longest = 0;
    if (token[0] === "[") return token.replace(/\\.|\[:\w+:\]/gsu, (member) => CLASSES[member] ?? member);
    return ESCAPES[token] ?? token;
  });
  let regex: RE2JS;
  try {
    regex = library.RE2JS.compile(source, bits | longest);
  } catch (error) {
    if (!(error instanceof library.RE2JSException)) throw error;
    const limits = "Back references and lookaround are not supported.";
    throw faultOf(
      "invalid text",
      `${quoted(pattern)} is not a valid regular expression (${error.message.slice(0, 200)}). ${limits}`,
    );
  }
  if (regex.programSize() <= MAX_INSTRUCTIONS) return regex;
  throw new ExpressionError(
    `The regular expression ${quoted(pattern)} is too large. Use smaller counts in braces.`,
    "LIMIT",
  );
}

export function regexOf(pattern: string, flags = "", allowed = "icnms"): RE2JS {
  const key = `${allowed} ${flags} ${pattern}`;
  let regex = compiled.get(key);
  if (!regex) {
    if (compiled.size === MAX_KEPT_PATTERNS) compiled.clear();
    regex = compile(pattern, flags, allowed);
    compiled.set(key, regex);
  }
  return regex;
}

/** The characters that differ from one only in case, itself among them, in order. */
export function caseVariants(character: number): number[] {
  // With the last character beside it, it is compiled to a list of ranges.
  const { prog } = compile(`[\\x{${character.toString(16)}}\\x{10ffff}]`, "i", "i").re2();
  const ranges: number[] = Array.from(prog.inst[prog.start].runes.slice(0, -2));
  return ranges.flatMap((first, i) =>
    i % 2 ? [] : Array.from({ length: ranges[i + 1] - first + 1 }, (_, offset) => first + offset),
  );
}

/** The regular expression that a pattern of SIMILAR TO means. */
function fromSimilar(pattern: string, escapeCharacter = "\\"): string {
  if ([...escapeCharacter].length > 1) throw new ExpressionError("ESCAPE takes one character, or none.");
  const meanings: Record<string, string> = {
    "%": ".*",
    _: ".",
    "(": "(?:",
    ".": "\\.",
    "^": "\\^",
    $: "\\$",
    "\\": "\\\\",
  };
  let [source, isEscaped] = ["", false];
  for (const [token] of pattern.matchAll(new RegExp(`${BRACKETS}|.`, "gsu"))) {
    if (isEscaped) source += /^[\0-\x7f]/u.test(token) ? `\\${token}` : token;
    else if (token !== escapeCharacter) source += meanings[token] ?? token;
    isEscaped = !isEscaped && token === escapeCharacter;
  }
  return `^(?:${source})$`;
}

export const REGEX_SCALARS: Record<string, Scalar> = {
  similar_to_escape: scalar([TEXT, TEXT], TEXT, fromSimilar, { required: 1 }),
};

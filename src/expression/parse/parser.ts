import type { Node } from "libpg-query";
import { TriecubeError } from "../../errors.ts";
import { loadRegexLibrary } from "../scalars/regex.ts";
import { quoted, SqlText } from "../sql-text.ts";
import { restoreExtensions } from "./extensions.ts";
import { type ParserLibrary, parserLibrary } from "./parser-library.ts";
import { respell, restoreNames } from "./respell.ts";
import { soleExpression } from "./syntax.ts";

const MAX_SQL_LENGTH = 16 * 2 ** 20;
/** Keeps every recursive walk of a tree well inside the call stack. */
const MAX_NESTING = 500;
const TOO_DEEP = `The SQL nests too deeply: the limit is ${MAX_NESTING} levels of operators, calls and subqueries.`;
/** Binding is synchronous, so the library of regular expressions is loaded with the parse. */
const MAY_HOLD_REGEX = /~|similar|regexp_|substring/i;

export interface ParsedSql {
  statements: Node[];
  text: SqlText;
}

/** Starts loading the parser, to overlap that with other work. A failure shows when SQL is parsed. */
export async function loadParser(): Promise<void> {
  await parserLibrary().catch(() => {});
}

/** `prefix` goes before the SQL, and stays out of messages. It is ASCII. */
export async function parseSql(sql: string, prefix = ""): Promise<ParsedSql> {
  if (typeof sql !== "string") throw new TriecubeError("INVALID_ARGUMENT", `SQL must be a string, not ${typeof sql}.`);
  if (sql.length > MAX_SQL_LENGTH) {
    const message = `The SQL has ${sql.length} characters, and the limit is ${MAX_SQL_LENGTH}.`;
    throw new TriecubeError("LIMIT", `${message} Pass long lists as an array parameter: x = any($1).`);
  }
  const text = new SqlText(sql, prefix.length);
  // A byte-order mark becomes as many spaces as it has bytes.
  const source = prefix + sql.replace(/^\ufeff/, "   ");
  const unreadable = source.search(/[\0\ud800-\udfff]/u);
  if (unreadable >= 0) {
    const message = "The SQL holds a NUL or half of a surrogate pair. Remove it.";
    throw text.error("INVALID_SQL", message, byteLength(source.slice(0, unreadable)));
  }
  if (MAY_HOLD_REGEX.test(sql)) await loadRegexLibrary();
  return { statements: source === "" ? [] : parse(source, text, await parserLibrary()), text };
}

const byteLength = (text: string): number => new TextEncoder().encode(text).length;

function parse(source: string, text: SqlText, library: ParserLibrary): Node[] {
  let parsed = source;
  try {
    const { sql, names, extensions } = respell(source, library);
    const statementsOf = (part: string): Node[] => {
      parsed = part;
      const nodes = (library.parseSync(part).stmts ?? []).map(({ stmt }: { stmt?: Node }) => stmt as Node);
      // A level takes at least two characters, and two objects of the tree.
      if (part.length > MAX_NESTING * 2 && deeperThan(nodes, MAX_NESTING * 2 + 8)) throw text.error("LIMIT", TOO_DEEP);
      return nodes;
    };
    const conditionOf = (clause: string): Node => {
      const condition = soleExpression(statementsOf(clause));
      if (condition) return condition;
      throw text.error(
        "INVALID_SQL",
        "QUALIFY takes one condition, and comes just before ORDER BY.",
        clause.indexOf("s"),
      );
    };
    const statements = statementsOf(sql);
    if (extensions) restoreExtensions(statements, extensions, conditionOf);
    return restoreNames(statements, names);
  } catch (cause) {
    if (cause instanceof TriecubeError) throw cause;
    if (!library.hasSqlDetails(cause)) throw text.error("LIMIT", "The SQL is too large to parse. Split it up.");
    if (/^(memory exhausted|stack depth)/.test(cause.message)) throw text.error("LIMIT", TOO_DEEP);
    const before = [...parsed].slice(0, cause.sqlDetails?.cursorPosition).join("");
    throw text.error("INVALID_SQL", syntaxMessage(cause.message, before), byteLength(before), { fault: "syntax" });
  }
}

/** DuckDB's own syntax, by how the SQL ends with the token at which the parser stops, and what to write in its place. */
const OTHER_SYNTAX: [ending: RegExp, remedy: string][] = [
  [/\*\s*(exclude|replace|rename)$/i, "A star takes only EXCLUDE, with plain names. Name the columns."],
  [/\)\s*\[$/, "Put the call in brackets, as in (f(x))[1:2]."],
  [/\basof$/i, "For ASOF JOIN, write JOIN LATERAL (SELECT ... ORDER BY ... LIMIT 1) ON true."],
  [/\b(union|all)\s+by$/i, "BY NAME is not supported. Select the columns in the same order."],
  [/^\s*(from|describe|summarize|pivot|unpivot)$/i, "Start the statement with SELECT or WITH."],
  [/\b(from|join)\s+'[^']*'$/i, "Give a table's name. A file's table is named after the file, up to the first dot."],
];
const ENDING_LENGTH = 200;

function syntaxMessage(message: string, before: string): string {
  const [, fault = message, token] = /^(.*?) at or near "(.*)"$/s.exec(message) ?? [];
  const sentence = fault[0].toUpperCase() + fault.slice(1);
  if (token === undefined) return `${sentence}.`;
  const other = OTHER_SYNTAX.find(([ending]) => ending.test((before + token).slice(-ENDING_LENGTH)));
  if (other) return `${sentence} at ${quoted(token)}. ${other[1]}`;
  const hint = /^[a-z_]+$/i.test(token) ? " If that is a name, put it in double quotes." : "";
  return `${sentence} at ${quoted(token)}.${hint}`;
}

function deeperThan(tree: unknown, levels: number): boolean {
  if (typeof tree !== "object" || tree === null) return false;
  if (Array.isArray(tree)) return tree.some((item) => deeperThan(item, levels));
  if (levels === 0) return true;
  for (const key in tree) if (deeperThan(tree[key as keyof object], levels - 1)) return true;
  return false;
}

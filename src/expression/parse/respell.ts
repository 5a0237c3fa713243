// What users write and PostgreSQL's parser loses or refuses: names over 63 bytes, which it cuts, the unit in
// `interval 2 weeks`, `BY ALL`, a comma before FROM, and paths such as `user.id` and `properties.$os`.
// Each is respelled in as many bytes, so that the parser's
// locations still hold.
import { type Extensions, identifierOf, respellExtensions } from "./extensions.ts";
import type { ParserLibrary } from "./parser-library.ts";

const MAX_NAME_BYTES = 63;
/** Spares most statements the extra scan. A name of 64 bytes has at least 22 UTF-16 units. */
const MAY_NEED_IT =
  /interval(?!\s*'-?\d+ [a-z])|""|"[^"]{22}|[\w$]{64}|[\u0080-\uffff]|\bby\s+all\b|\/\/|try_cast|qualify|exclude|(ignore|respect)\s+nulls|\)\s*\[|,\s*(from\b|--|\/\*)/i;
/** Reserved words that often name an object in JSON, and a key that starts with a dollar sign. */
const ODD_PATH =
  /\b(user|order|group|from|to|table|column|default|end|case|check|window|left|right|authorization)\.|\.\$[a-z_]/i;
/** Characters of two bytes that nobody types, to stand for the parts of such paths. */
const STAND_INS = { first: 0x80, count: 32 };
/** The name of the column that stands for the ALL of `GROUP BY ALL` and `ORDER BY ALL`. */
export const ALL_COLUMNS = "\u0001";
const AFTER_ALL = /^(|[);]|having|window|qualify|order|limit|offset|fetch|union|intersect|except|asc|desc|nulls)$/i;
const COUNT = /^(?:(\d+)|'([+-]?\d+)')$/;
const UNIT = /^(year|quarter|month|week|day|hour|minute|(milli|micro)?second)s?$/i;

export interface Respelling {
  sql: string;
  /** The names that the parser cannot take, by those that stand for them. */
  names: Map<string, string>;
  extensions?: Extensions;
}

export function respell(sql: string, library: ParserLibrary): Respelling {
  const names = new Map<string, string>();
  if (!MAY_NEED_IT.test(sql) && !ODD_PATH.test(sql)) return { sql, names };
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  const bytes = encoder.encode(sql);
  const tokens = library.scanSync(sql).tokens.filter(({ text }) => !/^(--|\/\*)/.test(text));
  const wordAt = (i: number): string => tokens[i]?.text.toLowerCase() ?? "";
  const prefix = `\u0001${Math.random()}:`;
  const write = (text: string, start: number, end: number): void =>
    bytes.fill(0x20, start, end).set(encoder.encode(text), start);
  const standIns = new Map<string, string>();
  const standIn = (name: string, start: number, end: number): void => {
    const mark = String.fromCharCode(STAND_INS.first + standIns.size);
    if (!standIns.has(name) && standIns.size < STAND_INS.count) standIns.set(name, mark.padEnd(end - start - 1, "_"));
    const written = standIns.get(name);
    if (written === undefined) return;
    names.set(written, name);
    write(written, start, end);
  };
  tokens.forEach(({ start, end, text, tokenName }, i) => {
    if (tokenName === "IDENT" && end - start > MAX_NAME_BYTES) {
      names.set(prefix + i, identifierOf(text));
      write(`"${prefix}${i}"`, start, end);
    } else if (wordAt(i + 1) === "." && wordAt(i - 1) !== "." && /^[a-z]+$/i.test(text) && ODD_PATH.test(`${text}.`)) {
      standIn(wordAt(i), start, end);
    } else if (
      text === "$" &&
      wordAt(i - 1) === "." &&
      tokens[i + 1]?.start === end &&
      /^\w{1,62}$/.test(wordAt(i + 1))
    ) {
      standIn(`$${wordAt(i + 1)}`, start, tokens[i + 1].end);
    } else if (wordAt(i) === "all" && wordAt(i - 1) === "by" && AFTER_ALL.test(wordAt(i + 1))) {
      write(`"${ALL_COLUMNS}"`, start, end);
    } else if (text === "," && wordAt(i + 1) === "from") {
      write("", start, end);
    } else if (wordAt(i) === "interval") {
      const [count, unit, next] = tokens.slice(i + 1, i + 4);
      const [, bare, inQuotes = bare] = COUNT.exec(count?.text) ?? [];
      if (inQuotes && UNIT.test(unit?.text) && next?.text.toLowerCase() !== "to") {
        write(`'${inQuotes}${unit.text}'`, end, unit.end);
      }
    }
  });
  const extensions = respellExtensions(bytes, tokens);
  return { sql: decoder.decode(bytes), names, extensions };
}

/** Puts the true names back into a parse tree. */
export function restoreNames<Tree>(tree: Tree, names: Map<string, string>): Tree {
  return names.size === 0 ? tree : JSON.parse(JSON.stringify(tree), (_, value) => names.get(value) ?? value);
}

// Two things that users write and PostgreSQL's parser loses: names over 63 bytes, which it cuts, and `interval 7 day`.
// Both are respelled in as many bytes, so that the parser's locations still hold.
import type { ParserLibrary } from "./parser-library.ts";

const MAX_NAME_BYTES = 63;
/** Spares most statements the extra scan. A name of 64 bytes has at least 22 UTF-16 units. */
const MAY_NEED_IT = /interval\s+\d|""|"[^"]{22}|[\w$]{64}|[\u0080-\uffff]/i;

export interface Respelling {
  sql: string;
  /** The long names, by the short ones that stand for them. */
  names: Map<string, string>;
}

export function respell(sql: string, library: ParserLibrary): Respelling {
  const names = new Map<string, string>();
  if (!MAY_NEED_IT.test(sql)) return { sql, names };
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  const bytes = encoder.encode(sql);
  const { tokens } = library.scanSync(sql);
  const prefix = `\u0001${Math.random()}:`;
  tokens.forEach(({ start, end, tokenName }, i) => {
    if (tokenName === "IDENT" && end - start > MAX_NAME_BYTES) {
      const name = decoder.decode(bytes.subarray(start, end));
      names.set(prefix + i, name[0] === '"' ? name.slice(1, -1).replaceAll('""', '"') : name.toLowerCase());
      bytes.fill(0x20, start, end).set(encoder.encode(`"${prefix}${i}"`), start);
    } else if (tokenName === "ICONST" && tokens[i - 1]?.text.toLowerCase() === "interval") {
      if (bytes[start - 1] <= 0x20 && bytes[end] <= 0x20) bytes[start - 1] = bytes[end] = 0x27;
    }
  });
  return { sql: decoder.decode(bytes), names };
}

/** Puts the long names back into a parse tree. */
export function restoreNames<Tree>(tree: Tree, names: Map<string, string>): Tree {
  return names.size === 0 ? tree : JSON.parse(JSON.stringify(tree), (_, value) => names.get(value) ?? value);
}

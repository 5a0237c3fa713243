// Follows the structure of the JSON around a list of rows, one token at a time. The kernel reads the rows themselves.
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const PUNCTUATION = new Set(Array.from("{}[],:", (mark) => mark.charCodeAt(0)));
/** Enough of a string to tell a key or a date. */
const MAX_TOKEN_BYTES = 256;

const decoder = new TextDecoder();

export interface Token {
  kind: "open" | "close" | "key" | "value" | "separator";
  /** Its start, as it is written. */
  text: string;
  end: number;
}

/** Gives infinity if the token may go on after the text. */
function tokenEnd(text: Uint8Array, start: number): number {
  let at = start + 1;
  if (text[start] === QUOTE) {
    while (at < text.length && text[at] !== QUOTE) at += text[at] === BACKSLASH ? 2 : 1;
    return at < text.length ? at + 1 : Number.POSITIVE_INFINITY;
  }
  if (PUNCTUATION.has(text[start])) return at;
  while (text[at] > 0x20 && !PUNCTUATION.has(text[at])) at++;
  return at < text.length ? at : Number.POSITIVE_INFINITY;
}

export class JsonOutline {
  /** For each open object its current key, as it is written, and `null` for each open list. */
  readonly path: (string | null)[] = [];
  #expectsKey = false;

  /** The token at or after `at`, unless the text ends first. */
  next(text: Uint8Array, at: number): Token | undefined {
    let start = at;
    while (text[start] <= 0x20) start++;
    const end = tokenEnd(text, start);
    if (end > text.length) return undefined;
    const written = decoder.decode(text.subarray(start, Math.min(end, start + MAX_TOKEN_BYTES)));
    const kind = this.#follow(written);
    return { kind, text: written, end };
  }

  #follow(token: string): Token["kind"] {
    const { path } = this;
    const isKey = this.#expectsKey;
    this.#expectsKey = token === "{" || (token === "," && path.at(-1) !== null);
    if (token === "," || token === ":") return "separator";
    if (token === "{" || token === "[") {
      path.push(token === "{" ? "" : null);
      return "open";
    }
    if (token === "}" || token === "]") {
      path.pop();
      return "close";
    }
    if (!isKey || !path.length) return "value";
    path[path.length - 1] = token.slice(1, -1);
    return "key";
  }
}

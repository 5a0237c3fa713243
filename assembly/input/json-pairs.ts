// One record of a list such as `[{"key": "page", "value": "Home"}]`, which stands for an object.
import { byteAt, COLON, COMMA, QUOTE, startsWith } from "./characters";
import { CLOSE_BRACE, OPEN_BRACE, skipSpace, skipString, skipValue } from "./json-values";

/** Where the last record's key lies, with its quotes, and where its value starts, or 0 if it has none. */
export let pairKey: usize = 0;
export let pairKeyEnd: usize = 0;
export let pairValue: usize = 0;

/** Gives the address after a record that has a string `key`, perhaps a `value` and nothing else. Otherwise 0. */
export function findPair(at: usize): usize {
  if (byteAt(at) != OPEN_BRACE) return 0;
  pairKey = pairValue = 0;
  do {
    at = skipSpace(at + 1);
    const isKey = startsWith(at, at + 5, '"key"');
    if (!isKey && !startsWith(at, at + 7, '"value"')) return 0;
    at = skipSpace(at + (isKey ? 5 : 7));
    if (byteAt(at) != COLON) return 0;
    at = skipSpace(at + 1);
    if (isKey) {
      pairKey = at;
      at = pairKeyEnd = byteAt(at) == QUOTE ? skipString(at + 1) : 0;
    } else {
      pairValue = at;
      at = skipValue(at, 1);
    }
    if (!at) return 0;
    at = skipSpace(at);
  } while (byteAt(at) == COMMA);
  return byteAt(at) == CLOSE_BRACE && pairKey ? at + 1 : 0;
}

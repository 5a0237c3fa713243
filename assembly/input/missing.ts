// Words that programs and people write where they have no value.
import { byteAt } from "./characters";

/** In lower case. None can be a number, a time or a boolean. */
const NO_VALUE = "na|n/a|#n/a|<na>|nan|nat|null|(null)|none|nil|undefined|-|--|\\n|0000-00-00|0000-00-00 00:00:00|";
/** Letter case counts among ids, since Nan and Null are names. */
const NO_ID =
  "NULL|null|None|none|NONE|undefined|NaN|nan|NAN|-|\\N|(null)|<NA>|#N/A|N/A|n/a|(not set)|#REF!|#VALUE!|#NAME?|#DIV/0!|#NUM!|#NULL!|";
/** What programs print of a value that is no id at all. */
const NO_ID_VALUE = '[]|{}|[object Object]|<nil>|=""|';
const LONGEST_ID_WORD: usize = 15;
const LONGEST_WORD: usize = 19;

function isListed(at: usize, end: usize, list: string, foldsCase: bool): bool {
  let next = at;
  let matches = true;
  for (let i = 0; i < list.length; i++) {
    const wanted = u32(list.charCodeAt(i));
    if (wanted == 0x7c) {
      if (matches && next == end) return true;
      next = at;
      matches = true;
    } else if (matches) {
      const byte = byteAt(next++);
      matches = (foldsCase && byte - 65 < 26 ? byte + 32 : byte) == wanted;
    }
  }
  return false;
}

/** For each first byte, in lower case, a bit for the length of each word of `NO_VALUE` that starts with it. */
const LENGTHS = memory.data(256 * 4, 4);
for (let i = 0, start = 0; i < NO_VALUE.length; i++) {
  if (NO_VALUE.charCodeAt(i) != 0x7c) continue;
  const entry = LENGTHS + (usize(NO_VALUE.charCodeAt(start) | 32) << 2);
  store<u32>(entry, load<u32>(entry) | (1 << (i - start)));
  start = i + 1;
}

/** Whether trimmed text stands for NULL among numbers, times or booleans. */
export function isMissingValue(at: usize, end: usize): bool {
  // An en dash or an em dash.
  const three = load<u32>(at) & 0xffffff;
  if (end - at == 3 && (three == 0x9380e2 || three == 0x9480e2)) return true;
  const lengths = load<u32>(LENGTHS + ((byteAt(at) | 32) << 2));
  return end - at <= LONGEST_WORD && ((lengths >> u32(end - at)) & 1) != 0 && isListed(at, end, NO_VALUE, true);
}

/** Whether trimmed text stands for NULL among ids. */
export function isMissingId(at: usize, end: usize): bool {
  if (at == end) return true;
  // No such word ends with a digit, and most ids do.
  if (end - at > LONGEST_ID_WORD || byteAt(end - 1) - 48 < 10) return false;
  return isListed(at, end, NO_ID, false) || isListed(at, end, NO_ID_VALUE, false);
}

/** What PHP and JavaScript give for a visitor who has not logged in. */
export function isFalse(at: usize, end: usize): bool {
  return end - at == 5 && isListed(at, end, "false|False|FALSE|", false);
}

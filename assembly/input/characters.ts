export const TAB: u32 = 9;
export const LINE_FEED: u32 = 10;
export const RETURN: u32 = 13;
export const SPACE: u32 = 32;
export const QUOTE: u32 = 34;
export const APOSTROPHE: u32 = 39;
export const PLUS: u32 = 43;
export const COMMA: u32 = 44;
export const MINUS: u32 = 45;
export const POINT: u32 = 46;
export const SLASH: u32 = 47;
export const ZERO: u32 = 48;
export const COLON: u32 = 58;
export const BACKSLASH: u32 = 92;

export function byteAt(at: usize): u32 {
  return load<u8>(at);
}

export function isDigit(byte: u32): bool {
  return byte - ZERO < 10;
}

export function isBlank(byte: u32): bool {
  return byte == SPACE || byte == TAB;
}

/** In UTF-8, as a load sees it. Text that is copied from a web page often ends in one. */
const NO_BREAK_SPACE: u16 = 0xa0c2;

/** Moves `at` past tabs and spaces, no-break ones too. */
export function trimStart(at: usize, end: usize): usize {
  while (at < end) {
    if (isBlank(byteAt(at))) at++;
    else if (at + 1 < end && load<u16>(at) == NO_BREAK_SPACE) at += 2;
    else break;
  }
  return at;
}

/** Moves `end` back over the same. */
export function trimEnd(at: usize, end: usize): usize {
  while (at < end) {
    if (isBlank(byteAt(end - 1))) end--;
    else if (at + 1 < end && load<u16>(end - 2) == NO_BREAK_SPACE) end -= 2;
    else break;
  }
  return end;
}

/** Whether the bytes from `at` start with a word in lower case, whatever their own case. */
export function startsWith(at: usize, end: usize, word: string): bool {
  if (end - at < usize(word.length)) return false;
  for (let i = 0; i < word.length; i++) {
    const byte = byteAt(at + i);
    if ((byte - 65 < 26 ? byte + 32 : byte) != u32(word.charCodeAt(i))) return false;
  }
  return true;
}

export function isWord(at: usize, end: usize, word: string): bool {
  return end - at == usize(word.length) && startsWith(at, end, word);
}

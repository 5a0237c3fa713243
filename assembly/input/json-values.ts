// The syntax of JSON values. Each `skip` function gives the address after a value, or 0 with `faultAt` set.
// Text ends with zero bytes, which no value holds, so a value that is cut short is a fault at the end.
import { BACKSLASH, byteAt, COLON, COMMA, isDigit, MINUS, PLUS, POINT, QUOTE, SLASH, ZERO } from "./characters";

export const OPEN_BRACKET: u32 = 91;
export const CLOSE_BRACKET: u32 = 93;
export const OPEN_BRACE: u32 = 123;
export const CLOSE_BRACE: u32 = 125;
export const NULL: u32 = 0x6c6c756e;
const TRUE: u32 = 0x65757274;
/** The last four letters of `false`. */
const ALSE: u32 = 0x65736c61;
const MAX_DEPTH = 1000;

export let faultAt: usize = 0;
/** Whether the last string had an escape, or the last number a fraction or an exponent. */
export let isElaborate = false;
/** The line feeds that `skipSpace` has passed. */
export let feeds: i64 = 0;

export function fault(at: usize): usize {
  faultAt = at;
  return 0;
}

/** Takes back the line feeds of text that will be passed again. */
export function setFeeds(count: i64): void {
  feeds = count;
}

export function skipSpace(at: usize): usize {
  for (let byte = byteAt(at); byte <= 32 && (u64(0x100002600) >> u64(byte)) & 1; byte = byteAt(++at)) {
    feeds += i64(byte == 10);
  }
  return at;
}

/** The value of four hexadecimal digits, or -1. */
function hexAt(at: usize): i32 {
  let value = 0;
  for (let i = 0; i < 4; i++) {
    const byte = byteAt(at + i);
    if (!isDigit(byte) && (byte | 32) - 97 >= 6) return -1;
    value = (value << 4) | i32(isDigit(byte) ? byte - ZERO : (byte | 32) - 87);
  }
  return value;
}

/** What the letter after a backslash stands for, or 0. */
function escaped(letter: u32): u32 {
  if (letter == QUOTE || letter == BACKSLASH || letter == SLASH) return letter;
  return letter == 0x6e ? 10 : letter == 0x74 ? 9 : letter == 0x72 ? 13 : letter == 0x62 ? 8 : letter == 0x66 ? 12 : 0;
}

/** `at` is just inside the opening quote. */
export function skipString(at: usize): usize {
  isElaborate = false;
  while (true) {
    const bytes = v128.load(at);
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
    const found = i8x16.bitmask(v128.or(marks, i8x16.lt_u(bytes, i8x16.splat(32))));
    if (!found) {
      at += 16;
      continue;
    }
    at += ctz(found);
    if (byteAt(at) == QUOTE) return at + 1;
    if (byteAt(at) != BACKSLASH) return fault(at);
    isElaborate = true;
    if (byteAt(at + 1) == 0x75 ? hexAt(at + 2) < 0 : !escaped(byteAt(at + 1))) return fault(at);
    at += 2;
  }
}

function skipDigits(at: usize): usize {
  if (!isDigit(byteAt(at))) return fault(at);
  while (isDigit(byteAt(at))) at++;
  return at;
}

/** Skips a number, `true`, `false` or `null`. */
export function skipScalar(at: usize): usize {
  isElaborate = false;
  if (load<u32>(at) == NULL || load<u32>(at) == TRUE) return at + 4;
  if (byteAt(at) == 0x66 && load<u32>(at, 1) == ALSE) return at + 5;
  if (byteAt(at) == MINUS) at++;
  at = byteAt(at) == ZERO ? at + 1 : skipDigits(at);
  if (at && byteAt(at) == POINT) {
    isElaborate = true;
    at = skipDigits(at + 1);
  }
  if (at && (byteAt(at) | 32) == 0x65) {
    isElaborate = true;
    at = skipDigits(at + 1 + usize(byteAt(at + 1) == PLUS || byteAt(at + 1) == MINUS));
  }
  return at;
}

/** Skips any value. */
export function skipValue(at: usize, depth: i32): usize {
  const opening = byteAt(at);
  if (opening == QUOTE) return skipString(at + 1);
  if (opening != OPEN_BRACE && opening != OPEN_BRACKET) return skipScalar(at);
  if (depth == MAX_DEPTH) return fault(at);
  const closing = opening + 2;
  at = skipSpace(at + 1);
  if (byteAt(at) == closing) return at + 1;
  while (true) {
    if (opening == OPEN_BRACE) {
      at = byteAt(at) == QUOTE ? skipString(at + 1) : fault(at);
      if (!at) return 0;
      at = skipSpace(at);
      if (byteAt(at) != COLON) return fault(at);
      at = skipSpace(at + 1);
    }
    at = skipValue(at, depth + 1);
    if (!at) return 0;
    at = skipSpace(at);
    if (byteAt(at) == closing) return at + 1;
    if (byteAt(at) != COMMA) return fault(at);
    at = skipSpace(at + 1);
  }
}

/** Copies well-formed JSON without the spaces between its tokens, and gives the copy's end. */
export function compact(at: usize, end: usize, to: usize): usize {
  while (at < end) {
    if (byteAt(at) == QUOTE) {
      const length = skipString(at + 1) - at;
      for (let i: usize = 0; i < length; i += 16) v128.store(to + i, v128.load(at + i));
      at += length;
      to += length;
    } else {
      store<u8>(to, byteAt(at));
      to += usize(byteAt(at++) > 32);
    }
  }
  return to;
}

function writeUtf8(to: usize, point: i32): usize {
  const more = i32(point >= 0x80) + i32(point >= 0x800) + i32(point >= 0x10000);
  store<u8>(to++, (more ? 0xff80 >> more : 0) | (point >> (6 * more)));
  for (let shift = 6 * (more - 1); shift >= 0; shift -= 6) store<u8>(to++, 0x80 | ((point >> shift) & 0x3f));
  return to;
}

/** Copies a well-formed string's contents without escapes, and gives the copy's end, or 0 for half a surrogate pair. */
export function unescapeString(at: usize, end: usize, to: usize): usize {
  while (at < end) {
    if (byteAt(at) != BACKSLASH) {
      store<u8>(to++, byteAt(at++));
    } else if (byteAt(at + 1) != 0x75) {
      store<u8>(to++, escaped(byteAt(at + 1)));
      at += 2;
    } else {
      let point = hexAt(at + 2);
      at += 6;
      if ((point & 0xf800) == 0xd800) {
        const low = load<u16>(at) == 0x755c ? hexAt(at + 2) : -1;
        if (point >= 0xdc00 || (low & ~0x3ff) != 0xdc00) return 0;
        point = 0x10000 + ((point & 0x3ff) << 10) + (low & 0x3ff);
        at += 6;
      }
      to = writeUtf8(to, point);
    }
  }
  return to;
}

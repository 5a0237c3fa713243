// Comparing, matching and reading UTF-8.
import { byteAt, isDigit, MINUS, ZERO } from "../input/characters";
import { isSet, lengthOf, nextCharacter, startOf } from "./lanes";

/** In a LIKE pattern these stand for % and _. UTF-8 has neither byte. */
const ANY_TEXT: u8 = 0xff;
const ANY_CHARACTER: u8 = 0xfe;

/** Negative, zero or positive, by code point. */
export function order(a: usize, aLength: usize, b: usize, bLength: usize): i32 {
  const shared = min(aLength, bLength);
  for (let at: usize = 0; at < shared; at += 16) {
    const different = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (!different) continue;
    const first = at + ctz(different);
    if (first < shared) return i32(load<u8>(a + first)) - i32(load<u8>(b + first));
  }
  return i32(aLength > bLength) - i32(aLength < bLength);
}

/** `orders` is as for integers. */
export function compareTexts(out: usize, a: usize, b: usize, count: u32, orders: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const aLength = lengthOf(a, row);
    const bLength = lengthOf(b, row);
    const unequal = (orders == 2 || orders == 5) && aLength != bLength;
    const sign = unequal ? 1 : inline.always(order(startOf(a, row), aLength, startOf(b, row), bLength));
    store<u8>(out + row, u8((orders >> (1 + i32(sign > 0) - i32(sign < 0))) & 1));
  }
}

/** Marks the rows whose text is in an ascending list. */
export function findTexts(out: usize, spans: usize, count: u32, list: usize, length: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    let sign = 1;
    for (let low: u32 = 0, high = length; low < high && sign != 0; ) {
      const middle = (low + high) >> 1;
      sign = order(startOf(spans, row), lengthOf(spans, row), startOf(list, middle), lengthOf(list, middle));
      if (sign < 0) high = middle;
      else low = middle + 1;
    }
    store<bool>(out + row, sign == 0);
  }
}

/** The first place at or after `at` where the pattern's next two bytes could match, or one at or past the end. */
function seek(at: usize, end: usize, pattern: usize, patternEnd: usize): usize {
  if (load<u8>(pattern) == ANY_CHARACTER) return at;
  const step = usize(pattern + 1 < patternEnd && load<u8>(pattern, 1) < ANY_CHARACTER);
  const first = v128.load8_splat(pattern);
  const second = v128.load8_splat(pattern + step);
  for (; at < end; at += 16) {
    const found = i8x16.bitmask(v128.and(i8x16.eq(v128.load(at), first), i8x16.eq(v128.load(at + step), second)));
    if (found) return at + ctz(found);
  }
  return at;
}

/** Taking each part between two % at its first match is always right, so only the latest part is ever tried again. */
function isLike(at: usize, end: usize, pattern: usize, patternEnd: usize): bool {
  let part: usize = 0;
  let tried: usize = 0;
  while (true) {
    const wanted = load<u8>(pattern);
    if (pattern < patternEnd && wanted == ANY_TEXT) {
      part = ++pattern;
      if (part == patternEnd) return true;
      tried = at = seek(at, end, part, patternEnd);
    } else if (at >= end) return pattern == patternEnd;
    else if (pattern < patternEnd && (wanted == ANY_CHARACTER || wanted == load<u8>(at))) {
      at = wanted == ANY_CHARACTER ? nextCharacter(at) : at + 1;
      pattern++;
    } else if (part) {
      pattern = part;
      tried = at = seek(nextCharacter(tried), end, part, patternEnd);
    } else return false;
  }
}

/** The pattern has no two % in a row. */
export function matchLike(out: usize, spans: usize, skip: usize, count: u32, pattern: usize, length: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = startOf(spans, row);
    const end = start + lengthOf(spans, row);
    store<bool>(out + row, !isSet(skip, row) && inline.always(isLike(start, end, pattern, pattern + length)));
  }
}

/** Changes the case of ASCII letters in place, from that of the letter `a`. Returns whether all bytes were ASCII. */
export function changeAsciiCase(bytes: usize, length: u32, a: u8): bool {
  let others: u32 = 0;
  for (let at: u32 = 0; at < length; at += 16) {
    const block = v128.load(bytes + at);
    const letters = i8x16.lt_u(i8x16.sub(block, i8x16.splat(a)), i8x16.splat(26));
    v128.store(bytes + at, v128.xor(block, v128.and(letters, i8x16.splat(32))));
    others |= i8x16.bitmask(block) & ((1 << min<u32>(16, length - at)) - 1);
  }
  return others == 0;
}

/** Any 18 digits fit 64 bits. */
const MAX_DIGITS: usize = 18;

/** Returns whether every text was plain digits, perhaps after a minus. */
export function readDigits(out: usize, spans: usize, skip: usize, count: u32): bool {
  for (let row: u32 = 0; row < count; row++) {
    let value: i64 = 0;
    if (!isSet(skip, row)) {
      let at = startOf(spans, row);
      const end = at + lengthOf(spans, row);
      const isNegative = at < end && byteAt(at) == MINUS;
      at += usize(isNegative);
      if (at == end || end - at > MAX_DIGITS) return false;
      for (; at < end; at++) {
        if (!isDigit(byteAt(at))) return false;
        value = 10 * value + i64(byteAt(at) - ZERO);
      }
      if (isNegative) value = -value;
    }
    store<i64>(out + (row << 3), value);
  }
  return true;
}

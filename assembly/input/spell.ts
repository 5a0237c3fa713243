// Writes typed values as the text that a clean CSV file would hold, so that every format gives the same columns.
// Each function writes at an address, at most `MAX_SPELLING` bytes, and gives the address after the text.
import { dtoa_buffered } from "util/number";
import { civilFromDays, floorDivide, SECONDS_PER_DAY } from "./calendar";
import { COLON, MINUS, PLUS, POINT, SPACE, ZERO } from "./characters";
import { powerOfTen } from "./numbers";

export const MAX_SPELLING: usize = 96;
const MAX_DAYS: i64 = 1 << 29;
const WIDE_TEXT = memory.data(64, 8);
const LIMBS = memory.data(32, 8);

export function spellByte(at: usize, byte: u32): usize {
  store<u8>(at, byte);
  return at + 1;
}

export function spellWord(at: usize, word: string): usize {
  for (let i = 0; i < word.length; i++) store<u8>(at++, word.charCodeAt(i));
  return at;
}

/** Pads with zeros to `width` digits. */
function spellDigits(at: usize, value: u64, width: i32): usize {
  let length = 1;
  for (let limit: u64 = 10; length < 20 && value >= limit; limit *= 10) length++;
  const end = at + max(length, width);
  for (let to = end; to > at; value /= 10) store<u8>(--to, ZERO + u32(value % 10));
  return end;
}

/** Puts a point before the last `scale` digits. */
function insertPoint(end: usize, scale: i32): usize {
  if (scale <= 0) return end;
  for (let at = end; at > end - scale; at--) store<u8>(at, load<u8>(at - 1));
  store<u8>(end - scale, POINT);
  return end + 1;
}

export function spellDecimal(at: usize, negative: bool, digits: u64, scale: i32): usize {
  if (negative && digits) at = spellByte(at, MINUS);
  return insertPoint(spellDigits(at, digits, scale + 1), scale);
}

/** Spells a decimal of `width` bytes, 16 or 32, in two's complement with the least byte first. */
export function spellWideDecimal(at: usize, data: usize, width: usize, scale: i32): usize {
  const low = load<i64>(data);
  if (width == 16 && load<i64>(data, 8) == low >> 63) return spellDecimal(at, low < 0, u64(abs(low)), scale);
  const negative = load<i8>(data + width - 1) < 0;
  let carry = u64(negative);
  for (let i: usize = 0; i < width; i += 4) {
    carry += u64(load<u32>(data + i) ^ -u32(negative));
    store<u32>(LIMBS + i, u32(carry));
    carry >>= 32;
  }
  if (negative) at = spellByte(at, MINUS);
  // The digits come last first, so they are written back from the end of the room and then moved.
  const end = at + MAX_SPELLING - 2;
  let start = end;
  for (let left: u32 = 1; left || end - start <= usize(scale); ) {
    let remainder: u64 = 0;
    left = 0;
    for (let i = width; i > 0; i -= 4) {
      remainder = (remainder << 32) | u64(load<u32>(LIMBS + i - 4));
      store<u32>(LIMBS + i - 4, u32(remainder / 10));
      left |= u32(remainder / 10);
      remainder %= 10;
    }
    store<u8>(--start, ZERO + u32(remainder));
  }
  memory.copy(at, start, end - start);
  return insertPoint(at + (end - start), scale);
}

/** The size from which a float no longer holds every whole number. */
export function inexactFrom(isSingle: bool): f64 {
  return isSingle ? 16777216 : 9007199254740992;
}

/** The fewest digits that read back as the value. A whole number has no point, unless it is too large to be exact. */
export function spellFloat(at: usize, value: f64, isSingle: bool): usize {
  const size = abs(value);
  const isExact = size < inexactFrom(isSingle);
  if (isExact && floor(size) == size) return spellDecimal(at, value < 0, u64(size), 0);
  for (let scale = 1; isExact && scale <= 6 && size * powerOfTen(scale) < 1e15; scale++) {
    const digits = nearest(size * powerOfTen(scale));
    const back = digits / powerOfTen(scale);
    if (isSingle ? f32(back) == f32(size) : back == size) return spellDecimal(at, value < 0, u64(digits), scale);
  }
  const length = isSingle ? dtoa_buffered(WIDE_TEXT, f32(value)) : dtoa_buffered(WIDE_TEXT, value);
  for (let i: u32 = 0; i < length; i++) store<u8>(at++, load<u16>(WIDE_TEXT + (i << 1)));
  return at;
}

function spellPair(at: usize, before: u32, value: u32): usize {
  store<u32>(at, before | ((ZERO + value / 10) << 8) | ((ZERO + (value % 10)) << 16));
  return at + 3;
}

export function spellDate(at: usize, days: i64): usize {
  // A day this far off is refused when it is read back.
  const civil = civilFromDays(i32(max<i64>(-MAX_DAYS, min<i64>(days, MAX_DAYS))));
  const year = civil >> 9;
  if (u32(year) > 9999) at = spellByte(at, year < 0 ? MINUS : PLUS);
  at = spellDigits(at, u64(abs(year)), 4);
  return spellPair(spellPair(at, MINUS, u32(civil >> 5) & 15), MINUS, u32(civil) & 31);
}

/** `ticks` counts seconds since 1970 with `scale` decimal places. */
export function spellTimestamp(at: usize, ticks: i64, scale: i32): usize {
  const perSecond = i64(powerOfTen(scale));
  const seconds = floorDivide<i64>(ticks, perSecond);
  const days = inline.always(floorDivide<i64>(seconds, SECONDS_PER_DAY));
  const clock = u32(seconds - days * SECONDS_PER_DAY);
  at = spellPair(spellDate(at, days), SPACE, clock / 3600);
  at = spellPair(spellPair(at, COLON, (clock / 60) % 60), COLON, clock % 60);
  const fraction = ticks - seconds * perSecond;
  if (!fraction) return at;
  at = spellDigits(spellByte(at, POINT), u64(fraction), scale);
  while (load<u8>(at - 1) == u8(ZERO)) at--;
  return at;
}

// A page of 64-bit numbers: each is `least + offset * factor`, and the offsets' halves are streams. Beside the numbers is
// a byte for each, which is 0 where it is NULL. A NULL's number is 0.
import { decodeStream, encodeStream } from "./stream";

export const NUMBERS_HEADER: usize = 18;
/** In place of a count of decimal places: the numbers are stored bit for bit. */
export const AS_BITS: u32 = 255;
const MOST_PLACES: u32 = 12;
/** Whole numbers up to this are exact as doubles. */
const MOST_EXACT: f64 = 9007199254740992.0;

export function powerOfTen(places: u32): f64 {
  let power: f64 = 1;
  for (let i: u32 = 0; i < places; i++) power *= 10;
  return power;
}

/** Writes doubles as the digits of decimals, if few places give every bit back, and gives how many places. */
function toDigits(doubles: usize, count: u32, out: usize): u32 {
  for (let places: u32 = 0; places <= MOST_PLACES; places++) {
    const power = powerOfTen(places);
    let at: usize = 0;
    for (; at < count << 3; at += 8) {
      const scaled = nearest(load<f64>(doubles + at) * power);
      if (!(abs(scaled) <= MOST_EXACT)) return AS_BITS;
      if (reinterpret<i64>(f64(i64(scaled)) / power) != load<i64>(doubles + at)) break;
      store<i64>(out + at, i64(scaled));
    }
    if (at == count << 3) return places;
  }
  return AS_BITS;
}

export function greatestCommonDivisor(a: u64, b: u64): u64 {
  while (b) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/** The number that multiplies the odd part of `factor` to 1, modulo 2^64. Each of Newton's steps doubles the right bits. */
export function inverseOf(factor: u64): u64 {
  const odd = factor >> ctz(factor);
  let inverse = odd;
  for (let i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
  return inverse;
}

/** The greatest common divisor of the offsets from `least`. Multiplying by the inverse tests one with no division. */
function commonFactor(numbers: usize, present: usize, count: u32, least: i64, span: u64): u64 {
  let factor = max<u64>(span, 1);
  let inverse = inverseOf(factor);
  let mostQuotient = u64.MAX_VALUE / factor;
  for (let i: u32 = 0; i < count && factor > 1; i++) {
    const offset = u64(load<i64>(numbers + (i << 3)) - least) & -u64(load<u8>(present + i));
    if (rotr(offset * inverse, ctz(factor)) <= mostQuotient) continue;
    factor = greatestCommonDivisor(factor, offset);
    inverse = inverseOf(factor);
    mostQuotient = u64.MAX_VALUE / factor;
  }
  return factor;
}

/** Writes the least and the greatest of the numbers that are present, or zeros if none is. */
export function numberBounds(numbers: usize, present: usize, count: u32, bounds: usize): void {
  let least = i64.MAX_VALUE;
  let greatest = i64.MIN_VALUE;
  for (let i: u32 = 0; i < count; i++) {
    const number = load<i64>(numbers + (i << 3));
    const isPresent = load<bool>(present + i);
    least = min(least, select<i64>(number, i64.MAX_VALUE, isPresent));
    greatest = max(greatest, select<i64>(number, i64.MIN_VALUE, isPresent));
  }
  store<i64>(bounds, least > greatest ? 0 : least);
  store<i64>(bounds, least > greatest ? 0 : greatest, 8);
}

/**
 * Encodes a page, and gives its end. `bounds` gets the least and greatest number, which for doubles mean nothing.
 * `scratch` has 16 bytes for each number.
 */
export function encodeNumberPage(
  numbers: usize,
  present: usize,
  count: u32,
  doubles: bool,
  scratch: usize,
  bounds: usize,
  out: usize,
): usize {
  const lows = scratch + (count << 3);
  const highs = lows + (count << 2);
  const places = doubles ? toDigits(numbers, count, scratch) : AS_BITS;
  if (places != AS_BITS) numbers = scratch;
  numberBounds(numbers, present, count, bounds);
  const least = load<i64>(bounds);
  const span = u64(load<i64>(bounds, 8) - least);
  const factor = commonFactor(numbers, present, count, least, span);
  const inverse = inverseOf(factor);
  for (let i: u32 = 0; i < count; i++) {
    const offset = u64(load<i64>(numbers + (i << 3)) - least) & -u64(load<u8>(present + i));
    const quotient = (offset >> ctz(factor)) * inverse;
    store<u32>(lows + (i << 2), u32(quotient));
    store<u32>(highs + (i << 2), u32(quotient >> 32));
  }
  const isWide = (span / factor) >> 32 != 0;
  store<i64>(out, least);
  store<u64>(out, factor, 8);
  store<u8>(out, places, 16);
  store<u8>(out, u8(isWide), 17);
  const end = encodeStream(lows, count, out + NUMBERS_HEADER);
  return isWide ? encodeStream(highs, count, end) : end;
}

/** Decodes a page, and gives its end. Without `present`, a NULL's is any number. `scratch` has 8 bytes for each number, and 128 more. */
export function decodeNumberPage(page: usize, present: usize, count: u32, scratch: usize, out: usize): usize {
  const least = load<i64>(page);
  const factor = load<u64>(page, 8);
  const places = u32(load<u8>(page, 16));
  const isWide = load<bool>(page, 17);
  const highs = scratch + (count << 2) + 64;
  let end = decodeStream(page + NUMBERS_HEADER, count, scratch);
  if (isWide) end = decodeStream(end, count, highs);
  if (isWide || factor >> 32) {
    for (let i: u32 = 0; i < count; i++) {
      const high = isWide ? u64(load<u32>(highs + (i << 2))) << 32 : 0;
      store<i64>(out + (i << 3), least + i64((high | u64(load<u32>(scratch + (i << 2)))) * factor));
    }
  } else {
    const leasts = i64x2.splat(least);
    const factors = i32x4.splat(u32(factor));
    for (let i: u32 = 0; i < count; i += 4) {
      const four = v128.load(scratch + (i << 2));
      v128.store(out + (i << 3), i64x2.add(leasts, i64x2.extmul_low_i32x4_u(four, factors)));
      v128.store(out + (i << 3), i64x2.add(leasts, i64x2.extmul_high_i32x4_u(four, factors)), 16);
    }
  }
  if (places != AS_BITS) {
    const power = powerOfTen(places);
    for (let at = out; at < out + (count << 3); at += 8) store<f64>(at, f64(load<i64>(at)) / power);
  }
  for (let i: u32 = 0; present && i < count; i++) {
    store<i64>(out + (i << 3), load<i64>(out + (i << 3)) & -i64(load<u8>(present + i)));
  }
  return end;
}

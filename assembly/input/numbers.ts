// Reads a number as people write it: with either decimal mark, thousands marks or an exponent.
import { APOSTROPHE, byteAt, COMMA, isDigit, isWord, MINUS, PLUS, POINT, SPACE, ZERO } from "./characters";
import { Trait } from "./traits";

/** As many as a u64 always holds. */
const MAX_DIGITS: i32 = 19;
/** As many as tell any two doubles apart. */
const DOUBLE_DIGITS: i32 = 17;
const MAX_EXACT_DOUBLE: u64 = 1 << 53;
/** The largest power of ten that a double holds exactly. */
const MAX_EXACT_POWER: i32 = 22;
const POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);

export function powerOfTen(exponent: i32): f64 {
  return load<f64>(POWERS + (usize(exponent) << 3));
}

/** The length of the thousands mark at an address, or 0. */
function groupMarkLength(at: usize, decimalMark: u32): usize {
  const byte = byteAt(at);
  if (byte == POINT + COMMA - decimalMark || byte == SPACE || byte == APOSTROPHE) return 1;
  // No-break space; narrow no-break space and typographic apostrophe.
  if (load<u16>(at) == 0xa0c2) return 2;
  const three = load<u32>(at) & 0xffffff;
  return three == 0xaf80e2 || three == 0x9980e2 ? 3 : 0;
}

/** The upper 26 bits of a double's 53, by Veltkamp's method. Products of such halves are exact. */
function upperHalf(value: f64): f64 {
  const scaled = value * 134217729;
  return scaled - (scaled - value);
}

/** Corrects `digits / power` by its remainder, which Dekker's product gives. NaN if it is too near a tie to tell. */
function refineQuotient(quotient: f64, digits: u64, power: f64): f64 {
  const a = upperHalf(quotient);
  const b = upperHalf(power);
  const product = quotient * power;
  const error = a * b - product + a * (power - b) + (quotient - a) * b + (quotient - a) * (power - b);
  const correction = (f64(i64(digits - u64(product))) - (product - floor(product)) - error) / power;
  const rounded = quotient + correction * 0.999999;
  return rounded == quotient + correction * 1.000001 ? rounded : f64.NaN;
}

/** The last number read: `digits` divided by ten to the `scale`, with no zero at the end of its fraction. A `Long` one has only its scale. */
@unmanaged
export class Numeral {
  digits: u64;
  scale: i32;
  /** The scale with the zeros that were written. */
  writtenScale: i32;
  integerDigits: i32;
  negative: bool;
  traits: u32;
  private significant: i32;
  /** How many digits found no room, and how many of those come before the zeros at their end. */
  private dropped: i32;
  private lost: i32;

  /** Reads trimmed text, and gives its traits. */
  read(at: usize, end: usize, decimalMark: u32): u32 {
    const traits = inline.always(this.readSigned(at, end, decimalMark));
    return traits & Trait.Misfit ? this.readNegative(at, end, decimalMark) : traits;
  }

  /** Reads the other ways to write -3.00: with a typographic minus, in brackets, or with the minus last. */
  private readNegative(at: usize, end: usize, decimalMark: u32): u32 {
    const isTypographic = (load<u32>(at) & 0xffffff) == 0x9288e2;
    const isBracketed = byteAt(at) == 0x28 && byteAt(end - 1) == 0x29;
    if (!isTypographic && !isBracketed && byteAt(end - 1) != MINUS) return Trait.Misfit;
    at += isTypographic ? 3 : usize(isBracketed);
    end -= usize(!isTypographic);
    if (at >= end || !isDigit(byteAt(at))) return Trait.Misfit;
    const traits = this.readSigned(at, end, decimalMark);
    this.negative = true;
    // (555) may as well be a code.
    return isTypographic || traits & Trait.Marked ? traits : traits | Trait.Loose;
  }

  private readSigned(at: usize, end: usize, decimalMark: u32): u32 {
    this.digits = 0;
    this.scale = this.writtenScale = this.integerDigits = this.significant = this.dropped = this.lost = 0;
    this.negative = byteAt(at) == MINUS;
    this.traits = byteAt(at) == PLUS ? Trait.Loose : 0;
    if (this.negative || this.traits) at++;
    const start = at;
    at = this.readInteger(at, end, decimalMark);
    if (!at) return Trait.Misfit;
    if (at - start > 1 && byteAt(start) == ZERO) this.traits |= Trait.Loose;
    const integerEnd = at;
    if (at < end && byteAt(at) == decimalMark) {
      this.traits |= Trait.Marked;
      at = this.readDigits(at + 1, end);
      this.scale += i32(at - integerEnd - 1);
      this.writtenScale = i32(at - integerEnd - 1);
    }
    if (integerEnd == start && this.writtenScale == 0) return this.readWord(start, end);
    if (at < end && !this.readExponent(at, end)) return Trait.Misfit;
    if (this.digits) this.integerDigits = max(this.significant - this.scale, 0);
    else this.scale = 0;
    if (this.significant > DOUBLE_DIGITS) {
      if (this.lost || !(this.traits & Trait.Exponent)) this.traits |= Trait.Precise;
      if (this.significant == MAX_DIGITS) this.traits |= Trait.ManyDigits;
      this.scale += this.lost;
      if (this.lost) return this.traits;
    }
    for (; this.scale > 0 && this.digits % 10 == 0; this.scale--) this.digits /= 10;
    return this.traits;
  }

  /** Whether the number is exact as a 64-bit count of units of ten to the minus `scale`. */
  fits(scale: i32): bool {
    if (this.traits & (Trait.Long | Trait.NotFinite) || this.scale > scale) return false;
    return this.integerDigits + scale <= MAX_DIGITS && this.units(scale) <= u64(i64.MAX_VALUE) + u64(this.negative);
  }

  /** That count, without its sign. */
  units(scale: i32): u64 {
    return this.digits * u64(powerOfTen(scale - this.scale));
  }

  /** The nearest double, or NaN for a number that takes longer arithmetic to round. */
  toDouble(): f64 {
    if (this.traits & Trait.NotFinite) return this.digits ? (this.negative ? -1 : 1) * f64.POSITIVE_INFINITY : f64.NaN;
    if (this.traits & Trait.Long || abs(this.scale) > MAX_EXACT_POWER) return f64.NaN;
    const power = powerOfTen(abs(this.scale));
    // One operation on exact operands rounds correctly.
    let size = this.scale < 0 ? f64(this.digits) * power : f64(this.digits) / power;
    if (this.digits > MAX_EXACT_DOUBLE) size = this.scale < 0 ? f64.NaN : refineQuotient(size, this.digits, power);
    return this.negative && size != 0 ? -size : size;
  }

  /** Appends digits, and gives the address after them. Those that find no room lower the scale. */
  private readDigits(at: usize, end: usize): usize {
    let digits = this.digits;
    let significant = this.significant;
    for (; at < end && isDigit(byteAt(at)); at++) {
      if (significant < MAX_DIGITS) {
        digits = digits * 10 + u64(byteAt(at) - ZERO);
        significant += i32(digits != 0);
      } else {
        this.scale--;
        this.dropped++;
        if (byteAt(at) == ZERO) continue;
        this.traits |= Trait.Long;
        this.lost = this.dropped;
      }
    }
    this.digits = digits;
    this.significant = significant;
    return at;
  }

  /** Gives the address after the whole part, or 0 if thousands marks are out of place. */
  private readInteger(start: usize, end: usize, decimalMark: u32): usize {
    let at = start;
    let mark: u32 = 0;
    while (true) {
      const group = at;
      at = this.readDigits(at, end);
      if (mark && at - group != 3) return 0;
      const length = at < end ? groupMarkLength(at, decimalMark) : 0;
      if (!length) return at;
      if (mark ? byteAt(at) != mark : at == start || at - start > 3 || byteAt(start) == ZERO) return 0;
      mark = byteAt(at);
      // With plain spaces it may as well be a telephone number.
      this.traits |= mark == SPACE ? Trait.Loose : mark == POINT || mark == COMMA ? Trait.Grouped : 0;
      at += length;
    }
  }

  private readExponent(at: usize, end: usize): bool {
    if ((byteAt(at++) | 32) != 0x65) return false;
    const sign = byteAt(at);
    if (sign == MINUS || sign == PLUS) at++;
    // 12e45 may as well be a hexadecimal code.
    else if (!(this.traits & Trait.Marked)) this.traits |= Trait.Loose;
    if (at >= end || end - at > 4) return false;
    let exponent = 0;
    for (; at < end; at++) {
      if (!isDigit(byteAt(at))) return false;
      exponent = exponent * 10 + i32(byteAt(at) - ZERO);
    }
    this.scale += sign == MINUS ? exponent : -exponent;
    this.writtenScale = 0;
    this.traits |= Trait.Exponent;
    return true;
  }

  private readWord(at: usize, end: usize): u32 {
    this.digits = u64(isWord(at, end, "inf") || isWord(at, end, "infinity"));
    this.traits = this.digits || isWord(at, end, "nan") ? Trait.NotFinite : Trait.Misfit;
    return this.traits;
  }
}

export const numeral = changetype<Numeral>(memory.data(offsetof<Numeral>(), 8));

// Reads a date or a timestamp in the usual spellings.
import { daysFromCivil, SECONDS_PER_DAY } from "./calendar";
import { BACKSLASH, byteAt, COLON, COMMA, isDigit, MINUS, PLUS, POINT, SPACE, ZERO } from "./characters";
import { IDEOGRAPH, LONGEST_ABBREVIATION, TimeText } from "./time-text";
import { Trait } from "./traits";

/** How to read 03/04/26. */
export enum DateOrder {
  DayFirst,
  MonthFirst,
  YearFirst,
}

const MICROS_PER_SECOND: i64 = 1000000;
/** Microseconds since 1970 pass 64 bits soon after this year. */
const MAX_YEAR: i64 = 294000;
/** As in POSIX, two-digit years from this one are in the 1900s. */
const PIVOT_YEAR: i64 = 69;
const MONTHS =
  "january  february march    april    may      june     july     august   septemberoctober  november december ";
const WEEKDAYS = "monday   tuesday  wednesdaythursday friday   saturday sunday   ";
const SERIAL_OF_1970: i64 = 25569;
/** From 1982 to 2091. Smaller numbers may as well count days since 1970. */
const FIRST_SERIAL: i64 = 30000;
const LAST_SERIAL: i64 = 69999;
const SERIAL_UNIT: u32 = 1000000000;
/** Of the milliseconds up to the year 9999. */
const DOT_NET_DIGITS = 15;
const ISO_LENGTH: usize = 19;
/** A bit for each digit among the first 16 bytes of such a timestamp. */
const ISO_DIGITS = 0b1101101101101111;
/** Kibana puts it between a date and its time. */
const AT_SIGN: u32 = 0x40;
const UTC_MARK: u32 = 0x5a;

/** The last time read. */
@unmanaged
export class Moment extends TimeText {
  /** Since 1970: in UTC if it is `Zoned`, else on its own clock. */
  micros: i64;
  private traits: u32;
  /** The last date that `readIso` met, as it is written, and its start. Most times share it with the one before. */
  private lastMonth: u64;
  private lastDay: u16;
  private lastMidnight: i64;

  /** Reads trimmed text, and gives its traits. */
  read(at: usize, end: usize, order: DateOrder, takesSerials: bool): u32 {
    this.at = at;
    this.end = end;
    this.traits = 0;
    if (end - at >= ISO_LENGTH && inline.always(this.readIso()) && this.at == end) return this.traits;
    this.at = at;
    this.traits = 0;
    if (this.name(WEEKDAYS)) this.separator();
    const expanded = this.accept(PLUS);
    const first = this.part();
    let isRead: bool;
    if (this.width >= 8) isRead = this.readDigits(first);
    else if (this.width == 5 && !expanded) isRead = takesSerials && this.readSerial(first);
    else if (this.at == at) isRead = this.readDotNet();
    else isRead = this.readDate(first, expanded, order) && this.readClock();
    return isRead && this.at == this.end ? this.traits : Trait.Misfit | (this.traits & Trait.NamedZone);
  }

  /** Reads a number or a month's name. */
  private part(): i64 {
    const value = this.number();
    return this.width ? value : this.name(MONTHS);
  }

  /** A shortcut for 2026-01-31 14:30:00, the one spelling that comes by the million. */
  private readIso(): bool {
    const at = this.at;
    const digits = i8x16.bitmask(i8x16.lt_u(i8x16.sub(v128.load(at), i8x16.splat(i8(ZERO))), i8x16.splat(10)));
    const isDate = byteAt(at + 4) == MINUS && byteAt(at + 7) == MINUS;
    const isClock = byteAt(at + 13) == COLON && byteAt(at + 16) == COLON;
    if (digits != ISO_DIGITS || !isDate || !isClock || (byteAt(at + 10) != SPACE && byteAt(at + 10) != 0x54))
      return false;
    if (!isDigit(byteAt(at + 17)) || !isDigit(byteAt(at + 18))) return false;
    this.at += ISO_LENGTH;
    if (load<u64>(at) != this.lastMonth || load<u16>(at, 8) != this.lastDay) {
      if (!this.setDay(pairAt(at) * 100 + pairAt(at + 2), pairAt(at + 5), pairAt(at + 8))) return false;
      this.lastMonth = load<u64>(at);
      this.lastDay = load<u16>(at, 8);
      this.lastMidnight = this.micros;
    }
    this.micros = this.lastMidnight;
    if (!inline.always(this.addClock(pairAt(at + 11), pairAt(at + 14), pairAt(at + 17)))) return false;
    if (this.at + 1 != this.end || byteAt(this.at) != UTC_MARK) return this.readOffset();
    this.at++;
    this.traits |= Trait.Zoned;
    return true;
  }

  private readDate(a: i64, expanded: bool, order: DateOrder): bool {
    const aWidth = this.width;
    const separator = this.separator();
    if (!separator) return false;
    const b = this.part();
    const bWidth = this.width;
    const second = this.separator();
    let c = this.number();
    if (!aWidth && this.width <= 2 && this.next == COLON) c = this.yearAtEnd();
    const cWidth = this.width;
    if (!second || bWidth > 2) return false;
    if (separator == IDEOGRAPH && !this.acceptIdeograph()) return false;
    if (aWidth && bWidth && (second != separator || separator == SPACE || separator == COMMA)) return false;
    if (expanded || aWidth == 4) return aWidth >= 4 && cWidth <= 2 && this.setDay(a, b, c);
    if (aWidth > 2 || (cWidth != 2 && cWidth != 4)) return false;
    const year = cWidth == 2 ? fullYear(c) : c;
    if (!aWidth) return bWidth != 0 && this.setDay(year, a, b);
    const isYearFirst = order == DateOrder.YearFirst && cWidth == 2;
    if (!bWidth) return isYearFirst ? this.setDay(fullYear(a), b, c) : this.setDay(year, b, a);
    // 1.2.10 may as well be a version.
    this.traits |= Trait.Ordered | (separator != POINT ? Trait.Undotted : cWidth == 2 ? Trait.Loose : 0);
    if (order == DateOrder.YearFirst) return isYearFirst && aWidth == 2 && this.setDay(fullYear(a), b, c);
    return order == DateOrder.DayFirst ? this.setDay(year, b, a) : this.setDay(year, a, b);
  }

  /** Takes the year off the end of `Thu Jan 01 12:00:00 UTC 2026`, and steps back to the time of day. */
  private yearAtEnd(): i64 {
    const clock = this.at - this.width - 1;
    this.at = this.end - 5;
    const year = this.at > clock && this.accept(SPACE) ? this.number() : -1;
    const isYear = this.width == 4 && this.at == this.end;
    this.at = clock;
    this.end -= 5;
    return isYear ? year : -1;
  }

  /** Reads a spreadsheet's count of days, whose fraction is the time of day to the second. */
  private readSerial(days: i64): bool {
    const seconds = (this.fraction(SERIAL_UNIT) * SECONDS_PER_DAY + SERIAL_UNIT / 2) / SERIAL_UNIT;
    if (seconds) this.traits |= Trait.Clock;
    this.micros = ((days - SERIAL_OF_1970) * SECONDS_PER_DAY + seconds) * MICROS_PER_SECOND;
    return days >= FIRST_SERIAL && days <= LAST_SERIAL;
  }

  /** Reads /Date(1767225600000+0100)/, whose milliseconds are in UTC whatever the offset. Its slashes may be escaped. */
  private readDotNet(): bool {
    this.accept(BACKSLASH);
    if (!this.acceptWord("/date(")) return false;
    const sign: i64 = this.accept(MINUS) ? -1 : 1;
    const millis = this.number();
    if (millis < 0 || this.width > DOT_NET_DIGITS) return false;
    if ((this.accept(PLUS) || this.accept(MINUS)) && (this.number() < 0 || this.width != 4)) return false;
    this.micros = sign * millis * 1000;
    this.traits |= Trait.Clock | Trait.Zoned;
    return this.acceptWord(")/") || this.acceptWord(")\\/");
  }

  private setDay(year: i64, month: i64, day: i64): bool {
    if (year < 0 || year > MAX_YEAR || month < 1 || month > 12 || day < 1 || day > 31) return false;
    const days = daysFromCivil(i32(year), i32(month), i32(day));
    this.micros = i64(days) * SECONDS_PER_DAY * MICROS_PER_SECOND;
    return day <= 28 || days < daysFromCivil(i32(year), i32(month) + 1, 1);
  }

  private addClock(hour: i64, minute: i64, second: i64): bool {
    this.traits |= Trait.Clock;
    this.micros += ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + this.fraction(u32(MICROS_PER_SECOND));
    return u64(hour) < 24 && u64(minute) < 60 && u64(second) < 60;
  }

  private addCompactClock(digits: i64): bool {
    return this.addClock(digits / 10000, (digits / 100) % 100, digits % 100);
  }

  private readClock(): bool {
    if (this.at == this.end) return true;
    this.accept(COMMA);
    if (!this.accept(SPACE) && !this.acceptWord("t") && !this.accept(COLON)) return false;
    while (this.accept(SPACE));
    if (!this.acceptWord("at ") && this.accept(AT_SIGN)) this.accept(SPACE);
    const hour = this.number();
    // Oracle writes 12.00.00. With no seconds, that may as well be an amount.
    const mark = this.next == POINT ? POINT : COLON;
    if (this.width > 2 || !this.accept(mark)) return false;
    const minute = this.number();
    const second = this.width == 2 && this.accept(mark) ? this.number() : mark == COLON ? 0 : -1;
    if (this.width != 2 || !this.addClock(hour, minute, second)) return false;
    if (this.at == this.end) return true;
    // Browsers put a narrow no-break space before AM and PM.
    if (this.end - this.at > 3 && (load<u32>(this.at) & 0xffffff) == 0xaf80e2) this.at += 3;
    this.accept(SPACE);
    const isAfternoon = this.acceptWord("pm");
    if (isAfternoon || this.acceptWord("am")) {
      if (hour > 12) return false;
      this.micros += (i64(isAfternoon) - i64(hour == 12)) * 12 * 3600 * MICROS_PER_SECOND;
      this.accept(SPACE);
    }
    return this.readOffset();
  }

  /** Whether the rest is a name such as Europe/Paris. */
  private isRegion(): bool {
    let hasSlash = false;
    for (let at = this.at; at < this.end; at++) {
      if (load<u8>(at) == SPACE) return false;
      hasSlash = hasSlash || load<u8>(at) == 0x2f;
    }
    return hasSlash;
  }

  private readOffset(): bool {
    if (this.at == this.end) return true;
    this.traits |= Trait.Zoned;
    if (this.accept(UTC_MARK) || this.accept(0x7a)) return this.skipZoneName();
    if ((this.acceptWord("utc") || this.acceptWord("gmt")) && this.at == this.end) return true;
    const isWest = this.accept(MINUS);
    if (!isWest && !this.accept(PLUS)) {
      if (this.next - 65 < 26 && (this.end - this.at <= LONGEST_ABBREVIATION || this.isRegion()))
        this.traits |= Trait.NamedZone;
      return false;
    }
    let hours = this.number();
    let minutes: i64 = 0;
    if (this.width == 4) {
      minutes = hours % 100;
      hours /= 100;
    } else if (this.accept(COLON)) {
      minutes = this.number();
    }
    this.micros += (isWest ? 60 : -60) * (hours * 60 + minutes) * MICROS_PER_SECOND;
    return u64(hours) < 24 && u64(minutes) < 60 && this.skipZoneName();
  }

  /** Reads 20260131, with or without a time of day, or an epoch, whose unit follows from its count of digits. */
  private readDigits(value: i64): bool {
    this.traits |= Trait.Loose;
    const width = this.width;
    if (value < 0) return false;
    if (width == 8) {
      if (!this.setCompactDay(value)) return false;
      if (!this.acceptWord("t")) return this.readClock();
      const clock = this.number();
      return this.width == 6 && this.addCompactClock(clock) && this.readOffset();
    }
    if (width == 14) return this.setCompactDay(value / 1000000) && this.addCompactClock(value % 1000000);
    if (width == 12 && this.setCompactDay(value / 10000)) return this.addCompactClock((value % 10000) * 100);
    if (width == 11 || width == 17) return false;
    this.traits |= Trait.Clock | Trait.Zoned;
    const unit: i64 = width < 11 ? MICROS_PER_SECOND : width < 14 ? 1000 : 1;
    this.micros = (width < 17 ? value * unit : value / 1000) + this.fraction(u32(unit));
    return true;
  }

  private setCompactDay(digits: i64): bool {
    return digits >= 19000000 && digits < 22000000 && this.setDay(digits / 10000, (digits / 100) % 100, digits % 100);
  }
}

function pairAt(at: usize): i64 {
  return i64(byteAt(at) * 10 + byteAt(at + 1) - ZERO * 11);
}

function fullYear(year: i64): i64 {
  return year + (year < PIVOT_YEAR ? 2000 : 1900);
}

export const moment = changetype<Moment>(memory.data(offsetof<Moment>(), 8));

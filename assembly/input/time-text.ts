// Reads the numbers, names and marks of which times are made.
import { byteAt, COMMA, isDigit, MINUS, PLUS, POINT, SLASH, SPACE, startsWith, ZERO } from "./characters";

/** A separator that stands for 年, 月 or 日. */
export const IDEOGRAPH: u32 = 1;
export const LONGEST_ABBREVIATION: usize = 5;
const NAME_WIDTH = 9;

/** A place in the text of one time. */
@unmanaged
export class TimeText {
  protected at: usize;
  protected end: usize;
  /** The count of digits of the last number, or 0 after a month's name. */
  protected width: i32;

  @inline
  protected get next(): u32 {
    return this.at < this.end ? byteAt(this.at) : 0;
  }

  @inline
  protected accept(byte: u32): bool {
    const found = this.next == byte;
    this.at += usize(found);
    return found;
  }

  protected acceptWord(word: string): bool {
    const found = startsWith(this.at, this.end, word);
    if (found) this.at += word.length;
    return found;
  }

  /** Gives -1 if there is no digit, or too many. */
  protected number(): i64 {
    const start = this.at;
    const end = this.end;
    let at = start;
    let value: i64 = 0;
    for (; at < end && isDigit(byteAt(at)); at++) value = value * 10 + i64(byteAt(at) - ZERO);
    this.at = at;
    this.width = i32(at - start);
    return at == start || at - start > 19 ? -1 : value;
  }

  /** Reads three or more letters that start one of the names, and gives its number from 1, or 0. */
  protected name(names: string): i64 {
    let length = 0;
    while (this.at + length < this.end && (byteAt(this.at + length) | 32) - 97 < 26) length++;
    if (length < 3 || length > NAME_WIDTH) return 0;
    for (let start = 0; start < names.length; start += NAME_WIDTH) {
      let same = 0;
      while (same < length && (byteAt(this.at + same) | 32) == u32(names.charCodeAt(start + same))) same++;
      if (same < length) continue;
      this.at += length;
      return start / NAME_WIDTH + 1;
    }
    return 0;
  }

  /** Reads what parts a date, and gives its first byte, or 0. */
  protected separator(): u32 {
    const byte = this.next;
    if (byte == MINUS || byte == SLASH) return byteAt(this.at++);
    if (this.acceptIdeograph()) return IDEOGRAPH;
    const isOrdinal = this.acceptWord("st") || this.acceptWord("nd") || this.acceptWord("rd") || this.acceptWord("th");
    const start = this.at;
    if (!this.accept(POINT)) this.accept(COMMA);
    while (this.accept(SPACE));
    return this.at == start ? 0 : isOrdinal ? SPACE : byte;
  }

  protected acceptIdeograph(): bool {
    const three = load<u32>(this.at) & 0xffffff;
    const found = this.end - this.at >= 3 && (three == 0xb4b9e5 || three == 0x889ce6 || three == 0xa597e6);
    if (found) this.at += 3;
    return found;
  }

  /** Reads the digits after a decimal mark, if there is one, as a share of `unit`. */
  protected fraction(unit: u32): i64 {
    if (!this.accept(POINT) && !this.accept(COMMA)) return 0;
    let value: u32 = 0;
    let at = this.at;
    for (; at < this.end && isDigit(byteAt(at)); at++) {
      unit /= 10;
      value += unit * (byteAt(at) - ZERO);
    }
    this.at = at;
    return i64(value);
  }

  /** After an offset, a zone's name adds nothing: Go's ` CET m=+0.5` or ` +03`, JavaScript's ` (CET)`, Java's `[UTC]`. */
  protected skipZoneName(): bool {
    if (this.at == this.end) return true;
    const isSpaced = this.accept(SPACE);
    const first = this.next;
    const last = byteAt(this.end - 1);
    const isBracketed = (first == 0x28 && last == 0x29) || (first == 0x5b && last == 0x5d);
    const start = this.at;
    while (this.at < this.end && this.next != SPACE) this.at++;
    const isName =
      isSpaced && this.at - start <= LONGEST_ABBREVIATION && (first - 65 < 26 || first == PLUS || first == MINUS);
    const isRead = isBracketed || (isName && (this.at == this.end || this.acceptWord(" m=")));
    this.at = this.end;
    return isRead;
  }
}

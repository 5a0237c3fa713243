// How fields are quoted, and how a quote that is only text is told from one that opens a field.
import { BACKSLASH, byteAt, isBlank, LINE_FEED, QUOTE, RETURN } from "./characters";

/** src/input/formats/csv/peek.ts has the same list. */
export enum Quoting {
  /** A quote inside quotes is doubled. */
  Double,
  /** The same, but a quote that does not enclose a field is text. */
  Lenient,
  /** Inside quotes, a backslash protects the next character. */
  Backslash,
  /** Quotes are text. */
  None,
  /** Quotes are text, and a backslash protects the next character. */
  Escaped,
}

export function isBreak(byte: u32): bool {
  return byte == LINE_FEED || byte == RETURN;
}

/** Whether an odd number of backslashes comes before `at`. */
export function isProtected(start: usize, at: usize): bool {
  let first = at;
  while (first > start && byteAt(first - 1) == BACKSLASH) first--;
  return ((at - first) & 1) != 0;
}

/** A window of text whose rows have `width` fields. */
@unmanaged
export class CsvText {
  delimiter: u32;
  width: u32;
  start: usize;
  end: usize;
  isLast: bool;

  @inline
  separates(byte: u32): bool {
    return byte == this.delimiter || isBreak(byte);
  }

  /** The first byte from `at` that is no space after a closing quote. */
  @inline
  skipBlanks(at: usize): usize {
    while (byteAt(at) != this.delimiter && isBlank(byteAt(at))) at++;
    return at;
  }

  /**
   * Whether the quote at a field's start encloses it. It does not if it is not closed at a field's end, or if the lines
   * that it would join are whole rows as they stand. Where the window ends first it does, so that the row waits.
   */
  encloses(opening: usize): bool {
    let hasSeparator = false;
    let breaks = 0;
    for (let at = opening + 1; at < this.end; at++) {
      const byte = byteAt(at);
      if (byte == QUOTE) {
        if (byteAt(at + 1) == QUOTE) {
          at++;
          continue;
        }
        const next = this.skipBlanks(at + 1);
        if (next >= this.end) break;
        return this.separates(byteAt(next)) && !(hasSeparator && this.isWholeRow(opening) && this.isWholeRow(at));
      }
      hasSeparator = hasSeparator || this.separates(byte);
      if (!isBreak(byte) || isBreak(byteAt(at - 1))) continue;
      if (++breaks == 2 && this.isWholeRow(opening) && this.isWholeRow(at - 1)) return false;
    }
    return !this.isLast;
  }

  /** Whether the line around `at` ends in the window, and has as many delimiters as a row. */
  private isWholeRow(at: usize): bool {
    while (at > this.start && !isBreak(byteAt(at - 1))) at--;
    let fields: u32 = 1;
    for (; at < this.end && !isBreak(byteAt(at)); at++) fields += u32(byteAt(at) == this.delimiter);
    return at < this.end && fields == this.width;
  }
}

/** Whether a field that starts with a quote ends with one, and has only doubled ones between. */
export function isEnclosed(start: usize, end: usize): bool {
  for (let at = start + 1; at < end; at++) {
    if (byteAt(at) != QUOTE) continue;
    if (at + 1 == end) return true;
    if (byteAt(++at) != QUOTE) return false;
  }
  return false;
}

/** Halves doubled quotes in place, and gives the new end. */
export function undouble(start: usize, end: usize): usize {
  let to = start;
  for (let from = start; from < end; from++) {
    const byte = byteAt(from);
    store<u8>(to++, byte);
    from += usize(byte == QUOTE);
  }
  return to;
}

/** Takes escapes out of a field in place, and gives the new end. Inside quotes, `\n` and `\t` are text. */
export function removeEscapes(start: usize, end: usize, delimiter: u32, isQuoted: bool): usize {
  let to = start;
  for (let from = start; from < end; from++) {
    let byte = byteAt(from);
    const next = from + 1 < end ? byteAt(from + 1) : 0;
    if (byte == BACKSLASH) {
      const isMark = next == BACKSLASH || next == QUOTE || next == delimiter || isBreak(next);
      const control: u32 = isQuoted ? 0 : next == 0x6e ? 10 : next == 0x74 ? 9 : next == 0x72 ? 13 : 0;
      if (isMark || control) {
        byte = isMark ? next : control;
        from++;
      }
    } else if (isQuoted && byte == QUOTE) {
      from++;
    }
    store<u8>(to++, byte);
  }
  return to;
}

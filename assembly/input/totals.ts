// Tells the row of totals that a spreadsheet or a report puts under its data.
import { byteAt, COLON, isBlank, isDigit, LINE_FEED, QUOTE, RETURN, startsWith } from "./characters";

/** How much a row is like a row of totals. */
export enum Likeness {
  None,
  /** A label and numbers in all its other fields, as a row of data about a brand called Total may have too. */
  Full,
  /** A label, numbers and empty fields. */
  WithGaps,
}

/** The first four bytes of the labels, as a load sees them, with every letter in lower case. */
const TOTA: u32 = 0x61746f74;
const GRAN: u32 = 0x6e617267;
const SUBT: u32 = 0x74627573;
const SUMM: u32 = 0x6d6d7573;
const GESA: u32 = 0x61736567;
/** 合计 and 总计, as the low 48 bits of a load see them. */
const HEJI: u64 = 0xa1aee88890e5;
const ZONGJI: u64 = 0xa1aee8bb80e6;
const NUMBER_MARKS = ".,-+%$()' ";

/** The length of the label at an address, or 0. */
function labelLength(at: usize, end: usize): usize {
  const head = load<u32>(at) | 0x20202020;
  if (head == TOTA) return startsWith(at, end, "totals") ? 6 : startsWith(at, end, "total") ? 5 : 0;
  if (head == GRAN) return startsWith(at, end, "grand total") ? 11 : 0;
  if (head == SUBT) return startsWith(at, end, "subtotal") ? 8 : 0;
  if (head == SUMM) return startsWith(at, end, "summe") ? 5 : 0;
  if (head == GESA) return startsWith(at, end, "gesamt") ? 6 : 0;
  const six = load<u64>(at) & 0xffffffffffff;
  return six == HEJI || six == ZONGJI ? 6 : 0;
}

function isNumberMark(byte: u32): bool {
  for (let i = 0; i < NUMBER_MARKS.length; i++) if (byte == u32(NUMBER_MARKS.charCodeAt(i))) return true;
  return false;
}

/** Judges what follows a label. A dash after a digit is in a date, and no row of totals has one. */
function judgeFields(at: usize, end: usize, delimiter: u32, hasGap: bool): Likeness {
  while (at < end && (byteAt(at) == COLON || byteAt(at) == QUOTE || byteAt(at) == 32)) at++;
  if (at >= end || byteAt(at) != delimiter) return Likeness.None;
  let hasNumber = false;
  let isEmpty = true;
  for (at++; at < end; at++) {
    const byte = byteAt(at);
    if (byte == delimiter) {
      hasGap = hasGap || isEmpty;
      isEmpty = true;
    } else if (isDigit(byte)) {
      if (byteAt(at + 1) == 0x2d) return Likeness.None;
      hasNumber = true;
      isEmpty = false;
    } else if (byte != QUOTE && !isNumberMark(byte)) {
      return Likeness.None;
    }
  }
  return !hasNumber ? Likeness.None : hasGap || isEmpty ? Likeness.WithGaps : Likeness.Full;
}

/** Judges a row of CSV by its first field that is not empty. Nearly every row fails at its first bytes. */
export function likenessToTotals(start: usize, end: usize, delimiter: u32): Likeness {
  let at = start;
  let hasGap = false;
  for (; at < end && (byteAt(at) == delimiter || byteAt(at) == QUOTE); at++) hasGap = hasGap || byteAt(at) == delimiter;
  if (isDigit(byteAt(at))) return Likeness.None;
  const length = labelLength(at, end);
  return length ? judgeFields(at + length, end, delimiter, hasGap) : Likeness.None;
}

/** Whether text has no further row. */
export function hasNoRow(at: usize, end: usize, delimiter: u32): bool {
  for (; at < end; at++) {
    const byte = byteAt(at);
    if (byte != LINE_FEED && byte != RETURN && byte != delimiter && !isBlank(byte)) return false;
  }
  return true;
}

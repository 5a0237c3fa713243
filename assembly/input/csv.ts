// The second pass over a window of CSV: checks each row, then interns a group of rows one column at a time.
import { GROUP, SPAN, setSpan } from "../intern/interner";
import { allocateZeroed } from "../memory";
import { Batch } from "./batch";
import { byteAt, isBlank, LINE_FEED, MINUS, QUOTE, RETURN, SPACE, startsWith, trimEnd } from "./characters";
import { CsvIndex } from "./csv-index";
import { isEnclosed, Quoting, removeEscapes, undouble } from "./csv-quotes";
import { Cursor, Outcome } from "./cursor";
import { setBareSpan } from "./short-values";
import { hasNoRow, Likeness, likenessToTotals } from "./totals";

/** A byte-order mark, as the low 24 bits of a load see it. */
const BYTE_ORDER_MARK: u32 = 0xbfbbef;
/** For each row of the group, the address of the entry in the index that comes before its first field. */
const GROUP_ROWS = memory.data(GROUP * 4, 16);
/** Marks a field that is read with the next as one instant. */
const WITH_TIME: u32 = 1 << 30;
const NUMBER_SIGN: u32 = 0x23;
const SPANS = memory.data(GROUP * 8, 16);

/** Joins a log's date and its time, which is in UTC, by writing over the delimiters after them. */
function setInstant(span: usize, entry: usize): void {
  const start = usize(load<u32>(entry)) + 1;
  const middle = usize(load<u32>(entry, 4));
  const end = usize(load<u32>(entry, 8));
  store<u8>(middle, 0x54);
  store<u8>(end, 0x5a);
  const isMissing = middle - start <= 1 || end - middle <= 2;
  setSpan(span, isMissing ? 0 : start, end + 1 - start);
}

function countBreaks(start: usize, end: usize): i64 {
  let count: i64 = 0;
  for (let at = start; at < end; at++) {
    count += i64(byteAt(at) == LINE_FEED || (byteAt(at) == RETURN && byteAt(at + 1) != LINE_FEED));
  }
  return count;
}

/** Whether a row is the header again, as where files were joined. Their programs may differ in quotes and capitals. */
function isRepeat(at: usize, end: usize, header: usize, length: usize): bool {
  if ((load<u32>(at) & 0xffffff) == BYTE_ORDER_MARK) at += 3;
  const headerEnd = header + length;
  do {
    while (at < end && byteAt(at) == QUOTE) at++;
    while (header < headerEnd && byteAt(header) == QUOTE) header++;
    if (at == end || header == headerEnd) return at == end && header == headerEnd;
  } while ((byteAt(at++) | 32) == (byteAt(header++) | 32));
  return false;
}

/** The last two bytes before `end` and any closing quote, in lower case. */
function endingOf(end: usize): i32 {
  return i32(load<u16>(end - 2 - usize(byteAt(end - 1) == QUOTE))) | 0x2020;
}

@unmanaged
export class CsvScanner extends Cursor {
  private index: CsvIndex;
  /** The next entry of the index's rows. */
  private row: usize;
  /** The entry of the index's ends that comes before that row. */
  private before: usize;
  private stray: usize;
  private afterReturn: bool;
  /** Whether it is a W3C log, where a line of `#` is no row and `-` is NULL. */
  private isLog: bool;

  /** The scanner and its index are one block. */
  static create(delimiter: u32, padded: bool, quoting: Quoting, width: u32, isLog: bool): CsvScanner {
    const size = (offsetof<CsvScanner>() + 7) & ~7;
    const scanner = changetype<CsvScanner>(allocateZeroed(size + offsetof<CsvIndex>()));
    scanner.index = changetype<CsvIndex>(changetype<usize>(scanner) + size);
    scanner.index.delimiter = delimiter;
    scanner.index.padded = padded;
    scanner.index.quoting = quoting;
    scanner.index.width = width;
    scanner.isLog = isLog;
    return scanner;
  }

  /** Starts on a window that begins with a row. */
  begin(data: usize, length: usize, stopOffset: usize, room: usize, isLast: bool): void {
    this.open(data, length, stopOffset);
    const index = this.index;
    index.isLast = isLast;
    index.build(data, length, room);
    this.row = index.rows;
    this.before = index.ends;
    this.stray = index.strays;
    if (!index.isAscii) this.findInvalid();
  }

  /**
   * Adds rows to a batch, whose column `i` takes field `fields[i]`. Passes over empty rows and, given
   * two bytes or more of a header, over its repeats. A row of totals is passed over at the end, and is bad where in doubt.
   */
  scan(batch: Batch, fields: usize, header: usize, headerLength: usize): Outcome {
    // Few rows end as the header does, so the test for it is one predictable branch.
    const headerEnd = headerLength ? endingOf(header + headerLength) : -1;
    const width = this.index.width;
    let outcome = Outcome.Drained;
    let count: u32 = 0;
    while (this.row < this.index.rowsEnd) {
      const start = this.at;
      if (start > this.stop && !this.afterReturn) break;
      const before = this.before;
      const lines = this.lines;
      const fieldCount = this.passRow();
      const end = this.at - 1;
      if (this.isEmpty(start, end)) continue;
      if (inline.always(endingOf(end)) == headerEnd && isRepeat(start, end, header, headerLength)) continue;
      if (this.isLog && byteAt(start) == NUMBER_SIGN) {
        if (this.invalid < this.at) this.findInvalid();
        if (!startsWith(start, this.at, "#fields")) continue;
        this.badLines = lines;
        outcome = Outcome.NewHeader;
        break;
      }
      const likeness = likenessToTotals(start, end, this.index.delimiter);
      if (likeness != Likeness.None && fieldCount <= width) {
        const isLast = this.index.isLast && hasNoRow(this.at, this.end, this.index.delimiter);
        const hasGaps = likeness == Likeness.WithGaps || fieldCount < width;
        if (isLast && hasGaps) continue;
        if (isLast || hasGaps) {
          this.reject(start, lines, fieldCount);
          outcome = Outcome.Totals;
          break;
        }
      }
      if (fieldCount != width || min(this.invalid, usize(load<u32>(this.stray))) < this.at) {
        outcome = this.reject(start, lines, fieldCount);
        break;
      }
      batch.countRows(lines + 1, 1);
      store<u32>(usize(count++) << 2, u32(before), GROUP_ROWS);
      if (count == GROUP) {
        this.flush(batch, fields, count);
        count = 0;
      }
    }
    this.flush(batch, fields, count);
    return outcome == Outcome.Drained && this.at > this.stop && !this.afterReturn ? Outcome.Stopped : outcome;
  }

  /** Writes the spans of the next row, whatever its width, and gives their count: 0 when no row is left. `detail` counts its strays. */
  peek(spans: usize): u32 {
    if (this.row == this.index.rowsEnd) return 0;
    const before = this.before;
    const count = this.passRow();
    for (this.detail = 0; usize(load<u32>(this.stray)) < this.at; this.stray += 4) this.detail++;
    for (let i: usize = 0; i < usize(count); i++) this.setField(spans + i * SPAN, before + (i << 2));
    return count;
  }

  /** Moves past a row, and gives its count of fields. */
  @inline
  private passRow(): u32 {
    const last = usize(load<u32>(this.row));
    const count = u32(last - this.before) >> 2;
    const end = usize(load<u32>(last));
    const isReturn = byteAt(end) == RETURN;
    this.lines += i64(isReturn || !this.afterReturn || end != this.at);
    if (this.index.hasQuotedBreaks) this.lines += countBreaks(this.at, end);
    this.afterReturn = isReturn;
    this.row += 4;
    this.before = last;
    this.at = end + 1;
    return count;
  }

  @inline
  private isEmpty(at: usize, end: usize): bool {
    while (at < end && (byteAt(at) == this.index.delimiter || isBlank(byteAt(at)))) at++;
    return at == end;
  }

  private reject(start: usize, lines: i64, fieldCount: u32): Outcome {
    this.badStart = start;
    this.badLines = lines;
    this.detail = fieldCount;
    let outcome = Outcome.Ragged;
    for (; usize(load<u32>(this.stray)) < this.at; this.stray += 4) outcome = Outcome.StrayQuote;
    if (this.invalid >= this.at) return outcome;
    this.findInvalid();
    return Outcome.InvalidBytes;
  }

  private flush(batch: Batch, fields: usize, count: u32): void {
    const isPlain = !this.index.hasQuotes && !this.index.padded && !this.isLog && this.index.quoting != Quoting.Escaped;
    const end = usize(count) << 2;
    for (let column: u32 = 0; column < batch.width; column++) {
      const wanted = load<u32>(fields + (usize(column) << 2));
      const field = usize(wanted & ~WITH_TIME) << 2;
      if (wanted & WITH_TIME) {
        for (let i: usize = 0; i < end; i += 4) setInstant(SPANS + (i << 1), load<u32>(i, GROUP_ROWS) + field);
      } else if (isPlain) {
        batch.column(column).appendCells(GROUP_ROWS, field, count);
        continue;
      } else {
        for (let i: usize = 0; i < end; i += 4) this.setField(SPANS + (i << 1), load<u32>(i, GROUP_ROWS) + field);
      }
      batch.column(column).appendSpans(SPANS, count);
    }
  }

  /** Writes the span of the field that follows an entry of the index. */
  @inline
  private setField(span: usize, entry: usize): void {
    let start = usize(load<u32>(entry)) + 1;
    let end = usize(load<u32>(entry, 4));
    if (this.index.padded) while (byteAt(start) == SPACE && start < end) start++;
    const quoting = this.index.quoting;
    const closed = byteAt(start) != QUOTE || quoting >= Quoting.None ? 0 : trimEnd(start, end);
    if (closed && (!this.index.hasTextQuotes || isEnclosed(start, closed))) {
      end = closed - 1;
      start++;
      if (quoting == Quoting.Backslash) end = removeEscapes(start, end, this.index.delimiter, true);
      else if (this.index.hasDoubledQuotes) end = undouble(start, end);
      setSpan(span, start, end - start);
    } else if (this.isLog && end - start == 1 && byteAt(start) == MINUS) {
      setSpan(span, 0, 0);
    } else {
      inline.always(setBareSpan(span, start, end - start));
      if (quoting != Quoting.Escaped || !load<u32>(span)) return;
      setSpan(span, start, removeEscapes(start, end, this.index.delimiter, false) - start);
    }
  }
}

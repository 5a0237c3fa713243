// Reads a window of JSON objects, one after another or in one array, and interns the values of the wanted keys.
import { GROUP, Interner, SPAN, setSpan } from "../intern/interner";
import { sameBytes } from "../intern/same-bytes";
import { allocate, allocateZeroed, release, resize } from "../memory";
import { Batch } from "./batch";
import { byteAt, COLON, COMMA, isBlank, LINE_FEED, POINT, QUOTE, RETURN } from "./characters";
import { Cursor, Outcome } from "./cursor";
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  fault,
  faultAt,
  feeds,
  isElaborate,
  NULL,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipScalar,
  skipSpace,
  skipString,
  skipValue,
  unescapeString,
} from "./json-values";
import { numeral } from "./numbers";
import { Origin } from "./origins";
import { inexactFrom, spellDecimal } from "./spell";

/** What may come next outside a row. */
enum Place {
  BetweenObjects,
  BeforeArray,
  ArrayStart,
  AfterElement,
  AfterComma,
  AfterArray,
}

/** A fault this near a window's end may be a word or an escape that is cut short. */
const LONGEST_TOKEN: usize = 6;
const KEY_SPAN = memory.data(16, 8);

@unmanaged
class Key {
  /** The batch's column that takes its values, or -1. */
  column: i32;
  /** The key that followed it last time, which is tried first. */
  next: u32;
  isNested: u32;
}

@unmanaged
export class JsonScanner extends Cursor {
  /** Each key as it is written, with its quotes. */
  names: Interner;
  /** A `Key` for each code. Key 0 stands for the start of a row. */
  private keys: usize;
  /** `GROUP` spans for each column. A JSON null has length 1, which tells it from a key that is left out. */
  private cells: usize;
  /** Where the next value that had to be written anew goes. */
  private rewritten: usize;
  private place: Place;
  private isLast: bool;
  /** Why the last row failed. */
  private outcome: Outcome;

  static create(width: u32, isArray: bool): JsonScanner {
    const scanner = changetype<JsonScanner>(allocateZeroed(offsetof<JsonScanner>()));
    scanner.names = Interner.create();
    scanner.keys = allocateZeroed(offsetof<Key>());
    scanner.cells = allocate(usize(width * GROUP) * SPAN);
    scanner.place = isArray ? Place.BeforeArray : Place.BetweenObjects;
    return scanner;
  }

  destroy(): void {
    this.names.destroy();
    release(this.keys);
    release(this.cells);
    release(changetype<usize>(this));
  }

  @inline
  key(code: u32): Key {
    return changetype<Key>(this.keys + usize(code) * offsetof<Key>());
  }

  /** Whether the text may end here. */
  get isComplete(): bool {
    return this.place == Place.BetweenObjects || this.place == Place.AfterArray;
  }

  begin(data: usize, length: usize, stopOffset: usize, isLast: bool): void {
    this.open(data, length, stopOffset);
    this.isLast = isLast;
    this.findInvalid();
  }

  /** `room` holds four bytes for each byte of the window. */
  scan(batch: Batch, room: usize): Outcome {
    this.rewritten = room;
    let count: u32 = 0;
    let outcome = this.findRow();
    while (outcome == Outcome.Drained && this.at < this.end) {
      const feedsBefore = feeds;
      this.outcome = Outcome.Drained;
      const end = this.readRow(batch, count);
      if (!end || this.outcome != Outcome.Drained || this.invalid < end) {
        outcome = this.reject(end, feeds - feedsBefore);
        break;
      }
      batch.countRows(this.lines + 1, 1);
      this.passRow(end, feeds - feedsBefore);
      if (++count == GROUP) {
        this.flush(batch, count);
        count = 0;
      }
      outcome = this.findRow();
    }
    this.flush(batch, count);
    return outcome;
  }

  private flush(batch: Batch, count: u32): void {
    for (let i: u32 = 0; i < batch.width; i++) batch.column(i).appendSpans(this.cells + usize(i * GROUP) * SPAN, count);
  }

  private passRow(end: usize, lines: i64): void {
    this.at = end;
    this.lines += lines;
    if (this.place != Place.BetweenObjects) this.place = Place.AfterElement;
  }

  /** Moves to the next thing that should be a row, or to the window's end. */
  private findRow(): Outcome {
    for (; this.at < this.end; this.at++) {
      const byte = byteAt(this.at);
      const place = this.place;
      if (byte == LINE_FEED) {
        this.lines++;
        if (this.at < this.stop) continue;
        this.at++;
        return Outcome.Stopped;
      }
      if (byte == COMMA && place == Place.AfterElement) this.place = Place.AfterComma;
      else if (byte == OPEN_BRACKET && place == Place.BeforeArray) this.place = Place.ArrayStart;
      else if (byte == CLOSE_BRACKET && (place == Place.ArrayStart || place == Place.AfterElement)) {
        this.place = Place.AfterArray;
      } else if (!isBlank(byte) && byte != RETURN) break;
    }
    return Outcome.Drained;
  }

  /** Passes a bad row: to its `end` if it is well formed, else to the end of its first line. */
  private reject(end: usize, lines: i64): Outcome {
    if (this.outcome == Outcome.NewKey) return Outcome.NewKey;
    let outcome = this.outcome;
    if (!end) {
      if (faultAt + LONGEST_TOKEN >= this.end && !this.isLast) return Outcome.Drained;
      outcome = Outcome.Syntax;
      this.detail = u32(faultAt);
      lines = 0;
      end = this.at;
      while (end < this.end && byteAt(end) != LINE_FEED) end++;
      if (end == this.end && this.place == Place.BetweenObjects) return Outcome.Drained;
    }
    this.badStart = this.at;
    this.badLines = this.lines;
    this.passRow(end, lines);
    if (this.invalid >= end) return outcome;
    this.findInvalid();
    return outcome == Outcome.Syntax ? outcome : Outcome.InvalidBytes;
  }

  /** Gives the address after the object, or 0. */
  private readRow(batch: Batch, row: u32): usize {
    const cells = this.cells + usize(row) * SPAN;
    for (let i: u32 = 0; i < batch.width; i++) store<u64>(cells + usize(i * GROUP) * SPAN, 0);
    let at = this.at;
    if (byteAt(at) != OPEN_BRACE || this.place == Place.AfterElement || this.place == Place.AfterArray)
      return fault(at);
    at = skipSpace(at + 1);
    if (byteAt(at) == CLOSE_BRACE) return at + 1;
    let code: u32 = 0;
    while (true) {
      const previous = code;
      code = this.key(previous).next;
      const offset = this.names.offsets + (usize(code) << 2);
      const name = this.names.bytes + load<u32>(offset - 4);
      const length = usize(load<u32>(offset) - load<u32>(offset - 4));
      if (code && length < this.end - at && inline.always(sameBytes(at, name, length))) {
        at += length;
      } else {
        at = this.readKey(at, previous);
        if (!at) return 0;
        code = this.key(previous).next;
      }
      if (byteAt(at) != COLON) at = skipSpace(at);
      if (byteAt(at++) != COLON) return fault(at - 1);
      if (byteAt(at) <= 32) at = skipSpace(at);
      const column = this.key(code).column;
      if (column >= 0) {
        at = this.readCell(at, cells + usize(column * GROUP) * SPAN, batch, code);
      } else {
        this.key(code).isNested |= u32((byteAt(at) | 32) == OPEN_BRACE);
        at = skipValue(at, 1);
      }
      if (!at) return 0;
      if (byteAt(at) != COMMA) {
        at = skipSpace(at);
        if (byteAt(at) == CLOSE_BRACE) return at + 1;
        if (byteAt(at) != COMMA) return fault(at);
      }
      if (byteAt(++at) <= 32) at = skipSpace(at);
    }
  }

  /** Looks up a key that was not the one expected after `previous`, and expects it there from now on. */
  private readKey(at: usize, previous: u32): usize {
    const end = byteAt(at) == QUOTE ? skipString(at + 1) : fault(at);
    if (!end) return 0;
    const known = this.names.count;
    setSpan(KEY_SPAN, at, end - at);
    this.names.internSpans(KEY_SPAN, 1, KEY_SPAN + SPAN);
    const code = load<u32>(KEY_SPAN + SPAN);
    this.key(previous).next = code;
    if (code <= known) return end;
    this.keys = resize(this.keys, usize(code + 1) * offsetof<Key>());
    memory.fill(changetype<usize>(this.key(code)), 0, offsetof<Key>());
    this.detail = code;
    this.outcome = Outcome.NewKey;
    return 0;
  }

  private spoil(outcome: Outcome, code: u32): void {
    this.outcome = outcome;
    this.detail = code;
  }

  @inline
  private readCell(at: usize, cell: usize, batch: Batch, code: u32): usize {
    const column = batch.column(this.key(code).column);
    if (load<u64>(cell)) this.spoil(Outcome.Repeated, code);
    const first = byteAt(at);
    if (first == QUOTE) {
      const end = inline.always(skipString(at + 1));
      column.origins |= Origin.String;
      setSpan(cell, at + 1, end - at - 2);
      if (end && isElaborate && !this.rewrite(cell, unescapeString(at + 1, end - 1, this.rewritten))) {
        this.spoil(Outcome.Surrogate, code);
      }
      return end;
    }
    if (load<u32>(at) == NULL) {
      setSpan(cell, 0, 1);
      return at + 4;
    }
    if ((first | 32) == OPEN_BRACE) {
      this.spoil(Outcome.Nested, code);
      return skipValue(at, 1);
    }
    const end = skipScalar(at);
    setSpan(cell, at, end - at);
    column.origins |= Origin.Scalar | (end && isElaborate ? this.respell(cell, at, end) : 0);
    return end;
  }

  /** Points a cell at the text just written up to `end`, unless that is 0. */
  private rewrite(cell: usize, end: usize): bool {
    if (!end) return false;
    setSpan(cell, this.rewritten, end - this.rewritten);
    this.rewritten = end;
    return true;
  }

  /** Spells 17850.0 and 1.785E4 as 17850, so that they are the same id. Gives the number's origin. */
  private respell(cell: usize, at: usize, end: usize): u32 {
    numeral.read(at, end, POINT);
    const scale = max(numeral.scale, 0);
    if (numeral.integerDigits > 16) return Origin.HugeDouble;
    if (numeral.integerDigits == 16 && !(abs(numeral.toDouble()) < inexactFrom(false))) return Origin.HugeDouble;
    if (numeral.fits(scale)) {
      this.rewrite(cell, spellDecimal(this.rewritten, numeral.negative, numeral.units(scale), scale));
    }
    return 0;
  }
}

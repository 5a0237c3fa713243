// Finds the rows in a window of JSON: objects one after another, or the elements of a list.
import { allocateZeroed, release } from "../memory";
import { Batch } from "./batch";
import { byteAt, COMMA, isBlank, LINE_FEED, QUOTE, RETURN } from "./characters";
import { Cursor, Outcome } from "./cursor";
import { RowReader } from "./json-row";
import { CLOSE_BRACKET, fault, faultAt, feeds, OPEN_BRACE, skipSpace } from "./json-values";

/** What may come next outside a row. src/input/formats/json/scanner.ts names those that JavaScript sets. */
enum Place {
  BetweenObjects,
  OutsideList,
  ListStart,
  AfterElement,
  AfterComma,
}

/** A fault this near a window's end may be a word or an escape that is cut short. */
const LONGEST_TOKEN: usize = 6;

@unmanaged
export class JsonScanner extends Cursor {
  reader: RowReader;
  private place: Place;
  private isLast: bool;

  static create(width: u32): JsonScanner {
    const scanner = changetype<JsonScanner>(allocateZeroed(offsetof<JsonScanner>()));
    scanner.reader = RowReader.create(width);
    return scanner;
  }

  destroy(): void {
    this.reader.destroy();
    release(changetype<usize>(this));
  }

  /** Whether the text may end here. */
  get isComplete(): bool {
    return this.place <= Place.OutsideList;
  }

  begin(data: usize, length: usize, stopOffset: usize, isLast: bool): void {
    this.open(data, length, stopOffset);
    this.reader.end = this.end;
    this.isLast = isLast;
    this.findInvalid();
  }

  /** Passes text that JavaScript has read around a list of rows. */
  moveTo(at: usize, lines: i64, place: i32): void {
    this.at = at;
    this.lines += lines;
    this.place = place;
    if (this.invalid < at) this.findInvalid();
  }

  /** `room` holds twelve bytes for each byte of the window. */
  scan(batch: Batch, room: usize): Outcome {
    const reader = this.reader;
    reader.batch = batch;
    reader.rewritten = room;
    let outcome = this.findRow();
    while (outcome == Outcome.Drained && this.at < this.end) {
      const feedsBefore = feeds;
      const isRow = byteAt(this.at) == OPEN_BRACE && this.place != Place.AfterElement;
      const end = isRow ? reader.readObject(this.at, 0, 1) : fault(this.at);
      const hasNewKeys = reader.takeNewKeys();
      if (hasNewKeys || !end || reader.spoiled || this.invalid < end) {
        outcome = hasNewKeys ? Outcome.NewKeys : this.reject(end, feeds - feedsBefore);
        reader.clearRow();
        break;
      }
      batch.countRows(this.lines + 1, 1);
      reader.keepRow();
      this.passRow(end, feeds - feedsBefore);
      outcome = this.findRow();
    }
    reader.flush();
    return outcome;
  }

  /**
   * Adds a row for each of `count` texts in Arrow's layout, from the one that the batch has come to. A text that is no
   * JSON gives NULLs, and sets its byte in `broken` to 1, or to 2 if it starts as an object does.
   */
  scanTexts(batch: Batch, bytes: usize, offsets: usize, count: u32, room: usize, broken: usize): Outcome {
    const reader = this.reader;
    reader.batch = batch;
    reader.rewritten = room;
    let outcome = Outcome.Drained;
    while (batch.rows < count && outcome == Outcome.Drained) {
      const index = usize(batch.rows);
      const start = bytes + load<u32>(offsets + (index << 2));
      const end = bytes + load<u32>(offsets + (index << 2), 4);
      const isJson = reader.readText(start, end, 0, 0) && !reader.spoiled;
      if (reader.takeNewKeys()) outcome = Outcome.NewKeys;
      if (!isJson || outcome == Outcome.NewKeys) reader.clearRow();
      if (outcome == Outcome.NewKeys) break;
      const isObject = end - start > 2 && byteAt(start) == OPEN_BRACE && byteAt(skipSpace(start + 1)) == QUOTE;
      store<u8>(broken + index, isJson ? 0 : 1 + u8(isObject));
      batch.countRows(i64(index) + 1, 1);
      reader.keepRow();
    }
    reader.flush();
    return outcome;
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
      if (place == Place.OutsideList) return Outcome.OutsideList;
      if (byte == LINE_FEED) {
        this.lines++;
        if (this.at < this.stop) continue;
        this.at++;
        return Outcome.Stopped;
      }
      if (byte == COMMA && place == Place.AfterElement) this.place = Place.AfterComma;
      else if (byte == CLOSE_BRACKET && (place == Place.ListStart || place == Place.AfterElement)) {
        this.place = Place.OutsideList;
      } else if (!isBlank(byte) && byte != RETURN) break;
    }
    return Outcome.Drained;
  }

  /** Passes a bad row: to its `end` if it is well formed, else to the end of its first line. */
  private reject(end: usize, lines: i64): Outcome {
    let outcome = Outcome.Surrogate;
    this.detail = this.reader.spoiled;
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
}

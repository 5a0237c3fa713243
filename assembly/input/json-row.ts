// Reads one JSON object, at any depth, into the cells of a group of rows.
// Each `read` function gives the address after a value, or 0 with `faultAt` set.
import { GROUP, SPAN, setSpan } from "../intern/interner";
import { sameBytes } from "../intern/same-bytes";
import { allocateZeroed, release } from "../memory";
import { Batch } from "./batch";
import { byteAt, COLON, COMMA, POINT, QUOTE } from "./characters";
import { Form, IN_PAIRS, Key, KeyTree } from "./json-keys";
import { findPair, pairKey, pairKeyEnd, pairValue } from "./json-pairs";
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  compact,
  fault,
  feeds,
  isElaborate,
  NULL,
  OPEN_BRACE,
  OPEN_BRACKET,
  setFeeds,
  skipScalar,
  skipSpace,
  skipString,
  skipValue,
  unescapeString,
} from "./json-values";
import { numeral } from "./numbers";
import { Origin } from "./origins";
import { inexactFrom, spellByte, spellDecimal, spellTimestamp } from "./spell";
import { Trait } from "./traits";

const NAN: u32 = 0x4e614e;
/** An object that lies deeper is one value. src/input/formats/json/paths.ts has the same limit. */
const MAX_PATH_DEPTH = 32;
/** The bytes of a column's cells, and one cache line, so that a row's cells do not compete for the same lines. */
const STRIDE: usize = usize(GROUP) * SPAN + 64;
/** The digits of the last millisecond of the year 9999. */
const MAX_MILLISECOND_DIGITS = 15;

@unmanaged
export class RowReader {
  // JavaScript reads the first field.
  tree: KeyTree;
  batch: Batch;
  /** Where the next value that has to be written anew goes. */
  rewritten: usize;
  /** The end of the text that is being read. */
  end: usize;
  /** The key of a string in the row that has half of a surrogate pair, or 0. */
  spoiled: u32;
  /** Keys with higher codes have not been given their columns yet. */
  private routed: u32;
  private cells: usize;
  /** The rows in the group, and the number of the current row, from 1. */
  private count: u32;
  private row: u32;
  private isInString: bool;

  static create(width: u32): RowReader {
    const reader = changetype<RowReader>(allocateZeroed(offsetof<RowReader>()));
    reader.tree = KeyTree.create();
    reader.cells = allocateZeroed(usize(width) * STRIDE);
    reader.row = 1;
    return reader;
  }

  destroy(): void {
    this.tree.destroy();
    release(this.cells);
    release(changetype<usize>(this));
  }

  forgetKeys(): void {
    this.tree.destroy();
    this.tree = KeyTree.create();
    this.routed = 0;
  }

  /** Whether the row brought new keys. If so, it is read again once JavaScript has given them their columns. */
  takeNewKeys(): bool {
    const known = this.routed;
    this.routed = this.tree.names.count;
    return this.routed > known;
  }

  keepRow(): void {
    this.row++;
    if (++this.count == GROUP) this.flush();
  }

  clearRow(): void {
    for (let i: u32 = 0; i < this.batch.width; i++) store<u64>(this.cell(i), 0);
    this.spoiled = 0;
  }

  flush(): void {
    const count = this.count;
    this.count = 0;
    for (let i: u32 = 0; count && i < this.batch.width; i++) {
      this.batch.column(i).appendSpans(this.cell(i), count);
      memory.fill(this.cell(i), 0, usize(count) * SPAN);
    }
  }

  @inline
  private cell(column: u32): usize {
    return this.cells + usize(column) * STRIDE + usize(this.count) * SPAN;
  }

  /** Reads the members of the object at `at`, which is the value of `parent`. */
  readObject(at: usize, parent: u32, depth: i32): usize {
    const tree = this.tree;
    tree.key(parent).isObject = 1;
    if (byteAt(++at) <= 32) at = skipSpace(at);
    if (byteAt(at) == CLOSE_BRACE) return at + 1;
    let previous: u32 = 0;
    let code = tree.key(parent).first;
    while (true) {
      const length = usize(tree.key(code).length);
      const name = tree.names.bytes + tree.key(code).start;
      if (code && length < this.end - at && inline.always(sameBytes(at, name, length))) {
        at += length;
      } else {
        const end = byteAt(at) == QUOTE ? skipString(at + 1) : fault(at);
        if (!end) return 0;
        code = tree.find(parent, at, end);
        if (previous) tree.key(previous).next = code;
        else tree.key(parent).first = code;
        at = end;
      }
      if (byteAt(at) != COLON) at = skipSpace(at);
      if (byteAt(at++) != COLON) return fault(at - 1);
      if (byteAt(at) <= 32) at = skipSpace(at);
      at = inline.always(this.readValue(at, code, depth));
      if (!at) return 0;
      if (byteAt(at) != COMMA) {
        if (byteAt(at) <= 32) at = skipSpace(at);
        if (byteAt(at) == CLOSE_BRACE) return at + 1;
        if (byteAt(at) != COMMA) return fault(at);
      }
      if (byteAt(++at) <= 32) at = skipSpace(at);
      previous = code;
      code = tree.key(code).next;
    }
  }

  /** Of a key's values in one row the last that is not null counts. */
  private readValue(at: usize, code: u32, depth: i32): usize {
    const first = byteAt(at);
    if ((first | 32) == OPEN_BRACE) return this.readNested(at, code, depth);
    if (load<u32>(at) == NULL) return at + 4;
    const key = this.tree.key(code);
    if (first == QUOTE) {
      const end = inline.always(skipString(at + 1));
      if (!end) return 0;
      this.put(key, at + 1, end - 1, key.form ? Origin.Scalar : Origin.String);
      if (isElaborate) this.unescape(at + 1, end - 1, code, depth);
      else if (key.form == Form.Milliseconds) this.spellMilliseconds(key, at + 1, end - 1);
      return end;
    }
    const end = skipScalar(at);
    // Python writes NaN for a missing value.
    if (!end) return (load<u32>(at) & 0xffffff) == NAN ? at + 3 : 0;
    this.put(key, at, end, Origin.Scalar);
    if (isElaborate) this.respell(key, at, end);
    else if (key.form == Form.Milliseconds) this.spellMilliseconds(key, at, end);
    return end;
  }

  /** Reads an object or a list. A list that stands for no object is one value: its text without spaces. */
  private readNested(at: usize, code: u32, depth: i32): usize {
    if (depth < MAX_PATH_DEPTH) {
      if (byteAt(at) == OPEN_BRACE) return this.readObject(at, code, depth + 1);
      const feedsBefore = feeds;
      const end = this.readPairs(at, code, depth + 1);
      if (end) return end;
      setFeeds(feedsBefore);
    }
    const end = skipValue(at, depth);
    if (!end) return 0;
    const key = this.tree.key(code);
    // An empty list may be one of keys and values, so it does not make its key a column.
    const isEmpty = end - at == 2;
    if (isEmpty) this.setCell(key, at, end, Origin.String);
    else this.put(key, at, end, Origin.String);
    if (key.column >= 0) this.rewrite(key, compact(at, end, this.rewritten));
    return end;
  }

  /** Gives 0, which is no fault, if the list is not one of keys and values. */
  private readPairs(at: usize, parent: u32, depth: i32): usize {
    do {
      at = findPair(skipSpace(at + 1));
      if (!at) return 0;
      const feedsAfter = feeds;
      const code = this.tree.find(parent | IN_PAIRS, pairKey, pairKeyEnd);
      if (pairValue) this.readValue(pairValue, code, depth);
      setFeeds(feedsAfter);
      at = skipSpace(at);
    } while (byteAt(at) == COMMA);
    this.tree.key(parent).isObject = 1;
    return byteAt(at) == CLOSE_BRACKET ? at + 1 : 0;
  }

  @inline
  private put(key: Key, start: usize, end: usize, origin: u32): void {
    key.rows += u32(key.lastRow != this.row);
    key.lastRow = this.row;
    this.setCell(key, start, end, origin);
  }

  @inline
  private setCell(key: Key, start: usize, end: usize, origin: u32): void {
    if (key.column < 0) return;
    setSpan(this.cell(key.column), start, end - start);
    this.batch.column(key.column).origins |= origin;
  }

  /** Makes the text just written up to `end` a key's value. */
  private rewrite(key: Key, end: usize): void {
    this.setCell(key, this.rewritten, end, 0);
    this.rewritten = end;
  }

  /** Reads a string that has escapes. If it holds JSON, that is read as the key's object too. */
  private unescape(at: usize, end: usize, code: u32, depth: i32): void {
    const key = this.tree.key(code);
    const mayBeJson = (byteAt(at) | 32) == OPEN_BRACE && !this.isInString;
    if (key.column < 0 && !mayBeJson) return;
    const text = this.rewritten;
    const textEnd = unescapeString(at, end, text);
    if (!textEnd) {
      if (key.column >= 0) this.spoiled = code;
      return;
    }
    this.rewrite(key, textEnd);
    if (!mayBeJson) return;
    this.rewritten++;
    this.readText(text, textEnd, code, depth);
  }

  /** Reads a text as a key's object, if it is one. Gives false if it is no JSON. The byte after it must be spare. */
  readText(at: usize, end: usize, code: u32, depth: i32): bool {
    const feedsBefore = feeds;
    const outerEnd = this.end;
    const spare = byteAt(end);
    store<u8>(end, 0);
    at = skipSpace(at);
    const valueEnd = (byteAt(at) | 32) == OPEN_BRACE ? skipValue(at, depth) : 0;
    const isJson = valueEnd != 0 && skipSpace(valueEnd) == end;
    if (isJson) {
      this.end = end;
      this.isInString = true;
      if (byteAt(at) == OPEN_BRACKET) this.readPairs(at, code, depth + 1);
      else this.readObject(at, code, depth + 1);
      this.isInString = false;
      this.end = outerEnd;
    }
    store<u8>(end, spare);
    setFeeds(feedsBefore);
    return isJson;
  }

  /** Spells 1.785E4 as 17850. 1.10 stays, as it may be a version. */
  private respell(key: Key, at: usize, end: usize): void {
    if (key.column < 0) return;
    numeral.read(at, end, POINT);
    const scale = max(numeral.scale, 0);
    const digits = numeral.integerDigits;
    if (digits > 16 || (digits == 16 && !(abs(numeral.toDouble()) < inexactFrom(false)))) {
      this.setCell(key, at, end, Origin.HugeDouble);
    } else if (!(numeral.traits & Trait.Exponent)) {
      this.setCell(key, at, end, Origin.Written);
    } else if (numeral.fits(scale)) {
      this.rewrite(key, spellDecimal(this.rewritten, numeral.negative, numeral.units(scale), scale));
    }
  }

  private spellMilliseconds(key: Key, at: usize, end: usize): void {
    if (key.column < 0 || skipScalar(at) != end || isElaborate || byteAt(at) > 0x39) return;
    numeral.read(at, end, POINT);
    if (numeral.integerDigits > MAX_MILLISECOND_DIGITS) return;
    const ticks = numeral.negative ? -i64(numeral.units(0)) : i64(numeral.units(0));
    this.rewrite(key, spellByte(spellTimestamp(this.rewritten, ticks, 3), 0x5a));
  }
}

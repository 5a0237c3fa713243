// Adds arrays in Arrow's layout to the column at `target`.
// `validity` has a bit for each row, from bit `firstBit`, or is 0 when no row is NULL.
import { GROUP, SPAN, setSpan } from "../intern/interner";
import { allocate, release } from "../memory";
import { Column } from "./batch";
import { readCode } from "./codes";
import { Origin } from "./origins";
import {
  inexactFrom,
  MAX_SPELLING,
  spellByte,
  spellDate,
  spellDecimal,
  spellFloat,
  spellTimestamp,
  spellWideDecimal,
  spellWord,
} from "./spell";
import { validUtf8Length } from "./utf8";

/** src/input/arrays.ts has the same list. */
enum Layout {
  /** Integers and decimals. */
  Signed,
  Unsigned,
  Float,
  Boolean,
  Date,
  Timestamp,
  Instant,
}

const SPANS = memory.data(GROUP * 8, 16);
const CODES = memory.data(GROUP * 4, 16);
const UNSEEN = memory.data(GROUP * 4, 16);
const UNSEEN_CODES = memory.data(GROUP * 4, 16);

function bitAt(bits: usize, index: usize): bool {
  return ((load<u8>(bits + (index >> 3)) >> u8(index & 7)) & 1) != 0;
}

function isValid(validity: usize, index: usize): bool {
  return !validity || bitAt(validity, index);
}

function setString(span: usize, bytes: usize, offsets: usize, index: usize): void {
  const offset = offsets + (index << 2);
  setSpan(span, bytes + load<u32>(offset), load<u32>(offset, 4) - load<u32>(offset));
}

/** Whether offsets are in order, and every string between them is UTF-8. */
export function areStrings(bytes: usize, offsets: usize, count: usize): bool {
  const first = load<u32>(offsets);
  const last = load<u32>(offsets + (count << 2));
  for (let offset = offsets; offset < offsets + (count << 2); offset += 4) {
    const start = load<u32>(offset);
    if (start > load<u32>(offset, 4) || (start < last && (load<u8>(bytes + start) & 0xc0) == 0x80)) return false;
  }
  return validUtf8Length(bytes + first, last - first) == usize(last - first);
}

export function appendStrings(
  target: usize,
  bytes: usize,
  offsets: usize,
  count: u32,
  validity: usize,
  firstBit: u32,
): void {
  const column = changetype<Column>(target);
  for (let done: u32 = 0; done < count; done += GROUP) {
    const size = min(GROUP, count - done);
    for (let i: u32 = 0; i < size; i++) {
      if (inline.always(isValid(validity, firstBit + done + i))) {
        inline.always(setString(SPANS + i * SPAN, bytes, offsets, done + i));
      } else {
        setSpan(SPANS + i * SPAN, 0, 0);
      }
    }
    column.appendSpans(SPANS, size);
  }
}

/**
 * Adds rows that are indexes into `entries` strings. `known` holds each string's code, or 0 until a row uses it, so
 * that unused strings never become values. Gives false for an index out of range.
 */
export function appendIndexed(
  target: usize,
  bytes: usize,
  offsets: usize,
  entries: u32,
  known: usize,
  indexes: usize,
  shift: usize,
  count: u32,
  validity: usize,
  firstBit: u32,
): bool {
  const column = changetype<Column>(target);
  for (let done: u32 = 0; done < count; done += GROUP) {
    const size = min(GROUP, count - done);
    let unseen: u32 = 0;
    for (let i: u32 = 0; i < size; i++) {
      let code: u32 = 0;
      if (inline.always(isValid(validity, firstBit + done + i))) {
        const index = inline.always(readCode(indexes, shift, done + i));
        if (index >= entries) return false;
        code = load<u32>(known + (usize(index) << 2));
        if (!code) {
          setString(SPANS + unseen * SPAN, bytes, offsets, index);
          store<u32>(UNSEEN + (unseen++ << 2), i);
        }
      }
      store<u32>(CODES + (i << 2), code);
    }
    if (unseen) column.values.internSpans(SPANS, unseen, UNSEEN_CODES);
    for (let k: u32 = 0; k < unseen; k++) {
      const i = load<u32>(UNSEEN + (k << 2));
      const code = load<u32>(UNSEEN_CODES + (k << 2));
      store<u32>(CODES + (i << 2), code);
      store<u32>(known + (usize(readCode(indexes, shift, done + i)) << 2), code);
    }
    column.appendCodes(CODES, size);
  }
  return true;
}

function spellFixed(at: usize, column: Column, layout: Layout, data: usize, width: usize, scale: i32): usize {
  if (width > 8) return spellWideDecimal(at, data, width, scale);
  if (layout == Layout.Float) {
    const isSingle = width == 4;
    const value = isSingle ? f64(load<f32>(data)) : load<f64>(data);
    if (abs(value) >= inexactFrom(isSingle)) column.origins |= isSingle ? Origin.HugeSingle : Origin.HugeDouble;
    return spellFloat(at, value, isSingle);
  }
  const unused = u64(64 - (width << 3));
  const bits = load<u64>(data) << unused;
  if (layout == Layout.Unsigned) return spellDecimal(at, false, bits >> unused, 0);
  const value = i64(bits) >> i64(unused);
  if (layout == Layout.Signed) return spellDecimal(at, value < 0, u64(abs(value)), scale);
  if (layout == Layout.Date) return spellDate(at, value);
  at = spellTimestamp(at, value, scale);
  return layout == Layout.Instant ? spellByte(at, 0x5a) : at;
}

/** Adds values of `width` bytes each, with `scale` decimal places. Booleans are bits, placed like `validity`'s. */
export function appendFixed(
  target: usize,
  layout: i32,
  data: usize,
  width: usize,
  scale: i32,
  count: u32,
  validity: usize,
  firstBit: u32,
): void {
  const column = changetype<Column>(target);
  const text = allocate(GROUP * MAX_SPELLING);
  const isComparable = width > 0 && width <= 8;
  const unused = u64(64 - (width << 3));
  for (let done: u32 = 0; done < count; done += GROUP) {
    const size = min(GROUP, count - done);
    let start: usize = 0;
    let end = text;
    let previous: u64 = 0;
    for (let i: u32 = 0; i < size; i++) {
      if (!inline.always(isValid(validity, firstBit + done + i))) {
        setSpan(SPANS + i * SPAN, 0, 0);
        continue;
      }
      const value = data + usize(done + i) * width;
      const bits = load<u64>(value) << unused;
      if (!start || !isComparable || bits != previous) {
        start = end;
        previous = bits;
        if (layout == Layout.Boolean) end = spellWord(start, bitAt(data, firstBit + done + i) ? "true" : "false");
        else end = spellFixed(start, column, layout, value, width, scale);
      }
      setSpan(SPANS + i * SPAN, start, end - start);
    }
    column.appendSpans(SPANS, size);
  }
  release(text);
}

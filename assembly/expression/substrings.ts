// Finds, cuts and joins text. A part of a text is a span of the same bytes. Positions count characters.
import { integerAt, isSet, lengthOf, nextCharacter, setInteger, setSpan, startOf } from "./lanes";
import { order } from "./text";

function charactersIn(start: usize, end: usize): u32 {
  let characters: u32 = 0;
  for (let at = start; at < end; at += 16) {
    const starts = i8x16.bitmask(i8x16.gt_s(v128.load(at), i8x16.splat(-65)));
    characters += popcnt(starts & ((1 << min<u32>(16, end - at)) - 1));
  }
  return characters;
}

/** The address after some characters, or `end`. */
function advance(at: usize, end: usize, characters: i64): usize {
  for (; characters > 0 && at < end; characters--) at = nextCharacter(at);
  return at;
}

/** Where a text first occurs, or 0. */
export function find(at: usize, end: usize, wanted: usize, length: u32): usize {
  if (length == 0) return at;
  const first = v128.load8_splat(wanted);
  const last = v128.load8_splat(wanted + length - 1);
  for (; at + length <= end; at += 16) {
    const both = v128.and(i8x16.eq(v128.load(at), first), i8x16.eq(v128.load(at + length - 1), last));
    for (let found = i8x16.bitmask(both); found; found &= found - 1) {
      const place = at + ctz(found);
      if (place + length <= end && order(place, length, wanted, length) == 0) return place;
    }
  }
  return 0;
}

export function countCharacters(out: usize, spans: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    setInteger(out, row, charactersIn(startOf(spans, row), startOf(spans, row) + lengthOf(spans, row)));
  }
}

/** Takes the first `counts` characters, or with `fromEnd` the last. A negative count leaves out that many of the others. */
export function takeCharacters(out: usize, spans: usize, counts: usize, count: u32, fromEnd: bool): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = startOf(spans, row);
    const end = start + lengthOf(spans, row);
    const taken = max(integerAt(counts, row), -0xffffffff);
    const before = (fromEnd ? -taken : taken) + (fromEnd == taken >= 0 ? i64(charactersIn(start, end)) : 0);
    const cut = advance(start, end, before);
    setSpan(out, row, fromEnd ? cut : start, fromEnd ? end : cut);
  }
}

/** Takes the characters from the position `firsts` up to but not including `ends`, counted from 1. */
export function sliceTexts(out: usize, spans: usize, firsts: usize, ends: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const end = startOf(spans, row) + lengthOf(spans, row);
    const first = max(1, integerAt(firsts, row));
    const start = advance(startOf(spans, row), end, first - 1);
    const length = max(0, integerAt(ends, row)) - first;
    setSpan(out, row, start, length >= i64(end - start) ? end : advance(start, end, length));
  }
}

/** The position at which each text first holds another, or 0. */
export function findPositions(out: usize, spans: usize, wanted: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = startOf(spans, row);
    const end = start + lengthOf(spans, row);
    const length = lengthOf(wanted, row);
    const place = find(start, end, startOf(wanted, row), length);
    setInteger(out, row, length == 0 ? 1 : place ? charactersIn(start, place) + 1 : 0);
  }
}

export function matchEnds(out: usize, spans: usize, wanted: usize, count: u32, atEnd: bool): void {
  for (let row: u32 = 0; row < count; row++) {
    const length = lengthOf(wanted, row);
    const start = startOf(spans, row) + (atEnd ? lengthOf(spans, row) - length : 0);
    store<bool>(out + row, length <= lengthOf(spans, row) && order(start, length, startOf(wanted, row), length) == 0);
  }
}

/** Parts count from 1, or backwards from -1. Stops at a position of 0. */
export function splitTexts(
  out: usize,
  spans: usize,
  separators: usize,
  positions: usize,
  skip: usize,
  count: u32,
): u32 {
  for (let row: u32 = 0; row < count; row++) {
    let start = startOf(spans, row);
    const end = start + lengthOf(spans, row);
    const separator = startOf(separators, row);
    const length = lengthOf(separators, row);
    let position = integerAt(positions, row);
    if (position == 0 && !isSet(skip, row)) return row;
    let next = length ? find(start, end, separator, length) : 0;
    if (position < 0) {
      position += 2;
      for (let at = next; at; at = find(at + length, end, separator, length)) position++;
    }
    for (; position > 1 && next; position--) {
      start = next + length;
      next = find(start, end, separator, length);
    }
    setSpan(out, row, start, position != 1 ? start : next ? next : end);
  }
  return count;
}

/** `bytes` has room for the rows that are not skipped. */
export function joinTexts(out: usize, a: usize, b: usize, skip: usize, count: u32, bytes: usize): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = bytes;
    if (!isSet(skip, row)) {
      memory.copy(start, startOf(a, row), lengthOf(a, row));
      memory.copy(start + lengthOf(a, row), startOf(b, row), lengthOf(b, row));
      bytes += lengthOf(a, row) + lengthOf(b, row);
    }
    setSpan(out, row, start, bytes);
  }
}

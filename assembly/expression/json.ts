// Members of JSON that is held in text. They keep the spelling that they have there, so a long number loses no digit.
import { byteAt, COLON, COMMA, isDigit, MINUS, QUOTE, ZERO } from "../input/characters";
import {
  isElaborate,
  NULL,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSpace,
  skipString,
  skipValue,
  unescapeString,
} from "../input/json-values";
import { isSet, lengthOf, setSpan, startOf } from "./lanes";
import { order } from "./text";

const NO_INDEX = i32.MIN_VALUE;
const SPACE: u32 = 32;

/** Where the member starts that the last search found, or 0. */
let found: usize = 0;
/** Where that member ends, and whether it has an escape if it is a string. */
let foundEnd: usize = 0;
let hasEscape = false;
/** The members that it passed. */
let members = 0;

/** Most JSON has no space or one between its tokens, which this passes with no call. */
function nextToken(at: usize): usize {
  at += usize(byteAt(at) == SPACE);
  return byteAt(at) > SPACE ? at : skipSpace(at);
}

function indexOf(key: usize, length: u32): i32 {
  const isNegative = length > 0 && byteAt(key) == MINUS;
  let index = 0;
  for (let at = u32(isNegative); at < length; at++) {
    if (!isDigit(byteAt(key + at)) || at > 8) return NO_INDEX;
    index = index * 10 + i32(byteAt(key + at) - ZERO);
  }
  return length == u32(isNegative) ? NO_INDEX : isNegative ? -index : index;
}

/** Like `skipValue`, and looks for a key or an index meanwhile. Of two equal keys the last counts. It overwrites keys. */
function search(at: usize, key: usize, length: u32, index: i32): usize {
  const opening = byteAt(at);
  found = members = 0;
  if (opening != OPEN_BRACE && opening != OPEN_BRACKET) return skipValue(at, 0);
  if (byteAt(nextToken(at + 1)) == opening + 2) return nextToken(at + 1) + 1;
  do {
    at = nextToken(at + 1);
    let isWanted = members++ == index;
    if (opening == OPEN_BRACE) {
      const name = at + 1;
      at = byteAt(at) == QUOTE ? skipString(name) : 0;
      if (!at) return 0;
      const end = isElaborate ? unescapeString(name, at - 1, name) : at - 1;
      isWanted = end - name == length && order(name, length, key, length) == 0;
      at = nextToken(at);
      if (byteAt(at) != COLON) return 0;
      at = nextToken(at + 1);
    }
    const value = at;
    at = byteAt(at) == QUOTE ? skipString(at + 1) : skipValue(at, 1);
    if (!at) return 0;
    if (isWanted) {
      found = value;
      foundEnd = at;
      hasEscape = isElaborate;
    }
    at = nextToken(at);
  } while (byteAt(at) == COMMA);
  return byteAt(at) == opening + 2 ? at + 1 : 0;
}

/**
 * A key that is a number also counts the items of an array, from 0 or backwards from -1. With `asText`, a string loses
 * its quotes and null is NULL. A blank text has no members. `room` has as many bytes as the rows that are not skipped.
 * Stops at a text that is no JSON.
 */
export function readJsonMembers(
  out: usize,
  nulls: usize,
  texts: usize,
  keys: usize,
  skip: usize,
  count: u32,
  room: usize,
  asText: bool,
): u32 {
  for (let row: u32 = 0; row < count; row++) {
    setSpan(out, row, room, room);
    store<bool>(nulls + row, true);
    if (isSet(skip, row)) continue;
    // The scanner needs a zero at the end.
    const text = startOf(texts, row);
    const end = room + lengthOf(texts, row);
    for (let at: usize = 0; at < end - room; at += 16) v128.store(room + at, v128.load(text + at));
    store<u8>(end, 0);
    const start = nextToken(room);
    if (start == end) continue;
    const index = indexOf(startOf(keys, row), lengthOf(keys, row));
    const after = search(start, startOf(keys, row), lengthOf(keys, row), index);
    if (!after || nextToken(after) != end) return row;
    if (index < 0 && byteAt(start) == OPEN_BRACKET) search(start, 0, 0, index + members);
    if (!found || (asText && load<u32>(found) == NULL)) continue;
    store<bool>(nulls + row, false);
    const quotes = usize(asText && byteAt(found) == QUOTE);
    const last = foundEnd - quotes;
    if (quotes && hasEscape) {
      const plain = unescapeString(found + 1, last, room);
      if (!plain) return row;
      setSpan(out, row, room, plain);
      room = plain;
    } else setSpan(out, row, text + (found - room) + quotes, text + (last - room));
  }
  return count;
}

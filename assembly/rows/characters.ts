// Text by position: a stream of the values' lengths, then a stream for each position of its bytes' ranks in an alphabet.
// Ids such as UUIDs take 4 bits a digit this way, with nothing to sort and no trie to build. The positions that every value
// has go four at a time, as a word for each value.
import { decodeStream, encodeStream } from "./stream";

/** A bit for each byte that occurs. */
const ALPHABET_BYTES: usize = 32;
const TABLE = memory.data(256, 16);

function lengthAt(offsets: usize, index: u32): u32 {
  return load<u32>(offsets + (index << 2), 4) - load<u32>(offsets + (index << 2));
}

/** A bit for each row of 16 entries of `TABLE` that is not all zeros. */
function usedRows(): u32 {
  let rows: u32 = 0;
  for (let row: u32 = 0; row < 16; row++) rows |= u32(v128.any_true(v128.load(TABLE + (row << 4)))) << row;
  return rows;
}

function entriesOf(bytes: v128, rows: u32): v128 {
  let entries = i8x16.splat(0);
  for (; rows; rows &= rows - 1) {
    const first = ctz(rows) << 4;
    entries = v128.or(entries, i8x16.swizzle(v128.load(TABLE + first), i8x16.sub(bytes, i8x16.splat(i8(first)))));
  }
  return entries;
}

/** Replaces each byte of `count` words by its entry of `TABLE`. */
function translate(words: usize, count: u32): void {
  const rows = usedRows();
  for (let at = words; at < words + (count << 2); at += 16)
    v128.store(at, inline.always(entriesOf(v128.load(at), rows)));
}

function writeAlphabet(text: usize, end: usize, out: usize): void {
  memory.fill(TABLE, 0, 256);
  let rows: u32 = 0;
  for (let at = text; at < end; at += 16) {
    if (i8x16.all_true(inline.always(entriesOf(v128.load(at), rows)))) continue;
    for (let next = at; next < min(at + 16, end); next++) {
      store<u8>(TABLE + load<u8>(next), 0x80);
      rows |= 1 << (u32(load<u8>(next)) >> 4);
    }
  }
  for (let i: usize = 0; i < 16; i++) store<u16>(out + (i << 1), i8x16.bitmask(v128.load(TABLE + (i << 4))));
}

/** Fills `TABLE` with each byte's rank or, `backwards`, each rank's byte. */
function fillTable(alphabet: usize, backwards: bool): void {
  memory.fill(TABLE, 0, 256);
  let rank: u32 = 0;
  for (let byte: u32 = 0; byte < 256; byte++) {
    if (!((load<u8>(alphabet + (byte >> 3)) >> u8(byte & 7)) & 1)) continue;
    store<u8>(TABLE + (backwards ? rank : byte), backwards ? byte : rank);
    rank++;
  }
}

/** Gives the end, or 0 once that passes `limit`, which one more stream may overshoot. `scratch` has 8 bytes a value, and 64 more. */
export function encodeCharacters(
  text: usize,
  offsets: usize,
  count: u32,
  scratch: usize,
  out: usize,
  limit: usize,
): usize {
  const end = usize(count) << 2;
  const words = scratch + end + 64;
  writeAlphabet(text, text + load<u32>(offsets + end), out);
  fillTable(out, false);
  let longest: u32 = 0;
  let shortest: u32 = count ? u32.MAX_VALUE : 0;
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(scratch + (i << 2), lengthAt(offsets, i));
    longest = max(longest, lengthAt(offsets, i));
    shortest = min(shortest, lengthAt(offsets, i));
  }
  out = encodeStream(scratch, count, out + ALPHABET_BYTES);
  let position: u32 = 0;
  for (; position < (shortest & ~3) && out <= limit; position++) {
    if (!(position & 3)) {
      for (let i: usize = 0; i < end; i += 4)
        store<u32>(words + i, load<u32>(text + position + load<u32>(offsets + i)));
      translate(words, count);
    }
    for (let i: usize = 0; i < end; i += 16) {
      v128.store(scratch + i, v128.and(i32x4.shr_u(v128.load(words + i), position << 3), i32x4.splat(255)));
    }
    out = encodeStream(scratch, count, out);
  }
  for (; position < longest && out <= limit; position++) {
    // A value that has ended repeats the rank before it, which widens no block.
    let rank: u32 = 0;
    for (let i: u32 = 0; i < count; i++) {
      if (position < lengthAt(offsets, i))
        rank = load<u8>(TABLE + load<u8>(text + load<u32>(offsets + (i << 2)) + position));
      store<u32>(scratch + (i << 2), rank);
    }
    out = encodeStream(scratch, count, out);
  }
  return out <= limit ? out : 0;
}

/** Writes the `count + 1` offsets and the text. `scratch` is as above. */
export function decodeCharacters(page: usize, count: u32, scratch: usize, offsets: usize, text: usize): void {
  const end = usize(count) << 2;
  const words = scratch + end + 64;
  fillTable(page, true);
  page = decodeStream(page + ALPHABET_BYTES, count, scratch);
  let longest: u32 = 0;
  let shortest: u32 = count ? u32.MAX_VALUE : 0;
  let offset: u32 = 0;
  store<u32>(offsets, 0);
  for (let i: usize = 0; i < end; i += 4) {
    const length = load<u32>(scratch + i);
    offset += length;
    store<u32>(offsets + i, offset, 4);
    longest = max(longest, length);
    shortest = min(shortest, length);
  }
  let position: u32 = 0;
  for (; position < (shortest & ~3); position++) {
    page = decodeStream(page, count, scratch);
    for (let i: usize = 0; i < end; i += 16) {
      v128.store(words + i, v128.or(i32x4.shr_u(v128.load(words + i), 8), i32x4.shl(v128.load(scratch + i), 24)));
    }
    if (~position & 3) continue;
    translate(words, count);
    for (let i: usize = 0; i < end; i += 4)
      store<u32>(text + position - 3 + load<u32>(offsets + i), load<u32>(words + i));
  }
  for (; position < longest; position++) {
    page = decodeStream(page, count, scratch);
    for (let i: u32 = 0; i < count; i++) {
      const at = load<u32>(offsets + (i << 2)) + position;
      if (at < load<u32>(offsets + (i << 2), 4)) store<u8>(text + at, load<u8>(TABLE + load<u32>(scratch + (i << 2))));
    }
  }
}

// Text by position: a stream of the values' lengths, then a stream for each position of its bytes' ranks in an alphabet.
// Ids such as UUIDs take 4 bits a digit this way, with nothing to sort and no trie to build.
import { decodeStream, encodeStream } from "./stream";

/** A bit for each byte that occurs. */
const ALPHABET_BYTES: usize = 32;
const TABLE = memory.data(256, 16);

function lengthAt(offsets: usize, index: u32): u32 {
  return load<u32>(offsets + (index << 2), 4) - load<u32>(offsets + (index << 2));
}

/** Fills `TABLE` with each byte's rank or, `backwards`, each rank's byte. */
function fillTable(alphabet: usize, backwards: bool): void {
  let rank: u32 = 0;
  for (let byte: u32 = 0; byte < 256; byte++) {
    if (!((load<u8>(alphabet + (byte >> 3)) >> u8(byte & 7)) & 1)) continue;
    store<u8>(TABLE + (backwards ? rank : byte), backwards ? byte : rank);
    rank++;
  }
}

/** Gives the end, or 0 once that passes `limit`, which one more stream may overshoot. `scratch` has 4 bytes a value. */
export function encodeCharacters(
  text: usize,
  offsets: usize,
  count: u32,
  scratch: usize,
  out: usize,
  limit: usize,
): usize {
  memory.fill(TABLE, 0, 256);
  for (let at = text; at < text + load<u32>(offsets + (count << 2)); at++) store<u8>(TABLE + load<u8>(at), 0x80);
  for (let i: usize = 0; i < 16; i++) store<u16>(out + (i << 1), i8x16.bitmask(v128.load(TABLE + (i << 4))));
  fillTable(out, false);
  let longest: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(scratch + (i << 2), lengthAt(offsets, i));
    longest = max(longest, lengthAt(offsets, i));
  }
  out = encodeStream(scratch, count, out + ALPHABET_BYTES);
  for (let position: u32 = 0; position < longest && out <= limit; position++) {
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

/** Writes the `count + 1` offsets and the text. `scratch` has 4 bytes a value. */
export function decodeCharacters(page: usize, count: u32, scratch: usize, offsets: usize, text: usize): void {
  fillTable(page, true);
  page = decodeStream(page + ALPHABET_BYTES, count, scratch);
  let longest: u32 = 0;
  store<u32>(offsets, 0);
  for (let i: u32 = 0; i < count; i++) {
    const length = load<u32>(scratch + (i << 2));
    store<u32>(offsets + (i << 2), load<u32>(offsets + (i << 2)) + length, 4);
    longest = max(longest, length);
  }
  for (let position: u32 = 0; position < longest; position++) {
    page = decodeStream(page, count, scratch);
    for (let i: u32 = 0; i < count; i++) {
      const at = load<u32>(offsets + (i << 2)) + position;
      if (at < load<u32>(offsets + (i << 2), 4)) store<u8>(text + at, load<u8>(TABLE + load<u32>(scratch + (i << 2))));
    }
  }
}

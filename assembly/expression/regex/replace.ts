import { integerAt, isSet, lengthOf, setSpan, startOf } from "../lanes";

function append(bytes: usize, size: u64, from: usize, length: u32): u64 {
  if (bytes) for (let at: u32 = 0; at < length; at += 16) v128.store(bytes + usize(size) + at, v128.load(from + at));
  return size + length;
}

/**
 * Replaces each listed match by some pieces, and gives the bytes that this takes. With `bytes` 0, it only measures. A
 * piece is two u32: the address of some spans, and 1 if there is one for each match or 0 if one serves all.
 */
export function replaceMatches(
  out: usize,
  bytes: usize,
  pieces: usize,
  pieceCount: u32,
  counts: usize,
  matches: usize,
  texts: usize,
  skip: usize,
  count: u32,
): f64 {
  let size: u64 = 0;
  for (let row: u32 = 0, match: u32 = 0; row < count; row++) {
    const start = bytes + usize(size);
    let at = startOf(texts, row);
    for (const last = match + u32(integerAt(counts, row)); match < last; match++) {
      size = append(bytes, size, at, startOf(matches, match) - at);
      for (let piece = pieces; piece < pieces + (pieceCount << 3); piece += 8) {
        const index = match * load<u32>(piece, 4);
        size = append(bytes, size, startOf(load<u32>(piece), index), lengthOf(load<u32>(piece), index));
      }
      at = startOf(matches, match) + lengthOf(matches, match);
    }
    if (!isSet(skip, row)) size = append(bytes, size, at, startOf(texts, row) + lengthOf(texts, row) - at);
    setSpan(out, row, start, bytes + usize(size));
  }
  return f64(size);
}

// Between portable Roaring bytes and a flat bitset of whole 8 KB chunks. Nothing here keeps state.
import { countBits, countChunk, extractValues, orContainer } from "./bitset";
import {
  ARRAY_LIMIT,
  bytesOf,
  CHUNK_BYTES,
  containerCount,
  containerFrom,
  descriptorsOf,
  hasRuns,
  headerBytes,
  keyAt,
  PLAIN_COOKIE,
  plainBytes,
} from "./format";

/** ORs trusted bytes, at any alignment, into a bitset that covers their largest key. */
export function orIntoFlat(roaring: usize, flat: usize): void {
  const count = containerCount(roaring);
  const descriptors = descriptorsOf(roaring);
  let data = roaring + headerBytes(count, hasRuns(roaring));
  for (let i: u32 = 0; i < count; i++) {
    const held = inline.always(containerFrom(roaring, descriptors, i, data));
    inline.always(orContainer(flat + keyAt(descriptors, i) * CHUNK_BYTES, held));
    data += inline.always(bytesOf(held));
  }
}

/**
 * Writes the portable bytes of `chunks` chunks and returns their length.
 * `out` needs room for the smaller of 16 + 8201 * chunks and 16 + 9 * chunks + 2 * cardinality.
 */
export function flatToRoaring(flat: usize, chunks: u32, out: usize): usize {
  const descriptors = out + 8;
  let count: u32 = 0;
  for (let key: u32 = 0; key < chunks; key++) {
    const cardinality = countChunk(flat + key * CHUNK_BYTES);
    if (cardinality) store<u32>(descriptors + (count++ << 2), key | ((cardinality - 1) << 16));
  }
  store<u32>(out, PLAIN_COOKIE);
  store<u32>(out, count, 4);
  let length = headerBytes(count, false);
  for (let i: u32 = 0; i < count; i++) {
    const bits = flat + keyAt(descriptors, i) * CHUNK_BYTES;
    const cardinality = u32(load<u16>(descriptors + (i << 2), 2)) + 1;
    store<u32>(descriptors + ((count + i) << 2), u32(length));
    if (cardinality > ARRAY_LIMIT) memory.copy(out + length, bits, CHUNK_BYTES);
    else extractValues(bits, out + length);
    length += plainBytes(cardinality);
  }
  return length;
}

/** Counts the bits of a flat bitset of any length. */
export function countFlat(flat: usize, bytes: usize): u64 {
  const whole = bytes & ~31;
  let count = countBits(flat, whole);
  for (let at = whole; at < bytes; at++) count += popcnt<u32>(load<u8>(flat + at));
  return count;
}

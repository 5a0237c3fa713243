// Between portable Roaring bytes and a flat bitset of whole 8 KB chunks. Nothing is kept between calls.
import { countBits, countChunk, extractValues, orContainer, setBit } from "./bitset";
import {
  ARRAY_LIMIT,
  bytesOf,
  CHUNK_BYTES,
  containerAt,
  containerCount,
  containerFrom,
  descriptorsOf,
  endOf,
  hasRuns,
  headerBytes,
  keyAt,
  PLAIN_COOKIE,
  plainBytes,
} from "./format";

/** Up to this many values a container, a loop for each container would mostly be a mispredicted exit. */
const THIN: u32 = 8;
/** Scratch for one call: the key of each value of a thin bitmap. */
const VALUE_KEYS = memory.data(CHUNK_BYTES + 16, 16);

/** All containers are arrays, so their values lie end to end and one loop can take them all. */
function orThin(descriptors: usize, count: u32, values: usize, flat: usize): void {
  let end = VALUE_KEYS;
  for (const last = descriptors + (count << 2); descriptors < last; descriptors += 4) {
    let at = end;
    end += (usize(load<u16>(descriptors, 2)) + 1) << 1;
    do {
      v128.store(at, v128.load16_splat(descriptors));
      at += 16;
    } while (at < end);
  }
  for (let at = VALUE_KEYS; at < end; at += 2, values += 2) {
    inline.always(setBit(flat + u32(load<u16>(at)) * CHUNK_BYTES, load<u16>(values)));
  }
}

/** ORs trusted bytes, at any alignment, into a bitset that covers their largest key. */
export function orIntoFlat(roaring: usize, flat: usize): void {
  const count = containerCount(roaring);
  const descriptors = descriptorsOf(roaring);
  let data = roaring + headerBytes(count, hasRuns(roaring));
  if (count && !hasRuns(roaring)) {
    const bytes = endOf(inline.always(containerAt(roaring, descriptors, count, count - 1))) - data;
    if (bytes < min<usize>(2 * THIN * count, CHUNK_BYTES)) {
      orThin(descriptors, count, data, flat);
      return;
    }
  }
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

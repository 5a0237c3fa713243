// Learns a coding from the tails of one trie, and writes tails in it. `depths` holds, as u32, where each key branches
// off; its tail begins one byte later.
import { Keys } from "../sort/keys";
import { PAIRS_TABLE_SIZE, PLAIN_TABLE } from "./tails";

// The parts of the coder's scratch memory.
/** A u8 code for each pair of bytes, 0 for none; or a u16 of index and bits for each position and byte. */
const CODES: usize = 0;
const PAIR_COUNTS: usize = 1 << 16;
const SEEN_PAIRS: usize = 3 << 16;
const COUNT_HISTOGRAM: usize = 4 << 16;
const USED_BYTES: usize = COUNT_HISTOGRAM + 1024;
export const CODER_SCRATCH: usize = USED_BYTES + 256;

/** Pairs are counted in a sample of about this many bytes, and in no more than twice as many. */
const SAMPLE_BYTES: u32 = 1 << 14;

function tailStart(starts: usize, depths: usize, index: u32): usize {
  return Keys.start(starts, index) + load<u32>(depths + (index << 2)) + 1;
}

/** Writes the table of alphabets for keys that all have `length` bytes. Gives its size. */
export function learnPositions(
  starts: usize,
  depths: usize,
  count: u32,
  length: u32,
  table: usize,
  scratch: usize,
): u32 {
  const codes = scratch + CODES;
  memory.fill(codes, 0, length << 9);
  for (let i: u32 = 1; i < count; i++) {
    const key = Keys.start(starts, i);
    const end = key + length;
    let at = inline.always(tailStart(starts, depths, i));
    for (let row = codes + ((at - key) << 9); at < end; at++, row += 512) store<u8>(row + (u32(load<u8>(at)) << 1), 1);
  }
  let size = length << 2;
  for (let position: u32 = 0; position < length; position++) {
    const row = codes + (position << 9);
    let letters: u32 = 0;
    for (let byte: u32 = 0; byte < 256; byte++) {
      if (load<u8>(row + (byte << 1))) store<u8>(table + size + letters++, byte);
    }
    const bits = 32 - clz(max<u32>(letters, 1) - 1);
    for (let index: u32 = 0; index < letters; index++) {
      store<u16>(row + (u32(load<u8>(table + size + index)) << 1), (index << 8) | bits);
    }
    memory.fill(table + size + letters, 0, (1 << bits) - letters);
    store<u32>(table + (position << 2), size | (bits << 16));
    size += 1 << bits;
  }
  return size;
}

/** The bytes that a tail from `depth` on takes under a table of alphabets. */
export function packedSize(table: usize, depth: u32, length: u32): u32 {
  let bits: u32 = 0;
  for (let position = depth; position < length; position++) bits += load<u16>(table + (position << 2), 2);
  return (bits + 7) >> 3;
}

/** Counts pairs in a sample of the tails, and lists those seen. Gives the list's end. */
function countPairs(starts: usize, depths: usize, count: u32, tailBytes: u32, scratch: usize): usize {
  // An odd stride visits every level's keys in proportion.
  const stride = (tailBytes / SAMPLE_BYTES) | 1;
  let budget = SAMPLE_BYTES * 2 - 1;
  let seen = scratch + SEEN_PAIRS;
  for (let i: u32 = 1; i < count; i += stride) {
    const end = Keys.start(starts, i + 1);
    for (let at = tailStart(starts, depths, i); at + 1 < end && budget; at++, budget--) {
      const pair: u32 = load<u16>(at);
      const before: u32 = load<u16>(scratch + (pair << 1), PAIR_COUNTS);
      store<u16>(scratch + (pair << 1), before + 1, PAIR_COUNTS);
      store<u16>(seen, pair);
      seen += usize(before == 0) << 1;
    }
  }
  return seen;
}

function cappedCount(scratch: usize, pair: u32): u32 {
  return min<u32>(load<u16>(scratch + (pair << 1), PAIR_COUNTS), 255);
}

/** Writes the table of pairs. Gives false, and writes none, if the tails use every byte value. */
export function learnPairs(
  starts: usize,
  depths: usize,
  count: u32,
  tailBytes: u32,
  table: usize,
  scratch: usize,
): bool {
  memory.fill(scratch, 0, CODER_SCRATCH);
  for (let i: u32 = 1; i < count; i++) {
    const end = Keys.start(starts, i + 1);
    for (let at = inline.always(tailStart(starts, depths, i)); at < end; at++) {
      store<u8>(scratch + load<u8>(at), 1, USED_BYTES);
    }
  }
  let free: u32 = 0;
  for (let code: u32 = 1; code < 256; code++) free += u32(!load<u8>(scratch + code, USED_BYTES));
  if (!free) return false;

  const seenEnd = countPairs(starts, depths, count, tailBytes, scratch);
  for (let seen = scratch + SEEN_PAIRS; seen < seenEnd; seen += 2) {
    const bucket = scratch + COUNT_HISTOGRAM + (cappedCount(scratch, load<u16>(seen)) << 2);
    store<u32>(bucket, load<u32>(bucket) + 1);
  }
  // Every pair above the threshold gets a code, and the codes left over go to pairs at it.
  let threshold: u32 = 255;
  for (; threshold && load<u32>(scratch + (threshold << 2), COUNT_HISTOGRAM) <= free; threshold--) {
    free -= load<u32>(scratch + (threshold << 2), COUNT_HISTOGRAM);
  }
  memory.copy(table, PLAIN_TABLE, PAIRS_TABLE_SIZE);
  let code: u32 = 0;
  for (let seen = scratch + SEEN_PAIRS; seen < seenEnd; seen += 2) {
    const pair: u32 = load<u16>(seen);
    const frequency = cappedCount(scratch, pair);
    if (frequency < threshold || (frequency == threshold && !free)) continue;
    free -= u32(frequency == threshold);
    do code++;
    while (load<u8>(scratch + code, USED_BYTES));
    store<u8>(scratch + pair, code, CODES);
    store<u16>(table + (code << 1), pair);
  }
  return true;
}

/** Writes the bytes from `tail` up to `end` as learnt pairs, and gives the end of what it wrote. */
export function writePairs(target: usize, tail: usize, end: usize, scratch: usize): usize {
  while (tail < end) {
    const pair: u32 = load<u16>(tail);
    const code = u32(load<u8>(scratch + pair, CODES)) & -u32(tail + 1 < end);
    const isPair = u32(code != 0);
    store<u8>(target++, code | (pair & (isPair - 1)));
    tail += 1 + isPair;
  }
  return target;
}

/** Like `writePairs`, in learnt alphabets, for a tail that begins at `depth`. */
export function writePositions(target: usize, tail: usize, end: usize, depth: u32, scratch: usize): usize {
  let pending: u64 = 0;
  let filled: u32 = 0;
  for (let row = scratch + CODES + (depth << 9); tail < end; tail++, row += 512) {
    const code: u32 = load<u16>(row + (u32(load<u8>(tail)) << 1));
    pending |= u64(code >> 8) << u64(filled);
    filled += code & 0xff;
    if (filled >= 56) {
      store<u64>(target, pending);
      target += 7;
      pending >>= 56;
      filled -= 56;
    }
  }
  store<u64>(target, pending);
  return target + ((filled + 7) >> 3);
}

// Learns symbols of up to three bytes from the suffixes of one trie, and writes suffixes in them. `depths` holds, as u32,
// where each key branches off.
import { Keys } from "../sort/keys";
import { FIRST_CODES, NO_CODE } from "./suffixes";

// The parts of the coder's scratch memory. A candidate is two bytes, or `TRIPLE` plus a pair's entry and a third byte.
const TRIPLE: u32 = 1 << 16;
/** For each candidate that is a symbol, its code plus 1. */
const ENTRIES: usize = 0;
const COUNTS: usize = 2 << 16;
const HISTOGRAM: usize = 4 << 16;
const CHOSEN: usize = HISTOGRAM + 1024;
const NEXT_CODES: usize = CHOSEN + 1024;
const USED: usize = NEXT_CODES + 256;
const SEEN: usize = USED + 256;

/** Candidates are counted in a sample of about this many bytes, and in no more than twice as many. */
const SAMPLE_BYTES: u32 = 1 << 14;
export const CODER_SCRATCH: usize = SEEN + 16 * SAMPLE_BYTES;

function count(scratch: usize, seen: usize, candidate: u32): usize {
  const before: u32 = load<u8>(scratch + candidate, COUNTS);
  store<u8>(scratch + candidate, before + u32(before < 255), COUNTS);
  store<u32>(seen, candidate);
  return seen + (usize(before == 0) << 2);
}

/** Parses a sample with the pairs so far, and counts the candidates that begin where a symbol does. Gives their list's end. */
function countCandidates(starts: usize, depths: usize, keys: u32, first: u32, stride: u32, scratch: usize): usize {
  let budget = SAMPLE_BYTES * 2 - 1;
  let seen = scratch + SEEN;
  for (let i = first; i < keys; i += stride) {
    const end = Keys.start(starts, i + 1);
    for (let at = Keys.start(starts, i) + load<u32>(depths + (i << 2)); at + 1 < end && budget; at++, budget--) {
      const pair: u32 = load<u16>(at);
      const entry: u32 = load<u8>(scratch + pair, ENTRIES);
      seen = inline.always(count(scratch, seen, pair));
      if (entry && ++at + 1 < end) seen = inline.always(count(scratch, seen, TRIPLE | (entry << 8) | load<u8>(at, 1)));
    }
  }
  return seen;
}

/** Adds the `free` most frequent candidates to the list of chosen symbols, pairs before their triples. Gives its end. */
function choose(seenEnd: usize, free: u32, table: usize, scratch: usize, chosen: usize): usize {
  memory.fill(scratch + HISTOGRAM, 0, 1024);
  for (let seen = scratch + SEEN; seen < seenEnd; seen += 4) {
    const bucket = scratch + HISTOGRAM + (u32(load<u8>(scratch + load<u32>(seen), COUNTS)) << 2);
    store<u32>(bucket, load<u32>(bucket) + 1);
  }
  // Every candidate above the threshold gets a code, and the codes left over go to those at it.
  let threshold: u32 = 255;
  for (; threshold && load<u32>(scratch + (threshold << 2), HISTOGRAM) <= free; threshold--) {
    free -= load<u32>(scratch + (threshold << 2), HISTOGRAM);
  }
  for (let seen = scratch + SEEN; seen < seenEnd; seen += 4) {
    const candidate = load<u32>(seen);
    const frequency: u32 = load<u8>(scratch + candidate, COUNTS);
    store<u8>(scratch + candidate, 0, COUNTS);
    if (frequency < threshold || (frequency == threshold && !free)) continue;
    free -= u32(frequency == threshold);
    const pair = candidate < TRIPLE ? candidate : load<u16>(table + ((((candidate >> 8) & 0xff) - 1) << 2));
    store<u32>(chosen, pair | (candidate < TRIPLE ? 16 << 24 : (24 << 24) | ((candidate & 0xff) << 16)));
    chosen += 4;
  }
  return chosen;
}

/** Gives the chosen symbols codes in the order of their first bytes, and writes the table and the entries. */
function assignCodes(chosenEnd: usize, table: usize, scratch: usize): void {
  const next = scratch + NEXT_CODES;
  memory.fill(scratch, 0, COUNTS);
  memory.fill(table, 0, FIRST_CODES + 257);
  for (let chosen = scratch + CHOSEN; chosen < chosenEnd; chosen += 4) {
    store<u8>(table + load<u8>(chosen), load<u8>(table + load<u8>(chosen), FIRST_CODES + 1) + 1, FIRST_CODES + 1);
  }
  for (let at = table + FIRST_CODES; at < table + FIRST_CODES + 256; at++) {
    store<u8>(at, load<u8>(at) + load<u8>(at, 1), 1);
  }
  memory.copy(next, table + FIRST_CODES, 256);
  for (let chosen = scratch + CHOSEN; chosen < chosenEnd; chosen += 4) {
    const symbol = load<u32>(chosen);
    const code: u32 = load<u8>(next + (symbol & 0xff));
    store<u8>(next + (symbol & 0xff), code + 1);
    store<u32>(table + (code << 2), symbol);
    const pair = scratch + ENTRIES + (symbol & 0xffff);
    if (symbol >> 24 == 16) store<u8>(pair, code + 1);
    if (symbol >> 24 == 24) store<u8>(scratch + (u32(load<u8>(pair)) << 8) + load<u8>(chosen, 2), code + 1, TRIPLE);
  }
}

/** Writes the table of symbols. Gives false if the bytes in use leave too few codes. */
export function learnSymbols(
  starts: usize,
  depths: usize,
  keys: u32,
  suffixBytes: u32,
  table: usize,
  scratch: usize,
): bool {
  memory.fill(scratch, 0, SEEN);
  // Four bytes a turn, so that most short suffixes take one.
  for (let i: u32 = 1; i < keys; i++) {
    const last = Keys.start(starts, i + 1) - 1;
    let at = Keys.start(starts, i) + load<u32>(depths + (i << 2));
    do {
      store<u8>(scratch + load<u8>(at), 1, USED);
      store<u8>(scratch + load<u8>(min<usize>(at + 1, last)), 1, USED);
      store<u8>(scratch + load<u8>(min<usize>(at + 2, last)), 1, USED);
      store<u8>(scratch + load<u8>(min<usize>(at + 3, last)), 1, USED);
      at += 4;
    } while (at <= last);
  }
  let singles: u32 = 0;
  for (let byte: u32 = 0; byte < 256; byte++) {
    store<u32>(scratch + (singles << 2), byte | (8 << 24), CHOSEN);
    singles += load<u8>(scratch + byte, USED);
  }
  if (singles >= NO_CODE) return false;
  // An odd stride visits both levels' keys in proportion.
  const stride = (suffixBytes / SAMPLE_BYTES) | 1;
  // The first round finds pairs. The second keeps those that a parse uses, and lengthens some.
  for (let round: u32 = 0; round < 2; round++) {
    const seenEnd = countCandidates(starts, depths, keys, 1 + round, stride, scratch);
    assignCodes(choose(seenEnd, NO_CODE - singles, table, scratch, scratch + CHOSEN + (singles << 2)), table, scratch);
  }
  return true;
}

/** Writes the bytes from `at` up to `end` as the longest symbols that match, and gives the end of what it wrote. */
export function writeSymbols(target: usize, at: usize, end: usize, table: usize, scratch: usize): usize {
  // Every place is looked up, also inside a symbol, so that no look-up waits for another.
  let next = at;
  for (; at + 2 < end; at++) {
    const pair: u32 = load<u8>(scratch + load<u16>(at), ENTRIES);
    const triple: u32 = load<u8>(scratch + (pair << 8) + load<u8>(at, 2), TRIPLE);
    store<u8>(target, select(select(triple, pair, triple) - 1, u32(load<u8>(table + load<u8>(at), FIRST_CODES)), pair));
    target += u32(at == next);
    next = select(at + 1 + u32(pair != 0) + u32(triple != 0), next, at == next);
  }
  const left = end - next;
  const pair = u32(load<u8>(scratch + load<u16>(next), ENTRIES)) & -u32(left == 2);
  store<u8>(target, select(pair - 1, u32(load<u8>(table + load<u8>(next), FIRST_CODES)), pair));
  store<u8>(target, load<u8>(table + load<u8>(next, 1), FIRST_CODES), 1);
  return target + left - u32(pair != 0);
}

// A most-significant-digit radix sort. It moves entries, each a key's index and a word of its next bytes, between two
// buffers, and reads a key again only when its word ties with another.
import { allocate, release } from "../memory";
import { ascendingCount, compareKeys, GOES_ON, Keys, sharedBytes, WORD_BYTES } from "./keys";

/** A u64 word, then the u32 index of its key. */
const ENTRY: usize = 12;
/** A run still to sort: its first position, count, depth in the keys, and the buffer that holds it. */
const TASK: usize = 16;
/** Up to this many entries, comparing each with each without a branch beats another radix pass. */
const SMALL_RUN: u32 = 32;
const MAX_DIGIT_BITS: u32 = 16;
/** Bounds the search for a run's common prefix, which one late key may cut short. */
const MAX_SKIP: u32 = 256;
/** Marks, in the order, a key that equals the one before it. */
export const REPEAT: u32 = 0x80000000;

// The sort in progress.
let starts: usize = 0;
let order: usize = 0;
/** The sum of the two buffers' addresses, which gives either from the other. */
let bothBuffers: usize = 0;
let nextTask: usize = 0;

/** Loads the words of a run at `depth`, with no branch, so that the cache misses overlap. Tells whether all tie. */
function loadWords(entries: usize, end: usize, depth: u32): bool {
  const leader = Keys.word(starts, load<u32>(entries, 8), depth);
  store<u64>(entries, leader);
  let differing: u64 = 0;
  for (let at = entries + ENTRY; at < end; at += ENTRY) {
    const word = Keys.word(starts, load<u32>(at, 8), depth);
    store<u64>(at, word);
    differing |= word ^ leader;
  }
  return differing == 0;
}

/** Loads the next words of a run, past what all its keys share, and queues it. */
function refill(buffer: usize, first: u32, count: u32, depth: u32): void {
  const entries = buffer + first * ENTRY;
  const end = entries + count * ENTRY;
  if (loadWords(entries, end, depth) && load<u8>(entries) == GOES_ON) {
    const leader = load<u32>(entries, 8);
    let skip = MAX_SKIP;
    for (let at = entries + ENTRY; at < end; at += ENTRY) {
      skip = inline.always(sharedBytes(starts, leader, load<u32>(at, 8), depth, skip));
    }
    depth += skip;
    loadWords(entries, end, depth);
  }
  queue(buffer, first, count, depth);
}

function queue(buffer: usize, first: u32, count: u32, depth: u32): void {
  store<u32>(nextTask, first);
  store<u32>(nextTask, count, 4);
  store<u32>(nextTask, depth, 8);
  store<u32>(nextTask, buffer, 12);
  nextTask += TASK;
}

/** Deals with a run of equal words: its keys are equal, or differ further on. */
function resolveTie(buffer: usize, first: u32, count: u32, depth: u32): void {
  if (load<u8>(buffer + first * ENTRY) == GOES_ON) {
    refill(buffer, first, count, depth + WORD_BYTES);
    return;
  }
  for (let position = first; position < first + count; position++) {
    store<u32>(order + (position << 2), load<u32>(buffer + position * ENTRY, 8) | (position > first ? REPEAT : 0));
  }
}

function sortSmallRun(buffer: usize, first: u32, count: u32, depth: u32): void {
  const entries = buffer + first * ENTRY;
  const end = entries + count * ENTRY;
  let taken: u32 = 0;
  for (let at = entries; at < end; at += ENTRY) {
    const word = load<u64>(at);
    let rank: u32 = 0;
    for (let other = entries; other < end; other += ENTRY) rank += u32(load<u64>(other) < word);
    // Equal words have one rank, and take the free positions from there on.
    rank += ctz(~(taken >> rank));
    taken |= 1 << rank;
    const target = bothBuffers - buffer + (first + rank) * ENTRY;
    store<u64>(target, word);
    store<u32>(target, load<u32>(at, 8), 8);
  }
  const sorted = bothBuffers - buffer;
  for (let position = first; position < first + count; ) {
    const entry = sorted + position * ENTRY;
    let tied: u32 = 1;
    while (position + tied < first + count && load<u64>(entry + tied * ENTRY) == load<u64>(entry)) tied++;
    if (tied == 1) store<u32>(order + (position << 2), load<u32>(entry, 8));
    else resolveTie(sorted, position, tied, depth);
    position += tied;
  }
}

/** Spreads a run over buckets by the highest bits in which its words differ, and queues the buckets. */
function distribute(buffer: usize, first: u32, count: u32, depth: u32, counters: usize): void {
  const entries = buffer + first * ENTRY;
  const end = entries + count * ENTRY;
  const leader = load<u64>(entries);
  let differing: u64 = 0;
  for (let at = entries; at < end; at += ENTRY) differing |= load<u64>(at) ^ leader;
  if (!differing) {
    resolveTie(buffer, first, count, depth);
    return;
  }
  const top = 64 - u32(clz(differing));
  const bits = min(top, min(max<u32>(32 - clz(count), 7), MAX_DIGIT_BITS));
  const shift = u64(top - bits);
  const mask: u32 = (1 << bits) - 1;
  const countersEnd = counters + (4 << bits);
  memory.fill(counters, 0, 4 << bits);
  for (let at = entries; at < end; at += ENTRY) {
    const counter = counters + ((u32(load<u64>(at) >> shift) & mask) << 2);
    store<u32>(counter, load<u32>(counter) + 1);
  }
  const other = bothBuffers - buffer;
  let position = first;
  for (let counter = counters; counter < countersEnd; counter += 4) {
    const size = load<u32>(counter);
    if (!size) continue;
    store<u32>(counter, other + position * ENTRY);
    inline.always(queue(other, position, size, depth));
    position += size;
  }
  for (let at = entries; at < end; at += ENTRY) {
    const word = load<u64>(at);
    const counter = counters + ((u32(word >> shift) & mask) << 2);
    const target = load<u32>(counter);
    store<u32>(counter, target + ENTRY);
    store<u64>(target, word);
    store<u32>(target, load<u32>(at, 8), 8);
  }
}

/** Sorts a list of keys' indexes in place, and marks the repeats. The keys agree in their first `depth` bytes. */
export function sortIndexes(keys: usize, indexes: usize, count: u32, depth: u32): void {
  starts = keys;
  order = indexes;
  const buffer = allocate(count * ENTRY * 2);
  const tasks = allocate(count * TASK);
  const counters = allocate(min<u32>(count * 8 + 512, 4 << MAX_DIGIT_BITS));
  bothBuffers = buffer * 2 + count * ENTRY;
  nextTask = tasks;
  for (let i: u32 = 0; i < count; i++) store<u32>(buffer + i * ENTRY, load<u32>(indexes + (i << 2)) & ~REPEAT, 8);
  refill(buffer, 0, count, depth);
  while (nextTask > tasks) {
    nextTask -= TASK;
    const first = load<u32>(nextTask);
    const size = load<u32>(nextTask, 4);
    const reached = load<u32>(nextTask, 8);
    const holder = load<u32>(nextTask, 12);
    if (size <= SMALL_RUN) sortSmallRun(holder, first, size, reached);
    else distribute(holder, first, size, reached, counters);
  }
  release(counters);
  release(tasks);
  release(buffer);
}

/** Writes the indexes of the distinct keys, in order, to `picks`, and each key's rank to `ranks`. Gives their number. */
export function sortKeys(keys: usize, count: u32, picks: usize, ranks: usize): u32 {
  const ascending = ascendingCount(keys, count, true) == count;
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(picks + (i << 2), ascending && i && !compareKeys(keys, i - 1, i) ? i | REPEAT : i);
  }
  if (!ascending) sortIndexes(keys, picks, count, 0);
  return dropRepeats(picks, count, ranks);
}

/** Turns an order with marked repeats into `sortKeys`' results. */
export function dropRepeats(picks: usize, count: u32, ranks: usize): u32 {
  let distinct: u32 = 0;
  for (let position: u32 = 0; position < count; position++) {
    const marked = load<u32>(picks + (position << 2));
    const index = marked & ~REPEAT;
    distinct += u32(marked == index);
    store<u32>(picks + ((distinct - 1) << 2), index);
    store<u32>(ranks + (index << 2), distinct - 1);
  }
  return distinct;
}

// From keys to ranks. A search gives a location: twice the number of keys that are at most the query, plus 1 if the last
// of them equals it.
import { Keys } from "../sort/keys";
import { Directory } from "./directory";
import { CODING, ENTRY_BYTES, FIRST_KEY, FIRST_LENGTH, LEADER, LONGEST, PACKED, SHARED, Trie } from "./layout";
import { Node, SLOTS } from "./node";
import { nearestPackable, PACKED_ROOM, pack } from "./packing";
import { EQUAL, GREATER, Suffixes } from "./suffixes";

/**
 * Where the last search ended, so that one for a greater query can go on from there. For the leaves and the upper nodes
 * it has the u32 position of the last key that was at most the query, and after those, how many bytes that key shared.
 */
const TRAIL = memory.data(16, 16);
const MATCHED: usize = 8;
/** The trie and the group's entry that the trail runs through, and the location of the trie's start. */
let trailTrie: usize = 0;
let trailEntry: usize = 0;
let trailBase: u32 = 0;
let isLastTrie = false;

/** After this many ascending keys in a row, the next is likely to be near. */
const ASCENDING_RUN: u32 = 4;

const SPAN = memory.data(8);
const PACKED_QUERY = memory.data(PACKED_ROOM, 16);
const SPARE_KEY = memory.data(PACKED_ROOM, 16);

/** Ends the trail, from `level` down, at a key that equals the query. Gives its location. */
function arrive(level: u32, position: u32, length: u32): u32 {
  const rank = position << (level << 2);
  store<u32>(TRAIL + (level << 2), position);
  store<u32>(TRAIL + (level << 2), length, MATCHED);
  store<u32>(TRAIL, rank);
  store<u32>(TRAIL, length, MATCHED);
  return trailBase + (rank << 1) + 3;
}

/**
 * Walks on from the trail's key on `level`, which is smaller than the query. From a leaf, the query may lie beyond the
 * node: the walk then goes up the trail, and gives 0 if it may lie beyond the group too.
 */
function walk(level: u32, query: usize, length: u32): u32 {
  const trie = trailTrie;
  const upper = Trie.upperNode(trie, trailEntry);
  const symbols = Suffixes.symbols(trie);
  const firstCodes = Suffixes.firstCodes(symbols);
  let isClimbing = !level;
  let position = load<u32>(TRAIL + (level << 2));
  let matched = load<u32>(TRAIL + (level << 2), MATCHED);
  while (true) {
    const first = position & ~(SLOTS - 1);
    const node = level ? upper : upper + Trie.leafOffset(trailEntry, upper, (position >> 4) & (SLOTS - 1));
    const form = Node.form(node);
    const branches = v128.load(node);
    const depths = Node.depths(node, form);
    const slots = min(SLOTS, Trie.keysOnLevel(trie, level) - first);
    const end: u32 = 1 << slots;
    let ahead = (end - 1) & (-2 << (position - first));
    let slot: u32;
    // Each turn finds the first key ahead that is not plainly smaller than the query, and stops if it is greater.
    while (true) {
      const codes = firstCodes + load<u8>(query + matched);
      const notSmaller = i8x16.eq(branches, i8x16.max_u(branches, v128.load8_splat(codes)));
      slot = ctz((Node.shallower(node, form, depths, matched, notSmaller) & ahead) | end);
      const least: u32 = load<u8>(codes);
      const startsAlike = u32(load<u8>(node + slot)) - least < ((u32(load<u8>(codes, 1)) - least) & 0xff);
      if (
        !(u32(startsAlike) & u32(Node.depth(node, form, slot) == matched) & u32(slot < slots) & u32(matched < length))
      )
        break;
      const outcome = Suffixes.compare(symbols, node, form, slot, matched, query, length);
      if (outcome & EQUAL) return inline.always(arrive(level, first + slot, length));
      if (!(outcome & GREATER)) break;
      matched = outcome >> 2;
      ahead &= -2 << slot;
    }
    position = first + slot - 1;
    store<u32>(TRAIL + (level << 2), position);
    store<u32>(TRAIL + (level << 2), matched, MATCHED);
    if (isClimbing && slot == slots && !(isLastTrie && position + 1 == Trie.keysOnLevel(trie, level))) {
      if (level) return 0;
      level = 1;
      position = load<u32>(TRAIL, 4);
      matched = load<u32>(TRAIL, 4 + MATCHED);
    } else if (level) {
      isClimbing = false;
      level = 0;
      position <<= 4;
    } else {
      return trailBase + (position << 1) + 2;
    }
  }
}

/** All bits if a key is at most the query, and else none. It has one branch for 32 bytes, since binary searches wait for it. */
function isAtMost(key: usize, keyLength: u32, query: usize, length: u32): u32 {
  let left = min(keyLength, length);
  while (true) {
    const keyLow = v128.load(key);
    const keyHigh = v128.load(key, 16);
    const low = i8x16.max_u(keyLow, v128.load(query));
    const high = i8x16.max_u(keyHigh, v128.load(query, 16));
    const within = u32((u64(1) << u64(min(left, 32))) - 1);
    const smaller = ~(i8x16.bitmask(i8x16.eq(low, keyLow)) | (i8x16.bitmask(i8x16.eq(high, keyHigh)) << 16)) & within;
    const greater =
      ~(i8x16.bitmask(i8x16.eq(low, v128.load(query))) | (i8x16.bitmask(i8x16.eq(high, v128.load(query, 16))) << 16)) &
      within;
    if (smaller | greater | u32(left <= 32)) return -u32(ctz(smaller) < ctz(greater) + i32(keyLength <= length));
    left -= 32;
    key += 32;
    query += 32;
  }
}

/** Searches the trail's trie. */
function descend(query: usize, length: u32): u32 {
  const trie = trailTrie;
  const entries = Trie.entry(trie, 0);
  const shared = load<u32>(trie, SHARED);
  store<u32>(SPAN, query);
  store<u32>(SPAN, query + length, 4);
  let word = Keys.word(SPAN, 0, shared);
  // Such a query is beyond every key or before every key, and the last leader tells which.
  if (shared && Keys.commonPrefix(query, trie + load<u32>(entries, LEADER), min(length, shared)) < shared)
    word = u64.MAX_VALUE;
  let entry = entries;
  for (let span = Trie.keysOnLevel(trie, 2); span > 1; span -= span >> 1) {
    const step = (span >> 1) * ENTRY_BYTES;
    const other = entry + step;
    if (load<u64>(other) != word) entry = select(other, entry, load<u64>(other) < word);
    else
      entry += step & inline.always(isAtMost(trie + load<u32>(other, LEADER), Trie.leaderLength(other), query, length));
  }
  const outcome = Suffixes.compareBytes(trie + load<u32>(entry, LEADER), Trie.leaderLength(entry), 0, query, length);
  if (!(outcome & 3)) return trailBase;
  trailEntry = entry;
  const position = (u32(entry - entries) / ENTRY_BYTES) * SLOTS;
  if (outcome & EQUAL) return arrive(1, position, length);
  store<u32>(TRAIL, position, 4);
  store<u32>(TRAIL, outcome >> 2, 4 + MATCHED);
  return walk(1, query, length);
}

/** Packs a query for the trail's trie. Gives the packed length, or 0 if no key of the trie can equal it. */
function packQuery(query: usize, length: u32): u32 {
  const end = length == load<u32>(trailTrie, LONGEST) ? pack(Trie.table(trailTrie), query, length, PACKED_QUERY) : 0;
  return end ? end - PACKED_QUERY : 0;
}

function descendPacked(query: usize, length: u32): u32 {
  const size = packQuery(query, length);
  if (size) return descend(PACKED_QUERY, size);
  const longest = load<u32>(trailTrie, LONGEST);
  const isGreater = nearestPackable(Trie.table(trailTrie), longest, query, length, SPARE_KEY);
  const location = descend(PACKED_QUERY, packQuery(SPARE_KEY, longest));
  // The trail is not the query's.
  trailEntry = 0;
  return location & 1 ? location - (isGreater ? 3 : 1) : location;
}

/** The location of a key among the tries of a directory, which has at least one. */
export function locate(directory: usize, query: usize, length: u32): u32 {
  let index: u32 = 0;
  for (let span = Directory.tries(directory); span > 1; span -= span >> 1) {
    const trie = Directory.trie(directory, index + (span >> 1));
    index += (span >> 1) & isAtMost(trie + FIRST_KEY, load<u32>(trie, FIRST_LENGTH), query, length);
  }
  trailTrie = Directory.trie(directory, index);
  trailEntry = 0;
  trailBase = Directory.base(directory, index) << 1;
  isLastTrie = index + 1 == Directory.tries(directory);
  return load<u32>(trailTrie, CODING) == PACKED ? descendPacked(query, length) : descend(query, length);
}

/** Searches on from the trail, whose query was smaller and had `shared` bytes in common with this one. May give 0. */
function resume(query: usize, length: u32, shared: u32): u32 {
  if (load<u32>(trailTrie, CODING) == PACKED) {
    Keys.copy(SPARE_KEY, PACKED_QUERY, load<u32>(trailTrie, LONGEST));
    length = packQuery(query, length);
    if (!length) return 0;
    query = PACKED_QUERY;
    shared = Keys.commonPrefix(query, SPARE_KEY, length);
  }
  // A key that is at most the previous query shares with this one no more than that query does.
  store<u32>(TRAIL, min(load<u32>(TRAIL, MATCHED), shared), MATCHED);
  store<u32>(TRAIL, min(load<u32>(TRAIL, MATCHED + 4), shared), MATCHED + 4);
  return walk(0, query, length);
}

/** Writes `base` plus the rank of each key that is found. Ascending keys walk through the tries once. */
export function lookUp(directory: usize, starts: usize, count: u32, base: u32, ranks: usize): void {
  let run: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const query = Keys.start(starts, i);
    const length = Keys.length(starts, i);
    let location: u32 = 0;
    if (i) {
      const previous = Keys.start(starts, i - 1);
      const shared = Keys.commonPrefix(query, previous, min<u32>(length, query - previous));
      run = select<u32>(run + 1, 0, Keys.orderAfter(shared, query, length, previous, query - previous) > 0);
      if (run >= ASCENDING_RUN && trailEntry) location = resume(query, length, shared);
    }
    if (!location) location = locate(directory, query, length);
    if (location & 1) store<u32>(ranks + (i << 2), base + (location >> 1) - 1);
  }
}

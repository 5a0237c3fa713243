import { allocate, release } from "../memory";
import { Keys, sharedBytes } from "../sort/keys";
import {
  COUNT,
  ENDS_BYTES,
  ENTRIES,
  ENTRY_BYTES,
  FIRST_KEY,
  GROUP_KEYS,
  LEADER,
  PACKED,
  PLAIN,
  SHARED,
  SIZES_BYTES,
  SYMBOLS,
  TABLE,
  Trie,
  UPPER_NODE,
} from "./layout";
import { BYTES, DEEP, Node, SLOTS, WORDS, writeNodeHeader } from "./node";
import { learnPacking, MAX_POSITIONS, pack, packedBits, packingTableSize } from "./packing";
import { Suffixes, SYMBOLS_TABLE_SIZE } from "./suffixes";
import { CODER_SCRATCH, learnSymbols, writeSymbols } from "./symbol-coder";

/** Fewer bytes of tails do not repay a table. */
const MIN_CODED_BYTES: u32 = 4096;
const SAMPLED: u32 = 61;
const SLOT_DEPTHS = memory.data(SLOTS * 4);
const SLOT_SIZES = memory.data(SLOTS * 4);
const NODE_ENDS = memory.data(ENDS_BYTES);
const CODING_TABLE = memory.data(SYMBOLS_TABLE_SIZE);

// The build in progress.
let starts: usize = 0;
let depths: usize = 0;
let scratch: usize = 0;

/** No trie of these keys is larger. */
export function trieCapacity(count: u32, keyBytes: u32): u32 {
  const groupBytes = ENTRY_BYTES + (SLOTS + 1) * (Node.headerSize(WORDS) + 4);
  return FIRST_KEY + MAX_POSITIONS + SYMBOLS_TABLE_SIZE + keyBytes + (count / GROUP_KEYS + 2) * groupBytes;
}

/** Finds where each key branches off the one before it on its level. Gives the bytes of all tails, or -1 at a descent. */
function findDepths(count: u32): i32 {
  let tailBytes: u32 = 0;
  for (let i: u32 = 1; i < count; i++) {
    const before = i - (1 << (ctz(i | GROUP_KEYS) & ~3));
    const depth = inline.always(sharedBytes(starts, before, i, 0, u32.MAX_VALUE));
    const length = Keys.length(starts, i);
    if (
      Keys.orderAfter(depth, Keys.start(starts, i), length, Keys.start(starts, before), Keys.length(starts, before)) <=
      0
    ) {
      return -1;
    }
    store<u32>(depths + (i << 2), depth);
    tailBytes += length - depth - 1;
  }
  return tailBytes;
}

/** Replaces the keys by their packed forms, in a new block, if the table fits them all. */
function packKeys(count: u32, length: u32): bool {
  const packedStarts = allocate(4 + count * (4 + length));
  let packed = packedStarts + 4 + (count << 2);
  store<u32>(packedStarts, packed);
  for (let i: u32 = 0; i < count && packed; i++) {
    packed = pack(CODING_TABLE, Keys.start(starts, i), length, packed);
    store<u32>(packedStarts + (i << 2), packed, 4);
  }
  if (packed) starts = packedStarts;
  else release(packedStarts);
  return packed != 0;
}

/** Chooses a coding, and writes its table to `CODING_TABLE`. */
function learnCoding(count: u32, longest: u32, tailBytes: u32): u32 {
  if (tailBytes < MIN_CODED_BYTES) return PLAIN;
  const keys = Keys.start(starts, 0);
  const meanTail = tailBytes / count;
  if (meanTail > 1 && longest <= MAX_POSITIONS && Keys.start(starts, count) - keys == longest * count) {
    // A sample nearly always has the whole alphabet. If it does not, all keys are looked at.
    for (let stride = SAMPLED; stride && learnPacking(keys, count, longest, stride, CODING_TABLE); stride /= SAMPLED) {
      // Symbols seldom do better on keys of one length than to save a sixth.
      if (packedBits(CODING_TABLE, longest - meanTail, longest) * 6 > meanTail * 8 * 5) break;
      if (packKeys(count, longest)) return PACKED;
    }
  }
  return learnSymbols(starts, depths, count, tailBytes + count, CODING_TABLE, scratch) ? SYMBOLS : PLAIN;
}

/** Writes the node of the keys that are `stride` apart from `first` on, up to key `count`. Gives its end. */
function writeNode(symbols: usize, node: usize, first: u32, stride: u32, count: u32): usize {
  // Tails go where the usual header leaves them, and move if it has to be wider.
  const tails = node + Node.headerSize(0);
  let end = tails;
  let shallowest = u32.MAX_VALUE;
  let deepest: u32 = 0;
  let largest: u32 = 0;
  let slot: u32 = 1;
  v128.store(node, i8x16.splat(0));
  for (let index = first + stride; slot < SLOTS && index < count; slot++, index += stride) {
    const depth = load<u32>(depths + (index << 2));
    const suffix = Keys.start(starts, index) + depth;
    const suffixEnd = Keys.start(starts, index + 1);
    // The branch is written over the byte before the tail, and then moved.
    const branch = end - 1;
    const covered = load<u8>(branch);
    if (symbols) {
      end = inline.always(writeSymbols(branch, suffix, suffixEnd, symbols, scratch));
    } else {
      Keys.copy(branch, suffix, suffixEnd - suffix);
      end = branch + suffixEnd - suffix;
    }
    store<u8>(node + slot, load<u8>(branch));
    store<u8>(branch, covered);
    store<u32>(SLOT_DEPTHS + (slot << 2), depth);
    store<u32>(SLOT_SIZES + (slot << 2), end - branch - 1);
    shallowest = min(shallowest, depth);
    deepest = max(deepest, depth);
    largest = max<u32>(largest, end - branch - 1);
  }
  const base = min(shallowest, deepest);
  const form = deepest >= DEEP || largest > 255 ? WORDS : deepest - base > 15 || largest > 15 ? BYTES : base;
  const shift = Node.headerSize(form) - Node.headerSize(0);
  if (shift) memory.copy(tails + shift, tails, end - tails);
  writeNodeHeader(node, form, SLOT_DEPTHS, SLOT_SIZES, slot);
  return end + shift;
}

/** Writes the group that begins with key `first`, and gives its end. */
function writeGroup(trie: usize, group: usize, first: u32): usize {
  const count = load<u32>(trie, COUNT);
  const symbols = Suffixes.symbols(trie);
  const upper = group + SIZES_BYTES;
  let end = upper;
  let largest: u32 = 0;
  for (let i: u32 = 0; i <= SLOTS; i++) {
    const node = end;
    if (!i) end = writeNode(symbols, node, first, SLOTS, count);
    else if (first + (i - 1) * SLOTS < count) end = writeNode(symbols, node, first + (i - 1) * SLOTS, 1, count);
    if (i == SLOTS) break;
    store<u8>(group + i, end - node);
    store<u32>(NODE_ENDS + (i << 2), end - upper);
    largest = max<u32>(largest, end - node);
  }
  const shift = largest > 255 ? ENDS_BYTES - SIZES_BYTES : 0;
  if (shift) {
    memory.copy(upper + shift, upper, end - upper);
    memory.copy(group, NODE_ENDS, ENDS_BYTES);
  }
  store<u32>(Trie.entry(trie, first / GROUP_KEYS), (u32(upper + shift - trie) << 1) | u32(shift != 0), UPPER_NODE);
  return end + shift;
}

/** Writes the leaders from `leader` on, then the coding's table and the entries. Gives their end. */
function writeLeaders(trie: usize, leader: usize, tableSize: u32): usize {
  const count = load<u32>(trie, COUNT);
  const shared = sharedBytes(starts, 0, count - 1, 0, u32.MAX_VALUE);
  let table = leader;
  for (let i: u32 = 0; i < count; i += GROUP_KEYS) table += Keys.length(starts, i);
  let entry = table + tableSize;
  store<u64>(trie, shared, SHARED);
  store<u32>(trie, table - trie, TABLE);
  store<u32>(trie, entry - trie, ENTRIES);
  memory.copy(table, CODING_TABLE, tableSize);
  for (let i: u32 = 0; i < count; i += GROUP_KEYS, entry += ENTRY_BYTES) {
    store<u64>(entry, Keys.word(starts, i, shared));
    store<u32>(entry, leader - trie, LEADER);
    memory.copy(leader, Keys.start(starts, i), Keys.length(starts, i));
    leader += Keys.length(starts, i);
  }
  v128.store(entry, i32x4(0, 0, leader - trie, 0));
  return entry + ENTRY_BYTES;
}

/** Writes the trie of 1 to 65,536 keys. Gives its size, or 0 if they are found not to ascend. */
export function buildTrie(keys: usize, count: u32, trie: usize): u32 {
  starts = keys;
  scratch = allocate(CODER_SCRATCH + (count << 2));
  depths = scratch + CODER_SCRATCH;
  const tailBytes = findDepths(count);
  let end = trie;
  if (tailBytes >= 0) {
    const firstLength = Keys.length(keys, 0);
    let longest: u32 = 0;
    for (let i: u32 = 0; i < count; i++) longest = max(longest, Keys.length(keys, i));
    const coding = learnCoding(count, longest, tailBytes);
    v128.store(trie, i32x4(count, longest, firstLength, coding));
    // The first key is also the first leader, unless that is packed.
    if (coding == PACKED) {
      memory.copy(trie + FIRST_KEY, Keys.start(keys, 0), firstLength);
      findDepths(count);
      end = writeLeaders(trie, trie + FIRST_KEY + firstLength, packingTableSize(longest));
    } else {
      end = writeLeaders(trie, trie + FIRST_KEY, coding == SYMBOLS ? SYMBOLS_TABLE_SIZE : 0);
    }
    for (let first: u32 = 0; first < count; first += GROUP_KEYS) end = writeGroup(trie, end, first);
    if (coding == PACKED) release(starts);
  }
  release(scratch);
  return end - trie;
}

// A checksum catches accidents. This check makes sure that no bytes at all lead a reader more than a few vectors outside
// their trie, or make it write that far past the longest key.
import {
  CODING,
  COUNT,
  ENDS_BYTES,
  ENTRIES,
  ENTRY_BYTES,
  FIRST_KEY,
  FIRST_LENGTH,
  LEADER,
  LONGEST,
  MAX_KEYS,
  PACKED,
  PLAIN,
  SYMBOLS,
  TABLE,
  Trie,
  UPPER_NODE,
} from "./layout";
import { Node, SLOTS, WORDS } from "./node";
import { MAX_POSITIONS, packingTableSize } from "./packing";
import { MAX_SYMBOL_BITS, SYMBOLS_TABLE_SIZE } from "./suffixes";

function isTableSound(trie: usize, room: u32): bool {
  const coding = load<u32>(trie, CODING);
  const longest = load<u32>(trie, LONGEST);
  const table = Trie.table(trie);
  if (coding == SYMBOLS) {
    if (room < SYMBOLS_TABLE_SIZE) return false;
    for (let at = table; at < table + 1024; at += 4) if (load<u8>(at, 3) > MAX_SYMBOL_BITS) return false;
    return true;
  }
  return coding == PACKED ? longest <= MAX_POSITIONS && room >= packingTableSize(longest) : coding == PLAIN;
}

function isNodeSound(trie: usize, size: u32, offset: u64, slots: u32): bool {
  if (offset >= size) return false;
  const node = trie + usize(offset);
  const form = Node.form(node);
  let end = offset + Node.headerSize(form);
  if (end > size) return false;
  const inKeys = Node.shallower(node, form, Node.depths(node, form), load<u32>(trie, LONGEST), i8x16.splat(0));
  if (~inKeys & ((1 << slots) - 2)) return false;
  if (form != WORDS) return Node.tail(node, form, slots) - trie <= size;
  for (let slot: u32 = 1; slot < slots; slot++) {
    // As lanes, depths are taken to be signed.
    if (i32(Node.depth(node, form, slot)) < 0) return false;
    end += Node.tailSize(node, form, slot);
  }
  return end <= size;
}

function isGroupSound(trie: usize, size: u32, group: u32): bool {
  const entry = Trie.entry(trie, group);
  const leaderLength = Trie.leaderLength(entry);
  if (leaderLength > load<u32>(trie, LONGEST) || u64(load<u32>(entry, LEADER)) + leaderLength > size) return false;
  const upper = load<u32>(entry, UPPER_NODE) >> 1;
  const leaves = min(SLOTS, Trie.keysOnLevel(trie, 1) - group * SLOTS);
  if (upper < ENDS_BYTES || !isNodeSound(trie, size, upper, leaves)) return false;
  for (let leaf: u32 = 0; leaf < leaves; leaf++) {
    const slots = min(SLOTS, load<u32>(trie, COUNT) - (group * SLOTS + leaf) * SLOTS);
    if (!isNodeSound(trie, size, u64(upper) + Trie.leafOffset(entry, trie + upper, leaf), slots)) return false;
  }
  return true;
}

export function isTrieSound(trie: usize, size: u32, maxKeyBytes: u32): bool {
  const longest = load<u32>(trie, LONGEST);
  const firstLength = load<u32>(trie, FIRST_LENGTH);
  const table = load<u32>(trie, TABLE);
  const groups = Trie.keysOnLevel(trie, 2);
  if (load<u32>(trie, COUNT) - 1 >= MAX_KEYS || longest > maxKeyBytes || firstLength > longest) return false;
  if (FIRST_KEY + firstLength > size || table > size || !isTableSound(trie, size - table)) return false;
  if (u64(load<u32>(trie, ENTRIES)) + (groups + 1) * ENTRY_BYTES > size) return false;
  for (let group: u32 = 0; group < groups; group++) if (!isGroupSound(trie, size, group)) return false;
  return true;
}

// A checksum catches accidents. This check makes sure that no bytes at all lead a reader outside their trie,
// except that a tail coded by positions may be read up to `MAX_POSITIONS` bytes past its end.
import {
  CODING,
  COUNT,
  FIRST_KEY,
  FIRST_LENGTH,
  LEVEL_OFFSETS,
  LONGEST,
  MAX_KEYS,
  Node,
  SLOTS,
  Trie,
  WORDS,
} from "./layout";
import { MAX_POSITIONS, PAIRS, PAIRS_TABLE_SIZE, PLAIN, POSITIONS } from "./tails";

function isTableSound(trie: usize, room: u32): bool {
  const coding = load<u32>(trie, CODING);
  const longest = load<u32>(trie, LONGEST);
  if (coding != POSITIONS) return coding == PLAIN || (coding == PAIRS && room >= PAIRS_TABLE_SIZE);
  if (longest > MAX_POSITIONS || longest << 2 > room) return false;
  for (let position: u32 = 0; position < longest; position++) {
    const entry = load<u32>(Trie.table(trie) + (position << 2));
    if (entry >> 16 > 8 || (entry & 0xffff) + (1 << (entry >> 16)) > room) return false;
  }
  return true;
}

function isNodeSound(trie: usize, size: u32, reference: u32, slots: u32): bool {
  const width = reference & 3;
  const node = trie + (reference >> 2);
  let end = u64(reference >> 2) + Node.headerSize(width);
  if (width > WORDS || end > size) return false;
  const inKeys = Node.shallower(node, width, Node.depths(node, width), load<u32>(trie, LONGEST));
  if (~inKeys & ((1 << slots) - 2)) return false;
  if (width != WORDS) return Node.tail(node, width, slots) - trie <= size;
  for (let slot: u32 = 1; slot < slots; slot++) end += Node.tailSize(node, width, slot);
  return end <= size;
}

export function isTrieSound(trie: usize, size: u32, maxKeyBytes: u32): bool {
  const count = load<u32>(trie, COUNT);
  const longest = load<u32>(trie, LONGEST);
  const firstLength = load<u32>(trie, FIRST_LENGTH);
  if (count - 1 >= MAX_KEYS || longest > maxKeyBytes || firstLength > longest) return false;
  if (FIRST_KEY + firstLength > size || !isTableSound(trie, size - FIRST_KEY - firstLength)) return false;
  for (let level = Trie.topLevel(count); level >= 0; level--) {
    const keys = Trie.keysOnLevel(count, level);
    const nodes = Trie.keysOnLevel(count, level + 1);
    if (u64(load<u32>(trie + (level << 2), LEVEL_OFFSETS)) + (nodes << 2) > size) return false;
    for (let node: u32 = 0; node < nodes; node++) {
      if (!isNodeSound(trie, size, Trie.reference(trie, level, node), min(SLOTS, keys - node * SLOTS))) return false;
    }
  }
  return true;
}

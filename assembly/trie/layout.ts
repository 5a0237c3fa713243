// The bytes of one trie; docs/format/dictionary.md has the tables.
//
// Keys come in groups of 256. A group's first key, its leader, is stored whole. Every 16th key is in the group's upper
// node, and the others are in its 16 leaves, so a key's group and slots spell its rank.
import { Node } from "./node";

export const MAX_KEYS: u32 = 1 << 16;
export const GROUP_KEYS: u32 = 256;

// The header's fields, all u32.
export const COUNT: usize = 0;
export const LONGEST: usize = 4;
export const FIRST_LENGTH: usize = 8;
export const CODING: usize = 12;
export const TABLE: usize = 16;
export const ENTRIES: usize = 20;
/** How many leading bytes all stored keys share. */
export const SHARED: usize = 24;
export const FIRST_KEY: usize = 32;

// The codings. Smaller numbers are those of format 1.
export const PLAIN: u32 = 3;
export const SYMBOLS: u32 = 4;
export const PACKED: u32 = 5;

/** A group's entry starts with its leader's `Keys.word` past the shared bytes, and a last entry ends the last leader. */
export const ENTRY_BYTES: u32 = 16;
export const LEADER: usize = 8;
/** Twice the offset of the upper node, plus 1 if the group is wide. */
export const UPPER_NODE: usize = 12;

/** Before an upper node are the u8 sizes of it and its leaves, which follow it; or in a wide group their u32 ends. */
export const SIZES_BYTES: u32 = 16;
export const ENDS_BYTES: u32 = 64;

export class Trie {
  @inline static table(trie: usize): usize {
    return trie + load<u32>(trie, TABLE);
  }

  /** The keys in the leaves' slots, at level 0; in the upper nodes' slots, at level 1; or the leaders, at level 2. */
  @inline static keysOnLevel(trie: usize, level: u32): u32 {
    return ((load<u32>(trie, COUNT) - 1) >> (level << 2)) + 1;
  }

  @inline static entry(trie: usize, group: u32): usize {
    return trie + load<u32>(trie, ENTRIES) + group * ENTRY_BYTES;
  }

  @inline static leaderLength(entry: usize): u32 {
    return load<u32>(entry, LEADER + ENTRY_BYTES) - load<u32>(entry, LEADER);
  }

  @inline static upperNode(trie: usize, entry: usize): usize {
    return trie + (load<u32>(entry, UPPER_NODE) >> 1);
  }

  /** How far a leaf is from its upper node. */
  @inline static leafOffset(entry: usize, upper: usize, slot: u32): u32 {
    if (load<u32>(entry, UPPER_NODE) & 1) return load<u32>(upper - ENDS_BYTES + (slot << 2));
    return Node.sumOfFirst(v128.load(upper - SIZES_BYTES), slot + 1);
  }
}

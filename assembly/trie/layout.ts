// The bytes of one trie; docs/format/dictionary.md has the tables.
//
// A node is a path-compressed trie of up to 16 keys in array form: for each key, in order, the depth at which it
// branches off the key before it, the byte on that branch, and its tail. A node's first key is not stored, since it is
// a key of the node above. Level 0 holds every key, level 1 every 16th, and so on, so a key's slots spell its rank.

export const MAX_KEYS: u32 = 1 << 16;
export const LEVELS: u32 = 4;
export const SLOTS: u32 = 16;

// The header's fields, all u32.
export const COUNT: usize = 0;
export const LONGEST: usize = 4;
export const FIRST_LENGTH: usize = 8;
export const CODING: usize = 12;
/** For each level, the offset of its array of node references. */
export const LEVEL_OFFSETS: usize = 16;
/** The first key follows the header, and the coding's table follows that. */
export const FIRST_KEY: usize = 32;

// A node's width, which is the low two bits of a reference to it.
/** Depths above a base, and tail sizes, in 4 bits each. */
export const NIBBLES: u32 = 0;
export const BYTES: u32 = 1;
export const WORDS: u32 = 2;
/** Depths in byte lanes stay below this, so that it can stand for any greater depth. */
export const DEEP: u32 = 255;

export class Trie {
  @inline static table(trie: usize): usize {
    return trie + FIRST_KEY + load<u32>(trie, FIRST_LENGTH);
  }

  /** The level of the root. */
  @inline static topLevel(count: u32): i32 {
    return (31 - clz((count - 1) | 1)) >> 2;
  }

  @inline static keysOnLevel(count: u32, level: u32): u32 {
    return ((count - 1) >> (level << 2)) + 1;
  }

  @inline static reference(trie: usize, level: u32, node: u32): u32 {
    return load<u32>(trie + load<u32>(trie + (level << 2), LEVEL_OFFSETS) + (node << 2));
  }
}

/** Reads a node. Lanes and mask bits are slots; slot 0 holds nothing. Nodes of `WORDS` do not fit lanes. */
export class Node {
  @inline static headerSize(width: u32): u32 {
    return width == NIBBLES ? 31 : width == BYTES ? 45 : 135;
  }

  @inline static branches(node: usize): v128 {
    return v128.load(node - 1);
  }

  @inline static depths(node: usize, width: u32): v128 {
    if (width != NIBBLES) return v128.load(node, 14);
    return i8x16.add_sat_u(v128.and(v128.load(node, 15), i8x16.splat(15)), v128.load8_splat(node, 15));
  }

  @inline static sizes(node: usize, width: u32): v128 {
    return width == NIBBLES ? i8x16.shr_u(v128.load(node, 15), 4) : v128.load(node, 29);
  }

  /** The slots that branch off above `depth`. */
  @inline static shallower(node: usize, width: u32, depths: v128, depth: u32): u32 {
    if (width == WORDS) return shallowerWords(node, depth);
    return ~i8x16.bitmask(i8x16.eq(depths, i8x16.max_u(depths, i8x16.splat(i8(min(depth, DEEP))))));
  }

  @inline static depth(node: usize, width: u32, slot: u32): u32 {
    if (width == NIBBLES) return u32(load<u8>(node, 15)) + (load<u8>(node + slot, 15) & 15);
    return width == BYTES ? load<u8>(node + slot, 14) : load<u32>(node + (slot << 2), 11);
  }

  @inline static tailSize(node: usize, width: u32, slot: u32): u32 {
    if (width == NIBBLES) return load<u8>(node + slot, 15) >> 4;
    return width == BYTES ? load<u8>(node + slot, 29) : load<u32>(node + (slot << 2), 71);
  }

  @inline static tail(node: usize, width: u32, slot: u32): usize {
    if (width == WORDS) return tailAfterWords(node, slot);
    const lanes = i8x16(127, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const earlier = v128.and(Node.sizes(node, width), i8x16.lt_s(lanes, i8x16.splat(i8(slot))));
    const pairs = i16x8.extadd_pairwise_i8x16_u(earlier);
    const sum = u64((i64x2.extract_lane(pairs, 0) + i64x2.extract_lane(pairs, 1)) * 0x0001000100010001) >> 48;
    return node + Node.headerSize(width) + usize(sum);
  }
}

function shallowerWords(node: usize, depth: u32): u32 {
  let mask: u32 = 0;
  for (let slot: u32 = 1; slot < SLOTS; slot++) mask |= u32(Node.depth(node, WORDS, slot) < depth) << slot;
  return mask;
}

function tailAfterWords(node: usize, slot: u32): usize {
  let tail = node + Node.headerSize(WORDS);
  for (let earlier: u32 = 1; earlier < slot; earlier++) tail += Node.tailSize(node, WORDS, earlier);
  return tail;
}

/** Writes a node's header from arrays of its slots' u32 depths and tail sizes. Branch bytes are already in place. */
export function writeNodeHeader(node: usize, width: u32, base: u32, depths: usize, sizes: usize, slots: u32): void {
  if (width == NIBBLES) store<u8>(node, base, 15);
  for (let slot: u32 = 1; slot < SLOTS; slot++) {
    const depth = slot < slots ? load<u32>(depths + (slot << 2)) : base;
    const size = slot < slots ? load<u32>(sizes + (slot << 2)) : 0;
    if (width == NIBBLES) {
      store<u8>(node + slot, (depth - base) | (size << 4), 15);
    } else if (width == BYTES) {
      store<u8>(node + slot, depth, 14);
      store<u8>(node + slot, size, 29);
    } else {
      store<u32>(node + (slot << 2), depth, 11);
      store<u32>(node + (slot << 2), size, 71);
    }
  }
}

// A node is a path-compressed trie of up to 16 keys in array form. Each key has the depth at which it branches off the
// key before it, and the codes of its bytes from there on: the first is its branch, and the rest are its tail. The key in
// slot 0 is not stored, since it is a key of the level above.

export const SLOTS: u32 = 16;

// A node's first byte is its form. Below `BYTES` it is a base, and depths above it and tail sizes take 4 bits each.
export const BYTES: u32 = 254;
export const WORDS: u32 = 255;
/** Depths in byte lanes stay below this, so that it can stand for any greater depth. */
export const DEEP: u32 = 254;

/** A vector loaded `n` bytes before this has its first `n` lanes set. */
const AFTER_ONES = memory.data<i32>([-1, -1, -1, -1, 0, 0, 0, 0], 32) + 16;

/** Reads a node. Lanes and mask bits are slots. Nodes of `WORDS` do not fit lanes. */
export class Node {
  @inline static form(node: usize): u32 {
    return load<u8>(node);
  }

  @inline static headerSize(form: u32): u32 {
    return form < BYTES ? 31 : form == BYTES ? 46 : 136;
  }

  @inline static depths(node: usize, form: u32): v128 {
    if (form >= BYTES) return v128.load(node, 15);
    return i8x16.add_sat_u(v128.and(v128.load(node, 15), i8x16.splat(15)), v128.load8_splat(node));
  }

  /** The slots that branch off above `depth`, and those that do so at it among the lanes set in `alsoAt`. */
  @inline static shallower(node: usize, form: u32, depths: v128, depth: u32, alsoAt: v128): u32 {
    if (form == WORDS) {
      depths = depthsFrom(node, depth - 1);
      depth = 1;
    }
    const bounds = i8x16.sub(i8x16.splat(i8(min(depth, DEEP))), alsoAt);
    return ~i8x16.bitmask(i8x16.eq(depths, i8x16.max_u(depths, bounds)));
  }

  @inline static depth(node: usize, form: u32, slot: u32): u32 {
    if (form < BYTES) return form + (load<u8>(node + slot, 15) & 15);
    return form == BYTES ? load<u8>(node + slot, 15) : load<u32>(node + (slot << 2), 12);
  }

  @inline static tailSize(node: usize, form: u32, slot: u32): u32 {
    if (form < BYTES) return load<u8>(node + slot, 15) >> 4;
    return form == BYTES ? load<u8>(node + slot, 30) : load<u32>(node + (slot << 2), 72);
  }

  @inline static tail(node: usize, form: u32, slot: u32): usize {
    if (form == WORDS) return tailAfterWords(node, slot);
    const sizes = form < BYTES ? i8x16.shr_u(v128.load(node, 16), 4) : v128.load(node, 31);
    return node + (form < BYTES ? Node.headerSize(0) : Node.headerSize(BYTES)) + Node.sumOfFirst(sizes, slot - 1);
  }

  @inline static sumOfFirst(sizes: v128, count: u32): u32 {
    const pairs = i16x8.extadd_pairwise_i8x16_u(v128.and(sizes, v128.load(AFTER_ONES - count)));
    return u32(u64((i64x2.extract_lane(pairs, 0) + i64x2.extract_lane(pairs, 1)) * 0x0001000100010001) >> 48);
  }
}

/** The slots up to `slot` that give its key some bytes: those that no later one cuts off. It may have others too. */
export function pathOf(node: usize, slot: u32): u32 {
  const form = Node.form(node);
  const all: u32 = (2 << slot) - 2;
  if (form == WORDS) return all;
  const none = i8x16.splat(0);
  // Inverted, so that lanes past the slot and lanes shifted in count as deepest.
  const heights = v128.andnot(v128.load(AFTER_ONES - 1 - slot), Node.depths(node, form));
  let later = i8x16.shuffle(heights, none, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
  later = i8x16.max_u(later, i8x16.shuffle(later, none, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
  later = i8x16.max_u(later, i8x16.shuffle(later, none, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17));
  later = i8x16.max_u(later, i8x16.shuffle(later, none, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19));
  later = i8x16.max_u(later, i8x16.shuffle(later, none, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23));
  return all & ~i8x16.bitmask(i8x16.eq(later, i8x16.max_u(later, heights)));
}

/** How far the depths of a node of `WORDS` are beyond `origin`, cut to the range of a byte. */
function depthsFrom(node: usize, origin: u32): v128 {
  const less = i32x4.splat(origin);
  return i8x16.narrow_i16x8_u(
    i16x8.narrow_i32x4_s(i32x4.sub(v128.load(node, 12), less), i32x4.sub(v128.load(node, 28), less)),
    i16x8.narrow_i32x4_s(i32x4.sub(v128.load(node, 44), less), i32x4.sub(v128.load(node, 60), less)),
  );
}

function tailAfterWords(node: usize, slot: u32): usize {
  let tail = node + Node.headerSize(WORDS);
  for (let earlier: u32 = 1; earlier < slot; earlier++) tail += Node.tailSize(node, WORDS, earlier);
  return tail;
}

/** Writes a node's header from arrays of its slots' u32 depths and tail sizes. Branches are already in place. */
export function writeNodeHeader(node: usize, form: u32, depths: usize, sizes: usize, slots: u32): void {
  store<u8>(node, form);
  for (let slot: u32 = 1; slot < SLOTS; slot++) {
    const depth = slot < slots ? load<u32>(depths + (slot << 2)) : form;
    const size = slot < slots ? load<u32>(sizes + (slot << 2)) : 0;
    if (form < BYTES) {
      store<u8>(node + slot, (depth - form) | (size << 4), 15);
    } else if (form == BYTES) {
      store<u8>(node + slot, depth, 15);
      store<u8>(node + slot, size, 30);
    } else {
      store<u32>(node + (slot << 2), depth, 12);
      store<u32>(node + (slot << 2), size, 72);
    }
  }
}

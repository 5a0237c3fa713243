// 32-bit values at a width of 0 to 32 bits. Value `i` lies in lane `i % 4` of a run of vectors, so that one shift serves
// four values. Counts are multiples of four.

export function packedBytes(count: u32, width: u32): usize {
  return usize((((count >> 2) * width + 31) >> 5) << 4);
}

export function bitsFor(largest: u32): u32 {
  return 32 - clz(largest);
}

/** Packs `value - base` for each value. It may write one vector past `packedBytes`. */
export function pack(values: usize, count: u32, base: u32, width: u32, out: usize): void {
  const bases = i32x4.splat(base);
  let word = i32x4.splat(0);
  let filled: u32 = 0;
  for (let at = values; at < values + (count << 2); at += 16) {
    const four = i32x4.sub(v128.load(at), bases);
    word = v128.or(word, i32x4.shl(four, filled));
    filled += width;
    if (filled < 32) continue;
    v128.store(out, word);
    out += 16;
    filled -= 32;
    word = filled ? i32x4.shr_u(four, width - filled) : i32x4.splat(0);
  }
  v128.store(out, word);
}

/** The reverse of `pack`. It may read two vectors past `packedBytes`. */
export function unpack(packed: usize, count: u32, base: u32, width: u32, out: usize): void {
  const bases = i32x4.splat(base);
  const mask = i32x4.splat(u32((u64(1) << width) - 1));
  let bit: u32 = 0;
  for (let at = out; at < out + (count << 2); at += 16) {
    const word = packed + ((bit >> 5) << 4);
    // Shifts count modulo 32, so a shift by 32 takes two steps.
    const high = i32x4.shl(i32x4.shl(v128.load(word, 16), 1), ~bit);
    v128.store(at, i32x4.add(v128.and(v128.or(i32x4.shr_u(v128.load(word), bit), high), mask), bases));
    bit += width;
  }
}

// Loops over ascending u16s. Each returns the end of its output, and may read and write a vector past an end.
import { ARRAY_LIMIT } from "./format";
import { BOTH, mirrored, ONLY_LEFT, ONLY_RIGHT } from "./operation";

/** From this ratio of lengths up, seeking in the longer array beats reading all of it. */
const SKEW: usize = 16;

/** For each choice of eight lanes, the swizzle that moves the chosen ones to the front. */
const PACKINGS = memory.data(256 * 16, 16);
for (let chosen: usize = 0; chosen < 256; chosen++) {
  for (let rest = chosen, at = PACKINGS + (chosen << 4); rest; rest &= rest - 1, at += 2) {
    store<u16>(at, 0x100 + ctz(rest) * 0x202);
  }
}

/** Two arrays in order, repeats included, after one vector of room. */
const MERGED = memory.data(2 * ARRAY_LIMIT + 64, 16) + 16;

function storeLanes(out: usize, values: v128, chosen: u32): usize {
  v128.store(out, i8x16.swizzle(values, v128.load(PACKINGS + (chosen << 4))));
  return out + (popcnt(chosen) << 1);
}

/** Faster than `memory.copy` on the short stretches that containers mostly have. */
export function copyShort(from: usize, end: usize, out: usize): usize {
  const outEnd = out + (end - from);
  do {
    v128.store(out, v128.load(from));
    out += 16;
    from += 16;
  } while (from < end);
  return outEnd;
}

/** The address of the first value that is at least `target`, or `end`. */
export function seekValue(values: usize, end: usize, target: u32): usize {
  while (values + 128 < end && u32(load<u16>(values, 126)) < target) values += 128;
  while (values + 16 < end && u32(load<u16>(values, 14)) < target) values += 16;
  const reached = i16x8.bitmask(i16x8.ge_u(v128.load(values), i16x8.splat(i16(target))));
  return min(values + (usize(ctz(reached | 256)) << 1), end);
}

/** Any operation, in time that follows the left array and the output. */
function combineBySeeking(operation: u32, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  for (; a < aEnd; a += 2) {
    const value = u32(load<u16>(a));
    const next = inline.always(seekValue(b, bEnd, value));
    if (operation & ONLY_RIGHT) out = inline.always(copyShort(b, next, out));
    const shared = u32(next < bEnd) & u32(load<u16>(next) == value);
    store<u16>(out, value);
    out += ((operation >> (shared << 1)) & 1) << 1;
    b = next + (shared << 1);
  }
  return operation & ONLY_RIGHT ? copyShort(b, bEnd, out) : out;
}

function equalsEither(values: v128, pair: usize): v128 {
  return v128.or(i16x8.eq(values, v128.load16_splat(pair)), i16x8.eq(values, v128.load16_splat(pair, 2)));
}

/** Intersection or difference, comparing eight values with eight. */
function filterByBlocks(operation: u32, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  const flip: u32 = operation & BOTH ? 0 : 255;
  let found: u32 = 0;
  /** The first block of `b` that the current block of `a` has met. */
  let met = b;
  while (a + 16 <= aEnd && b + 16 <= bEnd) {
    const values = v128.load(a);
    found |= i16x8.bitmask(
      v128.or(
        v128.or(inline.always(equalsEither(values, b)), inline.always(equalsEither(values, b + 4))),
        v128.or(inline.always(equalsEither(values, b + 8)), inline.always(equalsEither(values, b + 12))),
      ),
    );
    const lead = i32(load<u16>(b, 14)) - i32(load<u16>(a, 14));
    const aDone = ~(lead >> 31);
    out = inline.always(storeLanes(out, values, (found ^ flip) & aDone));
    found &= ~aDone;
    a += aDone & 16;
    b += ((lead - 1) >> 31) & 16;
    met += (b - met) & aDone;
  }
  return combineUneven(operation, a, aEnd, met, bEnd, out);
}

function combineUneven(operation: u32, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  return aEnd - a <= bEnd - b
    ? combineBySeeking(operation, a, aEnd, b, bEnd, out)
    : combineBySeeking(mirrored(operation), b, bEnd, a, aEnd, out);
}

/** Eight values, with 0xffff in the lanes past `end` so that those sort last. */
function loadPadded(values: usize, end: usize): v128 {
  const past = i16x8.ge_s(i16x8(0, 2, 4, 6, 8, 10, 12, 14), i16x8.splat(i16(end - values)));
  return v128.or(v128.load(values), past);
}

function head(values: usize, end: usize): u32 {
  return u32(load<u16>(values)) | (u32(values >= end) << 16);
}

/** Merges into MERGED, eight values at a time, with a bitonic network. */
function mergeBlocks(a: usize, aEnd: usize, b: usize, bEnd: usize, mergedEnd: usize): void {
  let high = inline.always(loadPadded(a, aEnd));
  a += 16;
  for (let out = MERGED; out < mergedEnd; out += 16) {
    const fromA = -i32(inline.always(head(a, aEnd)) < inline.always(head(b, bEnd)));
    let low = inline.always(loadPadded(b + ((a - b) & fromA), bEnd + ((aEnd - bEnd) & fromA)));
    a += fromA & 16;
    b += ~fromA & 16;
    low = v128.shuffle<u16>(low, low, 7, 6, 5, 4, 3, 2, 1, 0);
    for (let stage = 0; stage < 4; stage++) {
      const smaller = i16x8.min_u(low, high);
      const larger = i16x8.max_u(low, high);
      low = v128.shuffle<u16>(smaller, larger, 0, 8, 1, 9, 2, 10, 3, 11);
      high = v128.shuffle<u16>(smaller, larger, 4, 12, 5, 13, 6, 14, 7, 15);
    }
    v128.store(out, low);
  }
}

/** Union or symmetric difference: a merge, then a pass that drops one or both of each equal pair. */
function uniteByBlocks(operation: u32, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  const end = MERGED + (aEnd - a) + (bEnd - b);
  mergeBlocks(a, aEnd, b, bEnd, end);
  store<u16>(MERGED - 2, ~load<u16>(MERGED));
  store<u16>(end, ~load<u16>(end - 2));
  const dropBoth = i16x8.splat(operation & BOTH ? 0 : -1);
  for (let at = MERGED; at < end; at += 16) {
    const values = v128.load(at);
    const repeats = v128.and(i16x8.eq(values, v128.load(at - 2)), dropBoth);
    let chosen = i16x8.bitmask(v128.or(i16x8.eq(values, v128.load(at, 2)), repeats)) ^ 255;
    if (end - at < 16) chosen &= (1 << (i32(end - at) >> 1)) - 1;
    out = inline.always(storeLanes(out, values, chosen));
  }
  return out;
}

/** An operation that keeps values of both sides must be given at most ARRAY_LIMIT values in all. */
export function combineArrays(operation: u32, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  const shorter = min(aEnd - a, bEnd - b);
  if (shorter < 8 || shorter * SKEW < max(aEnd - a, bEnd - b)) return combineUneven(operation, a, aEnd, b, bEnd, out);
  if (operation & ONLY_LEFT && operation & ONLY_RIGHT) return uniteByBlocks(operation, a, aEnd, b, bEnd, out);
  return filterByBlocks(operation, a, aEnd, b, bEnd, out);
}

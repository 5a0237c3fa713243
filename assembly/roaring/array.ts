// Loops over ascending u16s. Each returns the end of its output, and may read and write a vector past an end.
import { ARRAY_LIMIT } from "./format";
import { BOTH, mirrored, ONLY_RIGHT } from "./operation";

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

/** Appends the lanes whose bit is set in `chosen`. */
export function storeLanes(out: usize, values: v128, chosen: u32): usize {
  v128.store(out, i8x16.swizzle(values, v128.load(PACKINGS + (chosen << 4))));
  return out + (popcnt(chosen) << 1);
}

/** Faster than `memory.copy` on the short spans that containers mostly have. */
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

/** All ones in the lanes of a vector at `values` that lie past `end`. */
function lanesPast(values: usize, end: usize): v128 {
  return i16x8.ge_s(i16x8(0, 2, 4, 6, 8, 10, 12, 14), i16x8.splat(i16(end - values)));
}

/** A bit for each lane of a vector at `values` that lies before `end`. */
export function lanesHeld(values: usize, end: usize): u32 {
  return i16x8.bitmask(inline.always(lanesPast(values, end))) ^ 255;
}

function bitsetByte(bits: usize, value: usize): usize {
  return bits + (usize(load<u16>(value)) >> 3);
}

/** Keeps the values that are `inside` a bitset, or those that are not. */
export function filterByBits(values: usize, end: usize, bits: usize, inside: bool, out: usize): usize {
  const flip: u32 = inside ? 255 : 0;
  for (; values < end; values += 16) {
    let bytes = i16x8.splat(0);
    bytes = v128.load8_lane(bitsetByte(bits, values), bytes, 0);
    bytes = v128.load8_lane(bitsetByte(bits, values + 2), bytes, 2);
    bytes = v128.load8_lane(bitsetByte(bits, values + 4), bytes, 4);
    bytes = v128.load8_lane(bitsetByte(bits, values + 6), bytes, 6);
    bytes = v128.load8_lane(bitsetByte(bits, values + 8), bytes, 8);
    bytes = v128.load8_lane(bitsetByte(bits, values + 10), bytes, 10);
    bytes = v128.load8_lane(bitsetByte(bits, values + 12), bytes, 12);
    bytes = v128.load8_lane(bitsetByte(bits, values + 14), bytes, 14);
    const block = v128.load(values);
    const masks = i8x16.swizzle(i64x2.splat(0x8040201008040201), v128.and(block, i16x8.splat(7)));
    const absent = i16x8.bitmask(i16x8.eq(v128.and(bytes, masks), i16x8.splat(0)));
    out = inline.always(storeLanes(out, block, (absent ^ flip) & inline.always(lanesHeld(values, end))));
  }
  return out;
}

/** All ones in each lane of `values` that equals a lane of `others` an even number of lanes away. */
function matchEvenLanes(values: v128, others: v128): v128 {
  return v128.or(
    v128.or(i16x8.eq(values, others), i16x8.eq(values, v128.shuffle<u32>(others, others, 1, 2, 3, 0))),
    v128.or(
      i16x8.eq(values, v128.shuffle<u32>(others, others, 2, 3, 0, 1)),
      i16x8.eq(values, v128.shuffle<u32>(others, others, 3, 0, 1, 2)),
    ),
  );
}

/** A bit for each of eight values that is among the first eight from `b` up to `bEnd`. */
function matchLanes(values: v128, b: usize, bEnd: usize): u32 {
  const others = v128.bitselect(v128.load16_splat(bEnd - 2), v128.load(b), inline.always(lanesPast(b, bEnd)));
  const shifted = v128.shuffle<u16>(others, others, 1, 2, 3, 4, 5, 6, 7, 0);
  return i16x8.bitmask(
    v128.or(inline.always(matchEvenLanes(values, others)), inline.always(matchEvenLanes(values, shifted))),
  );
}

/** How many values two arrays of at most eight share. */
export function countSharedLanes(a: usize, aCount: u32, b: usize, bCount: u32): u32 {
  return popcnt(inline.always(matchLanes(v128.load(a), b, b + (bCount << 1))) & ((1 << aCount) - 1));
}

/** Intersection or difference, comparing eight values with eight. No branch but the loop's depends on the data. */
function filterByBlocks(operation: u32, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  const flip: u32 = operation & BOTH ? 0 : 255;
  let found: u32 = 0;
  do {
    const values = v128.load(a);
    found |= inline.always(matchLanes(values, b, bEnd));
    const aDone = -(i32(load<u16>(min(a + 14, aEnd - 2)) <= load<u16>(b, 14)) | i32(b + 16 >= bEnd));
    const wanted = aDone & inline.always(lanesHeld(a, aEnd));
    out = inline.always(storeLanes(out, values, (found ^ flip) & wanted));
    found &= ~aDone;
    a += aDone & 16;
    b += ~aDone & 16;
  } while (a < aEnd);
  return out;
}

/** Eight values, with 0xffff in the lanes past `end` so that those sort last. */
function loadPadded(values: usize, end: usize): v128 {
  return v128.or(v128.load(values), inline.always(lanesPast(values, end)));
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
    const dropped = i16x8.bitmask(v128.or(i16x8.eq(values, v128.load(at, 2)), repeats));
    out = inline.always(storeLanes(out, values, ~dropped & inline.always(lanesHeld(at, end))));
  }
  return out;
}

/** Neither array is empty. A union or a symmetric difference must be given at most ARRAY_LIMIT values in all. */
export function combineArrays(operation: u32, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  if ((aEnd - a) * SKEW < bEnd - b) return combineBySeeking(operation, a, aEnd, b, bEnd, out);
  if ((bEnd - b) * SKEW < aEnd - a) return combineBySeeking(mirrored(operation), b, bEnd, a, aEnd, out);
  if (operation & ONLY_RIGHT) return uniteByBlocks(operation, a, aEnd, b, bEnd, out);
  return filterByBlocks(operation, a, aEnd, b, bEnd, out);
}

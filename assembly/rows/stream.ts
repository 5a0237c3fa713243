// A stream of 32-bit values, in blocks that each take the shortest of a few forms. docs/format/segment.md has the bytes.
import { bitsFor, pack, packedBytes, unpack } from "./bit-packing";

export const BLOCK: u32 = 1024;
export const HEADER: usize = 8;

/** The forms, which say what the values are that a block leaves out: none, the zeros, or the repeats. */
const PLAIN: u32 = 0;
export const SPARSE: u32 = 1;
export const RUNS: u32 = 2;
/** Added to a form if each stored value is the step from the one before. */
export const STEPS: u32 = 4;

/** One block's values, with room for a value before them and a vector after. */
const VALUES = memory.data(4 * BLOCK + 48, 16) + 16;
const KEPT = memory.data(4 * BLOCK + 48, 16) + 16;
const NONZERO = memory.data(BLOCK / 8, 16);
const CHANGED = memory.data(BLOCK / 8, 16);
/** The least and the greatest value of the stream that was last encoded. */
const BOUNDS = memory.data(8, 4);

/** For each pattern of four marks, the swizzle that packs the marked lanes together, and the two that undo it. */
const COMPACT = memory.data(256, 16);
const SPREAD_ZEROS = memory.data(256, 16);
const SPREAD_REPEATS = memory.data(256, 16);

function fillSwizzles(): void {
  for (let marks: u32 = 0; marks < 16; marks++) {
    let seen: u32 = 0;
    for (let lane: u32 = 0; lane < 4; lane++) {
      const at = (marks << 4) + (lane << 2);
      const isMarked = (marks >> lane) & 1;
      if (isMarked) store<u32>(COMPACT + (marks << 4) + (seen << 2), 0x03020100 + lane * 0x04040404);
      store<u32>(SPREAD_ZEROS + at, isMarked ? 0x03020100 + seen * 0x04040404 : 0xffffffff);
      seen += isMarked;
      // This one reads from the value that the first lane takes, which is the last one before unless it is marked.
      store<u32>(SPREAD_REPEATS + at, 0x03020100 + (seen - (marks & 1)) * 0x04040404);
    }
  }
}
fillSwizzles();

function leastLane(four: v128): u32 {
  const two = i32x4.min_u(four, i32x4.shuffle(four, four, 2, 3, 0, 1));
  return min<u32>(i32x4.extract_lane(two, 0), i32x4.extract_lane(two, 1));
}

function greatestLane(four: v128): u32 {
  return ~leastLane(v128.not(four));
}

function countMarks(marks: usize, count: u32): u32 {
  let total: u32 = 0;
  for (let at: u32 = 0; at < count >> 3; at += 2) total += popcnt<u32>(load<u16>(marks + at));
  return total;
}

/** Stores the marked ones of four lanes together, and gives the address after them. It may write all four. */
export function storeMarked(four: v128, marks: u32, out: usize): usize {
  v128.store(out, i8x16.swizzle(four, v128.load(COMPACT + (marks << 4))));
  return out + (popcnt(marks) << 2);
}

function marksAt(marks: usize, index: u32): u32 {
  return (u32(load<u8>(marks + (index >> 3))) >> (index & 4)) & 15;
}

/** Moves the marked values to `KEPT`, and repeats the last of them up to a multiple of four. */
function compact(marks: usize, count: u32): void {
  let end = KEPT;
  for (let i: u32 = 0; i < count; i += 4)
    end = inline.always(storeMarked(v128.load(VALUES + (i << 2)), marksAt(marks, i), end));
  v128.store(end, v128.load32_splat(end - 4));
}

function toSteps(values: usize, count: u32): void {
  store<u32>(values - 4, load<u32>(values));
  for (let at = values + (count << 2); at > values; at -= 16) {
    v128.store(at - 16, i32x4.sub(v128.load(at - 16), v128.load(at - 20)));
  }
}

/** Turns each value into the sum of `first` and all the values up to it. */
export function fromSteps(values: usize, count: u32, first: u32): void {
  const zero = i32x4.splat(0);
  let before = i32x4.splat(first);
  for (let at = values; at < values + (count << 2); at += 16) {
    let four = v128.load(at);
    four = i32x4.add(four, i32x4.shuffle(zero, four, 3, 4, 5, 6));
    four = i32x4.add(i32x4.add(four, i32x4.shuffle(zero, four, 2, 3, 4, 5)), before);
    v128.store(at, four);
    before = i32x4.shuffle(four, four, 3, 3, 3, 3);
  }
}

/** Encodes the `count` values at `VALUES`, a multiple of 16, and gives the end of the block. */
function encodeBlock(count: u32, out: usize): usize {
  const first = load<u32>(VALUES);
  store<u32>(VALUES - 4, first);
  const zero = i32x4.splat(0);
  let least = i32x4.splat(-1);
  let leastBelow = least;
  let greatest = zero;
  let longestStep = zero;
  for (let i: u32 = 0; i < count; i += 16) {
    let zeros: u32 = 0;
    let repeats: u32 = 0;
    for (let lane: u32 = 0; lane < 16; lane += 4) {
      const at = VALUES + ((i + lane) << 2);
      const four = v128.load(at);
      const step = i32x4.sub(four, v128.load(at - 4));
      least = i32x4.min_u(least, four);
      // Zero wraps round to the greatest value, and so drops out.
      leastBelow = i32x4.min_u(leastBelow, i32x4.add(four, i32x4.splat(-1)));
      greatest = i32x4.max_u(greatest, four);
      longestStep = i32x4.max_u(longestStep, step);
      zeros |= i32x4.bitmask(i32x4.eq(four, zero)) << lane;
      repeats |= i32x4.bitmask(i32x4.eq(step, zero)) << lane;
    }
    store<u16>(NONZERO + (i >> 3), ~zeros);
    store<u16>(CHANGED + (i >> 3), ~repeats | u32(i == 0));
  }

  let base = leastLane(least);
  store<u32>(BOUNDS, min(load<u32>(BOUNDS), base));
  store<u32>(BOUNDS, max(load<u32>(BOUNDS, 4), greatestLane(greatest)), 4);
  let width = bitsFor(greatestLane(greatest) - base);
  let form = PLAIN;
  let kept = count;
  const stepWidth = bitsFor(greatestLane(longestStep));
  if (stepWidth < width) {
    form = STEPS;
    width = stepWidth;
    base = first;
  }
  const nonzeroBase = leastLane(leastBelow) + 1;
  const nonzeroWidth = bitsFor(greatestLane(greatest) - nonzeroBase);
  const nonzero = countMarks(NONZERO, count);
  const changed = countMarks(CHANGED, count);
  // Marks take a bit a value, and must save half a bit more to be worth the slower decoding.
  const plainBits = i32(count * width) - i32(count + (count >> 1));
  if (i32(nonzero * nonzeroWidth) < min(plainBits, i32(changed * width))) {
    form = SPARSE;
    width = nonzeroWidth;
    base = nonzeroBase;
    kept = nonzero;
  } else if (i32(changed * width) < plainBits) {
    form |= RUNS;
    kept = changed;
  }

  store<u32>(out, base);
  store<u8>(out, width, 4);
  store<u8>(out, form, 5);
  store<u16>(out, kept, 6);
  out += HEADER;
  let values = VALUES;
  if (form & (SPARSE | RUNS)) {
    const marks = form & SPARSE ? NONZERO : CHANGED;
    memory.copy(out, marks, count >> 3);
    out += count >> 3;
    compact(marks, count);
    values = KEPT;
  }
  kept = (kept + 3) & ~3;
  if (form & STEPS) toSteps(values, kept);
  pack(values, kept, form & STEPS ? 0 : base, width, out);
  return out + packedBytes(kept, width);
}

/** Encodes values, in at most `4 * count + 8 * blocks + 64` bytes, and gives the end of the stream. */
export function encodeStream(values: usize, count: u32, out: usize): usize {
  store<u64>(BOUNDS, u64(u32.MAX_VALUE));
  for (let first: u32 = 0; first < count; first += BLOCK) {
    const length = min(BLOCK, count - first);
    memory.copy(VALUES, values + (first << 2), length << 2);
    const padded = (length + 15) & ~15;
    for (let i = length; i < padded; i++) store<u32>(VALUES + (i << 2), load<u32>(VALUES + (i << 2) - 4));
    out = encodeBlock(padded, out);
  }
  return out;
}

/** Writes the least and the greatest value of the stream that was last encoded, in 64 bits each. */
export function streamBounds(bounds: usize): void {
  store<u64>(bounds, load<u32>(BOUNDS));
  store<u64>(bounds, load<u32>(BOUNDS, 4), 8);
}

function spread(marks: usize, count: u32, form: u32, out: usize): void {
  const repeats = u32((form & RUNS) != 0);
  const swizzles = repeats ? SPREAD_REPEATS : SPREAD_ZEROS;
  let next = KEPT;
  for (let i: u32 = 0; i < count; i += 4) {
    const four = marksAt(marks, i);
    const from = next - ((~four & repeats) << 2);
    v128.store(out + (i << 2), i8x16.swizzle(v128.load(from), v128.load(swizzles + (four << 4))));
    next += popcnt(four) << 2;
  }
}

/** Decodes a stream, and gives its end. It writes up to 15 values more than `count`. */
export function decodeStream(stream: usize, count: u32, out: usize): usize {
  for (let first: u32 = 0; first < count; first += BLOCK) {
    const length = (min(BLOCK, count - first) + 15) & ~15;
    const base = load<u32>(stream);
    const width = u32(load<u8>(stream, 4));
    const form = u32(load<u8>(stream, 5));
    const kept = min(length, (u32(load<u16>(stream, 6)) + 3) & ~3);
    const marks = stream + HEADER;
    const isMarked = (form & (SPARSE | RUNS)) != 0;
    const packed = marks + (isMarked ? length >> 3 : 0);
    const values = isMarked ? KEPT : out + (first << 2);
    unpack(packed, kept, form & STEPS ? 0 : base, width, values);
    if (form & STEPS) fromSteps(values, kept, base);
    if (isMarked) spread(marks, length, form, out + (first << 2));
    stream = packed + packedBytes(kept, width);
  }
  return stream;
}

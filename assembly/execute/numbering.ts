// Numbers distinct keys from 0, in order of first appearance. An index holds each key's number plus one, so that 0 is
// an empty slot. Each function writes the rows' numbers to `out`, lists the rows that bring a new key in `newRows`,
// and returns the new count. With no `newRows` it only looks keys up, and a missing one gives NO_ROW.
import { hashOf } from "../intern/interner";
import { LEADING, sameBytes } from "../intern/same-bytes";
import { greatestCommonDivisor, inverseOf } from "../rows/numbers";
import { bytesWith, listMarked, markChanges } from "../vector/marks";
import { canonicalBits, NO_ROW } from "./words";

const GOLDEN: u64 = 0x9e3779b97f4a7c15;

export function hashOfWord(word: u64): u32 {
  const mixed = word * GOLDEN;
  return u32(((mixed ^ (mixed >> 32)) * GOLDEN) >> 32);
}

/** Widens `range`, a least and a greatest double, to hold the values that are not NULL. */
export function widenRange(values: usize, nulls: usize, length: u32, range: usize): void {
  let least = i64.MAX_VALUE;
  let greatest = i64.MIN_VALUE;
  for (let row: usize = 0; row < length; row++) {
    if (nulls && load<u8>(nulls + row)) continue;
    const value = load<i64>(values + (row << 3));
    least = min(least, value);
    greatest = max(greatest, value);
  }
  if (least > greatest) return;
  store<f64>(range, min(load<f64>(range), f64(least)));
  store<f64>(range, max(load<f64>(range, 8), f64(greatest)), 8);
}

/** Slot 0 is NULL, then come `size` integers from `base`, then one for all others. Tells whether that was needed. */
export function integersToSlots(values: usize, nulls: usize, length: u32, base: f64, size: u32, out: usize): bool {
  const firsts = i64x2.splat(i64(base));
  const sizes = i32x4.splat(size);
  const zero = i32x4.splat(0);
  let highest = zero;
  for (let row: u32 = 0; row < length; row += 4) {
    const a = i64x2.sub(v128.load(values + (row << 3)), firsts);
    const b = i64x2.sub(v128.load(values + (row << 3), 16), firsts);
    const isFar = i32x4.ne(v128.shuffle<u32>(a, b, 1, 3, 5, 7), zero);
    let slots = i32x4.add(i32x4.min_u(v128.or(v128.shuffle<u32>(a, b, 0, 2, 4, 6), isFar), sizes), i32x4.splat(1));
    if (nulls) slots = v128.and(slots, i32x4.eq(i32x4.extend_low_i16x8_u(v128.load8x8_u(nulls + row)), zero));
    if (row + 4 > length) slots = v128.and(slots, v128.load(LEADING - ((length & 3) << 2)));
    v128.store(out + (row << 2), slots);
    highest = i32x4.max_u(highest, slots);
  }
  return v128.any_true(i32x4.gt_u(highest, sizes));
}

/** The greatest common divisor of `stride` and the distances from `base` of the values that are not NULL. */
export function narrowStride(values: usize, nulls: usize, length: u32, base: f64, stride: f64): f64 {
  let common = u64(stride);
  for (let row: usize = 0; row < length && common != 1; row++) {
    if (nulls && load<u8>(nulls + row)) continue;
    common = greatestCommonDivisor(abs(load<i64>(values + (row << 3)) - i64(base)), common);
  }
  return f64(common);
}

/** Divides the values' distances from `base` by `stride`. One that is no multiple gives a quotient of over 2^63 / stride. */
export function countStrides(values: usize, length: u32, base: f64, stride: f64, out: usize): void {
  const first = i64(base);
  const inverse = inverseOf(u64(stride));
  const shift = ctz(u64(stride));
  for (let at: usize = 0; at < length << 3; at += 16) {
    store<u64>(out + at, rotr<u64>((load<u64>(values + at) - first) * inverse, shift));
    store<u64>(out + at, rotr<u64>((load<u64>(values + at, 8) - first) * inverse, shift), 8);
  }
}

function numberAt(index: usize, slot: usize): u32 {
  return load<u32>(index + (load<u32>(slot) << 2)) - 1;
}

function lookUpSlots(slots: usize, length: u32, index: usize, out: usize): void {
  const end = slots + (length << 2);
  for (; slots + 16 <= end; slots += 16, out += 16) {
    const a = inline.always(numberAt(index, slots));
    const b = inline.always(numberAt(index, slots + 4));
    const c = inline.always(numberAt(index, slots + 8));
    const d = inline.always(numberAt(index, slots + 12));
    store<u32>(out, a);
    store<u32>(out, b, 4);
    store<u32>(out, c, 8);
    store<u32>(out, d, 12);
  }
  for (; slots < end; slots += 4, out += 4) store<u32>(out, numberAt(index, slots));
}

/**
 * The index has a slot for every possible key. Looking all keys up first lets their loads overlap. Rows come in runs of
 * one id, so few are then left for the loop that must take them in turn.
 */
export function numberSlots(slots: usize, length: u32, index: usize, count: u32, out: usize, newRows: usize): u32 {
  lookUpSlots(slots, length, index, out);
  if (!newRows) return count;
  let end = newRows;
  for (let row: u32 = 0; row < length; row += 16) {
    const missing = i8x16.bitmask(inline.always(bytesWith(out + (row << 2), NO_ROW)));
    if (!missing) continue;
    const changes = inline.always(markChanges(slots + (row << 2))) | u32(row == 0);
    end = inline.always(listMarked(missing & changes, row, length, end));
  }
  if (end == newRows) return count;
  for (let at = newRows; at < end; at += 4) {
    const row = load<u32>(at);
    const slot = index + (load<u32>(slots + (row << 2)) << 2);
    if (load<u32>(slot)) continue;
    store<u32>(slot, ++count);
    store<u32>(newRows, row);
    newRows += 4;
  }
  lookUpSlots(slots, length, index, out);
  return count;
}

/** Lists the rows whose word differs from the one before. Gives 0 if there are more than `most`. */
export function listRunStarts(words: usize, length: u32, most: u32, out: usize): u32 {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; ) {
    if (count == most) return 0;
    store<u32>(out + (count++ << 2), row);
    const word = load<u64>(words + (row << 3));
    const two = i64x2.splat(word);
    for (; row + 8 <= length; row += 8) {
      const at = words + (row << 3);
      const low = v128.or(v128.xor(v128.load(at), two), v128.xor(v128.load(at, 16), two));
      if (v128.any_true(v128.or(low, v128.or(v128.xor(v128.load(at, 32), two), v128.xor(v128.load(at, 48), two)))))
        break;
    }
    while (row < length && load<u64>(words + (row << 3)) == word) row++;
  }
  return count;
}

/** Gives each row the number of its run. */
export function fillRuns(starts: usize, numbers: usize, count: u32, length: u32, out: usize): void {
  for (let run: u32 = 0; run < count; run++) {
    const four = v128.load32_splat(numbers + (run << 2));
    const end = out + ((run + 1 < count ? load<u32>(starts + (run << 2), 4) : length) << 2);
    for (let at = out + (load<u32>(starts + (run << 2)) << 2); at < end; at += 32) {
      v128.store(at, four);
      v128.store(at, four, 16);
    }
  }
}

function sameText(a: u64, b: u64): bool {
  return a >> 32 == b >> 32 && sameBytes(usize(a), usize(b), usize(a >> 32));
}

function numberHashed<IsText>(
  words: usize,
  nulls: usize,
  length: u32,
  index: usize,
  mask: u32,
  known: usize,
  count: u32,
  out: usize,
  newRows: usize,
): u32 {
  const isText = sizeof<IsText>() == 2;
  const adds = newRows != 0;
  let previous: u64 = 0;
  let previousNumber = NO_ROW;
  for (let row: u32 = 0; row < length; row++) {
    const word = load<u64>(words + (row << 3));
    const isNull = nulls != 0 && load<u8>(nulls + row) != 0;
    if (word == previous && previousNumber != NO_ROW && !isNull) {
      store<u32>(out + (row << 2), previousNumber);
      continue;
    }
    // The bits that a number does not need hold part of the hash, which spares most comparisons.
    let tag: u32 = 0;
    let slot = mask + 1;
    let entry: u32;
    if (isNull) entry = load<u32>(index + (slot << 2));
    else {
      const hash = isText ? hashOfWord(hashOf(usize(word), usize(word >> 32))) : inline.always(hashOfWord(word));
      tag = hash & ~mask;
      for (slot = hash & mask; ; slot = (slot + 1) & mask) {
        entry = load<u32>(index + (slot << 2));
        if (!entry) break;
        if ((entry & ~mask) != tag) continue;
        const other = load<u64>(known + (((entry & mask) - 1) << 3));
        if (isText ? sameText(word, other) : word == other) break;
      }
    }
    if (!entry && adds) {
      store<u64>(known + (count << 3), word);
      entry = ++count | tag;
      store<u32>(index + (slot << 2), entry);
      store<u32>(newRows, row);
      newRows += 4;
    }
    const number = (entry & mask) - 1;
    store<u32>(out + (row << 2), number);
    previous = word;
    previousNumber = isNull ? NO_ROW : number;
  }
  return count;
}

/**
 * Keys are 8-byte words or text spans, of which `known` has those numbered so far. The index is a hash table of
 * `mask + 1` slots, at most half full, and a last slot for NULL.
 */
export function numberWords(
  words: usize,
  nulls: usize,
  length: u32,
  isText: bool,
  index: usize,
  mask: u32,
  known: usize,
  count: u32,
  out: usize,
  newRows: usize,
): u32 {
  if (isText) return numberHashed<u16>(words, nulls, length, index, mask, known, count, out, newRows);
  return numberHashed<u8>(words, nulls, length, index, mask, known, count, out, newRows);
}

export function canonicalDoubles(values: usize, length: u32, out: usize): void {
  for (let at: usize = 0; at < usize(length) << 3; at += 8) store<u64>(out + at, canonicalBits(load<f64>(values + at)));
}

/** Mixes a column into the rows' hashes. */
export function mixHashes(words: usize, nulls: usize, length: u32, isText: bool, hashes: usize): void {
  for (let row: usize = 0; row < length; row++) {
    let word = load<u64>(words + (row << 3));
    if (nulls && load<u8>(nulls + row)) word = GOLDEN;
    else if (isText) word = hashOf(usize(word), usize(word >> 32));
    store<u32>(hashes + (row << 2), hashOfWord((u64(load<u32>(hashes + (row << 2))) << 32) | hashOfWord(word)));
  }
}

/** Keeps the top `bits` of each hash. */
export function hashesToPartitions(hashes: usize, length: u32, bits: u32): void {
  for (let at = hashes; at < hashes + (usize(length) << 2); at += 4) store<u32>(at, load<u32>(at) >> (32 - bits));
}

/** Sets `out` to NO_ROW where a flag is set. */
export function forgetFlagged(flags: usize, length: u32, out: usize): void {
  for (let row: usize = 0; row < length; row++) {
    store<u32>(out + (row << 2), load<u32>(out + (row << 2)) | (0 - u32(load<u8>(flags + row))));
  }
}

/**
 * `entries` has each code's number plus two, so 1 for NO_ROW, or 0 if it is not known yet. Lists the first row of each
 * such code, and counts them.
 */
export function translateCodes(codes: usize, length: u32, entries: usize, out: usize, unknownRows: usize): u32 {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    const slot = entries + (load<u32>(codes + (row << 2)) << 2);
    const entry = load<u32>(slot);
    store<u32>(out + (row << 2), entry - 2);
    if (entry) continue;
    store<u32>(slot, 1);
    store<u32>(unknownRows + (count++ << 2), row);
  }
  return count;
}

export function learnCodes(codes: usize, numbers: usize, length: u32, entries: usize): void {
  for (let at: usize = 0; at < usize(length) << 2; at += 4) {
    store<u32>(entries + (load<u32>(codes + at) << 2), load<u32>(numbers + at) + 2);
  }
}

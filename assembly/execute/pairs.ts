// Numbers pairs of numbers, as numbering.ts does keys. A pair's word has its first number in the low half.
import { listMarked, markChanges } from "../vector/marks";
import { NO_ROW } from "./words";

export function zipPairs(firsts: usize, seconds: usize, length: u32, out: usize): void {
  for (let at: usize = 0; at < usize(length) << 2; at += 16) {
    const a = v128.load(firsts + at);
    const b = v128.load(seconds + at);
    v128.store(out + 2 * at, v128.shuffle<u32>(a, b, 0, 4, 1, 5));
    v128.store(out + 2 * at, v128.shuffle<u32>(a, b, 2, 6, 3, 7), 16);
  }
}

export function unzipPairs(words: usize, length: u32, firsts: usize, seconds: usize): void {
  for (let at: usize = 0; at < usize(length) << 2; at += 16) {
    const a = v128.load(words + 2 * at);
    const b = v128.load(words + 2 * at, 16);
    v128.store(firsts + at, v128.shuffle<u32>(a, b, 0, 2, 4, 6));
    v128.store(seconds + at, v128.shuffle<u32>(a, b, 1, 3, 5, 7));
  }
}

/** `first << shift | second`, or `size` if either is NO_ROW. */
export function pairsToSlots(firsts: usize, seconds: usize, length: u32, shift: u32, size: u32, out: usize): void {
  const sizes = i32x4.splat(size);
  for (let at: usize = 0; at < usize(length) << 2; at += 16) {
    v128.store(
      out + at,
      i32x4.min_u(v128.or(i32x4.shl(v128.load(firsts + at), shift), v128.load(seconds + at)), sizes),
    );
  }
}

/**
 * The index has a slot for each `owner`, which starts a list of the `other` numbers that it is paired with, newest
 * first. A link is the next pair's number plus one, its own other number, and the greatest from there on. So a number
 * that is new to the data, such as a later day, is known to be new at the first link. Returns -1, with the index
 * spoilt, if the lists prove too long.
 */
export function numberChains(
  owners: usize,
  others: usize,
  length: u32,
  index: usize,
  links: usize,
  count: u32,
  out: usize,
  newRows: usize,
): i32 {
  const adds = newRows != 0;
  let steps = 4 * i32(length) + 1024;
  for (let row: u32 = 0; row < length; row++) {
    const owner = load<u32>(owners + (row << 2));
    const other = load<u32>(others + (row << 2));
    const head: u32 = owner == NO_ROW ? 0 : load<u32>(index + (owner << 2));
    let entry = head;
    while (entry) {
      const link = links + 12 * (entry - 1);
      if (load<u32>(link, 4) == other) break;
      entry = load<u32>(link, 8) < other ? 0 : load<u32>(link);
      if (--steps < 0) return -1;
    }
    if (!entry && adds) {
      const link = links + 12 * count;
      store<u32>(link, head);
      store<u32>(link, other, 4);
      store<u32>(link, head ? max(other, load<u32>(links + 12 * (head - 1), 8)) : other, 8);
      entry = ++count;
      store<u32>(index + (owner << 2), entry);
      store<u32>(newRows, row);
      newRows += 4;
    }
    store<u32>(out + (row << 2), entry - 1);
  }
  return count;
}

/** Sets the bit `first << shift | second` of each row. Lists the rows that found it clear, and counts them. */
export function markPairs(firsts: usize, seconds: usize, length: u32, shift: u32, bits: usize, newRows: usize): u32 {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    const bit = (load<u32>(firsts + (row << 2)) << shift) | load<u32>(seconds + (row << 2));
    const byte: u32 = load<u8>(bits + (bit >> 3));
    store<u8>(bits + (bit >> 3), byte | (1 << (bit & 7)));
    store<u32>(newRows + (count << 2), row);
    count += (~byte >> (bit & 7)) & 1;
  }
  return count;
}

/** Lists the pairs that are marked in some bytes, and counts them. */
export function listMarkedPairs(bits: usize, from: u32, to: u32, shift: u32, firsts: usize, seconds: usize): u32 {
  let count: u32 = 0;
  for (let at = from; at < to; at++) {
    for (let byte: u32 = load<u8>(bits + at); byte; byte &= byte - 1, count++) {
      const bit = (at << 3) | ctz(byte);
      store<u32>(firsts + (count << 2), bit >> shift);
      store<u32>(seconds + (count << 2), bit & ((1 << shift) - 1));
    }
  }
  return count;
}

/** Copies rows of `size` bytes to rows that are `stride` bytes apart. */
export function spreadRows(source: usize, size: u32, from: u32, to: u32, target: usize, stride: u32): void {
  for (let row = from; row < to; row++) memory.copy(target + row * stride, source + row * size, size);
}

/** Lists the rows whose pair differs from that of the row before, and counts them. */
export function listChangedPairs(firsts: usize, seconds: usize, length: u32, out: usize): u32 {
  let at = out;
  for (let row: u32 = 0; row < length; row += 16) {
    const changes = inline.always(markChanges(firsts + (row << 2))) | inline.always(markChanges(seconds + (row << 2)));
    at = inline.always(listMarked(changes | u32(row == 0), row, length, at));
  }
  return u32((at - out) >> 2);
}

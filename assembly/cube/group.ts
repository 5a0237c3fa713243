// Numbering the combinations of codes. Codes are mixed into one key a cell, and the keys are numbered from zero
// whenever the next column would make them too many.
import { cellAt, codeAt, codeMask } from "./packed";

function digitOf(codes: usize, width: usize, mask: u32, map: usize, cell: usize): u32 {
  return load<u32>(map + (inline.always(codeAt(codes, width, mask, cell)) << 2));
}

/** The digits of four cells. */
function digitsOf(codes: usize, width: usize, mask: u32, map: usize, a: usize, b: usize, c: usize, d: usize): v128 {
  let four = v128.load32_zero(map + (inline.always(codeAt(codes, width, mask, a)) << 2));
  four = v128.load32_lane(map + (inline.always(codeAt(codes, width, mask, b)) << 2), four, 1);
  four = v128.load32_lane(map + (inline.always(codeAt(codes, width, mask, c)) << 2), four, 2);
  return v128.load32_lane(map + (inline.always(codeAt(codes, width, mask, d)) << 2), four, 3);
}

/** Takes the cells four at a time, and gives how many it took. */
function appendFours(
  codes: usize,
  width: usize,
  map: usize,
  cells: usize,
  count: usize,
  radix: u32,
  keys: usize,
): usize {
  const mask = codeMask(width);
  const radixes = i32x4.splat(radix);
  const end = keys + ((count & ~3) << 2);
  if (cells) {
    for (; keys < end; keys += 16, cells += 16) {
      const digits = inline.always(
        digitsOf(
          codes,
          width,
          mask,
          map,
          load<u32>(cells),
          load<u32>(cells, 4),
          load<u32>(cells, 8),
          load<u32>(cells, 12),
        ),
      );
      v128.store(keys, i32x4.add(i32x4.mul(v128.load(keys), radixes), digits));
    }
  }
  for (; keys < end; keys += 16, codes += width << 2) {
    const digits = inline.always(digitsOf(codes, width, mask, map, 0, 1, 2, 3));
    v128.store(keys, i32x4.add(i32x4.mul(v128.load(keys), radixes), digits));
  }
  return count & ~3;
}

/** `key = key * radix + map[code]` for each listed cell, on keys of `keyWidth` bytes, 4 or 8. */
export function extendKeys(
  codes: usize,
  width: usize,
  map: usize,
  cells: usize,
  count: usize,
  radix: u32,
  keys: usize,
  keyWidth: u32,
): void {
  let i: usize = 0;
  // A constant width spares a multiplication and a mask.
  if (keyWidth == 4 && width == 1) i = inline.always(appendFours(codes, 1, map, cells, count, radix, keys));
  else if (keyWidth == 4) i = inline.always(appendFours(codes, width, map, cells, count, radix, keys));
  for (const mask = codeMask(width); i < count; i++) {
    const digit = digitOf(codes, width, mask, map, cellAt(cells, i));
    const at = keys + i * keyWidth;
    if (keyWidth == 4) store<u32>(at, load<u32>(at) * radix + digit);
    else store<u64>(at, load<u64>(at) * u64(radix) + u64(digit));
  }
}

export function widenKeys(keys: usize, count: usize, wide: usize): void {
  for (let i: usize = 0; i < count; i++) store<u64>(wide + (i << 3), u64(load<u32>(keys + (i << 2))));
}

/** Notes, in each key's slot of a table of zeros, one of its positions plus one. It takes `count` keys from `first`. */
export function markKeys(keys: usize, first: u32, count: u32, table: usize): void {
  for (let i = first; i < first + count; i++) {
    const slot = table + (load<u32>(keys + (i << 2)) << 2);
    // Threads share the table, and would fight over what they all write.
    if (!load<u32>(slot)) store<u32>(slot, i + 1);
  }
}

/** Turns the marks into ranks among the keys that occur, and gives how many those are. `examples` gets their positions. */
export function rankKeys(table: usize, span: usize, examples: usize): u32 {
  let groups: u32 = 0;
  for (let key: usize = 0; key < span; key++) {
    const seen = load<u32>(table + (key << 2));
    store<u32>(examples + (groups << 2), seen - 1);
    store<u32>(table + (key << 2), groups);
    groups += u32(seen != 0);
  }
  return groups;
}

export function replaceKeys(keys: usize, count: usize, table: usize): void {
  for (let at = keys; at < keys + (count << 2); at += 4) store<u32>(at, load<u32>(table + (load<u32>(at) << 2)));
}

const PROBE_BATCH: usize = 64;
/** Receives the slots that were read ahead, so that the compiler keeps those reads. */
const SINK = memory.data(4);

function homeSlot(key: u64, shift: u64): u32 {
  return u32(((key ^ (key >> 29)) * 0x9e3779b97f4a7c15) >> shift);
}

/**
 * Numbers any 64-bit keys as they first appear, with an example of each. It takes the keys from `start` to `count`, of
 * which those before gave `groups`. `table` starts as `1 << bits` zeros, at least two for each of all the keys.
 */
export function numberHashed(
  wide: usize,
  start: usize,
  count: usize,
  table: usize,
  bits: u32,
  groups: u32,
  keys: usize,
  examples: usize,
): u32 {
  const shift = u64(64 - bits);
  const last = (u32(1) << bits) - 1;
  // A slot holds a position plus one.
  for (let first = start; first < count; first += PROBE_BATCH) {
    const end = min(count, first + PROBE_BATCH);
    let touched: u32 = 0;
    for (let i = first; i < end; i++) touched |= load<u32>(table + (homeSlot(load<u64>(wide + (i << 3)), shift) << 2));
    store<u32>(SINK, touched);
    for (let i = first; i < end; i++) {
      const key = load<u64>(wide + (i << 3));
      let slot = homeSlot(key, shift);
      let held = load<u32>(table + (slot << 2));
      while (held && load<u64>(wide + ((held - 1) << 3)) != key) {
        slot = (slot + 1) & last;
        held = load<u32>(table + (slot << 2));
      }
      if (held) {
        store<u32>(keys + (i << 2), load<u32>(keys + ((held - 1) << 2)));
      } else {
        store<u32>(table + (slot << 2), u32(i) + 1);
        store<u32>(examples + (groups << 2), u32(i));
        store<u32>(keys + (i << 2), groups++);
      }
    }
  }
  return groups;
}

/** Lists the groups whose example is among the `count` positions from `first`, and gives how many there are. */
export function examplesWithin(examples: usize, groups: u32, first: u32, count: u32, out: usize): u32 {
  let found: u32 = 0;
  for (let group: u32 = 0; group < groups; group++) {
    store<u32>(out + (found << 2), group);
    found += u32(load<u32>(examples + (group << 2)) - first < count);
  }
  return found;
}

/** Writes `map[code]` of its example for each listed group. */
export function copyKeys(
  codes: usize,
  width: usize,
  map: usize,
  cells: usize,
  examples: usize,
  first: u32,
  groups: usize,
  count: usize,
  out: usize,
): void {
  const mask = codeMask(width);
  for (let i: usize = 0; i < count; i++) {
    const at = load<u32>(groups + (i << 2)) << 2;
    const cell = cellAt(cells, load<u32>(examples + at) - first);
    store<u32>(out + at, load<u32>(map + (codeAt(codes, width, mask, cell) << 2)));
  }
}

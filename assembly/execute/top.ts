// Drops rows that cannot be among the first, by the word of the first sort key. Ties are kept for the full sort.
import { INT64, SIGN, wordAt } from "./words";

export function fillWords(
  kind: u32,
  data: usize,
  nulls: usize,
  length: u32,
  descending: bool,
  nullsFirst: bool,
  out: usize,
): void {
  const flip = descending ? u64.MAX_VALUE : 0;
  const ofNull = nullsFirst ? 0 : u64.MAX_VALUE;
  let row: usize = 0;
  if (kind == INT64 && !nulls) {
    const keys = i64x2.splat(flip ^ SIGN);
    for (; row < length; row += 2) v128.store(out + (row << 3), v128.xor(v128.load(data + (row << 3)), keys));
  }
  for (; row < length; row++) {
    const word = nulls && load<u8>(nulls + row) ? ofNull : inline.always(wordAt(kind, data, row, 0)) ^ flip;
    store<u64>(out + (row << 3), word);
  }
}

/** `heap` has the `size` least words so far, the greatest first. It starts with all bits set. */
export function listLeastWords(words: usize, length: u32, heap: usize, size: u32, out: usize): u32 {
  let bar = load<u64>(heap);
  for (let row: usize = 0; row < length; row++) {
    const word = load<u64>(words + (row << 3));
    if (word >= bar) continue;
    let at: u32 = 0;
    for (let child: u32 = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && load<u64>(heap + (child << 3), 8) > load<u64>(heap + (child << 3))) child++;
      if (load<u64>(heap + (child << 3)) <= word) break;
      store<u64>(heap + (at << 3), load<u64>(heap + (child << 3)));
      at = child;
    }
    store<u64>(heap + (at << 3), word);
    bar = load<u64>(heap);
  }
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    store<u32>(out + (count << 2), row);
    count += u32(load<u64>(words + (row << 3)) <= bar);
  }
  return count;
}

/**
 * Lists the rows whose word is less than any of their group so far, or with `keepsTies` no greater. `best` has those
 * words, inverted. The two extreme words may stand for NULL too, so their ties are always kept.
 */
export function listLeastOfGroups(
  words: usize,
  groups: usize,
  length: u32,
  keepsTies: bool,
  best: usize,
  out: usize,
): u32 {
  let at = out;
  const least = keepsTies ? 0 : u64.MAX_VALUE - 1;
  for (let row: u32 = 0; row < length; row++) {
    const state = best + (load<u32>(groups + (row << 2)) << 3);
    const inverted = ~load<u64>(words + (row << 3));
    const held = load<u64>(state);
    store<u64>(state, max(held, inverted));
    store<u32>(at, row);
    at += (u32(inverted > held) | (u32(inverted == held) & u32(inverted - 1 >= least))) << 2;
  }
  return u32((at - out) >> 2);
}

/** Lists the first row of each group in an ordering, or NO_ROW. */
export function listFirstRows(order: usize, ends: usize, from: u32, to: u32, out: usize): void {
  let start: u32 = from ? load<u32>(ends + ((from - 1) << 2)) : 0;
  for (let group = from; group < to; group++, out += 4) {
    const end = load<u32>(ends + (group << 2));
    store<u32>(out, load<u32>(order + (start << 2)) | (u32(end > start) - 1));
    start = end;
  }
}

/** Lists the first row of each group that `seen`, of 8 bytes a group, does not have yet. */
export function listFirstOfGroups(groups: usize, length: u32, seen: usize, out: usize): u32 {
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row++) {
    const state = seen + (load<u32>(groups + (row << 2)) << 3);
    store<u32>(out + (count << 2), row);
    count += load<u32>(state) ^ 1;
    store<u32>(state, 1);
  }
  return count;
}

// Loops that move the rows of coded columns about. A width is the size of an element in bytes.

function gatherAs<Index, Element>(table: usize, indexes: usize, count: usize, output: usize): void {
  const end = indexes + count * sizeof<Index>();
  // Four loads before their stores, so that their cache misses overlap.
  for (; indexes + 4 * sizeof<Index>() <= end; indexes += 4 * sizeof<Index>()) {
    const a = load<Element>(table + usize(load<Index>(indexes)) * sizeof<Element>());
    const b = load<Element>(table + usize(load<Index>(indexes, sizeof<Index>())) * sizeof<Element>());
    const c = load<Element>(table + usize(load<Index>(indexes, 2 * sizeof<Index>())) * sizeof<Element>());
    const d = load<Element>(table + usize(load<Index>(indexes, 3 * sizeof<Index>())) * sizeof<Element>());
    store<Element>(output, a);
    store<Element>(output, b, sizeof<Element>());
    store<Element>(output, c, 2 * sizeof<Element>());
    store<Element>(output, d, 3 * sizeof<Element>());
    output += 4 * sizeof<Element>();
  }
  for (; indexes < end; indexes += sizeof<Index>()) {
    store<Element>(output, load<Element>(table + usize(load<Index>(indexes)) * sizeof<Element>()));
    output += sizeof<Element>();
  }
}

function gatherBy<Index>(table: usize, width: u32, indexes: usize, count: usize, output: usize): void {
  if (width == 1) gatherAs<Index, u8>(table, indexes, count, output);
  else if (width == 2) gatherAs<Index, u16>(table, indexes, count, output);
  else if (width == 4) gatherAs<Index, u32>(table, indexes, count, output);
  else gatherAs<Index, u64>(table, indexes, count, output);
}

/** Sets `output[i]` to `table[indexes[i]]`. */
export function gather(table: usize, width: u32, indexes: usize, indexWidth: u32, count: usize, output: usize): void {
  if (indexWidth == 1) gatherBy<u8>(table, width, indexes, count, output);
  else if (indexWidth == 2) gatherBy<u16>(table, width, indexes, count, output);
  else gatherBy<u32>(table, width, indexes, count, output);
}

/** Sets `table[indexes[i]]` to `i + 1`. The last of equal indexes wins. */
export function invert(indexes: usize, count: u32, table: usize): void {
  for (let i: u32 = 0; i < count; i++) store<u32>(table + usize(load<u32>(indexes + usize(i) * 4)) * 4, i + 1);
}

/** Adds the size of each group to `sizes`, and tells whether the rows are in the order of their groups already. */
export function countGroups(groups: usize, rows: usize, sizes: usize): bool {
  let ordered = true;
  for (let row: usize = 0; row < rows; ) {
    const group = load<u32>(groups + row * 4);
    const first = row;
    do row++;
    while (row < rows && load<u32>(groups + row * 4) == group);
    if (row < rows && load<u32>(groups + row * 4) < group) ordered = false;
    const size = sizes + usize(group) * 4;
    store<u32>(size, load<u32>(size) + u32(row - first));
  }
  return ordered;
}

/** Lists the rows by group, keeping their order within each. It overwrites `sizes`. */
export function orderByGroup(groups: usize, rows: u32, sizes: usize, groupCount: usize, order: usize): void {
  let start: u32 = 0;
  for (let group: usize = 0; group < groupCount; group++) {
    const size = load<u32>(sizes + group * 4);
    store<u32>(sizes + group * 4, start);
    start += size;
  }
  for (let row: u32 = 0; row < rows; row++) {
    const next = sizes + usize(load<u32>(groups + usize(row) * 4)) * 4;
    const place = load<u32>(next);
    store<u32>(order + usize(place) * 4, row);
    store<u32>(next, place + 1);
  }
}

function renumberAs<Code>(codes: usize, rows: usize, numbers: usize, used: usize, before: u32): u32 {
  let count = before;
  for (let row: usize = 0; row < rows; row++) {
    const at = codes + row * sizeof<Code>();
    const code = u32(load<Code>(at));
    if (code == 0) continue;
    let number = load<u32>(numbers + usize(code) * 4);
    if (number <= before) {
      store<u32>(used + usize(count) * 4, code - 1);
      number = ++count;
      store<u32>(numbers + usize(code) * 4, number);
    }
    store<Code>(at, number - before);
  }
  return count;
}

/**
 * Numbers the codes of a run of rows from 1, in place, and adds the positions of their values to the `before` that
 * earlier runs left in `used`. It gives their new count. `numbers` has a place for every code, and starts zeroed.
 */
export function renumber(codes: usize, width: u32, rows: usize, numbers: usize, used: usize, before: u32): u32 {
  if (width == 1) return renumberAs<u8>(codes, rows, numbers, used, before);
  if (width == 2) return renumberAs<u16>(codes, rows, numbers, used, before);
  return renumberAs<u32>(codes, rows, numbers, used, before);
}

/** Replaces each 64-bit value by `floor(value / divisor) * factor`. */
export function floorScale(values: usize, count: usize, divisor: i64, factor: i64): void {
  for (let i: usize = 0; i < count; i++) {
    const value = load<i64>(values + i * 8);
    store<i64>(values + i * 8, (value / divisor - i64(value % divisor < 0)) * factor);
  }
}

/** Cuts 64-bit values to their low 32 bits, in place. */
export function narrow(values: usize, count: usize): void {
  for (let i: usize = 0; i < count; i++) store<u32>(values + i * 4, load<u32>(values + i * 8));
}

/** Adds `amount`, modulo 2^32, to each 32-bit value that is at least `from`. */
export function shift(values: usize, count: usize, from: u32, amount: u32): void {
  const threshold = i32x4.splat(from);
  const step = i32x4.splat(amount);
  for (let at = values; at < values + count * 4; at += 16) {
    const four = v128.load(at);
    v128.store(at, i32x4.add(four, v128.and(step, i32x4.ge_u(four, threshold))));
  }
}

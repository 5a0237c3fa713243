// Moves values by lists of row numbers.

/** In a list of rows, stands for a NULL, as on the missing side of an outer join. */
const NO_ROW: u32 = 0xffffffff;

function gatherAs<T>(values: usize, rows: usize, count: u32, out: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const row = load<u32>(rows + (i << 2));
    store<T>(out + i * sizeof<T>(), row == NO_ROW ? <T>0 : load<T>(values + usize(row) * sizeof<T>()));
  }
}

/** `out[i] = values[rows[i]]`, or zero for NO_ROW. `width` is 1, 4 or 8 bytes. */
export function gatherValues(values: usize, width: u32, rows: usize, count: u32, out: usize): void {
  if (width == 8) gatherAs<u64>(values, rows, count, out);
  else if (width == 4) gatherAs<u32>(values, rows, count, out);
  else gatherAs<u8>(values, rows, count, out);
}

/** Like `gatherValues` for NULL flags, which may be absent. Tells whether any is set. */
export function gatherNulls(nulls: usize, rows: usize, count: u32, out: usize): bool {
  let any: u32 = 0;
  for (let i: usize = 0; i < count; i++) {
    const row = load<u32>(rows + (i << 2));
    const flag: u32 = row == NO_ROW ? 1 : nulls ? load<u8>(nulls + row) : 0;
    store<u8>(out + i, flag);
    any |= flag;
  }
  return any != 0;
}

function scatterAs<T>(values: usize, rows: usize, count: u32, out: usize): void {
  for (let i: usize = 0; i < count; i++) {
    store<T>(out + usize(load<u32>(rows + (i << 2))) * sizeof<T>(), load<T>(values + i * sizeof<T>()));
  }
}

/** `out[rows[i]] = values[i]`. */
export function scatterValues(values: usize, width: u32, rows: usize, count: u32, out: usize): void {
  if (width == 8) scatterAs<u64>(values, rows, count, out);
  else if (width == 4) scatterAs<u32>(values, rows, count, out);
  else scatterAs<u8>(values, rows, count, out);
}

/** Lists the rows whose flag is set and that are not NULL, and counts them. */
export function listTrueRows(flags: usize, nulls: usize, count: u32, out: usize): u32 {
  let at = out;
  for (let row: u32 = 0; row < count; row += 16) {
    let set = i8x16.ne(v128.load(flags + row), i8x16.splat(0));
    if (nulls) set = v128.and(set, i8x16.eq(v128.load(nulls + row), i8x16.splat(0)));
    let bits = i8x16.bitmask(set);
    if (count - row < 16) bits &= (1 << (count - row)) - 1;
    for (; bits; bits &= bits - 1, at += 4) store<u32>(at, row + ctz(bits));
  }
  return u32((at - out) >> 2);
}

/** Writes `first`, `first + step` and so on. */
export function fillSequence(first: u32, step: u32, count: u32, out: usize): void {
  for (let i: u32 = 0; i < count; i++) store<u32>(out + (usize(i) << 2), first + i * step);
}

/** Adds to 32-bit numbers, wrapping around: code 0 less one is NO_ROW. */
export function addToEach(values: usize, amount: i32, count: u32, out: usize): void {
  const amounts = i32x4.splat(amount);
  for (let at: usize = 0; at < usize(count) << 2; at += 16)
    v128.store(out + at, i32x4.add(v128.load(values + at), amounts));
}

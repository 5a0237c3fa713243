// Turns tests of 16 rows at a time into lists of rows.

/** For each pattern of four marks, the lanes that are marked, packed together. */
const MARKED_LANES = memory.data<u32>(
  [
    0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 1, 2, 0, 0, 0, 1, 2, 0, 3, 0, 0, 0, 0, 3, 0,
    0, 1, 3, 0, 0, 0, 1, 3, 0, 2, 3, 0, 0, 0, 2, 3, 0, 1, 2, 3, 0, 0, 1, 2, 3,
  ],
  16,
);

function listFour(marks: u32, row: u32, at: usize): usize {
  v128.store(at, i32x4.add(v128.load(MARKED_LANES + (marks << 4)), i32x4.splat(row)));
  return at + (popcnt(marks) << 2);
}

/** Lists those of the 16 rows from `row` on that are marked and below `count`. It has no branch to mispredict. */
export function listMarked(marks: u32, row: u32, count: u32, at: usize): usize {
  if (count - row < 16) marks &= (1 << (count - row)) - 1;
  if (!marks) return at;
  at = inline.always(listFour(marks & 15, row, at));
  at = inline.always(listFour((marks >> 4) & 15, row + 4, at));
  at = inline.always(listFour((marks >> 8) & 15, row + 8, at));
  return inline.always(listFour(marks >> 12, row + 12, at));
}

/** A byte for each of 16 numbers, with all bits set where it equals its counterpart. */
function equalBytes(numbers: usize, a: v128, b: v128, c: v128, d: v128): v128 {
  const low = i16x8.narrow_i32x4_s(i32x4.eq(v128.load(numbers), a), i32x4.eq(v128.load(numbers, 16), b));
  const high = i16x8.narrow_i32x4_s(i32x4.eq(v128.load(numbers, 32), c), i32x4.eq(v128.load(numbers, 48), d));
  return i8x16.narrow_i16x8_s(low, high);
}

export function bytesWith(numbers: usize, wanted: u32): v128 {
  const four = i32x4.splat(wanted);
  return inline.always(equalBytes(numbers, four, four, four, four));
}

/** A mark for each of 16 numbers that differs from the one before it. */
export function markChanges(numbers: usize): u32 {
  const before = numbers - 4;
  const same = inline.always(
    equalBytes(numbers, v128.load(before), v128.load(before, 16), v128.load(before, 32), v128.load(before, 48)),
  );
  return i8x16.bitmask(same) ^ 0xffff;
}

/** A mark for each of 16 rows whose flag is set, if there are `flags`, and that is not NULL. */
export function markKept(flags: usize, nulls: usize, row: u32): u32 {
  const zero = i8x16.splat(0);
  let set = flags ? i8x16.ne(v128.load(flags + row), zero) : i8x16.splat(-1);
  if (nulls) set = v128.and(set, i8x16.eq(v128.load(nulls + row), zero));
  return i8x16.bitmask(set);
}

// Loops on bytes that are 0 or 1: truth values, and marks of rows.

/** Applies a truth table, whose bit `2 * a + b` is the result for those two values. */
export function combineBytes(out: usize, a: usize, b: usize, count: u32, table: u32): void {
  const results = i32x4.splat((table & 1) | ((table & 2) << 7) | ((table & 4) << 14) | ((table & 8) << 21));
  for (let row: u32 = 0; row < count; row += 16) {
    const left = v128.load(a + row);
    v128.store(out + row, i8x16.swizzle(results, i8x16.add(i8x16.add(left, left), v128.load(b + row))));
  }
}

/** The first row whose byte is `value`, or `count`. */
export function findByte(bytes: usize, count: u32, value: u8): u32 {
  const wanted = i8x16.splat(value);
  for (let row: u32 = 0; row < count; row += 16) {
    const found = i8x16.bitmask(i8x16.eq(v128.load(bytes + row), wanted));
    if (found) return min(count, row + ctz(found));
  }
  return count;
}

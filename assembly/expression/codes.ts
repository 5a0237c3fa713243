// Loops on 32-bit codes, of which 0 is NULL.

/** Marks the codes from `low` up to but not including `low + span`. */
export function markCodeRange(out: usize, codes: usize, count: u32, low: u32, span: u32): void {
  const lows = i32x4.splat(low);
  const spans = i32x4.splat(span);
  for (let row: u32 = 0; row < count; row += 8) {
    const a = i32x4.lt_u(i32x4.sub(v128.load(codes + (row << 2)), lows), spans);
    const b = i32x4.lt_u(i32x4.sub(v128.load(codes + (row << 2), 16), lows), spans);
    const halves = i16x8.narrow_i32x4_s(a, b);
    v128.store64_lane(out + row, v128.and(i8x16.narrow_i16x8_s(halves, halves), i8x16.splat(1)), 0);
  }
}

// Loops on 32-bit codes, of which 0 is NULL.
import { gatherValues } from "../vector/gather";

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

/** Looks up a byte for each code in a table of `size` bytes. */
export function lookUpBytes(out: usize, codes: usize, count: u32, table: usize, size: u32): void {
  if (size > 32) {
    gatherValues(table, 1, codes, count, out);
    return;
  }
  const low = v128.load(table);
  const high = v128.load(table, 16);
  for (let row: u32 = 0; row < count; row += 16, codes += 64) {
    const bytes = i8x16.narrow_i16x8_u(
      i16x8.narrow_i32x4_u(v128.load(codes), v128.load(codes, 16)),
      i16x8.narrow_i32x4_u(v128.load(codes, 32), v128.load(codes, 48)),
    );
    // A swizzle gives 0 for an index past 15, so each code reads one of the halves.
    v128.store(out + row, v128.or(i8x16.swizzle(low, bytes), i8x16.swizzle(high, i8x16.sub(bytes, i8x16.splat(16)))));
  }
}

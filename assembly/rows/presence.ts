// Which rows have a value: in memory a byte for each, 1 or 0, and in a page a bit.
import { spreadingSwizzle } from "../cube/packed";

/** Sets a byte for each code: 0 for NULL's, and 1 for any other. */
export function markPresent(codes: usize, width: usize, count: usize, present: usize): void {
  const swizzle = spreadingSwizzle(width);
  for (let i: usize = 0; i < count; i += 4) {
    const ones = i32x4.min_u(i8x16.swizzle(v128.load(codes + i * width), swizzle), i32x4.splat(1));
    v128.store32_lane(present + i, i8x16.shuffle(ones, ones, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
  }
}

/** Writes the bits, in whole pairs of bytes, and gives how many rows have a value. */
export function presenceToBits(present: usize, count: u32, bits: usize): u32 {
  let total: u32 = 0;
  for (let i: u32 = 0; i < count; i += 16) {
    const marks = u32(i8x16.bitmask(i8x16.shl(v128.load(present + i), 7))) & ((1 << min<u32>(count - i, 16)) - 1);
    store<u16>(bits + (i >> 3), marks);
    total += popcnt(marks);
  }
  return total;
}

export function bitsToPresence(bits: usize, count: u32, present: usize): void {
  const halves = i8x16(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
  const places = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128);
  for (let i: u32 = 0; i < count; i += 16) {
    const marks = v128.and(i8x16.swizzle(v128.load16_splat(bits + (i >> 3)), halves), places);
    v128.store(present + i, i8x16.min_u(marks, i8x16.splat(1)));
  }
}

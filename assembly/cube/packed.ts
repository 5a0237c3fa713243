// Columns of little-endian integers, 0 to 8 bytes wide. Width 0 is a column of zeros. Reading a whole word and cutting
// it down serves every width with no branch; the allocator's slack makes that safe at a column's end.
import { gather } from "../build/rows";

/** The `index`th of a list of cells. A null list stands for all cells in order. */
export function cellAt(cells: usize, index: usize): usize {
  return cells ? load<u32>(cells + (index << 2)) : index;
}

export function codeMask(width: usize): u32 {
  return u32((u64(1) << (u64(width) << 3)) - 1);
}

export function codeAt(codes: usize, width: usize, mask: u32, cell: usize): u32 {
  return load<u32>(codes + cell * width) & mask;
}

export function numberAt(numbers: usize, width: usize, cell: usize): i64 {
  const unused = i64(64 - (width << 3));
  return select<i64>((load<i64>(numbers + cell * width) << unused) >> unused, 0, width != 0);
}

/** The narrowest width that holds every one of these 64-bit numbers. */
export function numberWidth(numbers: usize, count: usize): u32 {
  let any: i64 = 0;
  let magnitude: i64 = 0;
  for (let i: usize = 0; i < count; i++) {
    const value = load<i64>(numbers + (i << 3));
    any |= value;
    magnitude |= value ^ (value >> 63);
  }
  return any ? u32(72 - clz(magnitude)) >> 3 : 0;
}

/** Cuts values of `fromWidth` bytes down to `width`. */
export function narrowValues(values: usize, fromWidth: usize, count: usize, out: usize, width: usize): void {
  if (fromWidth != 4) {
    for (let i: usize = 0; i < count; i++) store<u64>(out + i * width, load<u64>(values + i * fromWidth));
    return;
  }
  const swizzle =
    width == 1
      ? i32x4(0x0c080400, 0, 0, 0)
      : width == 2
        ? i32x4(0x05040100, 0x0d0c0908, 0, 0)
        : width == 3
          ? i32x4(0x04020100, 0x09080605, 0x0e0d0c0a, 0)
          : i32x4(0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c);
  for (let i: usize = 0; i < count; i += 4)
    v128.store(out + i * width, i8x16.swizzle(v128.load(values + (i << 2)), swizzle));
}

/** The swizzle that spreads four codes of a width over 32-bit lanes. */
export function spreadingSwizzle(width: usize): v128 {
  const places = i32x4.add(i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(u32(width) * 0x01010101)), i32x4.splat(0x03020100));
  return v128.or(places, i32x4.splat(~codeMask(width)));
}

/** Widens codes to 32 bits. */
export function widenCodes(codes: usize, width: usize, count: usize, out: usize): void {
  const swizzle = spreadingSwizzle(width);
  for (let i: usize = 0; i < count; i += 4)
    v128.store(out + (i << 2), i8x16.swizzle(v128.load(codes + i * width), swizzle));
}

/** Writes `table[code]` for each code, where the table's entries and the results are `size` bytes wide. */
export function lookUp(codes: usize, width: usize, count: usize, table: usize, size: usize, out: usize): void {
  if (popcnt(width) == 1 && popcnt(size) == 1) {
    gather(table, u32(size), codes, u32(width), count, out);
    return;
  }
  const mask = codeMask(width);
  for (let i: usize = 0; i < count; i++) {
    store<u64>(out + i * size, load<u64>(table + codeAt(codes, width, mask, i) * size));
  }
}

/** Sets the byte `used[code]` for each code. */
export function markCodes(codes: usize, width: usize, count: usize, used: usize): void {
  const mask = codeMask(width);
  for (let i: usize = 0; i < count; i++) store<u8>(used + codeAt(codes, width, mask, i), 1);
}

/** Whether each code is greater than the one before it. */
export function codesAscend(codes: usize, width: usize, count: usize): bool {
  const mask = codeMask(width);
  for (let i: usize = 1; i < count; i++) {
    if (codeAt(codes, width, mask, i) <= codeAt(codes, width, mask, i - 1)) return false;
  }
  return true;
}

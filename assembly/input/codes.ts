// Arrays of codes that are 1, 2 or 4 bytes wide. A width is given as its `shift`: 0, 1 or 2.

/** The narrowest width for codes up to `largest`. */
export function shiftFor(largest: u32): usize {
  return largest <= 0xff ? 0 : largest <= 0xffff ? 1 : 2;
}

export function readCode(codes: usize, shift: usize, row: usize): u32 {
  if (shift == 0) return load<u8>(codes + row);
  return shift == 1 ? u32(load<u16>(codes + (row << 1))) : load<u32>(codes + (row << 2));
}

export function writeCode(codes: usize, shift: usize, row: usize, code: u32): void {
  if (shift == 0) store<u8>(codes + row, code);
  else if (shift == 1) store<u16>(codes + (row << 1), code);
  else store<u32>(codes + (row << 2), code);
}

/** Copies 32-bit codes to a width that holds them. Writes up to 7 codes too many. */
export function narrowCodes(from: usize, count: usize, to: usize, shift: usize): void {
  if (shift == 2) {
    memory.copy(to, from, count << 2);
    return;
  }
  for (let i: usize = 0; i < count; i += 8) {
    const halves = i16x8.narrow_i32x4_u(v128.load(from + (i << 2)), v128.load(from + (i << 2), 16));
    if (shift == 1) v128.store(to + (i << 1), halves);
    else store<i64>(to + i, i64x2.extract_lane(i8x16.narrow_i16x8_u(halves, halves), 0));
  }
}

/** Writes `map[code]` for each code. */
export function mapCodes(from: usize, fromShift: usize, count: usize, map: usize, to: usize, toShift: usize): void {
  for (let row: usize = 0; row < count; row++) {
    inline.always(writeCode(to, toShift, row, load<u32>(map + (usize(readCode(from, fromShift, row)) << 2))));
  }
}

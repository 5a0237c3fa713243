// A value's word is 64 bits that order as the value does.

/** The kinds of flat vector, as src/sql/execute/sort/order.ts numbers them. */
export const INT64: u32 = 0;
export const DOUBLE: u32 = 1;
export const BOOLEAN: u32 = 2;
export const TEXT: u32 = 3;

export const NO_ROW: u32 = 0xffffffff;
export const SIGN: u64 = 0x8000000000000000;

/** Equal doubles have equal bits: zero has no sign, and there is one NaN. */
export function canonicalBits(value: f64): u64 {
  return abs(value) <= Infinity ? reinterpret<u64>(value + 0.0) : 0x7ff8000000000000;
}

export function wordOfDouble(value: f64): u64 {
  const bits = canonicalBits(value);
  return bits ^ (u64(i64(bits) >> 63) | SIGN);
}

/** Seven bytes from `depth` on, then how many there are, up to eight. */
function wordOfText(span: usize, depth: u32): u64 {
  const left = min(load<u32>(span, 4) - depth, 8);
  const kept = ~(u64.MAX_VALUE >> (8 * u64(min(left, 7))));
  return (bswap<u64>(load<u64>(load<u32>(span) + depth)) & kept) | left;
}

export function wordAt(kind: u32, data: usize, row: usize, depth: u32): u64 {
  if (kind == INT64) return load<u64>(data + (row << 3)) ^ SIGN;
  if (kind == DOUBLE) return wordOfDouble(load<f64>(data + (row << 3)));
  return kind == BOOLEAN ? u64(load<u8>(data + row)) : wordOfText(data + (row << 3), depth);
}

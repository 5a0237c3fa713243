// A cell's set of ids is an 8-byte entry: the address of its ids, with two flags in the low bits, and its size.
// Small sets are lists of 32-bit ids in any order. Large ones are a byte length, then portable Roaring bytes.

export const SAW_NULL: u32 = 1;
export const ROARING: u32 = 2;

export function addressOf(entry: usize): usize {
  return load<u32>(entry) & ~3;
}

export function sizeOf(entry: usize): u32 {
  return load<u32>(entry, 4);
}

export function writeEntry(entry: usize, address: usize, flags: u32, size: u32): void {
  store<u32>(entry, u32(address) | flags);
  store<u32>(entry, size, 4);
}

/** The bytes that a Roaring set takes, with its length and padding. */
export function roaringSpan(address: usize): usize {
  return (load<u32>(address) + 7) & ~3;
}

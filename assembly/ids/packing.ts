// Numbers of up to 32 bits each, packed from the low bit of the first byte up.

export function packBits(numbers: usize, count: u32, bits: u32, packed: usize): void {
  let pending: u64 = 0;
  let filled: u32 = 0;
  for (let at = numbers; at < numbers + (count << 2); at += 4) {
    pending |= u64(load<u32>(at)) << filled;
    store<u64>(packed, pending);
    filled += bits;
    packed += filled >> 3;
    pending >>= filled & ~7;
    filled &= 7;
  }
}

/** Replaces each position by the packed number there. Positions lie within one page, so their bits count in a u32. */
export function gatherBits(positions: usize, count: u32, bits: u32, packed: usize): void {
  const mask = (u64(1) << bits) - 1;
  for (let at = positions; at < positions + (count << 2); at += 4) {
    const bit = load<u32>(at) * bits;
    store<u32>(at, u32((load<u64>(packed + (bit >> 3)) >> (bit & 7)) & mask));
  }
}

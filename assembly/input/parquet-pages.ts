// The two encodings that hold nearly all of a Parquet file, by parquet-format's Encodings.md.
// A decoder gives false if the bytes end too soon.

/** Decodes `count` numbers of `bits` bits each from the hybrid of runs and bit-packing, to 32 bits each. */
export function decodeRuns(at: usize, end: usize, bits: u32, to: usize, count: u32): bool {
  const mask = u32((u64(1) << u64(bits)) - 1);
  const last = to + (usize(count) << 2);
  while (to < last) {
    let header: u64 = 0;
    for (let shift: u64 = 0; ; shift += 7) {
      if (at >= end || shift > 28) return false;
      header |= u64(load<u8>(at) & 0x7f) << shift;
      if (load<u8>(at++) < 0x80) break;
    }
    const isPacked = (header & 1) != 0;
    const length = min((header >> 1) << (isPacked ? 3 : 0), u64((last - to) >> 2));
    const stop = to + (usize(length) << 2);
    const needed = ((isPacked ? length * u64(bits) : u64(bits)) + 7) >> 3;
    if (needed > u64(end - at)) return false;
    if (isPacked) {
      for (let bit: u64 = 0; to < stop; to += 4, bit += u64(bits)) {
        store<u32>(to, u32(load<u64>(at + usize(bit >> 3)) >> (bit & 7)) & mask);
      }
    } else {
      const value = i32x4.splat(load<u32>(at) & mask);
      for (; to < stop; to += 16) v128.store(to, value);
      to = stop;
    }
    at += usize(needed);
  }
  return true;
}

/** Copies `count` strings, each after its length, to Arrow's layout. */
export function unpackStrings(at: usize, end: usize, count: u32, bytes: usize, offsets: usize): bool {
  let used: u32 = 0;
  store<u32>(offsets, 0);
  for (let i: usize = 0; i < usize(count); i++) {
    if (end - at < 4) return false;
    const length = usize(load<u32>(at));
    at += 4;
    if (length > end - at) return false;
    for (let done: usize = 0; done < length; done += 16) v128.store(bytes + used + done, v128.load(at + done));
    at += length;
    used += u32(length);
    store<u32>(offsets + (i << 2), used, 4);
  }
  return true;
}

/** How many of `count` levels are at least `least`. */
export function countLevels(levels: usize, count: u32, least: u32): u32 {
  let found: u32 = 0;
  for (let i: usize = 0; i < usize(count); i++) found += u32(load<u32>(levels + (i << 2)) >= least);
  return found;
}

/** For each level that is at least `placed`, sets a bit of the zeroed `validity` if it is at least `defined`. */
export function markValues(levels: usize, count: u32, placed: u32, defined: u32, validity: usize): void {
  let place: usize = 0;
  let word: u64 = 0;
  for (let i: usize = 0; i < usize(count); i++) {
    const level = load<u32>(levels + (i << 2));
    word |= u64(level >= defined) << u64(place & 63);
    store<u64>(validity + ((place >> 6) << 3), word);
    place += usize(level >= placed);
    if (!(place & 63)) word = 0;
  }
}

/** Copies values of `width` bytes to `places` places. One whose bit is not set takes the next value too. */
export function spreadValues(from: usize, width: usize, validity: usize, places: u32, to: usize): void {
  for (let place: usize = 0; place < usize(places); place++, to += width) {
    v128.store(to, v128.load(from));
    if (width > 16) memory.copy(to, from, width);
    from += width & -usize((load<u8>(validity + (place >> 3)) >> u8(place & 7)) & 1);
  }
}

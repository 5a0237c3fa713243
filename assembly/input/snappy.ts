// Snappy's raw format, by its format_description.txt. Most of the time of reading Parquet goes here.

/** Unpacks to exactly `size` bytes, or gives false. It reads and writes up to 16 bytes too many. */
export function unsnappy(at: usize, end: usize, start: usize, size: usize): bool {
  const last = start + size;
  let to = start;
  // The length comes first, which the caller knows.
  while (at < end && load<u8>(at++) >= 0x80);
  while (at < end) {
    const tag = u32(load<u8>(at++));
    const kind = tag & 3;
    let length = usize(tag >> 2) + 1;
    let from: usize;
    if (kind == 0) {
      if (length > 60) {
        const bytes = length - 60;
        length = usize(load<u32>(at) & (u32.MAX_VALUE >> u32(32 - (bytes << 3)))) + 1;
        at += bytes;
      }
      if (at > end || length > end - at) return false;
      from = at;
      at += length;
    } else {
      const word = load<u32>(at);
      const distance = usize(kind == 1 ? ((tag >> 5) << 8) | (word & 0xff) : kind == 2 ? word & 0xffff : word);
      if (kind == 1) length = usize((tag >> 2) & 7) + 4;
      at += usize(1) << usize(kind - 1);
      if (distance - 1 >= to - start) return false;
      from = to - distance;
      if (distance < 16 && distance < length && length <= last - to) {
        for (let i: usize = 0; i < length; i++) store<u8>(to + i, load<u8>(from + i));
        to += length;
        continue;
      }
    }
    if (length > last - to) return false;
    v128.store(to, v128.load(from));
    for (let i: usize = 16; i < length; i += 16) v128.store(to + i, v128.load(from + i));
    to += length;
  }
  return at == end && to == last;
}

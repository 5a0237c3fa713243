/** The length of the longest start of `data` that is well-formed UTF-8, by table 3-7 of the Unicode standard. */
export function validUtf8Length(data: usize, length: usize): usize {
  const end = data + length;
  let at = data;
  while (at < end) {
    const word = load<u32>(at);
    const lead = word & 0xff;
    let size: usize = 2;
    if (lead < 0x80) {
      while (at < end && !i8x16.bitmask(v128.or(v128.load(at), v128.load(at, 16)))) at += 32;
      if (at < end) at += ctz(i8x16.bitmask(v128.load(at)) | 0x10000);
      continue;
    }
    if ((word & 0xc0c0f0) == 0x8080e0) {
      // Neither overlong nor a surrogate.
      const high = word & 0x200f;
      if (high == 0 || high == 0x200d) break;
      size = 3;
    } else if ((word & 0xc0c0c0f8) == 0x808080f0) {
      const plane = ((lead & 7) << 2) | ((word >> 12) & 3);
      if (plane == 0 || plane > 16) break;
      size = 4;
    } else if ((word & 0xc0e0) != 0x80c0 || lead < 0xc2) {
      break;
    }
    if (size > end - at) break;
    at += size;
  }
  return min(at - data, length);
}

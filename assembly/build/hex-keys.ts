// Keys of one pattern, such as UUIDs, at two digits a byte. The pattern has a 0 for each hexadecimal digit in lower case,
// and every other byte as all the keys have it. Packing keeps their order.

const LONGEST: usize = 64;
/** For each 16 bytes of a key: the pattern, the swizzles that take its digits out and put them back, and how many came before. */
const PATTERN = memory.data(i32(LONGEST), 16);
const TAKE = memory.data(i32(LONGEST), 16);
const PUT = memory.data(i32(LONGEST), 16);
const BEFORE = memory.data(i32(LONGEST), 16);
/** All ones for the bytes that are part of the key. */
const INSIDE = memory.data(i32(LONGEST), 16);

/** Fills the tables, and gives the count of digits, made even. */
function usePattern(pattern: usize, length: usize): usize {
  memory.fill(TAKE, 0xff, LONGEST);
  memory.fill(PUT, 0xff, LONGEST);
  memory.fill(INSIDE, 0, LONGEST);
  memory.fill(INSIDE, 0xff, length);
  memory.copy(PATTERN, pattern, length);
  let digits: usize = 0;
  for (let at: usize = 0; at < length; at++) {
    if (!(at & 15)) store<u32>(BEFORE + at, u32(digits));
    if (load<u8>(pattern + at)) continue;
    const place = digits++ - load<u32>(BEFORE + (at & ~15));
    store<u8>(TAKE + (at & ~15) + place, at & 15);
    store<u8>(PUT + at, place);
  }
  return (digits + 1) & ~1;
}

/** Gives false if some key is not of the pattern. `spare` has as many bytes as the keys, and one more for each. */
export function packHex(keys: usize, count: usize, pattern: usize, length: usize, spare: usize, out: usize): bool {
  const width = usePattern(pattern, length);
  let misfits = i8x16.splat(0);
  for (let i: usize = 0; i < count; i++) {
    const digits = spare + i * width;
    for (let at: usize = 0; at < length; at += 16) {
      const bytes = v128.load(keys + i * length + at);
      const wanted = v128.load(at, PATTERN);
      const number = i8x16.sub(bytes, i8x16.splat(0x30));
      const letter = i8x16.sub(bytes, i8x16.splat(0x61));
      const isNumber = i8x16.lt_u(number, i8x16.splat(10));
      const isDigit = v128.or(isNumber, i8x16.lt_u(letter, i8x16.splat(6)));
      const fits = v128.bitselect(isDigit, i8x16.eq(bytes, wanted), i8x16.eq(wanted, i8x16.splat(0)));
      misfits = v128.or(misfits, v128.andnot(v128.load(at, INSIDE), fits));
      const values = v128.bitselect(number, i8x16.add(letter, i8x16.splat(10)), isNumber);
      // An odd count of digits ends with a zero, which the swizzle leaves unless all its 16 bytes are digits.
      const to = digits + load<u32>(at, BEFORE);
      store<u8>(to, 0, 16);
      v128.store(to, i8x16.swizzle(values, v128.load(at, TAKE)));
    }
  }
  for (let at: usize = 0; at < count * width; at += 16) {
    const pairs = v128.load(spare + at);
    const joined = v128.and(v128.or(i16x8.shl(pairs, 4), i16x8.shr_u(pairs, 8)), i16x8.splat(255));
    v128.store64_lane(out + (at >> 1), i8x16.narrow_i16x8_u(joined, joined), 0);
  }
  return !v128.any_true(misfits);
}

export function unpackHex(packed: usize, count: usize, pattern: usize, length: usize, spare: usize, out: usize): void {
  const width = usePattern(pattern, length);
  const characters = i32x4(0x33323130, 0x37363534, 0x62613938, 0x66656463);
  for (let at: usize = 0; at < count * width; at += 16) {
    const joined = v128.load8x8_u(packed + (at >> 1));
    const pairs = v128.and(v128.or(i16x8.shr_u(joined, 4), i16x8.shl(joined, 8)), i8x16.splat(15));
    v128.store(spare + at, i8x16.swizzle(characters, pairs));
  }
  for (let i: usize = 0; i < count; i++) {
    for (let at: usize = 0; at < length; at += 16) {
      const digits = v128.load(spare + i * width + load<u32>(at, BEFORE));
      v128.store(out + i * length + at, v128.or(i8x16.swizzle(digits, v128.load(at, PUT)), v128.load(at, PATTERN)));
    }
  }
}

/** Whether `count` keys with these offsets all have one length. */
export function haveLength(offsets: usize, count: usize, length: u32): bool {
  let differing: u32 = 0;
  for (let at = offsets; at < offsets + (count << 2); at += 4) differing |= (load<u32>(at, 4) - load<u32>(at)) ^ length;
  return differing == 0;
}

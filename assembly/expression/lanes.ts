// Expressions are evaluated on lanes: arrays of 64-bit integers or doubles, and of bytes that are 0 or 1.
// A kernel that can fail takes a `skip` byte for each row whose value does not matter, and returns the row at which it
// stopped, which is `count` if it did not. Other rows may hold anything, so no kernel may trap on a value.

export function integerAt(lane: usize, row: u32): i64 {
  return load<i64>(lane + (row << 3));
}

export function setInteger(lane: usize, row: u32, value: i64): void {
  store<i64>(lane + (row << 3), value);
}

export function doubleAt(lane: usize, row: u32): f64 {
  return load<f64>(lane + (row << 3));
}

export function setDouble(lane: usize, row: u32, value: f64): void {
  store<f64>(lane + (row << 3), value);
}

export function isSet(bytes: usize, row: u32): bool {
  return load<bool>(bytes + row);
}

/** A text is a span: the address of its UTF-8, then its length. */
export function startOf(spans: usize, row: u32): usize {
  return load<u32>(spans + (row << 3));
}

export function lengthOf(spans: usize, row: u32): u32 {
  return load<u32>(spans + (row << 3), 4);
}

export function setSpan(spans: usize, row: u32, start: usize, end: usize): void {
  store<u32>(spans + (row << 3), start);
  store<u32>(spans + (row << 3), end - start, 4);
}

export function nextCharacter(at: usize): usize {
  return at + max(1, clz(~(u32(load<u8>(at)) << 24)));
}

/** Copies the first value of a lane into all its rows. */
export function repeatFirst(lane: usize, count: u32): void {
  const pair = v128.load64_splat(lane);
  for (let row: u32 = 0; row < count; row += 2) v128.store(lane + (row << 3), pair);
}

/** For each of four rows, 32 bits that are all set if its byte is. */
function masksAt(bytes: usize): v128 {
  return i32x4.neg(i32x4.extend_low_i16x8_u(v128.load8x8_u(bytes)));
}

function blendAt(out: usize, from: usize, mask: v128): void {
  v128.store(out, v128.bitselect(v128.load(from), v128.load(out), mask));
}

/** Overwrites the rows that `chosen` marks. */
export function blendLanes(out: usize, from: usize, chosen: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row += 4, out += 32, from += 32) {
    const masks = inline.always(masksAt(chosen + row));
    inline.always(blendAt(out, from, i32x4.shuffle(masks, masks, 0, 0, 1, 1)));
    inline.always(blendAt(out + 16, from + 16, i32x4.shuffle(masks, masks, 2, 2, 3, 3)));
  }
}

/** Like `blendLanes`, for 32-bit codes. */
export function blendCodes(out: usize, from: usize, chosen: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row += 4) {
    inline.always(blendAt(out + (row << 2), from + (row << 2), inline.always(masksAt(chosen + row))));
  }
}

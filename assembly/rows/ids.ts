// A page holds ids as codes: 0 for NULL, else the id plus one. The roll-up takes ids, with a byte that says if each is there.

export function idsToCodes(ids: usize, present: usize, count: u32, codes: usize): void {
  for (let i: u32 = 0; i < count; i += 4) {
    const ones = i32x4.extend_low_i16x8_u(v128.load8x8_u(present + i));
    v128.store(codes + (i << 2), i32x4.add(v128.load(ids + (i << 2)), ones));
  }
}

/** Works in place. A NULL's id is 0. */
export function codesToIds(codes: usize, count: usize, present: usize): void {
  for (let i: usize = 0; i < count; i += 4) {
    const four = v128.load(codes + (i << 2));
    const ones = i32x4.min_u(four, i32x4.splat(1));
    v128.store(codes + (i << 2), i32x4.sub(four, ones));
    v128.store32_lane(present + i, i8x16.shuffle(ones, ones, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
  }
}

/** Gives each row a code of its own, or 0 if it has no value. */
export function numberPresent(present: usize, count: u32, codes: usize): void {
  for (let i: u32 = 0; i < count; i++) store<u32>(codes + (i << 2), (i + 1) * u32(load<u8>(present + i)));
}

/** Sets a byte for each row: 0 if it has one of the `listed` ids, which ascend and are at least one, and else 1. */
export function markUnlistedIds(ids: usize, present: usize, count: u32, listed: usize, size: u32, out: usize): void {
  let isListed = false;
  for (let i: u32 = 0; i < count; i++) {
    const id = load<u32>(ids + (i << 2));
    // Rows are in the order of their users, so most have the id of the row before.
    if (i == 0 || id != load<u32>(ids + (i << 2) - 4)) {
      let at = listed;
      for (let left = size; left > 1; left -= left >> 1) {
        at += ((left >> 1) << 2) & -u32(load<u32>(at + ((left >> 1) << 2)) <= id);
      }
      isListed = load<u32>(at) == id;
    }
    store<u8>(out + i, (u32(isListed) & load<u8>(present + i)) ^ 1);
  }
}

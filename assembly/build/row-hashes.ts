// A row's hash is the sum of its values' hashes, each salted by its column. NULL adds nothing, and
// neither does empty text, which other formats write in its place.
// Samples of these hashes are stored, so they must never change.

function fold(state: u64, word: u64): u64 {
  const product = (state ^ word) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 29);
}

function finish(state: u64): u32 {
  return u32((state * 0xbf58476d1ce4e5b9) >> 32);
}

export function hashTexts(bytes: usize, offsets: usize, count: usize, salt: u32, hashes: usize): void {
  for (let i: usize = 0; i < count; i++) {
    let at = bytes + load<u32>(offsets + (i << 2));
    const end = bytes + load<u32>(offsets + (i << 2), 4);
    const isEmpty = at == end;
    let state = (u64(end - at) << 32) | salt;
    for (; at + 8 <= end; at += 8) state = fold(state, load<u64>(at));
    const rest = load<u64>(at) & ((u64(1) << (u64(end - at) << 3)) - 1);
    store<u32>(hashes + (i << 2), isEmpty ? 0 : finish(fold(state, rest)));
  }
}

/** Hashes numbers as doubles, so that 1.5 and 1.50 agree. `unit` divides 64-bit integers, and is 0 for doubles. */
export function hashNumbers(numbers: usize, count: usize, unit: f64, salt: u32, hashes: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const value = unit ? f64(load<i64>(numbers + (i << 3))) / unit : load<f64>(numbers + (i << 3));
    store<u32>(hashes + (i << 2), finish(fold(fold(salt, 0), reinterpret<u64>(value))));
  }
}

function addAs<Code>(codes: usize, rows: usize, hashes: usize, sums: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const hash = load<u32>(hashes + (usize(load<Code>(codes + row * sizeof<Code>())) << 2));
    store<u32>(sums + (row << 2), load<u32>(sums + (row << 2)) + hash);
  }
}

/** Adds `hashes[code]` to each row's sum. */
export function addRowHashes(codes: usize, width: u32, rows: usize, hashes: usize, sums: usize): void {
  if (width == 1) addAs<u8>(codes, rows, hashes, sums);
  else if (width == 2) addAs<u16>(codes, rows, hashes, sums);
  else addAs<u32>(codes, rows, hashes, sums);
}

/** Moves the hashes that are at most `ceiling` to the front, and gives their count. */
export function keepLowHashes(hashes: usize, count: usize, ceiling: u32): u32 {
  let kept: u32 = 0;
  for (let i: usize = 0; i < count; i++) {
    const hash = load<u32>(hashes + (i << 2));
    store<u32>(hashes + (kept << 2), hash);
    kept += u32(hash <= ceiling);
  }
  return kept;
}

/**
 * Permutes ids below `side` squared, in place, by a Feistel network. Each round's function is a table of `side` random
 * u32s, so without the tables the new ids say nothing about the old.
 */
export function shuffleIds(ids: usize, count: usize, side: u32, tables: usize, rounds: u32): void {
  for (let at = ids; at < ids + (count << 2); at += 4) {
    let high = load<u32>(at) / side;
    let low = load<u32>(at) % side;
    for (let round: u32 = 0; round < rounds; round++) {
      const random = u64(load<u32>(tables + ((round * side + low) << 2)));
      const sum = high + u32((random * side) >> 32);
      high = low;
      low = select<u32>(sum - side, sum, sum >= side);
    }
    store<u32>(at, high * side + low);
  }
}

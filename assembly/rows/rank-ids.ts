import { allocate, release } from "../memory";
import { sortById } from "./order";

/** Lists the rows' different ids, ascending, and gives their count. Each id becomes its place there plus one. NULL's stays 0. */
export function rankIds(ids: usize, present: usize, rows: u32, different: usize): u32 {
  const pairs = allocate((rows << 4) + 8);
  let count: u32 = 0;
  let everyBit: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    const id = load<u32>(ids + (row << 2));
    store<u64>(pairs + (count << 3), (u64(id) << 32) | u64(row));
    count += load<u8>(present + row);
    everyBit |= id;
  }
  const sorted = count > 1 ? sortById(pairs, pairs + (count << 3), count, 32 - clz(everyBit)) : pairs;
  let found: u32 = 0;
  let before: i64 = -1;
  for (let at = sorted; at < sorted + (count << 3); at += 8) {
    const id = load<u32>(at, 4);
    store<u32>(different + (found << 2), id);
    found += u32(i64(id) != before);
    before = i64(id);
    store<u32>(ids + (load<u32>(at) << 2), found);
  }
  release(pairs);
  return found;
}

// Walks a list of bitmaps in step, one key at a time.
import { Container, containerAt, containerCount, descriptorsOf, keyAt } from "./format";

/** Lists each bitmap's container for `key`, or zero. `cursors` counts the containers that earlier keys took. */
export function gather(list: usize, count: u32, key: u32, cursors: usize, containers: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const roaring = load<usize>(list + (i << 2));
    const index = load<u32>(cursors + (i << 2));
    const descriptors = descriptorsOf(roaring);
    const present = index < containerCount(roaring) && keyAt(descriptors, index) == key;
    store<Container>(
      containers + (i << 3),
      present ? containerAt(roaring, descriptors, containerCount(roaring), index) : 0,
    );
    store<u32>(cursors + (i << 2), index + u32(present));
  }
}

// The one interner of an instance that has no other job.
import { Interner } from "./interner";

let interner = changetype<Interner>(0);

export function startInterning(reservedBytes: u32, expectedCount: u32): void {
  interner = Interner.create();
  if (reservedBytes) interner.reserveBytes(reservedBytes);
  if (expectedCount) interner.reserveCount(expectedCount);
}

export function freezeInterned(): void {
  interner.isFrozen = true;
}

/** Writes the ids, from 0, of `count` strings. */
export function intern(bytes: usize, offsets: usize, count: u32, ids: usize): void {
  interner.internColumn(bytes, offsets, count, ids);
  for (let at = ids; at < ids + (usize(count) << 2); at += 16) {
    v128.store(at, i32x4.sub(v128.load(at), i32x4.splat(1)));
  }
}

export function internedCount(): u32 {
  return interner.count;
}

export function internedBytes(): usize {
  return interner.bytes;
}

export function internedOffsets(): usize {
  return interner.offsets;
}

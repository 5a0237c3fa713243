// Interners for JavaScript, which holds their addresses.
import { Interner } from "./interner";

export function startInterning(reservedBytes: u32, expectedCount: u32): usize {
  const interner = Interner.create();
  if (reservedBytes) interner.reserveBytes(reservedBytes);
  if (expectedCount) interner.reserveCount(expectedCount);
  return changetype<usize>(interner);
}

export function endInterning(interner: usize): void {
  changetype<Interner>(interner).destroy();
}

export function freezeInterned(interner: usize): void {
  changetype<Interner>(interner).isFrozen = true;
}

/** Writes the ids, from 0, of `count` strings. */
export function intern(interner: usize, bytes: usize, offsets: usize, count: u32, ids: usize): void {
  changetype<Interner>(interner).internColumn(bytes, offsets, count, ids);
  for (let at = ids; at < ids + (usize(count) << 2); at += 16) {
    v128.store(at, i32x4.sub(v128.load(at), i32x4.splat(1)));
  }
}

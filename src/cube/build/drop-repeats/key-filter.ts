// A stream adds a few rows a second to a day of millions. A table of a segment's hashed keys, kept between commits,
// shows that it has none of theirs without its being read again.
import type { Utf8Column } from "../../../kernel/utf8-column.ts";
import { hashKeys } from "./key-rows.ts";

/** One hash of each key chooses its slot, and another is what the slot holds. */
export type KeyHashes = [slots: Uint32Array, prints: Uint32Array];

const SLOTS_PER_KEY = 1.5;

export const hashTwice = (keys: Utf8Column): KeyHashes => [hashKeys(keys, 2), hashKeys(keys, 0x5bd1e995)];

/** The slot that has a print, or else the empty one where it belongs. No print is 0. */
function findSlot(table: Uint32Array, hash: number, print: number): number {
  let slot = hash % table.length;
  while (table[slot] !== 0 && table[slot] !== print) slot = slot + 1 < table.length ? slot + 1 : 0;
  return slot;
}

export function makeKeyFilter([hashes, prints]: KeyHashes): Uint8Array {
  const table = new Uint32Array(Math.ceil(SLOTS_PER_KEY * hashes.length) + 1);
  for (let i = 0; i < hashes.length; i++) table[findSlot(table, hashes[i], prints[i] || 1)] = prints[i] || 1;
  return new Uint8Array(table.buffer);
}

/** `false` is certain. `true` is wrong for about one key in a billion. */
export function mayHoldAny(filter: Uint8Array, [hashes, prints]: KeyHashes): boolean {
  const table = new Uint32Array(filter.buffer, filter.byteOffset, filter.length / 4);
  return hashes.some((hash, i) => table[findSlot(table, hash, prints[i] || 1)] !== 0);
}

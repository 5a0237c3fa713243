// Tells whether a local file still holds the bytes that it held when it was listed.
import { fstatSync, readSync } from "node:fs";
import { changedInput } from "../../src/input/source/byte-reader.ts";
import { contentHash } from "../../src/kernel/checksum.ts";

const EDGE_BYTES = 4096;
const edges = new Uint8Array(2 * EDGE_BYTES);

/** A hash of the start and the end of a file's first `size` bytes. */
function hashEdges(descriptor: number, size: number): string {
  const length = Math.min(size, EDGE_BYTES);
  const first = readSync(descriptor, edges, 0, length, 0);
  const last = readSync(descriptor, edges, first, length, size - length);
  return contentHash(edges.subarray(0, first + last)).toString(16);
}

/** An open file's size, and its version: its time of change, its inode and a hash of its edges. */
export function identifyFile(descriptor: number): { size: number; version: string } {
  const { size, mtimeNs, ino } = fstatSync(descriptor, { bigint: true });
  return { size: Number(size), version: `${mtimeNs}-${ino}-${hashEdges(descriptor, Number(size))}` };
}

/**
 * Throws unless an open file is that version, or has only grown since. The edges tell a log that grew from one that
 * was emptied and filled again. They also stand in for the inode, which another machine may number differently.
 */
export function requireVersion(descriptor: number, name: string, size: number, version: string): void {
  const [time, inode, hash] = version.split(/(?<=\d)-/);
  const now = fstatSync(descriptor, { bigint: true });
  const isSameInode = String(now.ino) === inode;
  const isUntouched = Number(now.size) === size && String(now.mtimeNs) === time;
  if (isUntouched && isSameInode) return;
  const hasGrown = isSameInode && now.size > size;
  if (!(isUntouched || hasGrown) || hashEdges(descriptor, size) !== hash) throw changedInput(name);
}

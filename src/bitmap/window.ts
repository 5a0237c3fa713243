import { keySpan, loadList, unitedSize } from "./algebra.ts";
import { Bitmap } from "./bitmap.ts";
import { workspace } from "./workspace.ts";

const CHUNK_BYTES = 8192;
/** Sliding needs every operand in WASM memory at once, and a chunk for each operand of a moving frame. */
const MAX_SLIDING_BYTES = 2 ** 30;
/** A byte of a sparse operand takes about this many times as long to unite as a byte of a chunk takes to count. */
const SPARSE_COST = 4;

/**
 * For each frame `i`, the size of the union of `list` from `starts[i]` up to `ends[i]`, or 0 if that is empty.
 * Neither starts nor ends may decrease, and both lie between 0 and the list's length.
 */
export function windowUnionSizes(list: Bitmap[], starts: ArrayLike<number>, ends: ArrayLike<number>): number[] {
  const operands = Bitmap.operands(list);
  const bytesBefore = [0];
  for (const [i, { length }] of operands.entries()) bytesBefore.push(bytesBefore[i] + length);
  const [firstKey, lastKey] = keySpan(operands);
  let depth = 0;
  let framedBytes = 0;
  for (let i = 0; i < starts.length; i++) {
    if (starts[i] > 0) depth = Math.max(depth, ends[i] - starts[i]);
    framedBytes += Math.max(0, bytesBefore[ends[i]] - bytesBefore[starts[i]]);
  }
  const slidingBytes = (lastKey - firstKey + 1) * starts.length * CHUNK_BYTES;
  const fits = bytesBefore[list.length] + depth * CHUNK_BYTES <= MAX_SLIDING_BYTES;
  if (lastKey < firstKey || !fits || slidingBytes >= SPARSE_COST * framedBytes) {
    return Array.from(starts, (start, i) => unitedSize(operands.slice(start, ends[i])));
  }

  const space = workspace();
  loadList(space, operands, 16 * starts.length);
  const address = space.scratch + 4 * operands.length;
  const frames = () => space.kernel.u32(address, 4 * starts.length);
  const before = frames().fill(0);
  for (let i = 0; i < starts.length; i++) before.set([starts[i], ends[i]], 4 * i);
  space.exports.countWindows(space.scratch, operands.length, address, starts.length, depth, firstKey, lastKey);
  const after = frames();
  return Array.from(starts, (_, i) => after[4 * i + 2] + after[4 * i + 3] * 2 ** 32);
}

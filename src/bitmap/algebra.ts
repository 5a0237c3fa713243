import { EMPTY, type Portable } from "./portable.ts";
import { type BitmapWorkspace, CACHE_BYTES, workspace } from "./workspace.ts";

// The sums of assembly/roaring/operation.ts: 1 keeps what only the left has, 2 only the right, 4 what both have.
export const DIFFERENCE = 1;
export const SYMMETRIC_DIFFERENCE = 3;
export const INTERSECTION = 4;
export const UNION = 7;

/** The workspace, with room for both. */
function workspaceFor(left: Portable, right: Portable): BitmapWorkspace {
  const space = workspace();
  space.reserve(space.missing(left) + space.missing(right), left.length + right.length);
  return space;
}

/** Tiny sets, and sets of ids given out over time, often share no key. Those need not be copied in to be compared. */
function apart(left: Portable, right: Portable): boolean {
  return left.lastKey < right.firstKey || right.lastKey < left.firstKey || (left.keyMask & right.keyMask) === 0;
}

export function combine(operation: number, left: Portable, right: Portable): Portable {
  if (operation === INTERSECTION && apart(left, right)) return EMPTY;
  if (operation === DIFFERENCE && apart(left, right)) return left;
  const space = workspaceFor(left, right);
  const size = space.exports.combine(operation, space.load(left), space.load(right), false);
  // A result that holds an operand, or lies within it, and is as large, is that operand: no copy is needed.
  if (operation !== SYMMETRIC_DIFFERENCE) {
    if (size === left.size) return left;
    if (size === right.size && operation !== DIFFERENCE) return right;
  }
  return space.result(size);
}

export function sharedSize(left: Portable, right: Portable): number {
  if (apart(left, right)) return 0;
  const space = workspaceFor(left, right);
  return space.exports.countShared(space.load(left), space.load(right));
}

/** The first and last key that any operand has. If all are empty, the last is before the first. */
export function keySpan(operands: Portable[]): [number, number] {
  const held = operands.filter(({ size }) => size > 0);
  return [
    held.reduce((first, { firstKey }) => Math.min(first, firstKey), 0xffff),
    held.reduce((last, { lastKey }) => Math.max(last, lastKey), 0),
  ];
}

/** Loads operands and lists their addresses in scratch, with `extraBytes` free after the list. Returns their bytes. */
export function loadList(space: BitmapWorkspace, operands: Portable[], extraBytes: number): number {
  const scratchBytes = 4 * operands.length + extraBytes + 4;
  let total = 0;
  let missing = 0;
  for (const portable of operands) {
    total += portable.length;
    missing += space.missing(portable);
  }
  space.reserve(missing + scratchBytes, total + scratchBytes);
  if (missing > 0 || space.missing(operands[0]) > 0) for (const portable of operands) space.load(portable);
  const list = space.kernel.u32(space.scratch, operands.length);
  for (let i = 0; i < operands.length; i++) list[i] = operands[i].address;
  return total;
}

/** Unites operands that fit the cache together. */
function runBatch(space: BitmapWorkspace, batch: Portable[], countOnly: boolean): number {
  const bytes = loadList(space, batch, 0);
  return space.exports.uniteAll(space.scratch, batch.length, bytes, countOnly);
}

/** Unites all but the last cacheful of operands into one, and returns what is then left to unite. */
function lastBatch(space: BitmapWorkspace, operands: Portable[]): Portable[] {
  let united: Portable[] = [];
  let first = 0;
  for (let i = 0, bytes = 0; i < operands.length; bytes += operands[i++].length) {
    if (bytes <= CACHE_BYTES) continue;
    united = [space.result(runBatch(space, united.concat(operands.slice(first, i)), false))];
    first = i;
    bytes = 0;
  }
  return first === 0 ? operands : united.concat(operands.slice(first));
}

export function uniteAll(operands: Portable[]): Portable {
  const space = workspace();
  const batch = lastBatch(space, operands);
  return batch.length < 2 ? (batch[0] ?? EMPTY) : space.result(runBatch(space, batch, false));
}

export function unitedSize(operands: Portable[]): number {
  const space = workspace();
  const batch = lastBatch(space, operands);
  return batch.length < 2 ? (batch[0] ?? EMPTY).size : runBatch(space, batch, true);
}

/** Intersects all operands but the largest, smallest first so that the result shrinks soonest. Returns it and that one. */
export function lastIntersection(operands: Portable[]): [Portable, Portable] {
  operands.sort((a, b) => a.size - b.size);
  let result = operands[0] ?? EMPTY;
  for (let i = 1; i < operands.length - 1 && result.size > 0; i++) result = combine(INTERSECTION, result, operands[i]);
  return [result, result.size > 0 ? operands[operands.length - 1] : EMPTY];
}

// Sorting and merging of keys. A column of keys may hold any bytes; a sorted one ascends and has no repeats.
import { taskBytes, taskCopy } from "../../kernel/arena.ts";
import type { Scope } from "../../kernel/kernel.ts";
import {
  bytesAt,
  checkedColumnBytes,
  columnBytes,
  columnLength,
  columnPieces,
  firstIndex,
  type Utf8Column,
} from "../../kernel/utf8-column.ts";
import { type DictionaryKernel, PIECE_BYTES, putKeys, sumOf, withScratch } from "../scratch.ts";

/** The most working memory for each key beyond its bytes. */
const SORT_OVERHEAD = 52;

/** The sorted keys of one or more columns, and the rank that each input key has among them. */
export function sortKeys(input: Utf8Column | readonly Utf8Column[]): { keys: Utf8Column; ranks: Uint32Array } {
  const lists = "offsets" in input ? [input] : input;
  const count = sumOf(lists, columnLength);
  return withScratch(sumOf(lists, columnBytes) + count * SORT_OVERHEAD, (kernel, scope) =>
    sortKeysAt(kernel, scope, putKeys(kernel, scope, lists), count),
  );
}

/** `sortKeys` for keys that are in kernel memory already. */
export function sortKeysAt(
  kernel: DictionaryKernel,
  scope: Scope,
  starts: number,
  count: number,
): { keys: Utf8Column; ranks: Uint32Array } {
  const picks = scope.allocate(8 * count);
  const ranks = picks + 4 * count;
  const distinct = kernel.exports.sortKeys(starts, count, picks, ranks);
  return { keys: copyPicks(kernel, scope, starts, picks, distinct), ranks: taskCopy(kernel.u32(ranks, count)) };
}

/** The sorted keys of sorted lists, and for each list the rank that each of its keys has among them, plus `base`. */
export function mergeKeys(lists: readonly Utf8Column[], base = 0): { keys: Utf8Column; maps: Uint32Array[] } {
  const bounds = new Uint32Array(lists.length + 1);
  for (const [i, list] of lists.entries()) bounds[i + 1] = bounds[i] + columnLength(list);
  const count = bounds[lists.length];
  return withScratch(sumOf(lists, columnBytes) + count * SORT_OVERHEAD, (kernel, scope) => {
    const starts = putKeys(kernel, scope, lists);
    const picks = scope.allocate(8 * count);
    const ranks = picks + 4 * count;
    const distinct = kernel.exports.mergeKeys(starts, scope.put(bounds), lists.length, picks, ranks);
    if (base) kernel.exports.addToEach(ranks, count, base);
    return {
      keys: copyPicks(kernel, scope, starts, picks, distinct),
      maps: lists.map((list, i) => taskCopy(kernel.u32(ranks + 4 * bounds[i], columnLength(list)))),
    };
  });
}

/** The keys at `indexes`, which count through one or more columns. */
export function takeKeys(input: Utf8Column | readonly Utf8Column[], indexes: Uint32Array): Utf8Column {
  const lists = "offsets" in input ? [input] : input;
  return withScratch(sumOf(lists, columnBytes) + 4 * sumOf(lists, columnLength) + 8 * indexes.length, (kernel, scope) =>
    copyPicks(kernel, scope, putKeys(kernel, scope, lists), scope.put(indexes), indexes.length),
  );
}

function copyPicks(kernel: DictionaryKernel, scope: Scope, starts: number, picks: number, count: number): Utf8Column {
  const offsets = scope.allocate(4 * count + 4);
  const byteCount = kernel.exports.measurePicks(starts, picks, count, offsets);
  const keys = { bytes: taskBytes(checkedColumnBytes(byteCount)), offsets: taskCopy(kernel.u32(offsets, count + 1)) };
  let done = 0;
  for (const piece of columnPieces(keys, Infinity, PIECE_BYTES)) {
    const window = kernel.allocate(columnBytes(piece));
    kernel.exports.copyPicks(picks + 4 * done, offsets + 4 * done, columnLength(piece), window);
    keys.bytes.set(kernel.u8(window, columnBytes(piece)), piece.offsets[0]);
    kernel.release(window);
    done += columnLength(piece);
  }
  return keys;
}

/** The index of the first key that does not ascend from the one before it, or the number of keys. */
export function firstDescent(keys: Utf8Column, mayRepeat = true): number {
  return withScratch(columnBytes(keys) + 4 * columnLength(keys), (kernel, scope) =>
    kernel.exports.ascendingCount(putKeys(kernel, scope, [keys]), columnLength(keys), mayRepeat),
  );
}

/** Negative, zero or positive, as `a` is smaller than, equal to or greater than `b`. */
export function compareKeys(a: Uint8Array, b: Uint8Array): number {
  return compareSpans(a, 0, a.length, b, 0, b.length);
}

/** `compareKeys` for keys that lie inside larger arrays. */
export function compareSpans(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): number {
  const shorter = Math.min(aEnd - aStart, bEnd - bStart);
  for (let i = 0; i < shorter; i++) if (a[aStart + i] !== b[bStart + i]) return a[aStart + i] - b[bStart + i];
  return aEnd - aStart - (bEnd - bStart);
}

/** How many of the sorted keys are smaller than `key`. */
export function lowerBound(sorted: Utf8Column, key: Uint8Array): number {
  return firstIndex(columnLength(sorted), (index) => compareKeys(bytesAt(sorted, index), key) >= 0);
}

/**
 * Groups ranks by range, where `bases` has each range's first rank. Each group counts from its base, and `indexes` says
 * where each rank went when the groups are laid end to end.
 */
export function groupRanks(ranks: Uint32Array, bases: Uint32Array): { groups: Uint32Array[]; indexes: Uint32Array } {
  return withScratch(2 * (ranks.byteLength + bases.byteLength), (kernel, scope) => {
    const indexes = scope.put(ranks);
    const grouped = scope.allocate(ranks.byteLength);
    const ends = scope.allocateZeroed(bases.byteLength);
    kernel.exports.groupRanks(indexes, ranks.length, scope.put(bases), bases.length, grouped, ends);
    const all = taskCopy(kernel.u32(grouped, ranks.length));
    const groupEnds = kernel.u32(ends, bases.length);
    return {
      groups: Array.from(groupEnds, (end, i) => all.subarray(i && groupEnds[i - 1], end)),
      indexes: taskCopy(kernel.u32(indexes, ranks.length)),
    };
  });
}

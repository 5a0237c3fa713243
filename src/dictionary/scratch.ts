// Working memory of the dictionary kernel, and how keys get into and out of it.
import { TriecubeError } from "../errors.ts";
import { type DictionaryExports, dictionaryModule } from "../kernel/generated/dictionary.ts";
import type { Kernel, Scope } from "../kernel/kernel.ts";
import { columnBytes, columnLength, type Utf8Column } from "../kernel/utf8-column.ts";

export type DictionaryKernel = Kernel<DictionaryExports>;

/** Bulk work passes through memory in pieces that stay in the processor's cache. */
export const PIECE_KEYS = 1 << 13;
export const PIECE_BYTES: number = 1 << 18;

/** WASM memory never shrinks, so work above this size stays out of the shared instance. */
const MAX_SHARED_BYTES = 1 << 23;
const MAX_SCRATCH_BYTES = 3.75 * 2 ** 30;

/** Runs synchronous work that needs about `bytes` of memory. */
export function withScratch<Result>(bytes: number, work: (kernel: DictionaryKernel, scope: Scope) => Result): Result {
  if (bytes > MAX_SCRATCH_BYTES) {
    throw new TriecubeError("LIMIT", "These keys need over 3.75 GiB of working memory. Pass fewer at a time.");
  }
  const kernel = bytes <= MAX_SHARED_BYTES ? dictionaryModule.shared : dictionaryModule.recent;
  // Each growth of a large memory can start a full collection, so it grows once.
  if (bytes > Math.max(kernel.bytes.length, MAX_SHARED_BYTES)) kernel.release(kernel.allocate(bytes));
  return kernel.scoped((scope) => work(kernel, scope));
}

export function sumOf<Item>(items: readonly Item[], measure: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + measure(item), 0);
}

/** Copies the lists' keys into memory, end to end, and gives the address of their addresses. */
export function putKeys(kernel: DictionaryKernel, scope: Scope, lists: readonly Utf8Column[]): number {
  const startsBytes = 4 * sumOf(lists, columnLength) + 4;
  const starts = scope.allocate(startsBytes + sumOf(lists, columnBytes));
  let nextStart = starts;
  let nextKey = starts + startsBytes;
  for (const { bytes, offsets } of lists) {
    const count = offsets.length - 1;
    kernel.bytes.set(bytes.subarray(offsets[0], offsets[count]), nextKey);
    kernel.write(nextStart, offsets);
    kernel.exports.addToEach(nextStart, count + 1, nextKey - offsets[0]);
    nextStart += 4 * count;
    nextKey += offsets[count] - offsets[0];
  }
  return starts;
}

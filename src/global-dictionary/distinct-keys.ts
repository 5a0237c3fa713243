import { keyBatches } from "../dictionary/key-batches.ts";
import type { KeyType } from "../dictionary/key-types.ts";
import { sortKeys } from "../dictionary/sort.ts";
import { internModule } from "../kernel/generated/intern.ts";
import { columnBytes, columnLength, type Utf8Column } from "../kernel/utf8-column.ts";
import { gather } from "./id-lists.ts";

/** A caller's values, each once. */
export interface DistinctKeys {
  /** Sorted. */
  keys: Utf8Column;
  /** Turns an id for each key into an id for each of the caller's values. */
  spread(ids: Uint32Array): Uint32Array;
}

/** Hashes the values first, so that only the different ones are sorted. */
export function distinctKeys(values: unknown, type: KeyType): DistinctKeys {
  const kernel = internModule.instantiate();
  const { exports } = kernel;
  const batches: Uint32Array[] = [];
  for (const batch of keyBatches(values, type)) {
    const { bytes, offsets } = batch;
    const count = columnLength(batch);
    kernel.scoped((scope) => {
      const codes = scope.allocate(4 * count);
      const start = scope.put(bytes.subarray(offsets[0], offsets[0] + columnBytes(batch)));
      // Addresses wrap at 32 bits, so the offsets can stay as they are.
      exports.intern(start - offsets[0], scope.put(offsets), count, codes);
      batches.push(kernel.u32(codes, count).slice());
    });
  }
  const offsets = kernel.u32(exports.internedOffsets() >>> 0, exports.internedCount() + 1);
  const { keys, ranks } = sortKeys({
    bytes: kernel.u8(exports.internedBytes() >>> 0, offsets[offsets.length - 1]),
    offsets,
  });
  return { keys, spread: spreader(ranks, batches) };
}

/** Apart from `distinctKeys`, so that the closure does not hold on to the hash table. */
function spreader(ranks: Uint32Array, batches: Uint32Array[]): DistinctKeys["spread"] {
  return (ids) => gather(gather(ids, [ranks]), batches);
}

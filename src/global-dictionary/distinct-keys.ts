import { keyBatches } from "../dictionary/key-batches.ts";
import type { KeyType } from "../dictionary/key-types.ts";
import { sortKeys } from "../dictionary/sort.ts";
import { Interner } from "../kernel/interner.ts";
import type { Utf8Column } from "../kernel/utf8-column.ts";
import { gather } from "./id-lists.ts";

/** Up to this many values are sorted sooner than a hash table is set up. */
const FEW_VALUES = 1024;
/** The hash table's memory is reserved for an array's values, since the array makes each collection slow. */
const BYTES_PER_VALUE = 32;
const MOST_RESERVED = 2 ** 29;

/** A caller's values, each once. */
export interface DistinctKeys {
  /** Sorted. */
  keys: Utf8Column;
  /** Turns an id for each key into an id for each of the caller's values. */
  spread(ids: Uint32Array): Uint32Array;
}

/** Many values are hashed first, so that only the different ones are sorted. */
export function distinctKeys(values: unknown, type: KeyType): DistinctKeys {
  if (Array.isArray(values) && values.length <= FEW_VALUES) return sorted([...keyBatches(values, type)]);
  const interner = new Interner(Math.min((Array.isArray(values) ? values.length : 0) * BYTES_PER_VALUE, MOST_RESERVED));
  const places = Array.from(keyBatches(values, type, { isTransient: true }), (batch) => interner.add(batch));
  return sorted([interner.values()], places);
}

/** `places` says which of the keys each value is, if they are not one for one. */
function sorted(unsorted: Utf8Column[], places?: Uint32Array[]): DistinctKeys {
  const { keys, ranks } = sortKeys(unsorted);
  return { keys, spread: (ids) => (places ? gather(gather(ids, [ranks]), places) : gather(ids, [ranks])) };
}

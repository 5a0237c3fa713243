import { keyBatches } from "../dictionary/keys/batches.ts";
import { Interner } from "../dictionary/keys/interner.ts";
import { sortKeys } from "../dictionary/keys/sort.ts";
import type { KeyType } from "../dictionary/keys/types.ts";
import { PIECE_BYTES, PIECE_KEYS } from "../dictionary/scratch.ts";
import {
  checkOffsets,
  checkText,
  columnBytes,
  columnPieces,
  isUtf8Column,
  type Utf8Column,
} from "../kernel/utf8-column.ts";
import { gatherEntries } from "./id-lists.ts";

/** Up to this many values are sorted sooner than a hash table is set up. */
const FEW_VALUES = 1024;
/** A guess at the bytes of an array's values. */
const BYTES_PER_VALUE = 32;

/** A caller's values, each once. */
export interface DistinctKeys {
  /** Sorted. */
  keys: Utf8Column;
  /** Turns an id for each key into an id for each of the caller's values. */
  spread(ids: Uint32Array): Uint32Array;
}

/** Many values are hashed first, so that only the different ones are sorted. */
export function distinctKeys(values: unknown, type: KeyType): DistinctKeys {
  if (Array.isArray(values) && values.length <= FEW_VALUES) {
    const { keys, ranks } = sortKeys([...keyBatches(values, type)]);
    return { keys, spread: (ids) => gatherEntries(ids, [ranks]) };
  }
  if (type === "text" && isUtf8Column(values)) return distinctOfColumn(values);
  const interner = new Interner(Array.isArray(values) ? values.length * BYTES_PER_VALUE : 0);
  return sorted(
    interner,
    Array.from(keyBatches(values, type, { isTransient: true }), (batch) => interner.add(batch)),
  );
}

/** Only the different strings are checked, unless one fails: then the caller's are, to name its place. */
function distinctOfColumn(column: Utf8Column): DistinctKeys {
  checkOffsets(column);
  const interner = new Interner(columnBytes(column));
  const indexes = Array.from(columnPieces(column, 4 * PIECE_KEYS, 4 * PIECE_BYTES), (piece) => interner.add(piece));
  try {
    checkText(interner.values());
  } catch (error) {
    checkText(column);
    throw error;
  }
  return sorted(interner, indexes);
}

/** `indexes` has the interner's id of each of the caller's values. */
function sorted(interner: Interner, indexes: Uint32Array[]): DistinctKeys {
  const { keys, ranks } = interner.sort();
  return { keys, spread: (ids) => gatherEntries(gatherEntries(ids, [ranks]), indexes) };
}

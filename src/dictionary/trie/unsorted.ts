// Work on keys that come in any order and number.
import { columnBytes, columnLength, concatColumns, type Utf8Column } from "../../kernel/utf8-column.ts";
import { keyBatches, prepended } from "../keys/batches.ts";
import { sortKeys } from "../keys/sort.ts";
import type { KeyType } from "../keys/types.ts";
import { LIMITS } from "../limits.ts";
import { Forest, ForestBuilder } from "./forest.ts";
import { mergeForests } from "./merge.ts";

/** What a key costs in a sort beyond its bytes. */
const KEY_OVERHEAD = 32;

/** Gathers batches into groups of about `maxBytes`. There is at least one group. */
export function* groupsOf(
  batches: Iterable<Utf8Column>,
  maxBytes: number,
): Generator<{ group: Utf8Column[]; isLast: boolean }> {
  let group: Utf8Column[] = [];
  let bytes = 0;
  for (const batch of batches) {
    if (bytes >= maxBytes) {
      yield { group, isLast: false };
      group = [];
      bytes = 0;
    }
    group.push(batch);
    bytes += columnBytes(batch) + KEY_OVERHEAD * columnLength(batch);
  }
  yield { group, isLast: true };
}

/** The forest of the keys. If they fitted in one sort, also the rank of each. */
export function forestOfKeys(batches: Iterable<Utf8Column>): { forest: Forest; ranks?: Uint32Array } {
  const runs: Forest[] = [];
  for (const { group, isLast } of groupsOf(batches, LIMITS.sortBytes)) {
    const { keys, ranks } = sortKeys(group);
    runs.push(Forest.of(keys));
    if (isLast && runs.length === 1) return { forest: runs[0], ranks };
  }
  return { forest: mergeForests(runs) };
}

/** The forest of a user's values, which are not held for as long as they ascend. */
export function forestOfValues(values: unknown, type: KeyType): Forest {
  const builder = new ForestBuilder();
  const holding = { isTransient: true };
  const batches = keyBatches(values, type, holding);
  for (const batch of batches) {
    if (builder.tryKeys(batch) === undefined) continue;
    holding.isTransient = false;
    const ascending = builder.finish();
    const { forest } = forestOfKeys(prepended(concatColumns([batch]), batches));
    return ascending.size > 0 ? mergeForests([ascending, forest]) : forest;
  }
  return builder.finish();
}

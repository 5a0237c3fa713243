// Finds the ids of many keys. A few are searched for one by one, more are sorted so that they walk through the tries
// once, and very many are looked up in a hash table of the forest's keys, which is made for the call.
import { ColumnBuffer, columnLength, type Utf8Column } from "../../kernel/utf8-column.ts";
import { Interner } from "../keys/interner.ts";
import { sortKeys } from "../keys/sort.ts";
import { LIMITS } from "../limits.ts";
import { PIECE_BYTES, PIECE_KEYS, sumOf, withScratch } from "../scratch.ts";
import type { Forest } from "./forest.ts";
import { groupsOf } from "./unsorted.ts";

/** A sort repays itself when the forest has this many keys, and at least one in `SPARSEST` of them is sought. */
const MIN_SORTED_LOOK_UP = 1 << 12;
const SPARSEST = 256;
/** Fewer keys do not repay the start of a hash table. */
const MIN_HASHED_LOOK_UP = 1 << 9;
/** Past this many bytes of keys, a sort of them waits on the processor's cache. */
const CACHED_KEY_BYTES = 1 << 24;
/** What a key costs in a hash table beyond its bytes. */
const HASHED_KEY_OVERHEAD = 24;

const tableBytes = ({ keyBytes, size }: Forest): number => keyBytes + HASHED_KEY_OVERHEAD * size;

/** Whether it is quickest to find `count` keys through a hash table, and there is room for one. */
export function deservesHashing(forest: Forest, count: number): boolean {
  if (count < MIN_HASHED_LOOK_UP || tableBytes(forest) > LIMITS.sortBytes) return false;
  const sortsWell = forest.size >= MIN_SORTED_LOOK_UP && forest.keyBytes <= CACHED_KEY_BYTES;
  return count >= forest.size * (sortsWell ? 2 : 0.75);
}

/** Each key's rank, or `MISSING`. No batch is held once the next is taken. */
export function lookUpHashed(forest: Forest, batches: Iterable<Utf8Column>): Uint32Array {
  return withScratch(tableBytes(forest), (kernel) => {
    const table = new Interner(forest.keyBytes, forest.size, kernel);
    try {
      const piece = new ColumnBuffer();
      for (let done = 0; done < forest.size; done += piece.length) {
        table.add(forest.slice(done, done + PIECE_KEYS / 4, PIECE_BYTES / 4, piece));
      }
      table.freeze();
      return joinIds(Array.from(batches, (keys) => table.add(keys)));
    } finally {
      table.release();
    }
  });
}

/** Each key's rank, or `MISSING`, for any number of keys. */
export function lookUpKeys(forest: Forest, batches: Iterable<Utf8Column>): Uint32Array {
  const found: Uint32Array[] = [];
  const maySort = forest.size >= MIN_SORTED_LOOK_UP;
  const groups = groupsOf(batches, maySort ? LIMITS.sortBytes / 8 : 1);
  function* batchesFrom(group: Utf8Column[]): Generator<Utf8Column> {
    yield* group;
    for (const later of groups) yield* later.group;
  }
  let sought = 0;
  for (const { group } of groups) {
    const count = sumOf(group, columnLength);
    sought += count;
    if (deservesHashing(forest, sought)) {
      found.push(lookUpHashed(forest, batchesFrom(group)));
    } else if (maySort && count * SPARSEST >= forest.size) {
      const { keys, ranks } = sortKeys(group);
      found.push(idsOfRanks(forest.lookUp(keys), ranks));
    } else {
      for (const keys of group) found.push(forest.lookUp(keys));
    }
  }
  return joinIds(found);
}

/** Replaces each of a sort's ranks by the id of the sorted key that has it. */
export function idsOfRanks(ids: Uint32Array, ranks: Uint32Array): Uint32Array {
  for (let i = 0; i < ranks.length; i++) ranks[i] = ids[ranks[i]];
  return ranks;
}

function joinIds(batches: readonly Uint32Array[]): Uint32Array {
  if (batches.length === 1) return batches[0];
  const ids = new Uint32Array(sumOf(batches, (batch) => batch.length));
  let done = 0;
  for (const batch of batches) {
    ids.set(batch, done);
    done += batch.length;
  }
  return ids;
}

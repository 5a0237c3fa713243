import { compareKeys, firstDescent } from "../dictionary/keys/sort.ts";
import { TriecubeError } from "../errors.ts";
import { bytesAt, columnLength } from "../kernel/utf8-column.ts";
import { verifyBlocks } from "../store/blocks.ts";
import { damagedFile } from "../store/file-errors.ts";
import { inParallel } from "../store/in-parallel.ts";
import { type DictionaryState, partsOf, type Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { RUN_LIMITS } from "./limits.ts";
import { mergedEntries } from "./merged-entries.ts";
import { PackedList } from "./packed-list.ts";
import { pageCache } from "./page-cache.ts";
import { countKeys } from "./state.ts";

/** Checks that each rank's id leads back to that rank, so that no two keys of the run share an id. */
async function verifyPermutation(store: Store, { permutation }: Run): Promise<void> {
  if (!permutation) return;
  const inverse = new PackedList(store, permutation.ranks);
  let rank = 0;
  for await (const ids of new PackedList(store, permutation.ids).batches(RUN_LIMITS.fileNumbers)) {
    if (!(await inverse.at(ids)).every((found, i) => found === rank + i)) {
      throw damagedFile(store, permutation.ids[0].path, "its ids and their inverse disagree");
    }
    rank += ids.length;
  }
}

/** Checks every checksum of a dictionary, and that its keys and its ids are each unique. */
export async function verifyDictionary(store: Store, name: string, state: DictionaryState): Promise<void> {
  // What is cached was sound when it was read, which says nothing of the files now.
  pageCache.clear();
  await inParallel(partsOf(state), ({ path, index }) => verifyBlocks(store, path, [index]));
  for (const run of state.runs) await verifyPermutation(store, run);
  let count = 0;
  let last: Uint8Array | undefined;
  let ascending = true;
  for await (const { keys } of mergedEntries(store, state.runs)) {
    ascending &&= firstDescent(keys) === columnLength(keys) && !(last && compareKeys(last, bytesAt(keys, 0)) >= 0);
    last = bytesAt(keys, columnLength(keys) - 1);
    count += columnLength(keys);
  }
  if (ascending && count === countKeys(state.runs)) return;
  throw new TriecubeError(
    "CORRUPT",
    `The dictionary ${JSON.stringify(name)} in ${store.location} does not hold ${countKeys(state.runs)} different values in order. Restore the store from a backup.`,
  );
}

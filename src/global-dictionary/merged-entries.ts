import { compareKeys, mergeKeys } from "../dictionary/keys/sort.ts";
import { TriecubeError } from "../errors.ts";
import { bytesAt, columnLength, firstIndex, sliceColumn } from "../kernel/utf8-column.ts";
import type { Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { scatter } from "./id-lists.ts";
import { type Entries, readersOf } from "./run-reader.ts";

const sliceEntries = ({ keys, ids }: Entries, start: number, end: number): Entries => ({
  keys: sliceColumn(keys, start, end),
  ids: ids.subarray(start, end),
});

/** The entries of consecutive runs in key order, with ids from 0, holding one batch of each. Refuses a repeated key. */
export async function* mergedEntries(store: Store, runs: readonly Run[]): AsyncGenerator<Entries> {
  const sources = readersOf(store, runs).map((reader) => reader.entries());
  const heads: (Entries | undefined)[] = [];
  for (;;) {
    for (const [i, source] of sources.entries()) if (!heads[i]?.ids.length) heads[i] = (await source.next()).value;
    const lastKeys = heads.flatMap((head) => (head ? [bytesAt(head.keys, head.ids.length - 1)] : []));
    if (lastKeys.length === 0) return;
    // No run has an unread key up to here.
    const limit = lastKeys.reduce((least, key) => (compareKeys(key, least) < 0 ? key : least));
    const taken = heads.flatMap((head, i) => {
      if (!head) return [];
      const end = firstIndex(head.ids.length, (at) => compareKeys(bytesAt(head.keys, at), limit) > 0);
      heads[i] = sliceEntries(head, end, head.ids.length);
      return [sliceEntries(head, 0, end)];
    });
    const { keys, maps } = mergeKeys(taken.map((entries) => entries.keys));
    if (columnLength(keys) < maps.reduce((sum, map) => sum + map.length, 0)) {
      const files = runs.flatMap((run) => run.keys[0]?.path ?? []).join(", ");
      throw new TriecubeError(
        "CORRUPT",
        `A value has two ids in the dictionary whose runs start in ${files} of ${store.location}. Restore the store from a backup.`,
      );
    }
    yield {
      keys,
      ids: scatter(
        taken.map((entries) => entries.ids),
        maps,
        columnLength(keys),
      ),
    };
  }
}

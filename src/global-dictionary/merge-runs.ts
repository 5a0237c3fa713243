// Every append adds a run, and a new key is sought in all of them, so runs of like size are merged. Ids do not change:
// a merged run keeps them as a permutation of its ranks.
import { ForestWriter } from "../dictionary/paged/forest-file.ts";
import { DATA_FOLDER } from "../store/layout.ts";
import type { DictionaryState, ListPart, Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { idsKernel } from "./id-lists.ts";
import { RUN_LIMITS } from "./limits.ts";
import { mergedEntries } from "./merged-entries.ts";
import { PackedList, PackedListWriter } from "./packed-list.ts";

/** A key is rewritten only into a run this many times as large as its own, so at most log4(size) times. */
const GROWTH = 4;

/** Where the longest tail of runs that is worth merging starts. */
export function firstRunToMerge(runs: readonly Run[]): number | undefined {
  let first: number | undefined;
  for (let i = runs.length - 1, total = 0, largest = 0; i >= 0; i--) {
    total += runs[i].size;
    largest = Math.max(largest, runs[i].size);
    if (total > RUN_LIMITS.mergedKeys) break;
    if (total >= GROWTH * largest) first = i;
  }
  return first;
}

/** Stores the inverse of a stored permutation, one window of it for each pass. */
async function writeInverse(store: Store, permutation: ListPart[], size: number): Promise<ListPart[]> {
  const writer = new PackedListWriter(store, size);
  const span = Math.min(size, RUN_LIMITS.windowNumbers);
  const kernel = idsKernel(span);
  const window = kernel.allocate(4 * (span + 1));
  try {
    for (let low = 0; low < size; low += span) {
      let position = 0;
      for await (const ids of new PackedList(store, permutation).batches()) {
        kernel.scoped((scope) => kernel.exports.invert(scope.put(ids), ids.length, position, low, span, window));
        position += ids.length;
      }
      const count = Math.min(span, size - low);
      for (let done = 0; done < count; done += RUN_LIMITS.scanNumbers) {
        await writer.add(kernel.u32(window + 4 * done, Math.min(RUN_LIMITS.scanNumbers, count - done)).slice());
      }
    }
  } finally {
    kernel.release(window);
  }
  return writer.finish();
}

/** Merges the newest runs if that is due, in bounded memory. Otherwise it gives `state` itself. */
export async function mergeRuns(store: Store, state: DictionaryState): Promise<DictionaryState> {
  const first = firstRunToMerge(state.runs);
  if (first === undefined) return state;
  const runs = state.runs.slice(first);
  const size = runs.reduce((sum, run) => sum + run.size, 0);
  const keyWriter = new ForestWriter(store, DATA_FOLDER);
  const idWriter = new PackedListWriter(store, size);
  for await (const entries of mergedEntries(store, runs)) {
    await keyWriter.add(entries.keys);
    await idWriter.add(entries.ids);
  }
  const keys = await keyWriter.finish();
  const ids = await idWriter.finish();
  const merged = { size, keys, permutation: { ids, ranks: await writeInverse(store, ids, size) } };
  return { ...state, runs: [...state.runs.slice(0, first), merged] };
}

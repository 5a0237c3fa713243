// Writes one run in place of some others, in bounded memory. No id changes.

import { takeKeys } from "../dictionary/keys/sort.ts";
import { ForestWriter } from "../dictionary/paged/forest-file.ts";
import { MISSING } from "../dictionary/trie/trie.ts";
import { DATA_FOLDER } from "../store/layout.ts";
import type { ListPart, Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { idsKernel } from "./id-lists.ts";
import type { IdSpans } from "./id-spans.ts";
import { RUN_LIMITS } from "./limits.ts";
import { mergedEntries } from "./merged-entries.ts";
import { PackedList, PackedListWriter } from "./packed-list.ts";
import { type Entries, RunReader } from "./run-reader.ts";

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

/** The entries whose ids are in the spans, with their slots for ids. */
function entriesIn(spans: IdSpans, { keys, ids }: Entries): Entries {
  const slots = spans.slotsOf(ids);
  const indexes = new Uint32Array(slots.length);
  let count = 0;
  for (let place = 0; place < slots.length; place++) {
    if (slots[place] === MISSING) continue;
    slots[count] = slots[place];
    indexes[count++] = place;
  }
  const kept = count === slots.length ? keys : takeKeys(keys, indexes.subarray(0, count));
  return { keys: kept, ids: slots.subarray(0, count) };
}

/** One run for the ids of consecutive runs. With `spans`, it has only the keys of those ids. */
export async function writeRun(store: Store, runs: readonly Run[], spans?: IdSpans): Promise<Run> {
  const size = runs.reduce((sum, run) => sum + run.size, 0);
  const count = spans?.count ?? size;
  if (count === 0) return { size, keys: [] };
  const isPermuted = runs.length > 1 || runs[0].permutation !== undefined;
  const keyWriter = new ForestWriter(store, DATA_FOLDER);
  const idWriter = new PackedListWriter(store, count);
  for await (const all of runs.length > 1 ? mergedEntries(store, runs) : new RunReader(store, runs[0], 0).entries()) {
    const { keys, ids } = spans ? entriesIn(spans, all) : all;
    await keyWriter.add(keys);
    if (isPermuted) await idWriter.add(ids);
  }
  const run: Run = { size, keys: await keyWriter.finish() };
  if (isPermuted) {
    const ids = await idWriter.finish();
    run.permutation = { ids, ranks: await writeInverse(store, ids, count) };
  }
  if (spans) run.spans = await spans.write(store);
  return run;
}

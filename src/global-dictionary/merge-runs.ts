// Every append adds a run, and a new key is sought in all of them, so runs of like size are merged. Ids do not change:
// a merged run keeps them as a permutation of its ranks.
import type { DictionaryState, Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { shiftIds, startsOf } from "./id-lists.ts";
import { IdSpans } from "./id-spans.ts";
import { RUN_LIMITS } from "./limits.ts";
import { countKeys, hasGaps } from "./state.ts";
import { writeRun } from "./write-run.ts";

/** A key is rewritten only into a run this many times as large as its own, so at most log4(size) times. */
const GROWTH = 4;

/** Where the longest tail of runs that is worth merging starts. */
export function firstRunToMerge(runs: readonly Run[]): number | undefined {
  let first: number | undefined;
  for (let i = runs.length - 1, total = 0, largest = 0; i >= 0; i--) {
    const count = countKeys([runs[i]]);
    total += count;
    largest = Math.max(largest, count);
    if (total > RUN_LIMITS.mergedKeys) break;
    if (count > 0 && total >= GROWTH * largest) first = i;
  }
  return first;
}

/** The ids that consecutive runs hold. */
async function joinSpans(store: Store, runs: readonly Run[]): Promise<IdSpans> {
  const bases = startsOf(runs.map((run) => run.size));
  const all = await Promise.all(runs.map((run) => IdSpans.read(store, run)));
  function* ids(): Generator<Uint32Array> {
    for (const [i, spans] of all.entries()) for (const batch of spans.batches()) yield shiftIds(batch, bases[i]);
  }
  return IdSpans.from(ids());
}

/** Merges the newest runs if that is due, in bounded memory. Otherwise it gives `state` itself. */
export async function mergeRuns(store: Store, state: DictionaryState): Promise<DictionaryState> {
  const first = firstRunToMerge(state.runs);
  if (first === undefined) return state;
  const runs = state.runs.slice(first);
  const merged = await writeRun(store, runs, runs.some(hasGaps) ? await joinSpans(store, runs) : undefined);
  return { ...state, runs: [...state.runs.slice(0, first), merged] };
}

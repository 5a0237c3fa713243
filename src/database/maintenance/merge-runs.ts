// A build merges a dictionary's runs inside its commit. A stream cannot wait for that, so they are merged beside it.
import { firstRunToMerge } from "../../global-dictionary/merge-runs.ts";
import { pageCache } from "../../global-dictionary/page-cache.ts";
import { type DictionaryState, partsOf, type Run } from "../../store/manifest.ts";
import type { DatabaseContext, StoreContents } from "../state/cube-state.ts";
import type { Merger } from "./merger.ts";

/** One run that stands for some that follow each other in a dictionary. */
interface MergedRuns {
  name: string;
  inputs: Run[];
  run: Run;
}

/** A merge writes three files and a manifest, which takes longer than searching a few more tiny runs. Either suffices. */
const WORTH_A_MERGE = { runs: 12, keys: 1024 };

const pathOf = (run: Run | undefined): string | undefined => run?.keys[0]?.path;

/** Gives `undefined` if the dictionary no longer has those runs. */
function swapIn(state: DictionaryState | undefined, { inputs, run }: MergedRuns): DictionaryState | undefined {
  const first = state?.runs.findIndex((other) => pathOf(other) === pathOf(inputs[0])) ?? -1;
  if (!state || first < 0 || JSON.stringify(state.runs.slice(first, first + inputs.length)) !== JSON.stringify(inputs))
    return undefined;
  return { ...state, runs: state.runs.toSpliced(first, inputs.length, run) };
}

export async function mergeDueRuns({ snapshots }: DatabaseContext, merger: Merger): Promise<void> {
  const merges = await snapshots.read(async ({ dictionaries }) => {
    const merged: MergedRuns[] = [];
    for (const [name, state] of dictionaries) {
      const inputs = state.runs.slice(firstRunToMerge(state.runs) ?? state.runs.length);
      const size = inputs.reduce((sum, run) => sum + run.size, 0);
      if (inputs.length < WORTH_A_MERGE.runs && size < WORTH_A_MERGE.keys) continue;
      merged.push({ name, inputs, run: (await merger.runs({ ...state, size, runs: inputs })).runs[0] });
    }
    return merged;
  });
  if (merges.length === 0) return;
  let outdated: MergedRuns[] = [];
  const change = async (base: StoreContents, restage: boolean): Promise<Partial<StoreContents> | undefined> => {
    const dictionaries = new Map(base.dictionaries);
    outdated = [];
    for (const merge of merges) {
      const state = restage ? undefined : swapIn(dictionaries.get(merge.name), merge);
      if (state) dictionaries.set(merge.name, state);
      else outdated.push(merge);
    }
    return outdated.length < merges.length ? { dictionaries } : undefined;
  };
  await snapshots.commit("merge", change, { tidy: false });
  pageCache.forget(partsOf({ runs: merges.flatMap(({ inputs }) => inputs) }).map(({ path }) => path));
  const unused = partsOf({ runs: outdated.map(({ run }) => run) });
  await Promise.allSettled(unused.map(({ path }) => snapshots.store.delete(path)));
}

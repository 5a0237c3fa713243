import { takeKeys } from "../dictionary/keys/sort.ts";
import { firstIndex } from "../kernel/utf8-column.ts";
import type { DictionaryState } from "../store/manifest.ts";
import type { Snapshots } from "../store/snapshots.ts";
import { startsOf } from "./id-lists.ts";
import { type Entries, RunReader } from "./run-reader.ts";

/**
 * Every key that a dictionary has now, with its id, a run at a time. The caller may take long, so if a run is merged
 * and vacuumed meanwhile, the keys that are still owed come from the run that replaced it.
 */
export async function* exportEntries(snapshots: Snapshots, name: string): AsyncGenerator<Entries> {
  const size = (await snapshots.newest()).dictionaries.get(name)?.size ?? 0;
  const sent = new Uint8Array(Math.ceil(size / 8));
  const owed = ({ keys, ids }: Entries): Entries => {
    const indexes: number[] = [];
    for (const [place, id] of ids.entries()) {
      if (id >= size || sent[id >>> 3] & (1 << (id & 7))) continue;
      sent[id >>> 3] |= 1 << (id & 7);
      indexes.push(place);
    }
    if (indexes.length === ids.length) return { keys, ids };
    return { keys: takeKeys(keys, Uint32Array.from(indexes)), ids: Uint32Array.from(indexes, (place) => ids[place]) };
  };
  for (let done = 0; done < size; ) {
    const snapshot = await snapshots.newest();
    const { runs } = snapshot.dictionaries.get(name) as DictionaryState;
    const bases = startsOf(runs.map((run) => run.size));
    const next = firstIndex(runs.length, (i) => bases[i] + runs[i].size > done);
    try {
      for await (const batch of new RunReader(snapshots.store, runs[next], bases[next]).entries()) {
        const entries = owed(batch);
        if (entries.ids.length > 0) yield entries;
      }
      done = bases[next] + runs[next].size;
    } catch (error) {
      if (!(await snapshots.wasVacuumed(snapshot, error))) throw error;
    }
  }
}

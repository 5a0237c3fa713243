// All that grows with a store is in lists: its dictionaries' runs, and the arrays and paged lists of each cube's state.
import type { Contents, DictionaryState, Run, Snapshot } from "./manifest.ts";
import { PagedList } from "./paged-list.ts";

/** One run of a dictionary. An empty dictionary has one entry with no run. */
export interface RunEntry {
  dictionary: string;
  keyType: string;
  run?: Run;
}

export const RUNS_LIST = "runs";

export const listName = (cube: string, key: string): string => JSON.stringify([cube, key]);

/** Unchanged runs keep their entries, which is how a list sees at a glance that they are unchanged. */
const entriesOfRuns = new WeakMap<Run, RunEntry>();

function toRunEntries(dictionaries: Contents["dictionaries"]): RunEntry[] {
  const entries: RunEntry[] = [];
  for (const [dictionary, { keyType, runs }] of dictionaries) {
    if (runs.length === 0) entries.push({ dictionary, keyType });
    for (const run of runs) {
      let entry = entriesOfRuns.get(run);
      if (entry?.dictionary !== dictionary) {
        entry = { dictionary, keyType, run };
        entriesOfRuns.set(run, entry);
      }
      entries.push(entry);
    }
  }
  return entries;
}

export function fromRunEntries(entries: readonly RunEntry[]): Contents["dictionaries"] {
  const dictionaries = new Map<string, DictionaryState>();
  for (const entry of entries) {
    const state = dictionaries.get(entry.dictionary) ?? { keyType: entry.keyType, size: 0, runs: [] };
    dictionaries.set(entry.dictionary, state);
    if (!entry.run) continue;
    state.size += entry.run.size;
    state.runs.push(entry.run);
    entriesOfRuns.set(entry.run, entry);
  }
  return dictionaries;
}

/** The lists of some contents, by name. They share pages with those of `base`, the version that they will follow. */
export function listsOf({ dictionaries, cubes }: Contents, base?: Snapshot): Map<string, PagedList<object>> {
  const former = (name: string): PagedList<object> => base?.lists.get(name) ?? PagedList.of();
  const runs = former(RUNS_LIST);
  const lists = new Map([
    [RUNS_LIST, dictionaries === base?.dictionaries ? runs : runs.with(toRunEntries(dictionaries))],
  ]);
  for (const [cube, state] of cubes) {
    for (const [key, value] of Object.entries(state as object)) {
      const name = listName(cube, key);
      if (value instanceof PagedList) lists.set(name, value);
      else if (Array.isArray(value)) lists.set(name, former(name).with(value));
    }
  }
  return lists;
}

/** The cubes, with each of their paged lists as it is in `lists`. */
export function withLists<State>(cubes: Contents<State>["cubes"], lists: Snapshot["lists"]): Contents<State>["cubes"] {
  const update = (cube: string, state: State): State =>
    Object.fromEntries(
      Object.entries(state as object).map(([key, value]) => [
        key,
        value instanceof PagedList ? lists.get(listName(cube, key)) : value,
      ]),
    ) as State;
  return new Map(Array.from(cubes, ([cube, state]) => [cube, update(cube, state)]));
}

// All that grows with a store is in lists: its dictionaries' runs, and the arrays and paged lists of each cube's state.
import type { Contents, DictionaryState, Run, Snapshot } from "./manifest.ts";
import { PagedList } from "./paged-list.ts";

/** A dictionary's settings, or one of its runs, which follow them. */
export type DictionaryEntry = ({ dictionary: string } & Omit<DictionaryState, "size" | "runs">) | { run: Run };

export const RUNS_LIST = "runs";

export const listName = (cube: string, key: string): string => JSON.stringify([cube, key]);

/** What is unchanged keeps its entry, which is how a list sees at a glance that it is unchanged. */
const entriesOf = new WeakMap<DictionaryState | Run, DictionaryEntry>();

function remember(source: DictionaryState | Run, entry: DictionaryEntry): DictionaryEntry {
  entriesOf.set(source, entry);
  return entry;
}

function toDictionaryEntries(dictionaries: Contents["dictionaries"]): DictionaryEntry[] {
  const entries: DictionaryEntry[] = [];
  for (const [dictionary, state] of dictionaries) {
    const known = entriesOf.get(state);
    if (known && "dictionary" in known && known.dictionary === dictionary) entries.push(known);
    else {
      const { size, runs, ...settings } = state;
      entries.push(remember(state, { dictionary, ...settings }));
    }
    for (const run of state.runs) entries.push(entriesOf.get(run) ?? remember(run, { run }));
  }
  return entries;
}

export function fromDictionaryEntries(entries: readonly DictionaryEntry[]): Contents["dictionaries"] {
  const dictionaries = new Map<string, DictionaryState>();
  let state!: DictionaryState;
  for (const entry of entries) {
    if ("run" in entry) {
      state.size += entry.run.size;
      state.runs.push(entry.run);
    } else {
      const { dictionary, ...settings } = entry;
      state = { ...settings, size: 0, runs: [] };
      dictionaries.set(dictionary, state);
    }
    remember("run" in entry ? entry.run : state, entry);
  }
  return dictionaries;
}

/** The lists of some contents, by name. They share pages with those of `base`, the version that they will follow. */
export function listsOf({ dictionaries, cubes }: Contents, base?: Snapshot): Map<string, PagedList<object>> {
  const former = (name: string): PagedList<object> => base?.lists.get(name) ?? PagedList.of();
  const runs = former(RUNS_LIST);
  const lists = new Map([
    [RUNS_LIST, dictionaries === base?.dictionaries ? runs : runs.with(toDictionaryEntries(dictionaries))],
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

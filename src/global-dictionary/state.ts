// A global dictionary is a list of runs. Each run is a sorted forest of tries, and holds the next range of ids.
import { TriecubeError } from "../errors.ts";
import { type DictionaryState, partsOf, type Run } from "../store/manifest.ts";

export type { DictionaryState };

/** The state of a dictionary with no keys. */
export function emptyDictionary(keyType: string): DictionaryState {
  return { keyType, size: 0, runs: [] };
}

/** How many keys some runs hold, which is fewer than their ids once some have been removed. */
export function countKeys(runs: readonly Run[]): number {
  return runs.reduce((sum, { keys }) => keys.reduce((within, part) => within + part.count, sum), 0);
}

export const hasGaps = (run: Run): boolean => countKeys([run]) < run.size;

/** A dictionary as it is to take keys of a type. One that has lost all its keys takes any. */
export function forKeyType(state: DictionaryState | undefined, keyType: string): DictionaryState {
  if (!state) return emptyDictionary(keyType);
  return state.keyType === keyType || countKeys(state.runs) > 0 ? state : { ...state, keyType };
}

/** Refuses keys of another type than the dictionary holds, whose bytes would mean something else. */
export function requireSameKeyType(name: string, state: DictionaryState, keyType: string): void {
  if (state.keyType === keyType) return;
  throw new TriecubeError(
    "INVALID_MODEL",
    `The dictionary ${JSON.stringify(name)} holds ${state.keyType} keys, not ${keyType}. Give the values that type, or use another dictionary.`,
  );
}

/** The size of a dictionary's files. */
export function dictionaryBytes(state: DictionaryState): number {
  return partsOf(state).reduce((sum, part) => sum + part.bytes, 0);
}

/** The paths of a dictionary's files that none of some other states of it has. */
export function newParts(state: DictionaryState, ...others: DictionaryState[]): string[] {
  const known = new Set(others.flatMap(partsOf).map(({ path }) => path));
  return partsOf(state).flatMap(({ path }) => (known.has(path) ? [] : path));
}

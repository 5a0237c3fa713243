// A global dictionary is a list of runs. Each run is a sorted forest of tries, and holds the next range of ids.
import { TriecubeError } from "../errors.ts";
import { type DictionaryState, partsOf } from "../store/manifest.ts";

export type { DictionaryState };

/** The state of a dictionary with no keys. */
export function emptyDictionary(keyType: string): DictionaryState {
  return { keyType, size: 0, runs: [] };
}

/** Refuses keys of another type than the dictionary holds, whose bytes would mean something else. */
export function requireKeyType(name: string, state: DictionaryState, keyType: string): void {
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

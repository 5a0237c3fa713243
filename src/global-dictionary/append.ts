import { LIMITS } from "../dictionary/limits.ts";
import { TriecubeError } from "../errors.ts";
import type { DictionaryState, Run } from "../store/manifest.ts";

/** The new keys of one range, stored but without final ids. */
export type NewPart = Pick<Run, "size" | "keys">;

/**
 * Joins parts, in the order of their ranges, into one new run. It touches no file. An id that `numberPart` gave a new
 * key becomes final by adding its part's shift.
 */
export function appendParts(
  name: string,
  state: DictionaryState,
  parts: readonly NewPart[],
): { state: DictionaryState; shifts: number[] } {
  const shifts: number[] = [];
  let added = 0;
  for (const part of parts) {
    shifts.push(added);
    added += part.size;
  }
  if (added === 0) return { state, shifts };
  if (state.size + added > LIMITS.keys) {
    throw new TriecubeError(
      "LIMIT",
      `The dictionary ${JSON.stringify(name)} holds ${state.size} values, and ${added} more would pass the limit of ${LIMITS.keys}. Use a new dictionary, or a local one.`,
    );
  }
  const run: Run = { size: added, keys: parts.flatMap((part) => part.keys) };
  return { state: { ...state, size: state.size + added, runs: [...state.runs, run] }, shifts };
}

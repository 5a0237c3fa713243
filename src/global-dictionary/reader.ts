import { requireIds } from "../dictionary/keys/batches.ts";
import { groupRanks, sortKeys, takeKeys } from "../dictionary/keys/sort.ts";
import { MISSING } from "../dictionary/trie/trie.ts";
import { columnLength, type Utf8Column } from "../kernel/utf8-column.ts";
import type { DictionaryState } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { fillMissing, gatherEntries, missingPositions, startsOf } from "./id-lists.ts";
import { type RunReader, readersOf } from "./run-reader.ts";

/** Looks keys and ids up in one state of a dictionary, reading only the pages that they fall on. */
export class DictionaryReader {
  readonly state: DictionaryState;
  readonly #runs: RunReader[];

  constructor(store: Store, state: DictionaryState) {
    this.state = state;
    this.#runs = readersOf(store, state.runs);
  }

  /** Every key with its id, run by run. */
  async *entries(): ReturnType<RunReader["entries"]> {
    for (const run of this.#runs) yield* run.entries();
  }

  /** The id of each of the sorted keys, or `MISSING`, and the keys that have none. */
  async lookUp(sorted: Utf8Column): Promise<{ ids: Uint32Array; absent: Utf8Column }> {
    let ids: Uint32Array = new Uint32Array(columnLength(sorted)).fill(MISSING);
    let absent = sorted;
    // The oldest runs are the largest, so they leave the fewest keys for the others.
    for (const run of this.#runs) {
      if (columnLength(absent) === 0) break;
      const found = await run.lookUp(absent);
      const missing = missingPositions(found);
      if (missing.length === found.length) continue;
      ids = fillMissing(ids, found);
      absent = takeKeys(absent, missing);
    }
    return { ids, absent };
  }

  /** The id of each key, or `MISSING`. Keys may come in any order and repeat. */
  async encode(unsorted: Utf8Column): Promise<Uint32Array> {
    const { keys, ranks } = sortKeys(unsorted);
    return gatherEntries((await this.lookUp(keys)).ids, [ranks]);
  }

  /** Some ids, among which are those of the `count` least keys, or of the greatest. */
  async extremeIds(count: number, greatest: boolean): Promise<Uint32Array> {
    const lists = await Promise.all(this.#runs.map((run) => run.extremeIds(count, greatest)));
    return Uint32Array.from(lists.flatMap((ids) => [...ids]));
  }

  /** The key of each id. Refuses an id that the dictionary lacks. */
  async decode(ids: Iterable<number>): Promise<Utf8Column> {
    const { groups, indexes } = groupRanks(
      requireIds(ids, this.state.size),
      startsOf(this.state.runs.map((run) => run.size)),
    );
    const lists: Utf8Column[] = [];
    for (const [i, run] of this.#runs.entries()) if (groups[i].length > 0) lists.push(await run.keysOf(groups[i]));
    return takeKeys(lists, indexes);
  }
}

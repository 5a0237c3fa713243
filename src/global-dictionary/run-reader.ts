import { PagedForest } from "../dictionary/paged/paged-forest.ts";
import { columnLength, sliceColumn, type Utf8Column } from "../kernel/utf8-column.ts";
import type { Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { idsFrom, shiftIds, startsOf } from "./id-lists.ts";
import { PackedList } from "./packed-list.ts";
import { pageCache } from "./page-cache.ts";

/** Keys, and the id of each. */
export interface Entries {
  keys: Utf8Column;
  ids: Uint32Array;
}

/** Reads one run, whose ids start at `base`. */
export class RunReader {
  readonly #store: Store;
  readonly #run: Run;
  readonly #base: number;
  readonly #forest: PagedForest;

  constructor(store: Store, run: Run, base: number) {
    this.#store = store;
    this.#run = run;
    this.#base = base;
    this.#forest = new PagedForest(store, run.keys, pageCache);
  }

  /** The id of each of the sorted keys, or `MISSING`. */
  async lookUp(sorted: Utf8Column): Promise<Uint32Array> {
    const ranks = await this.#forest.lookup(sorted);
    const { permutation } = this.#run;
    return shiftIds(permutation ? await new PackedList(this.#store, permutation.ids).at(ranks) : ranks, this.#base);
  }

  /** The keys of ids that count from the run's first. */
  async keysOf(offsets: Uint32Array): Promise<Utf8Column> {
    const { permutation } = this.#run;
    return this.#forest.keysAt(
      permutation ? await new PackedList(this.#store, permutation.ranks).at(offsets) : offsets,
    );
  }

  /** The ids of its `count` least keys, or of its greatest. */
  async extremeIds(count: number, greatest: boolean): Promise<Uint32Array> {
    const { permutation, size } = this.#run;
    const ranks = idsFrom(greatest ? Math.max(0, size - count) : 0, Math.min(size, count));
    return shiftIds(permutation ? await new PackedList(this.#store, permutation.ids).at(ranks) : ranks, this.#base);
  }

  /** Everything, in key order and in flat memory. */
  async *entries(): AsyncGenerator<Entries> {
    const { permutation } = this.#run;
    const permuted = permutation && new PackedList(this.#store, permutation.ids).batches();
    let pending: Uint32Array = new Uint32Array();
    let rank = 0;
    for await (const batch of this.#forest.batches()) {
      for (let keys = batch; columnLength(keys) > 0; ) {
        if (pending.length === 0)
          pending = permuted ? (await permuted.next()).value : idsFrom(rank, columnLength(keys));
        const count = Math.min(pending.length, columnLength(keys));
        yield { keys: sliceColumn(keys, 0, count), ids: shiftIds(pending.subarray(0, count), this.#base) };
        keys = sliceColumn(keys, count, columnLength(keys));
        pending = pending.subarray(count);
        rank += count;
      }
    }
  }
}

/** Readers of consecutive runs, with ids from 0. */
export function readersOf(store: Store, runs: readonly Run[]): RunReader[] {
  const bases = startsOf(runs.map((run) => run.size));
  return runs.map((run, i) => new RunReader(store, run, bases[i]));
}

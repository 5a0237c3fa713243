import { PagedForest } from "../dictionary/paged/paged-forest.ts";
import { MISSING } from "../dictionary/trie/trie.ts";
import { TriecubeError } from "../errors.ts";
import { columnLength, sliceColumn, type Utf8Column } from "../kernel/utf8-column.ts";
import type { Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { idsFrom, shiftIds, startsOf } from "./id-lists.ts";
import { IdSpans } from "./id-spans.ts";
import { PackedList } from "./packed-list.ts";
import { pageCache } from "./page-cache.ts";
import { hasGaps } from "./state.ts";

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
    const { keys, permutation } = this.#run;
    if (keys.length === 0) return new Uint32Array(columnLength(sorted)).fill(MISSING);
    const ranks = await this.#forest.lookup(sorted);
    const slots = permutation ? await new PackedList(this.#store, permutation.ids).at(ranks) : ranks;
    return this.#idsOf(slots, await this.#spans());
  }

  /** The keys of ids that count from the run's first. */
  async keysOf(offsets: Uint32Array): Promise<Utf8Column> {
    const { permutation } = this.#run;
    const slots = (await this.#spans())?.slotsOf(offsets) ?? offsets;
    if (slots.includes(MISSING)) {
      const id = this.#base + offsets[slots.indexOf(MISSING)];
      throw new TriecubeError(
        "INVALID_ARGUMENT",
        `Id ${id} has no value: it was erased, or its rows are gone. Leave it out.`,
      );
    }
    return this.#forest.keysAt(permutation ? await new PackedList(this.#store, permutation.ranks).at(slots) : slots);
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
    const spans = await this.#spans();
    let rank = 0;
    for await (const batch of this.#forest.batches()) {
      for (let keys = batch; columnLength(keys) > 0; ) {
        if (pending.length === 0)
          pending = permuted ? (await permuted.next()).value : idsFrom(rank, columnLength(keys));
        const count = Math.min(pending.length, columnLength(keys));
        yield { keys: sliceColumn(keys, 0, count), ids: this.#idsOf(pending.subarray(0, count), spans) };
        keys = sliceColumn(keys, count, columnLength(keys));
        pending = pending.subarray(count);
        rank += count;
      }
    }
  }

  async #spans(): Promise<IdSpans | undefined> {
    return hasGaps(this.#run) ? IdSpans.read(this.#store, this.#run) : undefined;
  }

  #idsOf(slots: Uint32Array, spans: IdSpans | undefined): Uint32Array {
    return shiftIds(spans?.idsOf(slots) ?? slots, this.#base);
  }
}

/** Readers of consecutive runs, with ids from 0. */
export function readersOf(store: Store, runs: readonly Run[]): RunReader[] {
  const bases = startsOf(runs.map((run) => run.size));
  return runs.map((run, i) => new RunReader(store, run, bases[i]));
}

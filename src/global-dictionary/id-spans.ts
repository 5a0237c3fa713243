// The ids of a run that has lost some keys. Those that are left are numbered from 0, as slots, and the run's keys and
// permutation are stored by slot. So a gap costs 8 bytes, however many ids it spans.
import { MISSING } from "../dictionary/trie/trie.ts";
import { BlockWriter, readBlocks } from "../store/blocks.ts";
import { DATA_FOLDER } from "../store/layout.ts";
import type { ListPart, Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { idsFrom } from "./id-lists.ts";
import { RUN_LIMITS } from "./limits.ts";
import { pageCache } from "./page-cache.ts";
import { countKeys } from "./state.ts";

/** The last place in an ascending list whose number is at most `number`, or -1. */
function placeOf(list: ArrayLike<number>, number: number): number {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (list[middle] > number) high = middle;
    else low = middle + 1;
  }
  return low - 1;
}

/** Spans of consecutive ids, which count from the run's first. */
export class IdSpans {
  /** How many ids they hold. */
  readonly count: number;
  /** The first id of each span, and its slot. */
  readonly #ids: Uint32Array;
  readonly #slots: Uint32Array;

  constructor(ids: Uint32Array, slots: Uint32Array, count: number) {
    this.#ids = ids;
    this.#slots = slots;
    this.count = count;
  }

  /** From ascending lists of ids, each after the one before. */
  static from(lists: Iterable<Uint32Array>): IdSpans {
    const [ids, slots]: number[][] = [[], []];
    let [count, next] = [0, -1];
    for (const list of lists) {
      for (let i = 0; i < list.length; next = list[i++] + 1) {
        if (list[i] === next) continue;
        ids.push(list[i]);
        slots.push(count + i);
      }
      count += list.length;
    }
    return new IdSpans(Uint32Array.from(ids), Uint32Array.from(slots), count);
  }

  static async read(store: Store, run: Run): Promise<IdSpans> {
    const { spans } = run;
    if (!spans) return new IdSpans(Uint32Array.of(0), Uint32Array.of(0), countKeys([run]));
    const block = await pageCache.get(spans.path, async () => (await readBlocks(store, spans.path, [spans.index]))[0]);
    const { buffer, byteOffset } = block.byteOffset % 4 ? new Uint8Array(block) : block;
    const words = new Uint32Array(buffer, byteOffset, 2 * spans.count);
    return new IdSpans(words.subarray(0, spans.count), words.subarray(spans.count), countKeys([run]));
  }

  async write(store: Store): Promise<ListPart> {
    const count = this.#ids.length;
    const words = new Uint32Array(2 * count);
    words.set(this.#ids);
    words.set(this.#slots, count);
    const writer = new BlockWriter();
    const index = writer.add(words);
    return { path: await writer.save(store, DATA_FOLDER), index, count, bytes: writer.byteLength };
  }

  idsOf(slots: Uint32Array): Uint32Array {
    const ids = new Uint32Array(slots.length);
    for (let i = 0, first = 0, end = 0, shift = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (slot !== MISSING && (slot < first || slot >= end)) {
        const span = placeOf(this.#slots, slot);
        first = this.#slots[span];
        end = this.#end(span);
        shift = this.#ids[span] - first;
      }
      ids[i] = slot === MISSING ? slot : slot + shift;
    }
    return ids;
  }

  /** Gives `MISSING` for an id in a gap. */
  slotsOf(ids: Uint32Array): Uint32Array {
    const slots = new Uint32Array(ids.length);
    for (let i = 0, first = 0, end = 0, shift = 0; i < ids.length; i++) {
      const id = ids[i];
      if (id < first || id >= end) {
        const span = placeOf(this.#ids, id);
        first = span < 0 ? 0 : this.#ids[span];
        shift = span < 0 ? 0 : first - this.#slots[span];
        end = span < 0 ? 0 : this.#end(span) + shift;
      }
      slots[i] = id < end ? id - shift : MISSING;
    }
    return slots;
  }

  /** All the ids, ascending. */
  *batches(): Generator<Uint32Array> {
    for (let slot = 0; slot < this.count; slot += RUN_LIMITS.scanNumbers) {
      yield this.idsOf(idsFrom(slot, Math.min(RUN_LIMITS.scanNumbers, this.count - slot)));
    }
  }

  #end(span: number): number {
    return span + 1 < this.#slots.length ? this.#slots[span + 1] : this.count;
  }
}

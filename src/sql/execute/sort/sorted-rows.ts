import { RowStore } from "../../../vector/column-store.ts";
import { gatherBatch } from "../../../vector/gather.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf } from "../evaluate.ts";
import type { PlanColumn } from "../plan.ts";
import { inBatches } from "../streaming.ts";
import { type Direction, sortBy, unsorted } from "./order.ts";

export interface ColumnKey extends Direction {
  name: string;
}

/** What sorting takes for each row, beside the row. */
export const SORT_BYTES_PER_ROW = 17;

/** Rows in memory that can be read in order. */
export class SortedRows {
  readonly arena: Arena;
  readonly #columns: PlanColumn[];
  readonly #keys: ColumnKey[];
  readonly #parent: Arena;
  readonly #rows: RowStore;
  #order = 0;

  constructor(columns: PlanColumn[], keys: ColumnKey[], parent: Arena) {
    this.#columns = columns;
    this.#keys = keys;
    this.#parent = parent;
    this.arena = parent.child();
    this.#rows = new RowStore(columns, this.arena);
  }

  get length(): number {
    return this.#rows.length;
  }

  append(batch: Batch): Promise<void> {
    return this.#rows.append(batch);
  }

  /** Gives the address of the row at each position. Nothing may be appended afterwards. */
  async sort(): Promise<number> {
    const { batch } = this.#rows;
    const ordering = await unsorted(batch.length, this.arena);
    for (const key of this.#keys) await sortBy(ordering, columnOf(batch, key.name), key, this.arena);
    this.#order = ordering.order;
    return this.#order;
  }

  /** The rows at some positions, once they are sorted. */
  batches(from: number, to: number): AsyncGenerator<Batch> {
    const { batch } = this.#rows;
    return inBatches(Math.min(to, this.length) - from, this.arena, (start, end, scratch) =>
      gatherBatch(batch, { rows: this.#order + 4 * (from + start), length: end - start }, scratch),
    );
  }

  /** Frees these rows, and gives new ones that begin with those at some positions. */
  async keep(from: number, to: number): Promise<SortedRows> {
    const kept = new SortedRows(this.#columns, this.#keys, this.#parent);
    for await (const batch of this.batches(from, to)) await kept.append(batch);
    this.arena.close();
    return kept;
  }
}

import { INTEGER } from "../../../expression/tree.ts";
import { type Batch, constantVector, sliceBatch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { Execution } from "../operator.ts";
import type { PlanColumn } from "../plan.ts";
import { SpillFile } from "../spill/spill-file.ts";
import { ASCENDING } from "./order.ts";
import { type ColumnKey, SortedRows } from "./sorted-rows.ts";

/** A merge holds up to one block of each run. */
const BLOCKS_PER_RUN = 256;
const LEAST_BLOCK_BYTES = 1 << 14;
/** A last key, which keeps ties in the order of their runs. */
const RUN: PlanColumn = { name: "\0run", type: INTEGER };

/**
 * Sorted runs in a spill file. Their blocks are read in the order of their first rows, so every row that sorts before
 * the first row of the newest block has been read, and can go out.
 */
export class SpilledRuns {
  count = 0;
  readonly #file: SpillFile;
  readonly #arena: Arena;
  readonly #newRows: () => SortedRows;
  readonly #firstRows: SortedRows;

  constructor(columns: PlanColumn[], keys: ColumnKey[], arena: Arena, execution: Execution) {
    const allKeys = [...keys, { ...ASCENDING, name: RUN.name }];
    const keyColumns = [...columns, RUN].filter(({ name }) => allKeys.some((key) => key.name === name));
    this.#file = new SpillFile(execution);
    this.#arena = arena;
    this.#newRows = () => new SortedRows([...columns, RUN], allKeys, arena);
    this.#firstRows = new SortedRows(keyColumns, allKeys, arena);
  }

  /** Writes the first `limit` of some sorted rows. */
  async add(rows: SortedRows, limit: number): Promise<void> {
    const blockRows = Math.ceil(rows.length * Math.max(1 / BLOCKS_PER_RUN, LEAST_BLOCK_BYTES / rows.arena.bytes));
    for await (const { length, columns } of rows.batches(0, limit)) {
      const batch = { length, columns: new Map(columns).set(RUN.name, constantVector(this.count, INTEGER, length)) };
      for (let start = 0; start < length; start += blockRows) {
        await this.#file.write(this.#firstRows.length, sliceBatch(batch, start, Math.min(length, start + blockRows)));
        await this.#firstRows.append(sliceBatch(batch, start, start + 1));
      }
    }
    this.count++;
  }

  async *merge(): AsyncGenerator<Batch> {
    const { kernel, workspace } = this.#arena;
    const order = await this.#firstRows.sort();
    const blocks = kernel.u32(order, this.#firstRows.length).slice();
    const stepBytes = Math.min(workspace.pool.limit / 16, 2 ** 24);
    let [rows, carriedBytes] = [this.#newRows(), 0];
    for (const block of blocks) {
      const newest = rows.length;
      for await (const batch of this.#file.read(block)) await rows.append(batch);
      if (rows.arena.bytes < 2 * carriedBytes + stepBytes) continue;
      const sorted = await rows.sort();
      const ready = kernel.u32(sorted, rows.length).indexOf(newest);
      yield* rows.batches(0, ready);
      rows = await rows.keep(ready, rows.length);
      carriedBytes = rows.arena.bytes;
    }
    await rows.sort();
    yield* rows.batches(0, rows.length);
    await this.#file.remove();
  }
}

// The sets whose ids a plan takes one by one. If they are few and large, ranges of those ids divide the plan.
import type { Bitmap } from "../../../bitmap/bitmap.ts";
import { cutBitmap } from "../../../bitmap/cut.ts";
import type { Value } from "../../../values/types.ts";
import { valuesOf } from "../../../vector/convert.ts";
import type { Batch } from "../../../vector/vector.ts";
import { batchesOf, type ValueTable } from "../cube/batches.ts";
import { columnOf } from "../evaluate.ts";
import { type IdSlice, rangesOfSample } from "../indexes/samples.ts";
import type { Execution, Operator } from "../operator.ts";

const MOST_SETS = 4096;
/** The most of the budget that the sets may take. The parts that go to threads take up to as much again. */
const POOL_SHARE = 1 / 4;
const SAMPLES_A_RANGE = 16;

/** An operator's rows, read ahead as far as they may be held. It gives them all the same. */
export class HeldSets implements Operator {
  readonly columns: Operator["columns"];
  /** How many ids all the sets have, or 0 if they were too many to hold. */
  total = 0;
  readonly #input: Operator;
  readonly #execution: Execution;
  readonly #table: ValueTable;
  readonly #sets: (Bitmap | null)[];
  #unread: { next: IteratorResult<Batch>; rest: AsyncIterator<Batch> } | undefined;
  #isWhole = false;

  constructor(input: Operator, sets: string, execution: Execution) {
    this.columns = input.columns;
    this.#input = input;
    this.#execution = execution;
    this.#table = { length: 0, columns: input.columns.map(() => []) };
    this.#sets = this.#table.columns[input.columns.findIndex(({ name }) => name === sets)] as (Bitmap | null)[];
  }

  get length(): number {
    return this.#table.length;
  }

  async readAhead(): Promise<this> {
    const { workspace } = this.#execution;
    const [table, held, rest] = [this.#table, workspace.arena(), this.#input.batches()[Symbol.asyncIterator]()];
    for (let next = await rest.next(); !next.done; next = await rest.next()) {
      if (table.length + next.value.length > MOST_SETS) return this.#stopAt(next, rest);
      for (const [i, { name }] of this.columns.entries())
        table.columns[i].push(...valuesOf(columnOf(next.value, name), held));
      held.charge(this.#sets.slice(table.length).reduce((sum, set) => sum + (set?.byteLength ?? 0), 0));
      table.length += next.value.length;
      if (held.bytes > workspace.pool.limit * POOL_SHARE) return this.#stopAt(await rest.next(), rest);
    }
    this.#isWhole = true;
    this.total = this.#sets.reduce((sum, set) => sum + (set?.size ?? 0), 0);
    return this;
  }

  #stopAt(next: IteratorResult<Batch>, rest: AsyncIterator<Batch>): this {
    this.#unread = { next, rest };
    return this;
  }

  async *batches(): AsyncGenerator<Batch> {
    const unread = this.#unread;
    this.#unread = undefined;
    if (!unread && !this.#isWhole) return yield* this.#input.batches();
    try {
      yield* batchesOf(this.columns, this.#table, this.#execution);
      if (unread) for (let { next } = unread; !next.done; next = await unread.rest.next()) yield next.value;
    } finally {
      await unread?.rest.return?.();
    }
  }

  /** Up to `count` ranges of about equally many ids. */
  ranges(count: number): IdSlice[] {
    const step = this.total / (count * SAMPLES_A_RANGE);
    const sample: number[] = [];
    let rank = step / 2;
    for (const set of this.#sets) {
      if (!set) continue;
      for (; rank < set.size; rank += step) sample.push(set.select(Math.floor(rank)) as number);
      rank -= set.size;
    }
    return rangesOfSample(
      sample.sort((a, b) => a - b),
      count,
    );
  }

  /** The rows that have ids in a range, with just those ids. */
  within({ from, to }: IdSlice): Operator {
    const batches = (): AsyncGenerator<Batch> => {
      const sets = this.#sets.map((set) => set && cutBitmap(set, Math.max(0, from), to));
      const isKept = (_: Value, row: number): boolean => (sets[row] ? sets[row].size > 0 : from < 0);
      const columns = this.#table.columns.map((values) => (values === this.#sets ? sets : values).filter(isKept));
      return batchesOf(this.columns, { length: columns[0].length, columns }, this.#execution);
    };
    return { columns: this.columns, batches };
  }
}

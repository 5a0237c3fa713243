import { RowStore } from "../../../vector/column-store.ts";
import { gather, gatherBatch, type RowList, unflaggedRows } from "../../../vector/gather.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import { BATCH_ROWS, type Batch, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { nullMarksOf } from "../keys/comparable.ts";
import { Grouper } from "../keys/grouper.ts";
import type { JoinNode, PlanColumn } from "../plan.ts";
import { type GroupOrdering, orderByGroup } from "../sort/order.ts";
import { type FindBands, type Limits, sortIntoBands } from "./bands.ts";

/** With so few rows for a key, testing them all costs no more than searching them. */
const MOST_UNSORTED_ROWS = 16;

/** Pairs of a left and a right row. */
export interface Pairs {
  lefts: RowList;
  rights: RowList;
}

/** The right side of a join, grouped by its keys. */
export class JoinTable {
  readonly #keys: JoinNode["keys"];
  readonly #arena: Arena;
  readonly #grouper: Grouper;
  readonly #groups: GrowingArray;
  /** Absent if the join only asks whether a key is there. */
  readonly #rows: RowStore | undefined;
  #ordering: GroupOrdering | undefined;
  #findBands: FindBands | undefined;
  #length = 0;

  constructor(keys: JoinNode["keys"], columns: PlanColumn[] | undefined, arena: Arena) {
    this.#keys = keys;
    this.#arena = arena;
    this.#grouper = new Grouper(
      keys.map(({ right }) => right.type),
      arena,
    );
    this.#groups = new GrowingArray(arena, 4);
    this.#rows = columns && new RowStore(columns, arena);
  }

  get keyCount(): number {
    return this.#grouper.count;
  }

  get isEmpty(): boolean {
    return this.#length === 0;
  }

  /** Whether each key has one row, whose number is then the key's. */
  get isUnique(): boolean {
    return this.#length === this.keyCount;
  }

  get rows(): Batch {
    return (this.#rows as RowStore).batch;
  }

  /** Rows with a NULL key match nothing, so they are kept only on request. */
  async add(given: Batch, givenKeys: Vector[], keepsNulls: boolean, scratch: Arena): Promise<void> {
    let [batch, keys] = [given, givenKeys];
    for (const [i, { nullsEqual }] of this.#keys.entries()) {
      const nulls = nullsEqual || keepsNulls ? 0 : nullMarksOf(keys[i], scratch);
      if (!nulls) continue;
      const present = unflaggedRows(nulls, batch.length, scratch);
      [batch, keys] = [gatherBatch(batch, present, scratch), keys.map((key) => gather(key, present, scratch))];
    }
    if (batch.length === 0) return;
    const { numbers } = await this.#grouper.add(keys, batch.length, scratch);
    if (this.#rows) await this.#groups.write(this.#length, numbers, batch.length);
    await this.#rows?.append(batch);
    this.#length += batch.length;
  }

  async finish(limits?: Limits): Promise<void> {
    const groups = this.#groups.address;
    if (this.#rows) this.#ordering = await orderByGroup(groups, this.#length, this.keyCount, this.#arena);
    if (limits && this.#ordering && this.#length > MOST_UNSORTED_ROWS * this.keyCount)
      this.#findBands = await sortIntoBands(limits, this.rows, groups, this.#ordering, this.#arena);
    this.#groups.clear();
  }

  /** The address of each left row's key number, or `NO_ROW`. */
  async find(keys: Vector[], length: number, hasNulls: boolean, scratch: Arena): Promise<number> {
    if (this.isEmpty) {
      const none = scratch.allocate(4 * length);
      scratch.exports.fillSequence(-1, 0, length, none);
      return none;
    }
    const groups = await this.#grouper.find(keys, length, scratch);
    for (const [i, { nullsEqual }] of this.#keys.entries()) {
      const nulls = hasNulls && !nullsEqual ? nullMarksOf(keys[i], scratch) : 0;
      if (nulls) scratch.exports.forgetFlagged(nulls, length, groups);
    }
    return groups;
  }

  /** The pairs with equal keys that may be within the limits, a batch at a time. Each is valid until the next. */
  *pairs(groups: number, left: Batch, scratch: Arena): Generator<Pairs> {
    const bands = this.#findBands?.(left, groups, scratch) ?? 0;
    const { order, ends } = this.#ordering as GroupOrdering;
    const [cursor, lefts, rights] = [
      scratch.allocateZeroed(8),
      scratch.allocate(4 * BATCH_ROWS),
      scratch.allocate(4 * BATCH_ROWS),
    ];
    for (;;) {
      const count = scratch.exports.listPairs(
        groups,
        left.length,
        order,
        ends,
        bands,
        cursor,
        BATCH_ROWS,
        lefts,
        rights,
      );
      if (count === 0) return;
      yield { lefts: { rows: lefts, length: count }, rights: { rows: rights, length: count } };
    }
  }
}

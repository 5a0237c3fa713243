import type { DataType } from "../../../values/types.ts";
import { RowStore } from "../../../vector/column-store.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import type { Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { type Direction, type GroupOrdering, orderByGroup, sortBy } from "../sort/order.ts";
import { batchOf } from "../streaming.ts";
import type { GroupedRows } from "./accumulator.ts";

/** Rows with their groups, for aggregates that need a group's rows together and in order. */
export class CollectedRows {
  readonly groups: GrowingArray;
  readonly #columns: { name: string; type: DataType }[];
  readonly #rows: RowStore;
  readonly #arena: Arena;

  constructor(types: DataType[], arena: Arena) {
    this.#arena = arena;
    this.#columns = types.map((type, i) => ({ name: String(i), type }));
    this.#rows = new RowStore(this.#columns, arena);
    this.groups = new GrowingArray(arena, 4);
  }

  get length(): number {
    return this.#rows.length;
  }

  get columns(): Vector[] {
    return [...this.#rows.batch.columns.values()];
  }

  async add({ groups, args, length }: Pick<GroupedRows, "groups" | "args" | "length">): Promise<void> {
    await this.groups.write(this.length, groups, length);
    await this.#rows.append(batchOf(this.#columns, args, length));
  }

  /** Lists the rows by group, and then by the last columns, one for each of `directions`. */
  async sort(groupCount: number, directions: Direction[], arena = this.#arena): Promise<GroupOrdering> {
    const ordering = await orderByGroup(this.groups.address, this.length, groupCount, arena);
    const keys = this.columns.slice(this.#columns.length - directions.length);
    for (const [i, key] of keys.entries()) await sortBy(ordering, key, directions[i], arena);
    return ordering;
  }
}

/** The positions at which the groups from `from` up to `to` begin, and the one at which the last ends. */
export function boundsOf({ ends }: GroupOrdering, from: number, to: number, { kernel }: Arena): Uint32Array {
  const bounds = new Uint32Array(to - from + 1);
  if (from === 0) bounds.set(kernel.u32(ends, to), 1);
  else bounds.set(kernel.u32(ends + 4 * (from - 1), to - from + 1));
  return bounds;
}

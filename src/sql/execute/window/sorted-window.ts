import type { Expression } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { boxedBytes } from "../../../vector/boxed-bytes.ts";
import { valuesOf } from "../../../vector/convert.ts";
import { gather, type RowList } from "../../../vector/gather.ts";
import { inSteps } from "../../../vector/growing-array.ts";
import { BATCH_ROWS, type Batch, constantVector, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, nameOfExpression } from "../evaluate.ts";
import { type SortOrder, STEP_ROWS } from "../sort/order.ts";

/** Consecutive positions that belong together, as assembly/execute/window.ts describes them. */
export interface Runs {
  runOf: number;
  bounds: number;
  count: number;
}

/** Gives a call's results at some positions. It is asked for consecutive ones, from the first on. */
export type WindowResults = (from: number, to: number, scratch: Arena) => Vector | Promise<Vector>;

/** The runs that an ordering has marked so far. */
export async function runsOf({ starts, length }: SortOrder, most: number, arena: Arena): Promise<Runs> {
  const runs = { runOf: arena.block(4 * length), bounds: arena.block(4 * (most + 1)), count: 0 };
  await inSteps(arena, length, 4 * STEP_ROWS, (from, to) => {
    runs.count = arena.exports.numberRuns(starts, from, to, runs.count, runs.runOf, runs.bounds);
  });
  return runs;
}

/** A window's rows, listed by partition and then in its order. Positions count in that list, across partitions. */
export class SortedWindow {
  readonly rows: Batch;
  readonly order: number;
  readonly partitions: Runs;
  readonly arena: Arena;
  readonly #ordering: SortOrder;
  #peers: Promise<Runs> | undefined;
  /** Set if the rows came in order, so that each position is its row. */
  isPresorted = false;

  constructor(rows: Batch, ordering: SortOrder, partitions: Runs, arena: Arena) {
    this.rows = rows;
    this.order = ordering.order;
    this.#ordering = ordering;
    this.partitions = partitions;
    this.arena = arena;
  }

  get length(): number {
    return this.rows.length;
  }

  /** The rows of a partition that its order cannot tell apart. */
  peers(): Promise<Runs> {
    this.#peers ??= runsOf(this.#ordering, this.length, this.arena);
    return this.#peers;
  }

  rowsAt(from: number, to: number): RowList {
    return { rows: this.order + 4 * from, length: to - from, start: this.isPresorted ? from : undefined };
  }

  pick(expression: Expression, rows: RowList, scratch: Arena): Vector {
    if (expression.kind === "constant")
      return gather(constantVector(expression.value, expression.type, 1), rows, scratch);
    return gather(columnOf(this.rows, nameOfExpression(expression)), rows, scratch);
  }

  /** An expression's value at every position. */
  async values(expression: Expression): Promise<Value[]> {
    const all: Value[] = [];
    const scratch = this.arena.child();
    await inSteps(scratch, this.length, BATCH_ROWS, (from, to) => {
      scratch.reset();
      const values = valuesOf(this.pick(expression, this.rowsAt(from, to), scratch), scratch);
      for (const value of values) all.push(value);
      this.arena.charge(
        values.reduce((sum: number, value) => sum + (typeof value === "string" ? boxedBytes(value) : 8), 0),
      );
    });
    scratch.close();
    return all;
  }
}

import { RowStore } from "../../../vector/column-store.ts";
import { gatherBatch } from "../../../vector/gather.ts";
import { BATCH_ROWS, type Batch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, extended, keepColumns, nameOfExpression } from "../evaluate.ts";
import type { Execution, Operator } from "../operator.ts";
import type { ContendersNode, SortNode } from "../plan.ts";
import { isOverBudget } from "../spill/budget.ts";
import { limitOperator } from "../streaming.ts";
import { leadingWords } from "./order.ts";
import { SpilledRuns } from "./runs.ts";
import { type ColumnKey, SORT_BYTES_PER_ROW, SortedRows } from "./sorted-rows.ts";

/** With a larger limit, too few rows are dropped to pay for the heap. */
const MOST_HEAP_ROWS = 1 << 16;
/** Rows past the limit are dropped once they take this much more than the rest. */
const SPARE_BYTES = 1 << 20;

/** Gives a filter that drops the rows whose first key is already beaten by `limit` others. */
function contenders(key: ColumnKey | undefined, limit: number, arena: Arena): (batch: Batch, scratch: Arena) => Batch {
  if (!key || limit > MOST_HEAP_ROWS) return (batch) => batch;
  const heap = arena.put(new Int32Array(2 * limit).fill(-1));
  return (batch, scratch) => {
    const words = leadingWords(columnOf(batch, key.name), key, scratch);
    if (!words) return batch;
    const rows = scratch.allocate(4 * batch.length);
    return gatherBatch(
      batch,
      { rows, length: scratch.exports.listLeastWords(words, batch.length, heap, limit, rows) },
      scratch,
    );
  };
}

async function* sort(input: Operator, keys: ColumnKey[], limit: number, execution: Execution): AsyncGenerator<Batch> {
  const arena = execution.workspace.arena();
  try {
    const [scratch, keep] = [arena.child(), contenders(keys[0], limit, arena)];
    const runs = new SpilledRuns(input.columns, keys, arena, execution);
    let [rows, keptBytes] = [new SortedRows(input.columns, keys, arena), 0];
    for await (const batch of input.batches()) {
      scratch.reset();
      await rows.append(keep(batch, scratch));
      const isFull = isOverBudget(rows.arena, runs.count, SORT_BYTES_PER_ROW * rows.length);
      if (!isFull && (rows.length < 2 * limit || rows.arena.bytes < 2 * keptBytes + SPARE_BYTES)) continue;
      await rows.sort();
      const spills = rows.length < 2 * limit;
      if (spills) await runs.add(rows, limit);
      rows = await rows.keep(0, spills ? 0 : limit);
      keptBytes = rows.arena.bytes;
    }
    await rows.sort();
    if (runs.count === 0) return yield* rows.batches(0, limit);
    await runs.add(rows, limit);
    rows.arena.close();
    yield* runs.merge();
  } finally {
    arena.close();
  }
}

export function contendersOperator({ key, limit }: ContendersNode, input: Operator, execution: Execution): Operator {
  const keyed = extended(input, [key.expression], execution);
  return {
    columns: input.columns,
    async *batches() {
      const arena = execution.workspace.arena();
      try {
        const named = { ...key, name: nameOfExpression(key.expression) };
        const [scratch, held] = [arena.child(), arena.child()];
        const keep = contenders(named, Math.max(1, limit), arena);
        // Early rows pass while there is little to beat them, so they wait here and are judged again.
        let rows = new RowStore(keyed.columns, held);
        const best = (): Batch =>
          keepColumns(contenders(named, Math.max(1, limit), scratch)(rows.batch, scratch), input.columns);
        for await (const batch of keyed.batches()) {
          scratch.reset();
          await rows.append(keep(batch, scratch));
          if (rows.length < BATCH_ROWS && held.bytes < SPARE_BYTES) continue;
          yield best();
          held.reset();
          rows = new RowStore(keyed.columns, held);
        }
        if (rows.length > 0) yield best();
      } finally {
        arena.close();
      }
    },
  };
}

export function sortOperator(node: Pick<SortNode, "keys" | "limit">, input: Operator, execution: Execution): Operator {
  const { columns } = input;
  const keyed = extended(
    input,
    node.keys.map((key) => key.expression),
    execution,
  );
  const keys = node.keys.map(({ expression, descending, nullsFirst }) => ({
    name: nameOfExpression(expression),
    descending,
    nullsFirst,
  }));
  const count = node.limit ?? Number.POSITIVE_INFINITY;
  async function* batches(): AsyncGenerator<Batch> {
    for await (const batch of sort(keyed, keys, count, execution)) yield keepColumns(batch, columns);
  }
  return limitOperator({ offset: 0, count }, { columns, batches });
}

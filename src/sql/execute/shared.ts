import { RowStore } from "../../vector/column-store.ts";
import { type Batch, sliceBatch } from "../../vector/vector.ts";
import type { Execution, Operator } from "./operator.ts";
import { isOverBudget } from "./spill/budget.ts";
import { SpillFile } from "./spill/spill-file.ts";
import { inBatches } from "./streaming.ts";

/** Runs its input once, and keeps the rows until the query ends. */
export function sharedOperator(input: Operator, execution: Execution): Operator {
  const spilled = new SpillFile(execution);
  const storedBatches = ({ batch }: RowStore): AsyncGenerator<Batch> =>
    inBatches(batch.length, execution, (start, end) => sliceBatch(batch, start, end));
  const store = async (): Promise<RowStore> => {
    const arena = execution.workspace.arena();
    let rows = new RowStore(input.columns, arena);
    for await (const batch of input.batches()) {
      await rows.append(batch);
      if (!isOverBudget(arena)) continue;
      for await (const held of storedBatches(rows)) await spilled.write(0, held);
      arena.reset();
      rows = new RowStore(input.columns, arena);
    }
    return rows;
  };
  let stored: Promise<RowStore> | undefined;
  return {
    columns: input.columns,
    async *batches() {
      stored ??= store();
      const rows = await stored;
      yield* spilled.read(0);
      yield* storedBatches(rows);
    },
  };
}

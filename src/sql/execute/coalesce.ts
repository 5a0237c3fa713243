import { RowStore } from "../../vector/column-store.ts";
import { BATCH_ROWS, BATCH_TEXT_BYTES, type Batch } from "../../vector/vector.ts";
import type { Execution } from "./operator.ts";
import type { PlanColumn } from "./plan.ts";

/** Copying a smaller batch costs less than passing it through the operators above. */
const SMALL_ROWS = BATCH_ROWS / 8;

/** Joins small batches, as a selective filter leaves them, into full ones. */
export async function* coalesced(
  batches: AsyncIterable<Batch>,
  columns: PlanColumn[],
  { workspace }: Execution,
): AsyncGenerator<Batch> {
  const arena = workspace.arena();
  let rows: RowStore | undefined;
  // The first rows go out early, as a LIMIT may want no more.
  let [held, seen] = [0, 0];
  try {
    for await (const batch of batches) {
      const isHeld = batch.length < SMALL_ROWS && seen++ > 0;
      if (isHeld) {
        rows ??= new RowStore(columns, arena);
        await rows.append(batch);
        held++;
      }
      if (
        rows &&
        (!isHeld || 4 * held > 3 * seen || rows.length > BATCH_ROWS - SMALL_ROWS || arena.bytes > BATCH_TEXT_BYTES / 4)
      ) {
        yield rows.batch;
        arena.reset();
        [rows, held] = [undefined, 0];
      }
      if (!isHeld) yield batch;
    }
    if (rows) yield rows.batch;
  } finally {
    arena.close();
  }
}

// The part of a row scan that needs no dictionary, and so can run on any thread.
import type { RowRequest, RowTable } from "../../../cube/rows/request.ts";
import type { Batch } from "../../../vector/vector.ts";
import { coalesced } from "../coalesce.ts";
import { columnOf } from "../evaluate.ts";
import type { Execution } from "../operator.ts";
import { batchOf } from "../streaming.ts";
import type { RowScanNode } from "./nodes.ts";

/** The request of a node whose conditions are all in `filters`. */
export function requestOfScan({ columns, filters, share }: RowScanNode): RowRequest {
  return { columns: [...new Set(columns.map(({ stored }) => stored))], filters, share };
}

export async function* scanBatches(
  { columns }: RowScanNode,
  table: RowTable,
  request: RowRequest,
  execution: Execution,
): AsyncGenerator<Batch> {
  const stored = columns.map(({ stored: name, type }) => ({ name, type }));
  for await (const batch of coalesced(table.scan(request, execution), stored, execution)) {
    yield batchOf(
      columns,
      columns.map(({ stored: name }) => columnOf(batch, name)),
      batch.length,
    );
  }
}

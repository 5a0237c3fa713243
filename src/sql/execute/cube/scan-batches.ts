// The part of a row scan that needs no dictionary, and so can run on any thread.
import type { RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import type { Batch } from "../../../vector/vector.ts";
import { coalesced } from "../coalesce.ts";
import { columnOf } from "../evaluate.ts";
import { lastingFilters } from "../indexes/lasting-filters.ts";
import type { Execution } from "../operator.ts";
import { batchOf } from "../streaming.ts";
import type { RowScanNode } from "./nodes.ts";

/** How to reach the row tables that a plan scans. */
export interface Scans {
  tableOf(node: RowScanNode): RowTable;
  requestOf(node: RowScanNode, execution: Execution): Promise<RowRequest>;
}

/** The request of a node whose conditions are all in `filters`. */
export function requestOfScan({ columns, filters, share, askedBefore }: RowScanNode): RowRequest {
  return { columns: [...new Set(columns.map(({ stored }) => stored))], filters, share, askedBefore };
}

/** A batch of the table, with its columns named as the plan does. */
export function withPlanNames(batch: Batch, { columns }: RowScanNode): Batch {
  const vectors = columns.map(({ stored }) => columnOf(batch, stored));
  return batchOf(columns, vectors, batch.length);
}

export async function* scanBatches(
  node: RowScanNode,
  table: RowTable,
  request: RowRequest,
  execution: Execution,
): AsyncGenerator<Batch> {
  const batches =
    request.askedBefore && lastingFilters(table, request).length > 0
      ? (await import("../indexes/partial-index.ts")).scanPartialIndexes(table, request, execution)
      : table.scan(request, execution);
  const stored = node.columns.map(({ stored: name, type }) => ({ name, type }));
  for await (const batch of coalesced(batches, stored, execution)) yield withPlanNames(batch, node);
}

// The part of a row scan that needs no dictionary, and so can run on any thread.
import type { RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import { gatherBatch, type RowList } from "../../../vector/gather.ts";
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

/** Dropping fewer of a batch's rows than this is not worth copying the others. */
const LEAST_DROPPED_SHARE = 1 / 3;

/** Rows come in runs of one user or session, so that ids and dimensions mostly repeat at once. */
async function* withoutAdjacentRepeats(batches: AsyncIterable<Batch>, { workspace }: Execution): AsyncGenerator<Batch> {
  const scratch = workspace.arena();
  try {
    for await (const batch of batches) {
      const { length } = batch;
      const vectors = [...batch.columns.values()].filter(({ kind }) => kind !== "constant");
      const codes = vectors.flatMap((vector) => (vector.kind === "id" || vector.kind === "coded" ? vector.data : []));
      let changed: RowList | undefined;
      if (codes.length === vectors.length) {
        scratch.reset();
        const rows = scratch.allocate(4 * length);
        const columns = scratch.put(Uint32Array.from(codes));
        changed = { rows, length: scratch.exports.listChangedRows(columns, codes.length, length, rows) };
      }
      yield changed && changed.length <= (1 - LEAST_DROPPED_SHARE) * length
        ? gatherBatch(batch, changed, scratch)
        : batch;
    }
  } finally {
    scratch.close();
  }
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
  for await (const batch of coalesced(
    node.ignoresRepeats ? withoutAdjacentRepeats(batches, execution) : batches,
    stored,
    execution,
  ))
    yield withPlanNames(batch, node);
}

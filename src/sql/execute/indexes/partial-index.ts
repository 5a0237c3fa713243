// Scans the rows that lasting filters leave from an index for each segment, which a commit leaves warm.
import { scanPages } from "../../../cube/rows/page-scan.ts";
import { countPagedRows, type PagedRows } from "../../../cube/rows/paged-rows.ts";
import type { RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Execution } from "../operator.ts";
import { lastingFilters } from "./lasting-filters.ts";
import { MOST_CACHE_SHARE, openIndex } from "./open-index.ts";
import { selectivity } from "./samples.ts";

/** Filters that keep more of the rows than this are not worth an index. */
const MOST_KEPT_SHARE = 0.75;
/** Few columns take more once they are encoded. */
const BYTES_PER_VALUE = 3;

async function* partsOf(table: RowTable, request: RowRequest, execution: Execution): AsyncGenerator<PagedRows> {
  const parts = await execution.checkpoint.race(table.parts(request));
  const lasting = lastingFilters(table, request);
  const share = await selectivity(table, lasting, execution);
  const values = share * request.columns.length * parts.reduce((sum, part) => sum + countPagedRows(part), 0);
  const pays = share <= MOST_KEPT_SHARE && values * BYTES_PER_VALUE < table.cache.capacity * MOST_CACHE_SHARE;
  for (const part of parts) {
    const index = pays ? await openIndex(table, { request, parts: [part], lasting }, execution) : undefined;
    yield index?.part(0, index.pages.length) ?? part;
  }
}

export function scanPartialIndexes(table: RowTable, request: RowRequest, execution: Execution): AsyncGenerator<Batch> {
  return scanPages(partsOf(table, request, execution), table.source.schema, request, execution);
}

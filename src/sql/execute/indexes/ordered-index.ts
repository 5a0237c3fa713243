// Scans rows by id and time, from an index over all the segments of a request.
import { scanPages } from "../../../cube/rows/page-scan.ts";
import { countPagedRows, type PagedRows } from "../../../cube/rows/paged-rows.ts";
import type { RowFilter, RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Execution } from "../operator.ts";
import { ORDER_BYTES_PER_ROW } from "./build-index.ts";
import { lastingFilters } from "./lasting-filters.ts";
import { type OpenIndex, openIndex } from "./open-index.ts";
import { scanPartialIndexes } from "./partial-index.ts";
import { type IdSlice, idRanges, selectivity } from "./samples.ts";

/** The index has no order by day, so a request for few of its segments' days is better off without it. */
const LEAST_DAY_SHARE = 0.4;
/** A column that is being collected takes up to twice its 8 bytes a row. */
const COLLECTED_BYTES = 16;
/** The rows that are sorted at once may take this much of the budget. */
const SLICE_SHARE = 1 / 2;
/** Each slice reads all the stored pages again. */
const MOST_SLICES = 32;

export interface OrderedRows {
  /** Each batch has all the rows of its ids, by id and then by time. */
  runs(): AsyncGenerator<Batch>;
  /** The rows that have no id, and those of ids that fill more than a batch. */
  rest(): AsyncGenerator<Batch>;
}

function partsWhere(index: OpenIndex, isOverflow: boolean): PagedRows[] {
  const { pages } = index;
  const parts: PagedRows[] = [];
  for (let first = 0, end = 0; first < pages.length; first = end) {
    while (pages[end]?.isOverflow === pages[first].isOverflow) end++;
    if (pages[first].isOverflow === isOverflow) parts.push(index.part(first, end));
  }
  return parts;
}

/** Absent if an index would not pay, or not fit. */
export async function openOrderedRows(
  table: RowTable,
  given: RowRequest,
  column: string,
  execution: Execution,
): Promise<OrderedRows | undefined> {
  const { checkpoint, workspace } = execution;
  const { schema } = table.source;
  const ranges = given.filters.flatMap((one) => (one.kind === "idRange" && one.column === column ? one : []));
  const from = Math.max(-1, ...ranges.map((range) => range.from));
  const to = Math.min(2 ** 32, ...ranges.map((range) => range.to));
  const others = given.filters.filter((filter) => !(ranges as RowFilter[]).includes(filter));
  const within = (slice: IdSlice): RowRequest => ({
    ...given,
    filters: [{ kind: "idRange", column, ...slice }, ...others],
  });
  const request = within({ from: Math.max(0, from), to });
  const sortKeys = { ...request, columns: [...request.columns, ...(schema.time ? [schema.time.column] : [])] };
  if (to <= Math.max(0, from) || (await checkpoint.race(table.gap(sortKeys)))) return undefined;

  const parts = await checkpoint.race(table.parts(request));
  const stored = parts.reduce((sum, part) => sum + countPagedRows(part), 0);
  if ((await checkpoint.race(table.estimate(request))) < LEAST_DAY_SHARE * stored) return undefined;
  const lasting = lastingFilters(table, request);
  const rowBytes = ORDER_BYTES_PER_ROW + COLLECTED_BYTES * sortKeys.columns.length;
  const bytes = rowBytes * stored * (await selectivity(table, lasting, execution));
  const count = Math.max(1, Math.ceil(bytes / (SLICE_SHARE * workspace.pool.limit)));
  if (count > MOST_SLICES || !workspace.pool.hasRoom(bytes / count)) return undefined;
  const slices = async (): Promise<IdSlice[]> =>
    (await idRanges(table, request, column, count, execution)).map((slice) => ({
      from: Math.max(0, from, slice.from),
      to: Math.min(to, slice.to),
    }));
  const index = await openIndex(table, { request, parts, lasting, order: { column, slices } }, execution);
  return (
    index && {
      runs: () => scanPages(partsWhere(index, false), schema, request, execution),
      async *rest() {
        yield* scanPages(partsWhere(index, true), schema, request, execution);
        if (from < 0) yield* scanPartialIndexes(table, within({ from: -1, to: 0 }), execution);
      },
    }
  );
}

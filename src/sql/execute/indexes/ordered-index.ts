// Scans rows by id and time, from an index over all the segments of a request.
import { scanPages } from "../../../cube/rows/page-scan.ts";
import { countPagedRows, type PagedRows } from "../../../cube/rows/paged-rows.ts";
import type { RowFilter, RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import { INTEGER } from "../../../expression/tree.ts";
import type { Batch, IdVector } from "../../../vector/vector.ts";
import type { Execution, RunBatch } from "../operator.ts";
import { type IndexPage, ORDER_BYTES_PER_ROW } from "./build-index.ts";
import { dayFilters, lastingFilters } from "./lasting-filters.ts";
import { type OpenIndex, openIndex } from "./open-index.ts";
import { scanPartialIndexes } from "./partial-index.ts";
import { type IdSlice, idRanges, selectivity } from "./samples.ts";

/** The index has no order by day, so a request for a short range of its times is better off without it. */
const LEAST_DAY_SHARE = 0.4;
/** A column that is being collected takes up to twice its 8 bytes a row. */
const COLLECTED_BYTES = 16;
/** The rows that are sorted at once may take this much of the budget's room. */
const SLICE_SHARE = 1 / 3;
/** Each slice reads all the stored pages again. */
const MOST_SLICES = 32;

export interface RowsById {
  /** Each batch has all the rows of its ids, by id and then by time. */
  runs(): AsyncGenerator<Batch>;
  /** The same with their runs marked, and with only these of the columns. Absent if a filter may drop some rows. */
  marked?(columns: string[]): AsyncGenerator<RunBatch>;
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

/** The batches must be the index's pages of whole runs. Their id column need then not be decoded. */
async function* withStoredRuns(
  batches: AsyncIterable<Batch>,
  { pages }: OpenIndex,
  bound: number,
  { workspace }: Execution,
): AsyncGenerator<RunBatch> {
  const [stored, scratch] = [
    pages.flatMap(({ isOverflow, runs }) => (isOverflow ? [] : [runs])).values(),
    workspace.arena(),
  ];
  try {
    for await (const batch of batches) {
      scratch.reset();
      const { count, streams } = stored.next().value as NonNullable<IndexPage["runs"]>;
      const [bounds, data] = [scratch.allocate(4 * (count + 1)), scratch.allocate(4 * count)];
      const idStream = scratch.exports.decodeStream(scratch.put(streams), count + 1, bounds);
      const ids = (): IdVector => {
        scratch.exports.decodeStream(idStream, count, data);
        return { kind: "id", type: INTEGER, length: count, data, bound };
      };
      yield { batch, bounds, count, ids, scratch };
    }
  } finally {
    scratch.close();
  }
}

/** Absent if an index would not pay, or not fit. */
export async function openRowsById(
  table: RowTable,
  given: RowRequest,
  column: string,
  execution: Execution,
): Promise<RowsById | undefined> {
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
  const lasting = [...lastingFilters(table, request), ...dayFilters(table, request)];
  const [wanted, ofDays] = await checkpoint.race(
    Promise.all([table.estimate(request), table.estimate({ ...request, filters: lasting })]),
  );
  const stored = Math.min(
    ofDays,
    parts.reduce((sum, part) => sum + countPagedRows(part), 0),
  );
  if (wanted < LEAST_DAY_SHARE * stored) return undefined;
  const slices = async (): Promise<IdSlice[] | undefined> => {
    const rowBytes = ORDER_BYTES_PER_ROW + COLLECTED_BYTES * sortKeys.columns.length;
    const bytes = rowBytes * stored * (await selectivity(table, lasting, execution));
    const count = Math.max(1, Math.ceil(bytes / (SLICE_SHARE * workspace.pool.available)));
    if (!(count <= MOST_SLICES)) return undefined;
    const cut = await idRanges(table, request, column, count, execution);
    return cut.map((slice) => ({ from: Math.max(0, from, slice.from), to: Math.min(to, slice.to) }));
  };
  const index = await openIndex(table, { request, parts, lasting, order: { column, slices } }, execution);
  if (!index) return undefined;
  const bound = index.universeOf(column);
  const scan = (isOverflow: boolean, columns = request.columns): AsyncGenerator<Batch> =>
    scanPages(partsWhere(index, isOverflow), schema, { ...request, columns }, execution);
  return {
    runs: () => scan(false),
    marked: index.isExact ? (columns) => withStoredRuns(scan(false, columns), index, bound, execution) : undefined,
    async *rest() {
      yield* scan(true);
      if (from < 0) yield* scanPartialIndexes(table, within({ from: -1, to: 0 }), execution);
    },
  };
}

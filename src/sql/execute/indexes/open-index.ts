// Keeps indexes in the cache, and gives each the columns that its queries come to need.
import { typeOf } from "../../../cube/model/schema.ts";
import { FORM_OF_FILTER, type PagedColumn, type PagedRows } from "../../../cube/rows/paged-rows.ts";
import { GRAIN, keyOfFilters, type RowFilter, type RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import type { BlockCache } from "../../../cube/rows/segment-pages.ts";
import { typeName } from "../../../values/type-names.ts";
import type { Execution } from "../operator.ts";
import { type BuiltColumns, buildColumns, type IndexPage, type IndexSpec } from "./build-index.ts";
import type { IdSlice } from "./samples.ts";

/** The columns of one request may take this much of the cache, which must keep some stored pages too. */
export const MOST_CACHE_SHARE = 0.75;

interface CachedIndex extends BuiltColumns {
  order?: IndexSpec["order"];
  /** Its pages are known. A request for no column needs just those. */
  isBuilt?: boolean;
  /** The lists of columns that could not be built, or are being built just now. */
  refused: Set<string>;
}

export interface OpenIndex {
  pages: IndexPage[];
  /** Whether all its rows pass the request's filters. */
  isExact: boolean;
  /** One more than a distinct column's largest id. */
  universeOf(column: string): number;
  /** Some consecutive pages, for a scan of the request. */
  part(first: number, end: number): PagedRows;
}

export interface IndexRequest {
  request: RowRequest;
  parts: PagedRows[];
  lasting: RowFilter[];
  /** `slices` is asked only if the index must be built, and gives none if there is no room for that now. */
  order?: { column: string; slices(): Promise<IdSlice[] | undefined> };
}

const bytesOf = ({ columns, pages }: BuiltColumns): number =>
  [...columns.values()].reduce((sum, one) => sum + one.bytes, 0) +
  pages.reduce((sum, { runs }) => sum + (runs?.streams.length ?? 0), 0);

/** The cached index, once `build` has added the columns that it lacks. Only one query at a time builds them. */
async function withColumns(
  cache: BlockCache,
  key: string,
  names: string[],
  order: IndexRequest["order"],
  build: (missing: string[], order: IndexSpec["order"], mostBytes: number) => Promise<BuiltColumns | undefined>,
): Promise<BuiltColumns | undefined> {
  const cached = cache.get(key) as CachedIndex | undefined;
  const missing = names.filter((name) => !cached?.columns.has(name));
  if (cached?.isBuilt && missing.length === 0) return cached;
  const known: CachedIndex = cached ?? { pages: [], columns: new Map(), refused: new Set() };
  if (known.refused.has(`${missing}`)) return undefined;
  known.refused.add(`${missing}`);
  cache.set(key, known, key.length + bytesOf(known));
  // A query that is stopped, or finds no room, says nothing about the next.
  let isHopeless = false;
  try {
    const slices = order && (known.order?.slices ?? (await order.slices()));
    if (order && !slices) return undefined;
    known.order ??= order && slices && { column: order.column, slices };
    const mostBytes = cache.capacity * MOST_CACHE_SHARE;
    const built = await build(missing, known.order, mostBytes);
    isHopeless = built === undefined;
    if (!built) return undefined;
    const isFull = bytesOf(known) + bytesOf(built) > mostBytes;
    const kept = [...known.columns].filter(([name]) => !isFull || names.includes(name));
    const index = { ...known, isBuilt: true, pages: built.pages, columns: new Map([...kept, ...built.columns]) };
    cache.set(key, index, key.length + bytesOf(index));
    return index;
  } finally {
    if (!isHopeless) known.refused.delete(`${missing}`);
  }
}

/** Builds what the index lacks. Absent if that cannot be done, and the stored pages must serve. */
export async function openIndex(
  { source: { schema }, cache }: RowTable,
  { request, parts, lasting, order }: IndexRequest,
  execution: Execution,
): Promise<OpenIndex | undefined> {
  const meets = request.filters.filter((filter) => filter.kind === "prefix" || lasting.includes(filter));
  const nameOf = (column: string, form: string): string =>
    form === "codes" && column === schema.time?.column ? GRAIN : column;
  const tested = request.filters.filter((filter) => !meets.includes(filter));
  const names = [
    ...new Set([...request.columns, ...tested.map((one) => nameOf(one.column, FORM_OF_FILTER[one.kind]))]),
  ];
  const types = schema.columns.map(({ name }) => typeName(typeOf(schema, name)));
  const key = `index ${parts.map((part) => part.key)} ${types} ${order?.column ?? ""} where ${keyOfFilters(lasting)}`;

  const index = await withColumns(cache, key, names, order, (missing, sorted, mostBytes) =>
    buildColumns({ schema, parts, filters: lasting, order: sorted }, missing, mostBytes, execution),
  );
  if (!index) return undefined;
  const { pages, columns } = index;
  const columnOf = (name: string): PagedColumn => columns.get(name)?.column as PagedColumn;
  return {
    pages,
    isExact: tested.length === 0,
    universeOf: (name) => columnOf(name).universe,
    part: (first, end) => ({
      key,
      pages: [first, end],
      rowsIn: (page) => pages[page].rows,
      meets,
      placeOf: (name, form) => names.indexOf(nameOf(name, form)),
      column: (place) => columnOf(names[place]),
    }),
  };
}

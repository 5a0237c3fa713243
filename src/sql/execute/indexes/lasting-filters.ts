// Which requests an index can serve. It holds the rows that pass the filters that many queries share, such as
// `event = 'purchase'`. Bounds and lists of ids change from one query to the next, so each applies its own.
import { detailNames, typeOf } from "../../../cube/model/schema.ts";
import { ANY_NUMBER } from "../../../cube/rows/push-down.ts";
import { keyOfFilters, type RowFilter, type RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import { hasBitmapConstant } from "../../../expression/tree.ts";
import { LruCache } from "../../../runtime/lru-cache.ts";
import { isWide } from "../../../values/wide-decimal.ts";

/** The filters that an index would apply. Of bounds and lists it keeps only that NULL fails them. */
export function lastingFilters({ source }: RowTable, { filters }: RowRequest): RowFilter[] {
  return filters.flatMap((filter): RowFilter | [] => {
    if (filter.column === source.schema.time?.column) return [];
    if (filter.kind === "range") return { kind: "range", column: filter.column, ...ANY_NUMBER };
    if (filter.kind === "dimension") return hasBitmapConstant(filter.condition) ? [] : filter;
    if (filter.kind === "ids" && !filter.nulls) return { kind: "idRange", column: filter.column, from: 0, to: 2 ** 32 };
    return filter.kind === "idRange" ? filter : [];
  });
}

/** A segment's rows are in the order of their days, but an index by id has none, so it applies these filters too. */
export function dayFilters({ source }: RowTable, { filters }: RowRequest): RowFilter[] {
  return filters.filter(
    (one) => one.column === source.schema.time?.column && one.kind === "dimension" && !hasBitmapConstant(one.condition),
  );
}

const NOTED_BYTES = 2 ** 20;
/** The rows that each request last read. They are kept beside the cache, which a large query empties. */
const noted = new WeakMap<RowTable["cache"], LruCache<string, string>>();

/** Notes a request, and tells whether one of the same columns and lasting filters came before it. */
export async function noteRequest(table: RowTable, request: RowRequest): Promise<RowRequest["askedBefore"]> {
  const { schema } = table.source;
  const isLong = (name: string): boolean => typeOf(schema, name).kind === "text" || isWide(typeOf(schema, name));
  if (detailNames(schema).some((name) => request.columns.includes(name) && isLong(name))) return undefined;
  const key = JSON.stringify([schema.name, keyOfFilters(lastingFilters(table, request)), request.columns.toSorted()]);
  if (await table.gap(request)) return undefined;
  const rows = `${(await table.parts(request)).map((part) => part.key)} ${keyOfFilters(dayFilters(table, request))}`;
  const requests = noted.get(table.cache) ?? new LruCache<string, string>({ capacity: NOTED_BYTES });
  noted.set(table.cache, requests);
  const before = requests.get(key);
  requests.set(key, rows, key.length + rows.length);
  return before === undefined ? undefined : before === rows ? "of these rows" : "of others";
}

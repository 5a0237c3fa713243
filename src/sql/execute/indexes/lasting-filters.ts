// Which requests an index can serve. It holds the rows that pass the filters that many queries share, such as
// `event = 'purchase'`. Days, bounds and lists of ids change from one query to the next, so each applies its own.
import { detailNames, typeOf } from "../../../cube/model/schema.ts";
import { ANY_NUMBER } from "../../../cube/rows/push-down.ts";
import type { RowFilter, RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import { hasBitmapConstant, keyOf } from "../../../expression/tree.ts";
import { isWide } from "../../../values/wide-decimal.ts";

export function keyOfFilters(filters: RowFilter[]): string {
  const describe = (filter: RowFilter): string =>
    filter.kind === "dimension"
      ? keyOf(filter.condition)
      : JSON.stringify(Object.values(filter).map((part) => String(part instanceof Uint32Array ? part.length : part)));
  return [...new Set(filters.map(describe))].sort().join(" and ");
}

/** The filters that an index would apply. Of a range of numbers it keeps only that they are not NULL. */
export function lastingFilters({ source }: RowTable, { filters }: RowRequest): RowFilter[] {
  return filters.flatMap((filter): RowFilter | [] => {
    if (filter.column === source.schema.time?.column) return [];
    if (filter.kind === "range") return { kind: "range", column: filter.column, ...ANY_NUMBER };
    if (filter.kind === "dimension") return hasBitmapConstant(filter.condition) ? [] : filter;
    return filter.kind === "idRange" ? filter : [];
  });
}

/** Notes a request, and tells whether one of the same columns and lasting filters came before it. */
export async function noteRequest(table: RowTable, request: RowRequest): Promise<RowRequest["askedBefore"]> {
  const { schema } = table.source;
  const isLong = (name: string): boolean => typeOf(schema, name).kind === "text" || isWide(typeOf(schema, name));
  if (detailNames(schema).some((name) => request.columns.includes(name) && isLong(name))) return undefined;
  const key = JSON.stringify([schema.name, keyOfFilters(lastingFilters(table, request)), request.columns.toSorted()]);
  if (await table.gap(request)) return undefined;
  const [rows, before] = [(await table.parts(request)).map((part) => part.key).join(), table.cache.get(key)];
  table.cache.set(key, rows, key.length + rows.length);
  return before === undefined ? undefined : before === rows ? "of these rows" : "of others";
}

// What a schema asks of its input, and the types that come back.

import type { ColumnRequest, InputBatch } from "../../../input/index.ts";
import { isIdType } from "../../../values/id-spellings.ts";
import type { ColumnType } from "../../../values/types.ts";
import { isWide } from "../../../values/wide-decimal.ts";
import { type Extent, extentOf, outgrows, type Table, unifyTypes } from "../../columns/table.ts";
import { isCountedId } from "../../model/id-types.ts";
import { qualified } from "../../model/lookups.ts";
import { type CubeSchema, cuboidColumns, type SchemaColumn, typeOf } from "../../model/schema.ts";
import { asWideColumn, withWideColumns } from "../../model/wide-columns.ts";

export function columnNamed(schema: CubeSchema, name: string): SchemaColumn {
  return schema.columns.find((column) => column.name === name) as SchemaColumn;
}

const isWholeId = ({ kind }: ColumnType): boolean => kind === "integer" || kind === "uint32";
const mayWiden = ({ declared, type }: SchemaColumn): boolean => !declared && type.kind !== "text";

/**
 * Whether rows are joined, filtered or computed. That waits until all the input is read, since what an expression
 * means and what a key matches depend on types, which the last row may still widen.
 */
export function hasRowLogic({ computed, where, lookups }: CubeSchema): boolean {
  return computed.length > 0 || where !== null || lookups.length > 0;
}

/** Whether a column's values only go to the row table. The time's are also cut to their grain, which lists each once. */
function isOnlyCopied(schema: CubeSchema, name: string): boolean {
  if (hasRowLogic(schema) || name === schema.key || schema.distinct.some(({ column }) => column === name)) return false;
  return name === schema.time?.column || !cuboidColumns(schema).includes(name);
}

/** Asks for `column`, which its file calls `name`. */
export function requestFor(schema: CubeSchema, column: SchemaColumn, name = column.name): ColumnRequest {
  const request: ColumnRequest = mayWiden(column) ? { name, atLeast: column.type } : { name, type: column.type };
  if (isCountedId(schema, column) && (isIdType(column.type) || isWholeId(column.type))) request.role = "id";
  if (schema.key === column.name && isWholeId(column.type)) request.role = "id";
  if (schema.measures.includes(column.name)) request.role = "measure";
  if (schema.time?.column === column.name) request.role = "time";
  if (isOnlyCopied(schema, column.name)) request.mayRelist = true;
  return request;
}

/** The columns that come from the input's rows. */
export function inputColumns({ columns, computed, lookups }: CubeSchema): SchemaColumn[] {
  const others = new Set([
    ...computed.map(({ column }) => column),
    ...lookups.flatMap((lookup) => lookup.columns.map((column) => qualified(lookup, column))),
  ]);
  return columns.filter(({ name }) => !others.has(name));
}

/** A batch's columns under the names that they were requested by. */
export function tableOfBatch(batch: InputBatch, requests: readonly ColumnRequest[]): Table {
  const columns: Table["columns"] = new Map();
  batch.columns.forEach((column, i) => {
    const { codes, values, type } = column;
    const mayBecomeText = requests[i].atLeast && !requests[i].role && type.kind !== "text" && type.kind !== "unknown";
    columns.set(requests[i].name, { codes, values, type, raw: mayBecomeText ? column.raw : undefined });
  });
  return { rows: batch.rows, columns };
}

/** The schema with its inferred types widened to take the `seen` ones. */
export function widenSchema(schema: CubeSchema, seen: Iterable<[name: string, type: ColumnType]>): CubeSchema {
  const columns = new Map(schema.columns.map((column) => [column.name, column]));
  for (const [name, type] of seen) {
    const column = columns.get(name) as SchemaColumn;
    if (!column.declared) columns.set(name, { ...column, type: unifyTypes(column.type, type) });
    else if (isWide(type)) columns.set(name, asWideColumn(column));
  }
  return { ...schema, columns: [...columns.values()] };
}

export const extentsOf = ({ columns }: Table): [column: string, extent: Extent][] =>
  Array.from(columns, ([name, column]) => [name, extentOf(column)]);

/** The schema with those columns wide that have outgrown 64 bits, as one may when other rows add places to it. */
export function withRoomFor(schema: CubeSchema, extents: [column: string, extent: Extent][]): CubeSchema {
  const outgrown = extents.filter(([name, extent]) => extent.magnitude > 0 && outgrows(extent, typeOf(schema, name)));
  return withWideColumns(schema, [...new Set(outgrown.map(([name]) => name))]);
}

// Rows in encoded pages, as a scan sees them. They are part of a segment, or an index in memory.
import type { CodeBook } from "../../vector/code-book.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { PageEntry } from "../segment/pages.ts";
import type { RowColumn } from "../segment/segment.ts";
import type { CacheQuota } from "./cache-quota.ts";
import { GRAIN, type RowFilter } from "./request.ts";

/** The form in which a scan reads a column. */
export type ColumnForm = "codes" | "ids" | "values";

export const FORM_OF_FILTER: Record<RowFilter["kind"], ColumnForm> = {
  dimension: "codes",
  range: "values",
  contenders: "values",
  prefix: "values",
  idRange: "ids",
  ids: "ids",
};

/** The schema's column and the form that one of a request's columns stands for. */
export function requestedColumn({ distinct, time }: CubeSchema, name: string): [name: string, form: ColumnForm] {
  if (name === GRAIN) return [time?.column as string, "codes"];
  return [name, distinct.some(({ column, scope }) => column === name && scope === "global") ? "ids" : "values"];
}

/** What the codes of a dimension stand for. */
export interface DimensionBook {
  book: CodeBook;
  /** For a column that is stored through its host: its code for each of the host's codes. */
  ofHost?: Uint32Array;
}

export type PageSummary = Omit<PageEntry, "block"> & { rows: number };

/** The bytes of some consecutive pages. */
export interface PageRun {
  first: number;
  pages: Uint8Array[];
}

export interface PagedColumn {
  stored: RowColumn;
  /** For ids: one more than the largest. */
  universe: number;
  dimension?: DimensionBook;
  summaries: PageSummary[];
  /** The pages around one. It gives them at once if they are in memory. */
  read(page: number, quota: CacheQuota): PageRun | Promise<PageRun>;
  /** For text: the values of the pages that were read lately. */
  books?: { get(page: number): CodeBook | undefined; keep(page: number, book: CodeBook, bytes: number): void };
}

export interface PagedRows {
  /** Equal for the same rows in the same order, in any version of a cube. */
  key: string;
  /** The first page, and the one after the last. */
  pages: [first: number, end: number];
  rowsIn(page: number): number;
  /** Filters that all the rows meet, and whose columns may be absent. */
  meets: RowFilter[];
  /** Which stored column holds one of the schema's in some form. A host holds its derived columns too. */
  placeOf(name: string, form: ColumnForm): number;
  column(place: number, name: string): PagedColumn | Promise<PagedColumn>;
}

export function countPagedRows({ pages: [first, end], rowsIn }: PagedRows): number {
  let rows = 0;
  for (let page = first; page < end; page++) rows += rowsIn(page);
  return rows;
}

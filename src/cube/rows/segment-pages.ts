// Reads what scans need of a segment's file, through the cache. It is keyed by file, so a commit leaves it warm.
import type { LruCache } from "../../runtime/lru-cache.ts";
import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { typeName } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { universeOf } from "../segment/columns.ts";
import { dimensionOf, readDimension, storedName } from "../segment/dimensions.ts";
import { findRowColumn, PageIndex, type RowSegment, rowsInPage } from "../segment/pages.ts";
import {
  type ColumnForm,
  FORM_OF_FILTER,
  type PagedColumn,
  type PagedRows,
  type PageRun,
  requestedColumn,
} from "./paged-rows.ts";
import type { RowRequest } from "./request.ts";

/** How many pages of a column one request fetches. */
const PAGES_PER_READ = 8;
/** A book may come to hold its values as strings too. */
export const BOOK_COPIES = 2;
/** About what the summary of a page takes of JavaScript's heap. */
const SUMMARY_BYTES = 160;

export type BlockCache = LruCache<string, unknown>;

interface CachedStore {
  store: Store;
  cache: BlockCache;
}

const bytesOf = (values: PackedValues): number =>
  "offsets" in values ? values.bytes.length + values.offsets.byteLength : values.byteLength;

const bytesOfRun = ({ pages }: PageRun): number => pages.reduce((sum, { length }) => sum + length, 0);

function cached<Item>(
  cache: BlockCache,
  key: string,
  read: () => Promise<[Item, bytes: number]>,
): Item | Promise<Item> {
  return (
    (cache.get(key) as Item | undefined) ??
    read().then(([item, bytes]) => {
      cache.set(key, item, bytes);
      return item;
    })
  );
}

function placeOf(segment: RowSegment, name: string, form: ColumnForm): number {
  if (form === "ids") return findRowColumn(segment, name, "ids", "wideIds");
  const place = form === "values" ? findRowColumn(segment, name, "numbers", "text") : -1;
  return place >= 0 || !dimensionOf(segment, name) ? place : findRowColumn(segment, storedName(segment, name), "codes");
}

/** The first column that a request needs and a segment's rows lack. */
export function firstLackingColumn(
  schema: CubeSchema,
  segment: RowSegment,
  { columns, filters }: RowRequest,
): string | undefined {
  const needed = [
    ...columns.map((name) => requestedColumn(schema, name)),
    ...filters.map(({ column, kind }) => [column, FORM_OF_FILTER[kind]] as const),
  ];
  return needed.find(([name, form]) => placeOf(segment, name, form) < 0)?.[0];
}

function textBooks(cache: BlockCache, prefix: string): PagedColumn["books"] {
  return {
    get: (page) => cache.get(prefix + page) as CodeBook | undefined,
    keep: (page, book, bytes) => cache.set(prefix + page, book, bytes),
  };
}

async function openColumn(
  { store, cache }: CachedStore,
  segment: RowSegment,
  place: number,
  name: string,
  type: ColumnType,
): Promise<[PagedColumn, bytes: number]> {
  const { file, rowTable } = segment;
  const stored = rowTable.columns[place];
  const [index, dimension] = await Promise.all([
    indexOf({ store, cache }, segment),
    stored.encoding === "codes" ? readDimension(store, segment, name, type) : undefined,
  ]);
  const column: PagedColumn = {
    stored,
    universe: stored.encoding === "ids" ? universeOf(segment, name) : 0,
    dimension: dimension && { book: new CodeBook(type, dimension.values), ofHost: dimension.ofHost },
    summaries: Array.from({ length: index.pages }, (_, page) => {
      const { nulls, least, greatest } = index.entry(place, page);
      return { rows: rowsInPage(segment, page), nulls, least, greatest };
    }),
    read(page, quota) {
      const first = page - (page % PAGES_PER_READ);
      const key = `${file} pages ${place} ${first}`;
      const known = cache.get(key) as PageRun | undefined;
      if (known) {
        quota.take(bytesOfRun(known));
        return known;
      }
      const refs = index.blocks(place, first, Math.min(first + PAGES_PER_READ, index.pages));
      return readBlocks(store, file, refs).then((pages) => {
        const run = { first, pages };
        if (quota.take(bytesOfRun(run))) cache.set(key, run, bytesOfRun(run));
        return run;
      });
    },
    books: stored.encoding === "text" ? textBooks(cache, `${file} text ${place} `) : undefined,
  };
  const bookBytes = dimension ? BOOK_COPIES * bytesOf(dimension.values) + (dimension.ofHost?.byteLength ?? 0) : 0;
  return [column, bookBytes + SUMMARY_BYTES * index.pages];
}

/** The columns of one scan open together, so they share the read while it is under way. */
function indexOf({ store, cache }: CachedStore, segment: RowSegment): Promise<PageIndex> {
  const key = `${segment.file} index`;
  const known = cache.get(key) as Promise<PageIndex> | undefined;
  if (known) return known;
  const reading = PageIndex.read(store, segment);
  cache.set(key, reading, segment.rowTable.index[1]);
  reading.catch(() => cache.delete(key));
  return reading;
}

/** Some consecutive pages of a segment. */
export function segmentPages(
  source: CachedStore,
  schema: CubeSchema,
  segment: RowSegment,
  pages: PagedRows["pages"],
): PagedRows {
  const { file } = segment;
  return {
    key: `${file} ${pages}`,
    pages,
    rowsIn: (page) => rowsInPage(segment, page),
    meets: [],
    placeOf: (name, form) => placeOf(segment, name, form),
    column(place, name) {
      const type = typeOf(schema, name);
      return cached(source.cache, `${file} column ${place} ${typeName(type)} ${name}`, () =>
        openColumn(source, segment, place, name, type),
      );
    },
  };
}

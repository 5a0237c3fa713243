// Reads what scans need of a segment's file, through the cache. It is keyed by file, so a commit leaves it warm.
import type { LruCache } from "../../runtime/lru-cache.ts";
import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { typeName } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { readDimension } from "../segment/dimensions.ts";
import { PageIndex, type RowSegment } from "../segment/pages.ts";

/** How many pages of a column one request fetches. */
export const PAGES_PER_READ = 8;
/** A book may come to hold its values as strings too. */
const BOOK_COPIES = 2;

/** What the codes of a dimension stand for. */
export interface DimensionBook {
  book: CodeBook;
  /** For a column that is stored through its host: its code for each of the host's codes. */
  ofHost?: Uint32Array;
}

export type BlockCache = LruCache<string, unknown>;

const bookBytes = (values: PackedValues): number =>
  BOOK_COPIES * ("offsets" in values ? values.bytes.length + values.offsets.byteLength : values.byteLength);

async function cached<Item>(cache: BlockCache, key: string, read: () => Promise<[Item, bytes: number]>): Promise<Item> {
  const known = cache.get(key) as Item | undefined;
  if (known) return known;
  const [item, bytes] = await read();
  cache.set(key, item, bytes);
  return item;
}

export class SegmentPages {
  readonly segment: RowSegment;
  readonly index: PageIndex;
  readonly #store: Store;
  readonly #cache: BlockCache;

  private constructor(store: Store, cache: BlockCache, segment: RowSegment, index: PageIndex) {
    this.segment = segment;
    this.index = index;
    this.#store = store;
    this.#cache = cache;
  }

  static open(store: Store, cache: BlockCache, segment: RowSegment): Promise<SegmentPages> {
    return cached(cache, `${segment.file} index`, async () => [
      new SegmentPages(store, cache, segment, await PageIndex.read(store, segment)),
      segment.rowTable.index[1],
    ]);
  }

  /** A column's pages from `first` on, as many as one request fetches. */
  read(place: number, first: number): Promise<Uint8Array[]> {
    const { file } = this.segment;
    return cached(this.#cache, `${file} pages ${place} ${first}`, async () => {
      const refs = this.index.blocks(place, first, Math.min(first + PAGES_PER_READ, this.index.pages));
      return [await readBlocks(this.#store, file, refs), refs.reduce((sum, [, length]) => sum + length, 0)];
    });
  }

  dimensionBook(name: string, type: ColumnType): Promise<DimensionBook> {
    return cached(this.#cache, `${this.segment.file} book ${typeName(type)} ${name}`, async () => {
      const { values, ofHost } = await readDimension(this.#store, this.segment, name, type);
      return [{ book: new CodeBook(type, values), ofHost }, bookBytes(values) + (ofHost?.byteLength ?? 0)];
    });
  }

  textBook(place: number, page: number, decode: () => CodeBook): CodeBook {
    const key = `${this.segment.file} text ${place} ${page}`;
    const known = this.#cache.get(key) as CodeBook | undefined;
    if (known) return known;
    const book = decode();
    this.#cache.set(key, book, bookBytes(book.packed as PackedValues));
    return book;
  }
}

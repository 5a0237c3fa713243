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
export const BOOK_COPIES = 2;
const ROOMY_SHARE = 0.8;

/** What the codes of a dimension stand for. */
export interface DimensionBook {
  book: CodeBook;
  /** For a column that is stored through its host: its code for each of the host's codes. */
  ofHost?: Uint32Array;
}

export type BlockCache = LruCache<string, unknown>;

const bytesOf = (values: PackedValues): number =>
  "offsets" in values ? values.bytes.length + values.offsets.byteLength : values.byteLength;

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
      return [{ book: new CodeBook(type, values), ofHost }, BOOK_COPIES * bytesOf(values) + (ofHost?.byteLength ?? 0)];
    });
  }

  textBook(place: number, page: number): CodeBook | undefined {
    return this.#cache.get(`${this.segment.file} text ${place} ${page}`) as CodeBook | undefined;
  }

  /** Text that outgrows the cache would only push itself out, so a cache that is nearly full takes few more pages. */
  keepTextBook(place: number, page: number, book: CodeBook, copies: number): void {
    const cache = this.#cache;
    if (cache.bytes > cache.capacity * ROOMY_SHARE && page % PAGES_PER_READ !== 0) return;
    cache.set(`${this.segment.file} text ${place} ${page}`, book, copies * bytesOf(book.packed as PackedValues));
  }
}

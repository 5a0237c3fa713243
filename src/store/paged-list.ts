// A list that a manifest holds without repeating it. Its older items are in pages, which are files of their own, and the
// manifest has only slices of those and the newest items. So a commit writes about as much as it changes.
import { type BlockRef, BlockWriter, readJsonBlock } from "./blocks.ts";
import { diffLists } from "./diff-lists.ts";
import { inParallel } from "./in-parallel.ts";
import { DATA_FOLDER } from "./layout.ts";
import type { Store } from "./store.ts";

/** A file that holds a JSON array. */
export interface Page<Item> {
  path: string;
  block: BlockRef;
  count: number;
  /** Present once they have been read. */
  items?: readonly Item[];
}

/** Items `start` to `end - 1` of a page. */
export interface PageSlice<Item> {
  page: Page<Item>;
  start: number;
  end: number;
}

/** A slice of a page, or one item that is in no page yet. */
export type ListPiece<Item> = PageSlice<Item> | { page?: undefined; item: Item };

/** Once the items that are in no page take this many bytes, they go to one. */
const INLINE_BYTES = 1536;
/** An item is rewritten only into a page this many times as large as its own, so at most log4(size) times. */
const GROWTH = 4;
/** Pages of this size merge no further, which bounds the time that paging adds to one commit. */
const FULL_PAGE_BYTES = 2 ** 21;
/** Edits in the middle of pages cut them into slices. Past this many for each page, the pages are written anew. */
const SLICES_A_PAGE = 8;

const texts = new WeakMap<object, string>();

/** An item's JSON. Items never change, so it is made once. */
export function jsonOf(item: object): string {
  const text = texts.get(item) ?? JSON.stringify(item);
  texts.set(item, text);
  return text;
}

/** The items of a page, which are read once. */
export async function readPage<Item>(store: Store, page: Page<Item>): Promise<readonly Item[]> {
  const items = page.items ?? (await readJsonBlock<Item[]>(store, page.path, page.block));
  page.items ??= items;
  return page.items;
}

/** The distinct pages of some pieces. */
export function pagesOf<Item>(pieces: readonly ListPiece<Item>[]): Page<Item>[] {
  return [...new Set(pieces.flatMap(({ page }) => page ?? []))];
}

/** The items of some pieces, in order. */
export async function readPieces<Item>(store: Store, pieces: readonly ListPiece<Item>[]): Promise<Item[]> {
  const unread = pagesOf(pieces).filter(({ items }) => !items);
  if (unread.length > 0) await inParallel(unread, (page) => readPage(store, page));
  const parts = pieces.map((piece) => (piece.page ? piece.page.items?.slice(piece.start, piece.end) : [piece.item]));
  return ([] as Item[]).concat(...(parts as Item[][]));
}

const lengthOf = (piece: ListPiece<unknown>): number => (piece.page ? piece.end - piece.start : 1);

/** Adds a piece, as a part of the last one if it continues that. */
function pushPiece<Item>(pieces: ListPiece<Item>[], piece: ListPiece<Item>): void {
  const last = pieces.at(-1);
  if (piece.page && last?.page === piece.page && last.end === piece.start) {
    pieces[pieces.length - 1] = { ...last, end: piece.end };
  } else pieces.push(piece);
}

/** An immutable list of JSON objects or arrays. Its pages are read only by those who need its items. */
export class PagedList<Item extends object> {
  readonly pieces: readonly ListPiece<Item>[];
  #items: readonly Item[] | undefined;

  constructor(pieces: readonly ListPiece<Item>[], items?: readonly Item[]) {
    this.pieces = pieces;
    this.#items = items;
  }

  /** A list that shares nothing with any stored one. */
  static of<Item extends object>(items: readonly Item[] = []): PagedList<Item> {
    return new PagedList(
      items.map((item) => ({ item })),
      items,
    );
  }

  get length(): number {
    return this.pieces.reduce((sum, piece) => sum + lengthOf(piece), 0);
  }

  /** All the items. */
  async read(store: Store): Promise<readonly Item[]> {
    this.#items ??= await readPieces(store, this.pieces);
    return this.#items;
  }

  /** This list with more items at its end. It reads nothing. */
  append(items: readonly Item[]): PagedList<Item> {
    return items.length === 0 ? this : new PagedList([...this.pieces, ...items.map((item) => ({ item }))]);
  }

  /** Items `start` to `end - 1`. It reads nothing. */
  slice(start: number, end: number = Infinity): PagedList<Item> {
    const pieces: ListPiece<Item>[] = [];
    let at = 0;
    for (const piece of this.pieces) {
      const [from, to] = [Math.max(start - at, 0), Math.min(end - at, lengthOf(piece))];
      if (from < to) pieces.push(piece.page ? { ...piece, start: piece.start + from, end: piece.start + to } : piece);
      at += lengthOf(piece);
    }
    return new PagedList(pieces);
  }

  /** A list of `items`. Those that equal an item of this list stay in its pages, if it has been read. */
  with(items: readonly Item[]): PagedList<Item> {
    const old = this.#items;
    if (items === old) return this;
    if (!old) return PagedList.of(items);
    const pieces: ListPiece<Item>[] = [];
    for (const part of diffLists(old, items, jsonOf)) {
      for (const piece of "item" in part ? [part] : this.slice(part.start, part.end).pieces) pushPiece(pieces, piece);
    }
    return new PagedList(pieces, items);
  }

  /** The same list, with its newest items in a new page if they have grown too many for a manifest. */
  async flush(store: Store): Promise<PagedList<Item>> {
    const merged = this.#pagesToMerge();
    if (!merged) return this;
    const moves = ({ page }: ListPiece<Item>): boolean => !page || merged.has(page);
    const items = await readPieces(store, this.pieces.filter(moves));
    const writer = new BlockWriter();
    const block = writer.addJson(items);
    const page = { path: await writer.save(store, DATA_FOLDER), block, count: items.length, items };
    const pieces: ListPiece<Item>[] = [];
    let end = 0;
    for (const piece of this.pieces) {
      const start = end;
      if (moves(piece)) end += lengthOf(piece);
      pushPiece(pieces, moves(piece) ? { page, start, end } : piece);
    }
    return new PagedList(pieces, this.#items);
  }

  /** The pages whose items go to the new page too. Gives `undefined` if no page is due. */
  #pagesToMerge(): Set<Page<Item>> | undefined {
    const uses = new Map<Page<Item>, { bytes: number; slices: number }>();
    let total = 0;
    for (const piece of this.pieces) {
      if (piece.page) {
        const { bytes = 0, slices = 0 } = uses.get(piece.page) ?? {};
        const share = lengthOf(piece) / piece.page.count;
        uses.set(piece.page, { bytes: bytes + share * piece.page.block[1], slices: slices + 1 });
      } else total += jsonOf(piece.item).length;
    }
    const isCutUp = [...uses.values()].some(({ slices }) => slices > SLICES_A_PAGE);
    if (total < INLINE_BYTES && !isCutUp) return undefined;

    const bySize = [...uses].sort(([, a], [, b]) => a.bytes - b.bytes);
    let count = 0;
    for (const [index, [, { bytes, slices }]] of bySize.entries()) {
      total += bytes;
      // What cuts a page up is the items of smaller ones between its own, so those come along.
      if (slices > SLICES_A_PAGE || (total >= GROWTH * bytes && bytes < FULL_PAGE_BYTES)) count = index + 1;
    }
    return new Set(bySize.slice(0, count).map(([page]) => page));
  }
}

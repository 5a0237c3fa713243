import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope } from "./cell-scope.ts";
import type { Feed } from "./grouping.ts";

const CHUNK_IDS = 65_536;
const CHUNK_BYTES = 8192;

/**
 * The largest set that is kept as a plain list, among ids below `universe`. Past it, scanning a flat bitset costs less
 * than visiting each id again, and Roaring is the smaller form. Stored segments depend on this rule.
 */
export function listLimit(universe: number): number {
  return Math.max(256, Math.floor(universe / 128));
}

/** Each kernel's flat bitset. It is all zeros between calls, so it is kept, and only touched pages take memory. */
const flats = new WeakMap<CellScope["kernel"], { pointer: number; chunks: number }>();

export const chunksOf = (universe: number): number => Math.ceil(universe / CHUNK_IDS);

export function flatBitset({ kernel }: CellScope, chunks: number): number {
  let flat = flats.get(kernel);
  if (!flat || flat.chunks < chunks) {
    const pointer = kernel.allocateZeroed(chunks * CHUNK_BYTES);
    if (flat) kernel.release(flat.pointer);
    flat = { pointer, chunks };
    flats.set(kernel, flat);
  }
  return flat.pointer;
}

/** Groups' sets: an entry each, and the members that were written, in group order. */
export interface UnitedSets {
  entries: number;
  lists: number;
  listedIds: number;
  bitmaps: number;
  bitmapBytes: number;
  /** The sizes of the sets that went in, added up. */
  idsRead: number;
}

export interface UnionOptions {
  /** One more than the largest id. */
  universe: number;
  /** Which groups need their members, and not only their size: all, none, or those whose byte at an address is set. */
  members: boolean | number;
  /** Lets a group of one cell refer to that cell's members, which must then outlive the result. */
  borrow?: boolean;
}

/** The sizes of groups, in some feeds together. */
function countGroups(scope: CellScope, feeds: readonly Feed[], groups: number): number {
  const sizes = scope.allocateZeroed(groups * 4);
  for (const feed of feeds) scope.wasm.countGroups(feed.groups, feed.count, sizes);
  return sizes;
}

const countCells = (feeds: readonly Feed[]): number => feeds.reduce((sum, feed) => sum + feed.count, 0);

/**
 * Unites sets by group, for any number of distinct columns of the same cells. Where some cells are rows and others are
 * not, each group's rows are united first, and then stand as one more cell.
 */
export class SetUnion {
  /** The most cells that any group has. It is `Infinity` if all cells are rows, which store no sizes. */
  readonly largestGroup: number = Infinity;
  readonly #feeds: readonly Feed[];
  readonly #groups: number;
  /** Where each group starts among the rows, and among the cells. Each is 0 if there are none. */
  readonly #rowStarts: number = 0;
  readonly #cellStarts: number = 0;
  readonly #cellFeeds: Feed[];

  constructor(scope: CellScope, feeds: readonly Feed[], groups: number) {
    const { wasm } = scope;
    const rowFeeds = feeds.filter(({ ofRows }) => ofRows);
    this.#feeds = feeds;
    this.#groups = groups;
    this.#cellFeeds = feeds.filter(({ ofRows }) => !ofRows);
    if (rowFeeds.length > 0) {
      this.#rowStarts = countGroups(scope, rowFeeds, groups);
      if (this.#cellFeeds.length > 0) {
        const listed = scope.allocate(groups * 4);
        this.#cellFeeds.push({
          cells: listed,
          groups: listed,
          count: wasm.listNonZero(this.#rowStarts, groups, listed),
        });
      }
      wasm.groupStarts(this.#rowStarts, groups);
      if (this.#cellFeeds.length === 0) return;
    }
    this.#cellStarts = countGroups(scope, this.#cellFeeds, groups);
    this.largestGroup = wasm.groupStarts(this.#cellStarts, groups);
  }

  /** Each input's `data` is its cells' entries or, for rows, their ids; their `extra` then says which have one. */
  unite(scope: CellScope, inputs: readonly Numbers[], options: UnionOptions): UnitedSets {
    const { wasm, kernel } = scope;
    if (!this.#cellStarts) return this.#uniteRows(scope, inputs, options);
    return scope.briefly((scratch) => {
      const entries = inputs.filter((_, input) => !this.#feeds[input].ofRows).map(({ data }) => data.pointer);
      if (this.#rowStarts) entries.push(this.#uniteRows(scratch, inputs, { ...options, members: true }).entries);
      const ordered = scratch.allocate(8 * countCells(this.#cellFeeds));
      const ends = scratch.allocate(this.#groups * 4);
      kernel.bytes.copyWithin(ends, this.#cellStarts, this.#cellStarts + this.#groups * 4);
      let idsRead = 0;
      this.#cellFeeds.forEach((feed, input) => {
        idsRead += wasm.orderEntries(entries[input], feed.cells, feed.groups, feed.count, ends, ordered);
      });
      const borrow = options.borrow && !this.#rowStarts;
      return this.#uniteOrdered(scope, scratch, { ordered, ends, idsRead }, { ...options, borrow });
    });
  }

  #uniteRows(scope: CellScope, inputs: readonly Numbers[], options: UnionOptions): UnitedSets {
    const { wasm } = scope;
    return scope.briefly((scratch) => {
      const rows = countCells(this.#feeds.filter(({ ofRows }) => ofRows));
      const ordered = scratch.allocate(8 * this.#groups);
      wasm.emptyLists(this.#rowStarts, this.#groups, scratch.allocate(4 * rows), ordered);
      this.#feeds.forEach(({ cells, groups, count, ofRows }, input) => {
        if (ofRows)
          wasm.listIds(inputs[input].data.pointer, inputs[input].extra.pointer, cells, groups, count, ordered);
      });
      return this.#uniteOrdered(scope, scratch, { ordered, ends: 0, idsRead: rows }, { ...options, borrow: false });
    });
  }

  #uniteOrdered(
    work: CellScope,
    scratch: CellScope,
    { ordered, ends, idsRead }: { ordered: number; ends: number; idsRead: number },
    { universe, members, borrow = false }: UnionOptions,
  ): UnitedSets {
    const { wasm, kernel } = work;
    const groups = this.#groups;
    const chunks = chunksOf(universe);
    const limit = listLimit(universe);
    const flat = flatBitset(work, chunks);
    const entries = work.allocate(groups * 8);
    const wanted = typeof members === "number" ? members : scratch.allocate(groups);
    if (typeof members === "boolean") kernel.u8(wanted, groups).fill(Number(members));
    const copied = members === false || (borrow && this.largestGroup <= 1) ? 0 : idsRead;
    const largeSets = Math.min(groups, Math.floor(copied / limit));
    const lists = work.allocate(4 * (Math.min(copied, groups * limit) + Math.min(idsRead, limit)) + CHUNK_BYTES);
    const bitmaps = work.allocate(
      largeSets * (24 + 9 * chunks) + Math.min(2 * copied, largeSets * chunks * CHUNK_BYTES),
    );
    const cursors = scratch.put(Uint32Array.of(lists, bitmaps));
    wasm.uniteGroups(ordered, ends, groups, flat, chunks, limit, wanted, borrow, cursors, entries);

    const [listsEnd, bitmapsEnd] = kernel.u32(cursors, 2);
    wasm.resize(bitmaps, bitmapsEnd - bitmaps);
    wasm.resize(lists, listsEnd - lists);
    return { entries, lists, listedIds: (listsEnd - lists) / 4, bitmaps, bitmapBytes: bitmapsEnd - bitmaps, idsRead };
  }
}

/** Every group's set, with its members. */
export function uniteAll(
  scope: CellScope,
  inputs: readonly Numbers[],
  feeds: readonly Feed[],
  groups: number,
  universe: number,
): UnitedSets {
  return scope.briefly((scratch) =>
    new SetUnion(scratch, feeds, groups).unite(scope, inputs, { universe, members: true }),
  );
}

import type { CodedColumn } from "../../values/coded-column.ts";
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

function flatBitset({ kernel }: CellScope, chunks: number): number {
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

/** Unites sets by group, for any number of distinct columns of the same cells. */
export class SetUnion {
  /** The most cells that any group has. */
  readonly largestGroup: number;
  readonly #feeds: readonly Feed[];
  readonly #cells: number;
  readonly #groups: number;
  readonly #starts: number;

  constructor(work: CellScope, feeds: readonly Feed[], groups: number) {
    this.#feeds = feeds;
    this.#cells = feeds.reduce((sum, feed) => sum + feed.count, 0);
    this.#groups = groups;
    this.#starts = work.allocateZeroed(groups * 4);
    for (const feed of feeds) work.wasm.countGroups(feed.groups, feed.count, this.#starts);
    this.largestGroup = work.wasm.groupStarts(this.#starts, groups);
  }

  /** `inputs` are the addresses of each input's entries. */
  unite(work: CellScope, inputs: readonly number[], options: UnionOptions): UnitedSets {
    const { wasm, kernel } = work;
    return work.briefly((scratch) => {
      const ordered = scratch.allocate(8 * this.#cells);
      const ends = scratch.allocate(this.#groups * 4);
      kernel.bytes.copyWithin(ends, this.#starts, this.#starts + this.#groups * 4);
      let idsRead = 0;
      this.#feeds.forEach((feed, input) => {
        idsRead += wasm.orderEntries(inputs[input], feed.cells, feed.groups, feed.count, ends, ordered);
      });
      return this.#uniteOrdered(work, scratch, { ordered, ends, idsRead }, options);
    });
  }

  /** Makes the sets of raw rows, which have one id each or none. */
  uniteRows(work: CellScope, inputs: readonly CodedColumn<Uint32Array>[], universe: number): UnitedSets {
    const { wasm } = work;
    return work.briefly((scratch) => {
      const ordered = scratch.allocate(8 * this.#groups);
      wasm.emptyLists(this.#starts, this.#groups, scratch.allocate(4 * this.#cells), ordered);
      this.#feeds.forEach(({ groups, count }, input) => {
        const { codes, values } = inputs[input];
        scratch.briefly((own) =>
          wasm.listIds(own.put(codes), codes.BYTES_PER_ELEMENT, own.putTable(values), groups, count, ordered),
        );
      });
      return this.#uniteOrdered(work, scratch, { ordered, ends: 0, idsRead: this.#cells }, { universe, members: true });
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
    const chunks = Math.ceil(universe / CHUNK_IDS);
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

// Where united sets go: an entry for each group, and its members as a list or as Roaring bytes.
import type { CellScope } from "./cell-scope.ts";

const CHUNK_IDS = 65_536;
export const CHUNK_BYTES = 8192;
/** As in assembly/cube/union.ts. Past it, small groups are hashed, which allocates, and so takes one thread. */
const DENSE_CHUNKS = 2048;

/**
 * The largest set that is kept as a plain list, among ids below `universe`. Past it, scanning a flat bitset costs less
 * than visiting each id again, and Roaring is the smaller form. Stored segments depend on this rule.
 */
export function listLimit(universe: number): number {
  return Math.max(256, Math.floor(universe / 128));
}

export const chunksOf = (universe: number): number => Math.ceil(universe / CHUNK_IDS);

/** Each kernel's flat bitset. It is all zeros between calls, so it is kept, and only touched pages take memory. */
const flats = new WeakMap<CellScope["kernel"], { pointer: number; chunks: number }>();

/** Ask again after each pause, since another query may have replaced it by a larger one. */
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
  /** Whether no group has more than one cell. */
  areSingle?: boolean;
}

export class SetWriter {
  readonly chunks: number;
  readonly limit: number;
  /** How many threads have scratch after the lists. */
  readonly threads: number;
  readonly entries: number;
  /** The address of a byte for each group, set if its members are written. */
  readonly wanted: number;
  /** The address of the ends of the lists and of the bitmaps so far. */
  readonly cursors: number;
  readonly #scope: CellScope;
  readonly #lists: number;
  readonly #bitmaps: number;
  readonly #idsRead: number;

  /** The sets stay in `scope`. At most `copied` of the `idsRead` ids are written. */
  constructor(
    scope: CellScope,
    scratch: CellScope,
    groups: number,
    idsRead: number,
    copied: number,
    { universe, members }: UnionOptions,
  ) {
    const [chunks, limit] = [chunksOf(universe), listLimit(universe)];
    this.chunks = chunks;
    this.limit = limit;
    this.threads = chunks > DENSE_CHUNKS ? 1 : (scope.kernel.threads?.count ?? 1);
    this.#scope = scope;
    this.#idsRead = idsRead;
    this.entries = scope.allocate(groups * 8);
    this.wanted = typeof members === "number" ? members : scratch.allocate(groups);
    if (typeof members === "boolean") scope.kernel.u8(this.wanted, groups).fill(Number(members));
    const largeSets = Math.min(groups, Math.floor(copied / limit));
    const spare = (this.threads - 1) * (4 * limit + CHUNK_BYTES) + 4 * Math.min(idsRead, limit) + CHUNK_BYTES;
    this.#lists = scope.allocate(4 * Math.min(copied, groups * limit) + spare);
    this.#bitmaps = scope.allocate(
      largeSets * (24 + 9 * chunks) + Math.min(2 * copied, largeSets * chunks * CHUNK_BYTES),
    );
    this.cursors = scratch.put(Uint32Array.of(this.#lists, this.#bitmaps));
  }

  /** Gives back the room that was not used. */
  finish(): UnitedSets {
    const { wasm, kernel } = this.#scope;
    const [lists, bitmaps] = [this.#lists, this.#bitmaps];
    const [listsEnd, bitmapsEnd] = kernel.u32(this.cursors, 2);
    wasm.resize(bitmaps, bitmapsEnd - bitmaps);
    wasm.resize(lists, listsEnd - lists);
    const { entries } = this;
    return {
      entries,
      lists,
      listedIds: (listsEnd - lists) / 4,
      bitmaps,
      bitmapBytes: bitmapsEnd - bitmaps,
      idsRead: this.#idsRead,
    };
  }
}

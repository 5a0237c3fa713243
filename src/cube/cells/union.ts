import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope } from "./cell-scope.ts";
import type { Feed } from "./grouping.ts";
import { CHUNK_BYTES, chunksOf, flatBitset, SetWriter, type UnionOptions, type UnitedSets } from "./set-writer.ts";
import { atOnce, type Steps, withScratchScope } from "./steps.ts";

/** Rows set their ids straight in a bitset for each group, if those take no more than this for each row. */
const BITSET_BYTES_PER_ROW = 8;
/** The ids and entries that one call of the kernel unites, unless a single group has more. */
const STEP_WORK = 2 ** 21;

const countCells = (feeds: readonly Feed[]): number => feeds.reduce((sum, feed) => sum + feed.count, 0);

/** The sizes of groups, in some feeds together. */
function* countGroups(scope: CellScope, feeds: readonly Feed[], groups: number): Steps<number> {
  const sizes = scope.allocateZeroed(groups * 4);
  for (const feed of feeds) yield scope.wasm.countGroups(feed.groups, feed.count, sizes);
  return sizes;
}

/** Unites entries that are in the order of their groups. With no `ends`, each group is one list that may repeat ids. */
function* uniteOrdered(
  scope: CellScope,
  out: SetWriter,
  ordered: number,
  ends: number,
  groups: number,
  borrow: boolean,
): Steps<UnitedSets> {
  const { chunks, limit, wanted, cursors, entries } = out;
  for (let next = 0; next < groups; yield) {
    const flat = flatBitset(scope, chunks);
    next = scope.wasm.uniteGroups(
      ordered,
      ends,
      next,
      groups,
      STEP_WORK,
      flat,
      chunks,
      limit,
      wanted,
      borrow,
      cursors,
      entries,
    );
  }
  return out.finish();
}

/** Each input's `data` is its rows' ids, and its `extra` says which rows have one. */
function uniteRows(
  scope: CellScope,
  inputs: readonly Numbers[],
  feeds: readonly Feed[],
  groups: number,
  options: UnionOptions,
): Steps<UnitedSets> {
  const { wasm } = scope;
  const rows = countCells(feeds);
  const lanes = feeds.map(
    ({ cells, groups, count }, i) => [inputs[i].data.pointer, inputs[i].extra.pointer, cells, groups, count] as const,
  );
  return withScratchScope(scope, function* (scratch) {
    const out = new SetWriter(scope, scratch, groups, rows, options.members === false ? 0 : rows, options);
    const bitsetBytes = chunksOf(options.universe) * CHUNK_BYTES;
    if (groups * bitsetBytes <= BITSET_BYTES_PER_ROW * rows) {
      const [bitsets, sawNull] = [
        scratch.own(wasm.allocateFilled(groups * bitsetBytes)),
        scratch.allocateZeroed(groups),
      ];
      for (const lane of lanes) yield wasm.markRowIds(...lane, bitsets, bitsetBytes, sawNull);
      wasm.bitsetsToSets(bitsets, sawNull, groups, out.chunks, out.limit, out.wanted, out.cursors, out.entries);
      return out.finish();
    }
    const [starts, ordered] = [yield* countGroups(scratch, feeds, groups), scratch.allocate(8 * groups)];
    wasm.groupStarts(starts, groups);
    wasm.emptyLists(starts, groups, scratch.allocate(4 * rows), ordered);
    for (const lane of lanes) yield wasm.listIds(...lane, ordered);
    return yield* uniteOrdered(scope, out, ordered, 0, groups, false);
  });
}

/**
 * Unites sets by group, for any number of distinct columns of the same cells. Where some cells are rows and others are
 * not, each group's rows are united first, and then stand as one more cell.
 */
export class SetUnion {
  /** The most cells that any group has. It is `Infinity` if all cells are rows, which store no sizes. */
  largestGroup: number = Infinity;
  readonly #feeds: readonly Feed[];
  readonly #rowFeeds: Feed[];
  readonly #cellFeeds: Feed[];
  readonly #groups: number;
  /** Where each group starts among the cells. */
  #starts = 0;

  private constructor(feeds: readonly Feed[], groups: number) {
    this.#feeds = feeds;
    this.#rowFeeds = feeds.filter(({ ofRows }) => ofRows);
    this.#cellFeeds = feeds.filter(({ ofRows }) => !ofRows);
    this.#groups = groups;
  }

  static *of(scope: CellScope, feeds: readonly Feed[], groups: number): Steps<SetUnion> {
    const union = new SetUnion(feeds, groups);
    if (union.#rowFeeds.length > 0) {
      if (union.#cellFeeds.length === 0) return union;
      const listed = scope.allocate(groups * 4);
      const count = scope.wasm.listNonZero(yield* countGroups(scope, union.#rowFeeds, groups), groups, listed);
      union.#cellFeeds.push({ cells: listed, groups: listed, count });
    }
    union.#starts = yield* countGroups(scope, union.#cellFeeds, groups);
    union.largestGroup = scope.wasm.groupStarts(union.#starts, groups);
    return union;
  }

  /** Each input's `data` is its cells' entries or, for rows, their ids. */
  unite(scope: CellScope, inputs: readonly Numbers[], options: UnionOptions): Steps<UnitedSets> {
    const [rowFeeds, cellFeeds, groups, starts] = [this.#rowFeeds, this.#cellFeeds, this.#groups, this.#starts];
    const rowInputs = inputs.filter((_, input) => this.#feeds[input].ofRows);
    if (!starts) return uniteRows(scope, rowInputs, rowFeeds, groups, options);
    const entries = inputs.filter((_, input) => !this.#feeds[input].ofRows).map(({ data }) => data.pointer);
    const borrow = options.borrow === true && rowFeeds.length === 0;
    const copies = options.members !== false && !(borrow && this.largestGroup <= 1);
    return withScratchScope(scope, function* (scratch) {
      if (rowFeeds.length > 0) {
        entries.push((yield* uniteRows(scratch, rowInputs, rowFeeds, groups, { ...options, members: true })).entries);
      }
      const [ordered, ends] = [scratch.allocate(8 * countCells(cellFeeds)), scratch.allocate(groups * 4)];
      scope.kernel.bytes.copyWithin(ends, starts, starts + groups * 4);
      let idsRead = 0;
      for (const [input, feed] of cellFeeds.entries()) {
        idsRead += scope.wasm.orderEntries(entries[input], feed.cells, feed.groups, feed.count, ends, ordered);
        yield;
      }
      const out = new SetWriter(scope, scratch, groups, idsRead, copies ? idsRead : 0, options);
      return yield* uniteOrdered(scope, out, ordered, ends, groups, borrow);
    });
  }
}

/** Every group's set, with its members. */
export function uniteGroups(
  scope: CellScope,
  inputs: readonly Numbers[],
  feeds: readonly Feed[],
  groups: number,
  universe: number,
): UnitedSets {
  return scope.briefly((scratch) =>
    atOnce(atOnce(SetUnion.of(scratch, feeds, groups)).unite(scope, inputs, { universe, members: true })),
  );
}

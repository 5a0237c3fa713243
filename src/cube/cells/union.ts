import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope } from "./cell-scope.ts";
import { GroupOrder } from "./group-order.ts";
import type { Feed } from "./grouping.ts";
import { CHUNK_BYTES, chunksOf, SetWriter, type UnionOptions, type UnitedSets } from "./set-writer.ts";
import { atOnce, STEP_CELLS, type Steps, withScratchScope } from "./steps.ts";
import { type CellSlice, columnFrom, countCells, cutCells, listFrom } from "./tasks.ts";
import { uniteOrdered } from "./unite-ordered.ts";

/** Rows set their ids straight in a bitset for each group, if those take no more than this for each row. */
const BITSET_BYTES_PER_ROW = 8;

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
  const rowsOf = ({ input, first, count }: CellSlice) => {
    const [{ data, extra }, { cells, groups }] = [inputs[input], feeds[input]];
    const [ids, present] = [columnFrom(data, cells, first), columnFrom(extra, cells, first)];
    return [ids, present, listFrom(cells, first), groups + 4 * first, count] as const;
  };
  return withScratchScope(scope, function* (scratch) {
    const bitsetBytes = chunksOf(options.universe) * CHUNK_BYTES;
    if (groups * bitsetBytes <= BITSET_BYTES_PER_ROW * rows) {
      const out = new SetWriter(scope, scratch, groups, rows, options.members === false ? 0 : rows, options);
      const [bitsets, sawNull] = [
        scratch.own(wasm.allocateFilled(groups * bitsetBytes)),
        scratch.allocateZeroed(groups),
      ];
      for (const slice of cutCells(feeds, STEP_CELLS).flat())
        yield wasm.markRowIds(...rowsOf(slice), bitsets, bitsetBytes, sawNull);
      wasm.bitsetsToSets(bitsets, sawNull, groups, out.chunks, out.limit, out.wanted, out.cursors, out.entries);
      return out.finish();
    }
    const order = yield* GroupOrder.of(scratch, feeds, groups);
    const { lanes, sizes } = order;
    const [lists, entries, ends] = [8 * lanes, 8 * lanes, 4].map((width) => scratch.allocate(width * groups));
    wasm.groupStarts(sizes, groups, lanes);
    wasm.emptyLists(sizes, groups * lanes, scratch.allocate(4 * rows), lists);
    yield* order.visit((slice, lane) => ["listIds", ...rowsOf(slice), lists + 8 * groups * lane]);
    wasm.interleaveLanes(lists, groups, lanes, entries, ends);
    return yield* uniteOrdered(scope, scratch, { entries, ends, groups, ofRows: true }, options);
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
  /** Its sizes have become where each lane's cells of each group start. */
  #order: GroupOrder | undefined;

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
      const { sizes } = yield* GroupOrder.of(scope, union.#rowFeeds, groups, 1);
      union.#cellFeeds.push({ cells: listed, groups: listed, count: scope.wasm.listNonZero(sizes, groups, listed) });
    }
    union.#order = yield* GroupOrder.of(scope, union.#cellFeeds, groups);
    union.largestGroup = scope.wasm.groupStarts(union.#order.sizes, groups, union.#order.lanes);
    return union;
  }

  /** Each input's `data` is its cells' entries or, for rows, their ids. */
  unite(scope: CellScope, inputs: readonly Numbers[], options: UnionOptions): Steps<UnitedSets> {
    const [rowFeeds, cellFeeds, groups, order] = [this.#rowFeeds, this.#cellFeeds, this.#groups, this.#order];
    const rowInputs = inputs.filter((_, input) => this.#feeds[input].ofRows);
    if (!order) return uniteRows(scope, rowInputs, rowFeeds, groups, options);
    const columns = inputs.filter((_, input) => !this.#feeds[input].ofRows).map(({ data }) => data);
    const own = { ...options, borrow: options.borrow && rowFeeds.length === 0, areSingle: this.largestGroup <= 1 };
    return withScratchScope(scope, function* (scratch) {
      if (rowFeeds.length > 0) {
        const { entries } = yield* uniteRows(scratch, rowInputs, rowFeeds, groups, { ...options, members: true });
        columns.push({ pointer: entries, width: 8 });
      }
      const [entries, cursors] = [
        scratch.allocate(8 * countCells(cellFeeds)),
        scratch.allocate(4 * groups * order.lanes),
      ];
      scope.wasm.copyBytes(cursors, order.sizes, 4 * groups * order.lanes);
      yield* order.visit(({ input, first, count }, lane) => {
        const { cells, groups: numbers } = cellFeeds[input];
        const [column, list] = [columnFrom(columns[input], cells, first), listFrom(cells, first)];
        return ["orderEntries", column, list, numbers + 4 * first, count, cursors + 4 * groups * lane, entries];
      });
      const ends = cursors + 4 * groups * (order.lanes - 1);
      return yield* uniteOrdered(scope, scratch, { entries, ends, groups, ofRows: false }, own);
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

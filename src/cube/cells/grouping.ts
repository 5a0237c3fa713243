import type { CellScope, Packed } from "./cell-scope.ts";
import { STEP_CELLS, type Steps, withScratchScope } from "./steps.ts";
import { type CellCall, type CellSlice, columnFrom, countCells, cutCells, listFrom, runTasks } from "./tasks.ts";

/** Some cells of one input: the address of their numbers, or 0 for all cells in order. */
export interface CellList {
  cells: number;
  count: number;
}

/** Cells of one input, and the address of each one's group number. */
export interface Feed extends CellList {
  groups: number;
  /** Whether the cells are rows, which have an id or none where other cells have a set. */
  ofRows?: boolean;
}

/** How one input's listed cells get a key: the `i`th has `map[codes[cells[i]]]`. */
export interface KeyPart {
  codes: Packed;
  map: number;
  cells: number;
}

/** A column to group by: one part for each input, all of which give numbers below `radix`. */
export interface Key {
  radix: number;
  parts: KeyPart[];
}

/** Keys are numbered through a table while it has at most this many slots a cell, and by hashing past that. */
const DENSE_SLOTS_PER_CELL = 2;
const WIDE_KEY_SPAN = 2 ** 62;
/** So many cells' keys stay in the processor's cache while each column is mixed in. */
const PIECE_CELLS = 2 ** 14;

/** Numbers `count` keys of 64 bits as they first appear, and gives how many differ. `examples` gets the place of each. */
export function numberWideKeys(
  scope: CellScope,
  wide: number,
  count: number,
  numbers: number,
  examples: number,
): Steps<number> {
  return withScratchScope(scope, function* (scratch) {
    const bits = 33 - Math.clz32(count | 1);
    const table = scratch.own(scope.wasm.allocateFilled(4 * 2 ** bits));
    let groups = 0;
    for (let start = 0; start < count; start += STEP_CELLS) {
      yield;
      groups = scope.wasm.numberHashed(
        wide,
        start,
        Math.min(count, start + STEP_CELLS),
        table,
        bits,
        groups,
        numbers,
        examples,
      );
    }
    return groups;
  });
}

/** Numbers the combinations of keys among the cells of several inputs. A single key's groups come in its order. */
export class CellGrouping {
  count = 0;
  readonly feeds: Feed[];
  readonly #scope: CellScope;
  readonly #groups: number;
  /** For each group, the position of one of its cells among all the listed cells. */
  readonly #examples: number;
  #examplesByInput: { groups: number; count: number; first: number }[] | undefined;

  private constructor(scope: CellScope, inputs: readonly CellList[], total: number) {
    this.#scope = scope;
    this.#groups = scope.allocate(total * 4);
    this.#examples = scope.allocate(total * 4);
    let groups = this.#groups;
    this.feeds = inputs.map((input) => {
      const { count } = input;
      groups += count * 4;
      return { ...input, groups: groups - count * 4 };
    });
  }

  static *of(scope: CellScope, inputs: readonly CellList[], keys: readonly Key[]): Steps<CellGrouping> {
    const total = countCells(inputs);
    const grouping = new CellGrouping(scope, inputs, total);
    if (keys.length && total) {
      grouping.count = yield* withScratchScope(scope, (scratch) => grouping.#number(scratch, keys, total));
    } else {
      scope.wasm.clearBytes(grouping.#groups, total * 4);
      grouping.count = Math.sign(total);
    }
    scope.wasm.resize(grouping.#examples, grouping.count * 4);
    return grouping;
  }

  *#number(scratch: CellScope, keys: readonly Key[], total: number): Steps<number> {
    const { wasm } = scratch;
    const [all, examples] = [this.#groups, this.#examples];
    const denseSpan = Math.max(4096, DENSE_SLOTS_PER_CELL * total);
    let wide = 0;
    let isWide = false;
    let span = 1;
    const pieces = cutCells(this.feeds, PIECE_CELLS);
    const keysAt = ({ input, first }: CellSlice): number => this.feeds[input].groups + 4 * first;
    const wideAt = (slice: CellSlice): number => wide + 2 * (keysAt(slice) - all);
    // Passes wait here, so that each piece goes through them all at once.
    const passes: ((slice: CellSlice) => CellCall)[] = [(slice) => ["clearBytes", keysAt(slice), 4 * slice.count]];
    function runPasses(): Steps<unknown> {
      const due = passes.splice(0);
      const tasks = pieces.map((piece) => {
        const calls: CellCall[] = [];
        for (const slice of piece) for (const pass of due) calls.push(pass(slice));
        return { work: due.length * countCells(piece), calls };
      });
      return runTasks(scratch, tasks);
    }
    function* renumber(): Steps<number> {
      if (isWide) {
        yield* runPasses();
        return yield* numberWideKeys(scratch, wide, total, all, examples);
      }
      const table = scratch.own(wasm.allocateFilled(4 * span));
      passes.push((slice) => ["markKeys", all, (keysAt(slice) - all) / 4, slice.count, table]);
      yield* runPasses();
      const groups = wasm.rankKeys(table, span, examples);
      if (groups < span) passes.push((slice) => ["replaceKeys", keysAt(slice), slice.count, table]);
      return groups;
    }
    for (const { radix, parts } of keys) {
      if (span > 1 && span * radix > (isWide ? WIDE_KEY_SPAN : denseSpan)) {
        span = yield* renumber();
        isWide = false;
      }
      if (!isWide && span * radix > denseSpan) {
        wide ||= scratch.allocate(total * 8);
        passes.push((slice) => ["widenKeys", keysAt(slice), slice.count, wideAt(slice)]);
        isWide = true;
      }
      const [targetOf, keyWidth] = isWide ? [wideAt, 8] : [keysAt, 4];
      passes.push((slice) => {
        const [{ codes, map, cells }, { first, count }] = [parts[slice.input], slice];
        const [column, list] = [columnFrom(codes, cells, first), listFrom(cells, first)];
        return ["extendKeys", column, codes.width, map, list, count, radix, targetOf(slice), keyWidth];
      });
      span *= radix;
    }
    const groups = yield* renumber();
    if (passes.length > 0) yield* runPasses();
    return groups;
  }

  /** Each group's value of a key, or of any column that is the same throughout each group, 32 bits wide. */
  valuesOf({ parts }: Key, scope = this.#scope): Packed {
    const { wasm } = scope;
    this.#examplesByInput ??= this.#splitExamples();
    const pointer = scope.allocate(this.count * 4);
    this.#examplesByInput.forEach(({ groups, count, first }, input) => {
      const { codes, map, cells } = parts[input];
      wasm.copyKeys(codes.pointer, codes.width, map, cells, this.#examples, first, groups, count, pointer);
    });
    return { pointer, width: 4 };
  }

  #splitExamples(): { groups: number; count: number; first: number }[] {
    let groups = this.#scope.allocate(this.count * 4);
    return this.feeds.map((feed) => {
      const first = (feed.groups - this.#groups) / 4;
      const count = this.#scope.wasm.examplesWithin(this.#examples, this.count, first, feed.count, groups);
      groups += count * 4;
      return { groups: groups - count * 4, count, first };
    });
  }
}

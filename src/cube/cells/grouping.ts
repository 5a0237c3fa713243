import type { CellScope, Packed } from "./cell-scope.ts";
import { STEP_CELLS, type Steps, withScratchScope } from "./steps.ts";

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
    this.#groups = scope.own(scope.wasm.allocateFilled(total * 4));
    this.#examples = scope.allocate(total * 4);
    let groups = this.#groups;
    this.feeds = inputs.map((input) => {
      const { count } = input;
      groups += count * 4;
      return { ...input, groups: groups - count * 4 };
    });
  }

  static *of(scope: CellScope, inputs: readonly CellList[], keys: readonly Key[]): Steps<CellGrouping> {
    const total = inputs.reduce((sum, input) => sum + input.count, 0);
    const grouping = new CellGrouping(scope, inputs, total);
    grouping.count =
      keys.length && total
        ? yield* withScratchScope(scope, (scratch) => grouping.#number(scratch, keys, total))
        : Math.sign(total);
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
    function* renumber(): Steps<number> {
      return isWide
        ? yield* numberWideKeys(scratch, wide, total, all, examples)
        : wasm.numberDense(all, total, span, examples);
    }
    for (const { radix, parts } of keys) {
      if (span > 1 && span * radix > (isWide ? WIDE_KEY_SPAN : denseSpan)) {
        span = yield* renumber();
        isWide = false;
      }
      if (!isWide && span * radix > denseSpan) {
        wide ||= scratch.allocate(total * 8);
        yield wasm.widenKeys(all, total, wide);
        isWide = true;
      }
      for (const [input, { groups, count }] of this.feeds.entries()) {
        const { codes, map, cells } = parts[input];
        const target = isWide ? wide + (groups - all) * 2 : groups;
        yield wasm.extendKeys(codes.pointer, codes.width, map, cells, count, radix, target, isWide ? 8 : 4);
      }
      span *= radix;
    }
    return yield* renumber();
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

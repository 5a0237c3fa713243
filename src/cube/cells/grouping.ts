import type { CellScope, Packed } from "./cell-scope.ts";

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

/** Numbers the combinations of keys among the cells of several inputs. A single key's groups come in its order. */
export class CellGrouping {
  readonly count: number;
  readonly feeds: Feed[];
  readonly #work: CellScope;
  readonly #groups: number;
  /** For each group, the position of one of its cells among all the listed cells. */
  readonly #examples: number;
  #examplesByInput: { groups: number; count: number; first: number }[] | undefined;

  constructor(work: CellScope, inputs: readonly CellList[], keys: readonly Key[]) {
    const total = inputs.reduce((sum, input) => sum + input.count, 0);
    this.#work = work;
    this.#groups = work.own(work.wasm.allocateFilled(total * 4));
    this.#examples = work.allocate(total * 4);
    let groups = this.#groups;
    this.feeds = inputs.map((input) => {
      const { count } = input;
      groups += count * 4;
      return { ...input, groups: groups - count * 4 };
    });
    this.count =
      keys.length && total ? work.briefly((scratch) => this.#number(scratch, keys, total)) : Math.sign(total);
    work.wasm.resize(this.#examples, this.count * 4);
  }

  #number(scratch: CellScope, keys: readonly Key[], total: number): number {
    const { wasm } = scratch;
    const denseSpan = Math.max(4096, DENSE_SLOTS_PER_CELL * total);
    let wide = 0;
    let isWide = false;
    let span = 1;
    const renumber = (): number =>
      isWide
        ? wasm.numberHashed(wide, total, this.#groups, this.#examples)
        : wasm.numberDense(this.#groups, total, span, this.#examples);
    for (const { radix, parts } of keys) {
      if (span > 1 && span * radix > (isWide ? WIDE_KEY_SPAN : denseSpan)) {
        span = renumber();
        isWide = false;
      }
      if (!isWide && span * radix > denseSpan) {
        wide ||= scratch.allocate(total * 8);
        wasm.widenKeys(this.#groups, total, wide);
        isWide = true;
      }
      this.feeds.forEach(({ groups, count }, input) => {
        const { codes, map, cells } = parts[input];
        const target = isWide ? wide + (groups - this.#groups) * 2 : groups;
        wasm.extendKeys(codes.pointer, codes.width, map, cells, count, radix, target, isWide ? 8 : 4);
      });
      span *= radix;
    }
    return renumber();
  }

  /** Each group's value of a key, or of any column that is the same throughout each group, 32 bits wide. */
  valuesOf({ parts }: Key, work = this.#work): Packed {
    const { wasm } = work;
    this.#examplesByInput ??= this.#splitExamples();
    const pointer = work.allocate(this.count * 4);
    this.#examplesByInput.forEach(({ groups, count, first }, input) => {
      const { codes, map, cells } = parts[input];
      wasm.copyKeys(codes.pointer, codes.width, map, cells, this.#examples, first, groups, count, pointer);
    });
    return { pointer, width: 4 };
  }

  #splitExamples(): { groups: number; count: number; first: number }[] {
    let groups = this.#work.allocate(this.count * 4);
    return this.feeds.map((feed) => {
      const first = (feed.groups - this.#groups) / 4;
      const count = this.#work.wasm.examplesWithin(this.#examples, this.count, first, feed.count, groups);
      groups += count * 4;
      return { groups: groups - count * 4, count, first };
    });
  }
}

import type { Value } from "../../values/types.ts";
import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import { CellGrouping, type Feed, type KeyPart } from "../cells/grouping.ts";
import { narrowFeed, selectCells } from "../cells/selection.ts";
import type { Coding } from "./coding.ts";
import type { KeyRanges } from "./key-ranges.ts";
import type { CuboidRead } from "./read-plan.ts";

/** Applies filters and keys to the cuboids of one wave. Every list here has one item for each cuboid. */
export class WaveCells {
  readonly #work: CellScope;
  readonly #reads: readonly CuboidRead[];
  readonly #codes: readonly Packed[][];

  /** `codes` follows each read's `columns`. */
  constructor(work: CellScope, reads: readonly CuboidRead[], codes: readonly Packed[][]) {
    this.#work = work;
    this.#reads = reads;
    this.#codes = codes;
  }

  /** The cells that pass every filter, with no groups yet. */
  select(filters: readonly Coding[]): Feed[] {
    const ready = filters.filter((filter) => !filter.deferred);
    const selected = this.#reads.map(({ segment, cuboid, cells }, input) => {
      const tests = ready
        .map((filter) => filter.inSegment(segment))
        .filter(({ column }) => column !== undefined)
        .map(({ column, table }) => ({ codes: this.#codesOf(input, column), allowed: new Uint8Array(table) }));
      return { ...selectCells(this.#work, cells, tests), groups: 0, ofRows: !cuboid };
    });
    return this.narrow(
      this.#work,
      selected,
      filters.filter((filter) => filter.deferred),
    );
  }

  /** The feeds' cells that pass further filters. */
  narrow(work: CellScope, feeds: Feed[], filters: readonly Coding[]): Feed[] {
    return filters.reduce(
      (kept, filter) =>
        this.#apply(work, filter, kept).map(({ codes, table, cells }, input) =>
          narrowFeed(work, kept[input], { codes, allowed: new Uint8Array(table) }, cells),
        ),
      feeds,
    );
  }

  /** The feeds' cells whose keys lie in the ranges. */
  within(keys: readonly Coding[], ranges: KeyRanges, feeds: Feed[]): Feed[] {
    return ranges.reduce((kept, { start, end }, i) => {
      if (start === 0 && end === Infinity) return kept;
      return this.#apply(this.#work, keys[i], kept).map(({ codes, table, cells }, input) => {
        const allowed = Uint8Array.from(table, (place) => Number(place >= start && place < end));
        return narrowFeed(this.#work, kept[input], { codes, allowed }, cells);
      });
    }, feeds);
  }

  keyParts(key: Coding, feeds: Feed[]): KeyPart[] {
    return this.#apply(this.#work, key, feeds).map(({ codes, table, cells }) => ({
      codes,
      map: this.#work.put(table),
      cells,
    }));
  }

  #codesOf(input: number, column: string | undefined): Packed {
    return column === undefined ? ZEROS : this.#codes[input][this.#reads[input].columns.indexOf(column)];
  }

  /** An expression's result for the `i`th cell of each feed is `table[codes[cells[i]]]`. */
  #apply(work: CellScope, coding: Coding, feeds: Feed[]): { codes: Packed; table: Uint32Array; cells: number }[] {
    if (!coding.deferred) {
      return this.#reads.map(({ segment }, input) => {
        const { column, table } = coding.inSegment(segment);
        return { codes: this.#codesOf(input, column), table, cells: feeds[input].cells };
      });
    }
    const { expression, domains } = coding;
    const columns = domains.map(({ values, places }, i) => ({
      radix: values.length,
      parts: this.#reads.map(({ segment }, input) => ({
        codes: this.#codesOf(input, expression.columns[i]),
        map: work.put(places.get(segment.file) as Uint32Array),
        cells: feeds[input].cells,
      })),
    }));
    const combinations = new CellGrouping(work, feeds, columns);
    const inputs = columns.map((column, i) =>
      valuesAt(work, combinations.valuesOf(column), combinations.count, domains[i].values),
    );
    const table = coding.number(expression.evaluate(inputs, combinations.count));
    return combinations.feeds.map(({ groups }) => ({ codes: { pointer: groups, width: 4 }, table, cells: 0 }));
  }
}

/** The values that 32-bit places stand for. */
export function valuesAt(work: CellScope, places: Packed, count: number, values: readonly Value[]): Value[] {
  const view = work.kernel.u32(places.pointer, count);
  const found = new Array<Value>(count);
  for (let i = 0; i < count; i++) found[i] = values[view[i]];
  return found;
}

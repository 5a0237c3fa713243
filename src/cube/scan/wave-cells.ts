import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import { CellGrouping, type Feed, type KeyPart } from "../cells/grouping.ts";
import { type CodeTest, narrowFeed, selectEach } from "../cells/selection.ts";
import type { Steps } from "../cells/steps.ts";
import type { Coding } from "./coding.ts";
import type { KeyRanges } from "./key-ranges.ts";
import type { CuboidRead } from "./waves.ts";

/** Applies filters and keys to the cuboids of one wave. Every list here has one item for each cuboid. */
export class WaveCells {
  readonly #scope: CellScope;
  readonly #reads: readonly CuboidRead[];
  readonly #codes: readonly Packed[][];

  /** `codes` follows each read's `columns`. */
  constructor(scope: CellScope, reads: readonly CuboidRead[], codes: readonly Packed[][]) {
    this.#scope = scope;
    this.#reads = reads;
    this.#codes = codes;
  }

  /** The cells that pass every filter, with no groups yet. */
  *select(filters: readonly Coding[]): Steps<Feed[]> {
    const ready = filters.filter((filter) => !filter.deferred);
    const inputs = this.#reads.map(({ segment, cells }, input) => {
      const tests: CodeTest[] = [];
      for (const filter of ready) {
        const { column, table } = filter.inSegment(segment);
        if (column !== undefined) tests.push({ codes: this.#codesOf(input, column), allowed: new Uint8Array(table) });
      }
      return { count: cells, tests };
    });
    const selected = (yield* selectEach(this.#scope, inputs)).map(
      ({ cells, count }, input): Feed => ({ cells, count, groups: 0, ofRows: !this.#reads[input].cuboid }),
    );
    return yield* this.narrow(
      selected,
      filters.filter((filter) => filter.deferred),
    );
  }

  *#keep(feeds: Feed[], coding: Coding, allowedOf: (table: Uint32Array) => Uint8Array): Steps<Feed[]> {
    const kept: Feed[] = [];
    for (const [input, { codes, table, cells }] of (yield* this.#apply(coding, feeds)).entries()) {
      kept.push(narrowFeed(this.#scope, feeds[input], { codes, allowed: allowedOf(table) }, cells));
      yield;
    }
    return kept;
  }

  /** The feeds' cells that pass further filters. */
  *narrow(feeds: Feed[], filters: readonly Coding[]): Steps<Feed[]> {
    let kept = feeds;
    for (const filter of filters) kept = yield* this.#keep(kept, filter, (table) => new Uint8Array(table));
    return kept;
  }

  /** The feeds' cells whose keys lie in the ranges. */
  *within(keys: readonly Coding[], ranges: KeyRanges, feeds: Feed[]): Steps<Feed[]> {
    let kept = feeds;
    for (const [i, { start, end }] of ranges.entries()) {
      if (start === 0 && end === Infinity) continue;
      kept = yield* this.#keep(
        kept,
        keys[i],
        (table) => new Uint8Array(table.map((place) => Number(place >= start && place < end))),
      );
    }
    return kept;
  }

  *keyParts(key: Coding, feeds: Feed[]): Steps<KeyPart[]> {
    return (yield* this.#apply(key, feeds)).map(({ codes, table, cells }) => ({
      codes,
      map: this.#scope.put(table),
      cells,
    }));
  }

  #codesOf(input: number, column: string | undefined): Packed {
    return column === undefined ? ZEROS : this.#codes[input][this.#reads[input].columns.indexOf(column)];
  }

  /** An expression's result for the `i`th cell of each feed is `table[codes[cells[i]]]`. */
  *#apply(coding: Coding, feeds: Feed[]): Steps<{ codes: Packed; table: Uint32Array; cells: number }[]> {
    const scope = this.#scope;
    if (!coding.deferred) {
      return this.#reads.map(({ segment }, input) => {
        const { column, table } = coding.inSegment(segment);
        return { codes: this.#codesOf(input, column), table, cells: feeds[input].cells };
      });
    }
    const columns = coding.deferred.map(({ book, places }, i) => ({
      radix: book.size + 1,
      parts: this.#reads.map(({ segment }, input) => ({
        codes: this.#codesOf(input, coding.columns[i]),
        map: scope.put(places.get(segment.file) as Uint32Array),
        cells: feeds[input].cells,
      })),
    }));
    const combinations = yield* CellGrouping.of(scope, feeds, columns);
    const codes = columns.map((column) =>
      scope.kernel.u32(combinations.valuesOf(column).pointer, combinations.count).slice(),
    );
    const table = yield* coding.numberCombinations(codes, combinations.count);
    return combinations.feeds.map(({ groups }) => ({ codes: { pointer: groups, width: 4 }, table, cells: 0 }));
  }
}

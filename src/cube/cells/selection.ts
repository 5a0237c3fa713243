import type { CellScope, Packed } from "./cell-scope.ts";
import type { CellList, Feed } from "./grouping.ts";

/** A test of one column: a byte for each code, 1 where cells pass. */
export interface CodeTest {
  codes: Packed;
  allowed: Uint8Array;
}

/** The cells, out of `count`, that pass every test. */
export function selectCells(scope: CellScope, count: number, tests: readonly CodeTest[]): CellList {
  if (tests.length === 0) return { cells: 0, count };
  const { wasm } = scope;
  const words = Math.ceil(count / 64);
  const cells = scope.allocate(count * 4);
  const kept = scope.briefly((scratch) => {
    const keep = scratch.allocate(words * 8);
    wasm.keepAll(keep, count);
    // Byte columns are tested 16 cells at a time; wider ones then visit only the cells that are left.
    for (const { codes, allowed } of tests.toSorted((a, b) => a.codes.width - b.codes.width)) {
      wasm.filterCodes(codes.pointer, codes.width, count, scratch.put(allowed), allowed.length, keep);
    }
    return wasm.listBits(keep, words, cells);
  });
  wasm.resize(cells, kept * 4);
  return { cells, count: kept };
}

/** The cells of a feed for which `allowed[codes[codeCells[i]]]` is set. A feed with no groups stays so. */
export function narrowFeed(scope: CellScope, feed: Feed, { codes, allowed }: CodeTest, codeCells: number): Feed {
  const table = scope.put(allowed);
  let count = 0;
  const [cells, groups = 0] = (feed.groups ? [feed.cells, feed.groups] : [feed.cells]).map((list) => {
    const out = scope.allocate(feed.count * 4);
    count = scope.wasm.filterList(list, feed.count, codes.pointer, codes.width, codeCells, table, out);
    return out;
  });
  return { ...feed, cells, groups, count };
}

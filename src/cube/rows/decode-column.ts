// Decodes a whole column of a row table into the cube's kernel, where each row can stand as a cell of its own.
import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import type { RowValues } from "../aggregates/kinds.ts";
import type { CellScope, Packed } from "../cells/cell-scope.ts";
import { type PageIndex, type RowSegment, rowsInPage } from "../segment/pages.ts";
import { decodeCodes, decodeNumbers } from "./decode-page.ts";

/** The pages of one column, as they are stored. */
export interface ColumnPages {
  segment: RowSegment;
  index: PageIndex;
  place: number;
  pages: Uint8Array[];
}

export async function readPages(
  store: Store,
  segment: RowSegment,
  index: PageIndex,
  place: number,
): Promise<ColumnPages> {
  return { segment, index, place, pages: await readBlocks(store, segment.file, index.blocks(place)) };
}

/** Goes through the pages in order, as a decoder may write a little past a page's end. */
function forEachPage(
  scope: CellScope,
  { segment, pages }: ColumnPages,
  decode: (decoder: CellScope, page: number, first: number, rows: number) => void,
): void {
  for (let page = 0; page < pages.length; page++) {
    scope.briefly((scratch) => decode(scratch, page, page * segment.rowTable.pageRows, rowsInPage(segment, page)));
  }
}

/** A column's codes, at `width` bytes each. */
export function decodeCodeColumn(scope: CellScope, column: ColumnPages, width: number): Packed {
  const pointer = scope.allocate(column.segment.rows * width);
  forEachPage(scope, column, (decoder, page, first, rows) => {
    const codes = width === 4 ? pointer + 4 * first : decoder.allocate(4 * rows);
    decodeCodes(decoder, column.pages[page], rows, codes);
    if (width < 4) scope.wasm.narrowValues(codes, 4, rows, pointer + first * width, width);
  });
  return { pointer, width };
}

/** A column's numbers, cut down to `width` bytes each. */
export function decodeNumberColumn(scope: CellScope, column: ColumnPages, width: number): RowValues {
  const { segment, index, place, pages } = column;
  const values = { pointer: scope.allocate(segment.rows * width), width };
  const present = scope.ones(segment.rows);
  forEachPage(scope, column, (decoder, page, first, rows) => {
    const [numbers, marks] = [decoder.allocate(8 * rows), index.entry(place, page).nulls && decoder.allocate(rows)];
    decodeNumbers(decoder, pages[page], rows, marks, numbers);
    scope.wasm.narrowValues(numbers, 8, rows, values.pointer + first * width, width);
    if (marks) scope.kernel.bytes.copyWithin(present.pointer + first, marks, marks + rows);
  });
  return { values, present };
}

/** The fewest bytes that hold each of a column's numbers. */
export function numberWidthOf({ segment, index, place }: ColumnPages): number {
  if (segment.rowTable.columns[place].type?.kind === "double") return 8;
  let width = 1;
  for (let page = 0; page < index.pages; page++) {
    const { least, greatest } = index.entry(place, page);
    while (BigInt.asIntN(8 * width, least) !== least || BigInt.asIntN(8 * width, greatest) !== greatest) width++;
  }
  return width;
}

/** A column's 32-bit ids. */
export function decodeIdColumn(scope: CellScope, column: ColumnPages): RowValues {
  const { rows, rowTable } = column.segment;
  if (rowTable.columns[column.place].encoding === "wideIds") return decodeNumberColumn(scope, column, 4);
  const values = decodeCodeColumn(scope, column, 4);
  const present = { pointer: scope.allocate(rows), width: 1 };
  scope.wasm.codesToIds(values.pointer, rows, present.pointer);
  return { values, present };
}

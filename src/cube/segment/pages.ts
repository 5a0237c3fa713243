// A row table's columns are cut into pages of equally many rows. docs/format/segment.md has the byte tables.
import { type BlockRef, readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import type { RowColumn, Segment, StoredRowTable } from "./segment.ts";

/** What the index says of one column's page. */
export interface PageEntry {
  block: BlockRef;
  /** How many of its rows are NULL, for a page of numbers. */
  nulls: number;
  /** Of its codes, NULL's included, or of its numbers that are not NULL. For doubles they mean nothing. */
  least: bigint;
  greatest: bigint;
}

const ENTRY_BYTES = 32;
/** Blocks start at multiples of this. */
const OFFSET_UNIT = 8;

/** A segment that has a row table. */
export type RowSegment = Segment & {
  rowTable: StoredRowTable;
  /** Set if it stands for only some of the file's pages: the first of them, and how many the file has. */
  part?: { first: number; of: number };
};

export const hasRows = (segment: Segment): segment is RowSegment => segment.rowTable !== undefined;

export const countPages = ({ rows, rowTable }: RowSegment): number => Math.ceil(rows / rowTable.pageRows);

export const rowsInPage = ({ rows, rowTable: { pageRows } }: RowSegment, page: number): number =>
  Math.min(pageRows, rows - page * pageRows);

/** Some consecutive pages of a segment, whose columns can be read as those of a smaller one. */
export function slicePages(segment: RowSegment, start: number, end: number): RowSegment {
  const { rows, rowTable } = segment;
  const part = { first: start, of: countPages(segment) };
  return { ...segment, rows: Math.min(rows, end * rowTable.pageRows) - start * rowTable.pageRows, part };
}

/** Whether the rows have a column, in any form. */
export const holdsColumn = ({ rowTable, dimensions }: RowSegment, name: string): boolean =>
  [...rowTable.columns, ...dimensions].some((column) => column.name === name);

/** A column's place in the row table, in the first of the encodings that it has, or -1. */
export function findRowColumn({ rowTable }: RowSegment, name: string, ...encodings: RowColumn["encoding"][]): number {
  const places = encodings.map((wanted) =>
    rowTable.columns.findIndex((column) => column.name === name && column.encoding === wanted),
  );
  return places.find((place) => place >= 0) ?? -1;
}

/** `entries` go column by column. */
export function encodePageIndex(entries: readonly PageEntry[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(entries.length * ENTRY_BYTES));
  entries.forEach(({ block: [offset, length, checksum], nulls, least, greatest }, i) => {
    const at = i * ENTRY_BYTES;
    for (const [field, value] of [offset / OFFSET_UNIT, length, checksum, nulls].entries()) {
      view.setUint32(at + 4 * field, value, true);
    }
    view.setBigInt64(at + 16, least, true);
    view.setBigInt64(at + 24, greatest, true);
  });
  return new Uint8Array(view.buffer);
}

/** Where each page of a row table lies, and the bounds of its values. */
export class PageIndex {
  readonly pages: number;
  readonly #view: DataView;
  readonly #part: NonNullable<RowSegment["part"]>;

  private constructor(bytes: Uint8Array, segment: RowSegment) {
    this.pages = countPages(segment);
    this.#part = segment.part ?? { first: 0, of: this.pages };
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  static async read(store: Store, segment: RowSegment): Promise<PageIndex> {
    const [bytes] = await readBlocks(store, segment.file, [segment.rowTable.index]);
    return new PageIndex(bytes, segment);
  }

  entry(column: number, page: number): PageEntry {
    const view = this.#view;
    const at = (column * this.#part.of + this.#part.first + page) * ENTRY_BYTES;
    return {
      block: [view.getUint32(at, true) * OFFSET_UNIT, view.getUint32(at + 4, true), view.getUint32(at + 8, true)],
      nulls: view.getUint32(at + 12, true),
      least: view.getBigInt64(at + 16, true),
      greatest: view.getBigInt64(at + 24, true),
    };
  }

  /** The blocks of some consecutive pages of a column, which lie together in the file. */
  blocks(column: number, start = 0, end = this.pages): BlockRef[] {
    return Array.from({ length: end - start }, (_, i) => this.entry(column, start + i).block);
  }
}

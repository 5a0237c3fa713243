// Writes a row table, column by column, so that one request can read any run of a column's pages.
import { taskCopy } from "../../kernel/arena.ts";
import type { BlockWriter } from "../../store/blocks.ts";
import type { ColumnType } from "../../values/types.ts";
import type { RowValues } from "../aggregates/kinds.ts";
import type { CellScope, Packed } from "../cells/cell-scope.ts";
import { encodePageIndex, type PageEntry } from "../segment/pages.ts";
import type { RowColumn, StoredRowTable } from "../segment/segment.ts";
import { presenceBytes } from "./decode-page.ts";
import { encodeTextPage } from "./text-page.ts";

/** A page is one batch of a scan. */
const MOST_PAGE_ROWS = 16_384;
/** Wide text makes pages shorter, so that a scan holds little of it at once. */
const PAGE_TEXT_BYTES = 2 * 2 ** 20;
/** With this universe, the code of the largest id would not fit 32 bits. */
const FULL_UNIVERSE = 2 ** 32;

/** A column of text in kernel memory: each row's 32-bit code, and the address of each value and of the last one's end. */
export interface TextRows {
  codes: number;
  starts: number;
  values: number;
}

export class RowTableWriter {
  /** The length of the values in all pages of text. */
  textBytes = 0;
  readonly #scope: CellScope;
  readonly #file: BlockWriter;
  readonly #rows: number;
  readonly #pageRows: number;
  readonly #firstByte: number;
  readonly #columns: RowColumn[] = [];
  readonly #entries: PageEntry[] = [];
  /** Room for one page: its values, its bytes, and its least and greatest value. */
  readonly #values: number;
  readonly #out: number;
  readonly #bounds: number;

  /** `textBytes` is the mean length of the values of the widest column of text. */
  constructor(scope: CellScope, file: BlockWriter, rows: number, textBytes: number) {
    this.#scope = scope;
    this.#file = file;
    this.#rows = rows;
    this.#pageRows = Math.min(MOST_PAGE_ROWS, Math.ceil(PAGE_TEXT_BYTES / textBytes));
    this.#firstByte = file.byteLength;
    this.#values = scope.allocate(16 * MOST_PAGE_ROWS);
    this.#out = scope.allocate(9 * MOST_PAGE_ROWS);
    this.#bounds = scope.allocate(16);
  }

  /** `encode` gives the bytes of the page of some rows, and leaves its bounds. */
  #addColumn(column: RowColumn, encode: (first: number, count: number) => { bytes: Uint8Array; nulls?: number }): void {
    this.#columns.push(column);
    for (let first = 0; first < this.#rows; first += this.#pageRows) {
      const { bytes, nulls = 0 } = encode(first, Math.min(this.#pageRows, this.#rows - first));
      const [least, greatest] = this.#scope.kernel.i64(this.#bounds, 2);
      this.#entries.push({ block: this.#file.add(bytes), nulls, least, greatest });
    }
  }

  /** A view of the encoded stream. */
  #encodeCodes(codes: number, count: number): Uint8Array {
    const { wasm, kernel } = this.#scope;
    const end = wasm.encodeStream(codes, count, this.#out) >>> 0;
    wasm.streamBounds(this.#bounds);
    return kernel.u8(this.#out, end - this.#out);
  }

  addCodes(name: string, { pointer, width }: Packed): void {
    this.#addColumn({ name, encoding: "codes" }, (first, count) => {
      this.#scope.wasm.widenCodes(pointer + first * width, width, count, this.#values);
      return { bytes: taskCopy(this.#encodeCodes(this.#values, count)) };
    });
  }

  addIds(name: string, { values, present }: RowValues, universe: number): void {
    const { wasm } = this.#scope;
    if (universe < FULL_UNIVERSE) {
      this.#addColumn({ name, encoding: "ids" }, (first, count) => {
        wasm.idsToCodes(values.pointer + 4 * first, present.pointer + first, count, this.#values);
        return { bytes: taskCopy(this.#encodeCodes(this.#values, count)) };
      });
      return;
    }
    this.#scope.briefly((scratch) => {
      const wide = { pointer: scratch.allocate(8 * this.#rows), width: 8 };
      wasm.widenKeys(values.pointer, this.#rows, wide.pointer);
      this.#addNumberPages({ name, encoding: "wideIds" }, { values: wide, present });
    });
  }

  addNumbers(name: string, type: ColumnType, numbers: RowValues): void {
    this.#addNumberPages({ name, encoding: "numbers", type }, numbers);
  }

  #addNumberPages(column: RowColumn, { values, present }: RowValues): void {
    const { wasm, kernel } = this.#scope;
    const doubles = column.type?.kind === "double";
    const out = this.#out;
    this.#addColumn(column, (first, count) => {
      const [numbers, marks] = [values.pointer + 8 * first, present.pointer + first];
      const nulls = count - wasm.presenceToBits(marks, count, out);
      const start = out + (nulls ? presenceBytes(count) : 0);
      const end = wasm.encodeNumberPage(numbers, marks, count, doubles, this.#values, this.#bounds, start) >>> 0;
      return { bytes: taskCopy(kernel.u8(out, end - out)), nulls };
    });
  }

  /** It overwrites the codes. */
  addText(name: string, type: ColumnType, { codes, starts, values }: TextRows): void {
    this.#scope.briefly((scope) => {
      const { wasm } = scope;
      const numbers = scope.allocateZeroed(4 * (values + 1));
      const [used, offsets] = [this.#values, this.#values + 4 * MOST_PAGE_ROWS];
      this.#addColumn(
        { name, encoding: "text", type: type.kind === "text" ? { kind: "text" } : type },
        (first, count) =>
          scope.briefly((scratch) => {
            const own = codes + 4 * first;
            const found = wasm.renumberPage(own, count, numbers, used);
            const length = wasm.measureText(starts, used, found, offsets) >>> 0;
            this.textBytes += length;
            const text = scratch.allocate(length);
            wasm.copyText(starts, used, found, text);
            const page = { codes: own, rows: count, text, offsets, count: found, length };
            return { bytes: encodeTextPage(scratch, page, (final) => this.#encodeCodes(final, count)) };
          }),
      );
    });
  }

  /** Adds the index, and gives the table's part of the directory. */
  finish(): StoredRowTable {
    const index = this.#file.add(encodePageIndex(this.#entries));
    return { columns: this.#columns, pageRows: this.#pageRows, index, bytes: this.#file.byteLength - this.#firstByte };
  }
}

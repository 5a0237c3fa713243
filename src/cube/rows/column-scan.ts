// Gives one column of a segment's rows as vectors, a page at a time.

import { scaleOf } from "../../values/decimal.ts";
import type { ColumnType } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { valuesOf, vectorOf } from "../../vector/convert.ts";
import { flatten, type RowList } from "../../vector/gather.ts";
import { type CodedVector, constantVector, flatKindOf, type Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";
import { universeOf } from "../segment/columns.ts";
import { retype } from "../segment/dimensions.ts";
import { type PageEntry, rowsInPage } from "../segment/pages.ts";
import type { RowColumn } from "../segment/segment.ts";
import { presenceBytes } from "./decode-page.ts";
import { BOOK_COPIES, type DimensionBook, PAGES_PER_READ, type SegmentPages } from "./segment-pages.ts";
import { TextPage } from "./text-page.ts";

const INTEGER: ColumnType = { kind: "integer" };

function numbersOf(
  page: Uint8Array,
  all: number,
  hasNull: boolean,
  type: ColumnType,
  arena: Arena,
  list?: RowList,
): Vector {
  const { exports } = arena;
  const length = list?.length ?? all;
  const [bits, data, scratch] = [arena.put(page), arena.allocate(8 * length), arena.allocate(8 * length + 128)];
  const [numbers, nulls] = hasNull ? [bits + presenceBytes(all), arena.allocate(length)] : [bits, 0];
  if (list) {
    exports.decodeNumbersAt(numbers, all, list.rows, length, scratch, data);
    if (nulls) exports.nullsAt(bits, list.rows, length, nulls);
  } else {
    exports.decodeNumberPage(numbers, 0, all, scratch, data);
    if (nulls) exports.bitsToPresence(bits, all, nulls);
    if (nulls) exports.presenceToNulls(nulls, all);
  }
  if (type.kind === "boolean") exports.integersToFlags(data, length, data);
  return { kind: flatKindOf(type) ?? "int64", type, length, data, nulls };
}

export class ColumnScan {
  readonly column: RowColumn;
  readonly dimension: DimensionBook | undefined;
  /** Whether the stored numbers are those of the column's present type. */
  readonly isCurrent: boolean;
  readonly #pages: SegmentPages;
  readonly #place: number;
  readonly #type: ColumnType;
  #loaded = { first: 0, pages: [] as Uint8Array[] };
  #text: { page: number; stored: TextPage } | undefined;

  constructor(pages: SegmentPages, place: number, type: ColumnType, dimension?: DimensionBook) {
    this.column = pages.segment.rowTable.columns[place];
    this.dimension = dimension;
    this.#pages = pages;
    this.#place = place;
    this.#type = type;
    const stored = this.column.type;
    this.isCurrent = !stored || (stored.kind === type.kind && scaleOf(stored) === scaleOf(type));
  }

  entry(page: number): PageEntry {
    return this.#pages.index.entry(this.#place, page);
  }

  has(page: number): boolean {
    return this.#loaded.pages[page - this.#loaded.first] !== undefined;
  }

  /** Must have resolved before `decode` is asked for the page. */
  async load(page: number): Promise<void> {
    const first = page - (page % PAGES_PER_READ);
    this.#loaded = { first, pages: await this.#pages.read(this.#place, first) };
  }

  /** A page as it is stored, or only some listed rows of it. A dimension's codes may be its host's. */
  decode(page: number, arena: Arena, list?: RowList): Vector {
    const bytes = this.#loaded.pages[page - this.#loaded.first];
    const { segment } = this.#pages;
    const { name, encoding, type = INTEGER } = this.column;
    const all = rowsInPage(segment, page);
    const { length } = list ?? { length: all };
    if (encoding === "numbers" || encoding === "wideIds") {
      const { nulls } = this.entry(page);
      return nulls === all ? constantVector(null, type, length) : numbersOf(bytes, all, nulls > 0, type, arena, list);
    }
    const data = this.codes(page, arena, list);
    if (encoding === "ids") return { kind: "id", type, length, data, bound: universeOf(segment, name) };
    const coded = { kind: "coded", type: isWide(type) ? type : this.#type, length, data } as const;
    return this.dimension
      ? { ...coded, book: this.dimension.book }
      : this.#textOf(page, coded, list !== undefined, arena);
  }

  /** The address of the codes of a page that is not of numbers, or of its listed rows. */
  codes(page: number, arena: Arena, list?: RowList): number {
    const all = rowsInPage(this.#pages.segment, page);
    const stream = arena.put(this.text(page)?.codes ?? this.#loaded.pages[page - this.#loaded.first]);
    const codes = arena.allocate(4 * (list?.length ?? all));
    if (list) arena.exports.decodeStreamAt(stream, all, list.rows, list.length, codes);
    else arena.exports.decodeStream(stream, all, codes);
    return codes;
  }

  /** Absent if the column is not stored as text. */
  text(page: number): TextPage | undefined {
    if (this.column.encoding !== "text") return undefined;
    if (this.#text?.page !== page)
      this.#text = { page, stored: new TextPage(this.#loaded.pages[page - this.#loaded.first]) };
    return this.#text.stored;
  }

  #textOf(page: number, coded: Omit<CodedVector, "book">, isFew: boolean, arena: Arena): Vector {
    const stored = this.text(page) as TextPage;
    const known = this.#pages.textBook(this.#place, page);
    if (!known && isFew && stored.isSorted) {
      const codes = arena.kernel.u32(coded.data, coded.length);
      const ids = codes.filter((code) => code !== 0).map((code) => code - 1);
      for (let row = 0, next = 0; row < codes.length; row++) if (codes[row] !== 0) codes[row] = ++next;
      return flatten({ ...coded, book: new CodeBook(coded.type, stored.valuesAt(ids)) }, arena);
    }
    const book = known ?? new CodeBook(coded.type, stored.values());
    // Codes save no work where values hardly repeat, and a book that stays private never makes strings.
    const repeats = 2 * book.size < rowsInPage(this.#pages.segment, page);
    if (!known) this.#pages.keepTextBook(this.#place, page, book, repeats ? BOOK_COPIES : 1);
    return repeats ? { ...coded, book } : flatten({ ...coded, book }, arena);
  }

  /** Some of the rows that `decode` gave, as the column is today. */
  finish(vector: Vector, arena: Arena): Vector {
    const type = this.#type;
    const ofHost = this.dimension?.ofHost;
    if (ofHost && vector.kind === "coded") {
      const data = arena.allocate(4 * vector.length);
      arena.exports.gatherValues(arena.put(ofHost), 4, vector.data, vector.length, data);
      return { ...vector, data };
    }
    if (this.column.encoding !== "numbers" && !isWide(this.column.type ?? INTEGER)) return vector;
    if (this.isCurrent || vector.kind === "constant") return { ...vector, type };
    return vectorOf(retype(valuesOf(vector, arena), vector.type as ColumnType, type), type, arena);
  }
}

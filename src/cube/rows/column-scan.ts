// Gives one column of some rows as vectors, a page at a time.

import { scaleOf } from "../../values/decimal.ts";
import type { ColumnType } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { valuesOf, vectorOf } from "../../vector/convert.ts";
import { flatten, type RowList } from "../../vector/gather.ts";
import { type CodedVector, constantVector, flatKindOf, type Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";
import { retype } from "../segment/dimensions.ts";
import type { RowColumn } from "../segment/segment.ts";
import type { CacheQuota } from "./cache-quota.ts";
import { presenceBytes } from "./decode-page.ts";
import type { DimensionBook, PagedColumn, PageRun, PageSummary } from "./paged-rows.ts";
import { BOOK_COPIES } from "./segment-pages.ts";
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
    if (nulls) exports.invertFlags(nulls, all);
  }
  if (type.kind === "boolean") exports.integersToFlags(data, length, data);
  return { kind: flatKindOf(type) ?? "int64", type, length, data, nulls };
}

export class ColumnScan {
  readonly column: RowColumn;
  readonly dimension: DimensionBook | undefined;
  /** Whether the stored numbers are those of the column's present type. */
  readonly isCurrent: boolean;
  readonly summaries: PageSummary[];
  readonly #paged: PagedColumn;
  readonly #type: ColumnType;
  readonly #quota: CacheQuota;
  #loaded: PageRun = { first: 0, pages: [] };
  #text: { page: number; stored: TextPage } | undefined;

  constructor(paged: PagedColumn, type: ColumnType, quota: CacheQuota) {
    this.#quota = quota;
    this.column = paged.stored;
    this.dimension = paged.dimension;
    this.summaries = paged.summaries;
    this.#paged = paged;
    this.#type = type;
    const stored = this.column.type;
    this.isCurrent = !stored || (stored.kind === type.kind && scaleOf(stored) === scaleOf(type));
  }

  /** Readies a page for `decode`. It gives a promise only if the page must be read first. */
  load(page: number): Promise<void> | undefined {
    if (this.#bytes(page) !== undefined) return undefined;
    const take = (run: PageRun): undefined => {
      this.#loaded = run;
    };
    const run = this.#paged.read(page, this.#quota);
    return run instanceof Promise ? run.then(take) : take(run);
  }

  #bytes(page: number): Uint8Array {
    return this.#loaded.pages[page - this.#loaded.first];
  }

  /** The one value of a page of times that its summary gives away, as it does for most pages of days. */
  steadyValue(page: number, length: number): Vector | undefined {
    const { least, greatest } = this.summaries[page];
    const { kind } = this.#type;
    if (least !== greatest || (kind !== "date" && kind !== "timestamp") || !this.dimension || this.dimension.ofHost)
      return undefined;
    return constantVector(this.dimension.book.values[Number(least) - 1] ?? null, this.#type, length);
  }

  /** A page as it is stored, or only some listed rows of it. A dimension's codes may be its host's. */
  decode(page: number, arena: Arena, list?: RowList): Vector {
    const { encoding, type = INTEGER } = this.column;
    const { rows: all, nulls } = this.summaries[page];
    const length = list?.length ?? all;
    if (encoding === "numbers" || encoding === "wideIds") {
      if (nulls === all) return constantVector(null, type, length);
      return numbersOf(this.#bytes(page), all, nulls > 0, type, arena, list);
    }
    const data = this.codes(page, arena, list);
    if (encoding === "ids") return { kind: "id", type, length, data, bound: this.#paged.universe };
    const coded = { kind: "coded", type: isWide(type) ? type : this.#type, length, data } as const;
    return this.dimension
      ? { ...coded, book: this.dimension.book }
      : this.#textOf(page, coded, list !== undefined, arena);
  }

  /** The address of the codes of a page that is not of numbers, or of its listed rows. */
  codes(page: number, arena: Arena, list?: RowList): number {
    const all = this.summaries[page].rows;
    const stream = arena.put(this.text(page)?.codes ?? this.#bytes(page));
    const codes = arena.allocate(4 * (list?.length ?? all));
    if (list) arena.exports.decodeStreamAt(stream, all, list.rows, list.length, codes);
    else arena.exports.decodeStream(stream, all, codes);
    return codes;
  }

  /** Absent if the column is not stored as text. */
  text(page: number): TextPage | undefined {
    if (this.column.encoding !== "text") return undefined;
    if (this.#text?.page !== page) this.#text = { page, stored: new TextPage(this.#bytes(page)) };
    return this.#text.stored;
  }

  #textOf(page: number, coded: Omit<CodedVector, "book">, isFew: boolean, arena: Arena): Vector {
    const stored = this.text(page) as TextPage;
    const known = this.#paged.books?.get(page);
    if (!known && isFew && stored.isSorted) {
      const codes = arena.kernel.u32(coded.data, coded.length);
      const ids = codes.filter((code) => code !== 0).map((code) => code - 1);
      for (let row = 0, next = 0; row < codes.length; row++) if (codes[row] !== 0) codes[row] = ++next;
      return flatten({ ...coded, book: new CodeBook(coded.type, stored.valuesAt(ids)) }, arena);
    }
    const book = known ?? new CodeBook(coded.type, stored.values());
    // Codes save no work where values hardly repeat, and a book that stays private never makes strings.
    const repeats = 2 * book.size < this.summaries[page].rows;
    const bytes = (repeats ? BOOK_COPIES : 1) * (stored.length + 4 * stored.count);
    if (this.#quota.take(bytes) && !known) this.#paged.books?.keep(page, book, bytes);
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

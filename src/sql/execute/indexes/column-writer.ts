// Encodes one column of an index, in the pages that segments use.
import { presenceBytes } from "../../../cube/rows/decode-page.ts";
import type { ColumnForm, PagedColumn, PageSummary } from "../../../cube/rows/paged-rows.ts";
import type { RowColumn } from "../../../cube/segment/segment.ts";
import { pack } from "../../../values/packed.ts";
import type { ColumnType } from "../../../values/types.ts";
import { BookMerger } from "../../../vector/book-merger.ts";
import { boxedBytes } from "../../../vector/boxed-bytes.ts";
import { CodeBook } from "../../../vector/code-book.ts";
import { flatten } from "../../../vector/gather.ts";
import { type FlatVector, type IdVector, LONG_BATCH_VALUE_BYTES, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { asWords } from "../keys/comparable.ts";

/** The headers and padding of a page's blocks take less than a byte for each row, and this much more. */
const PAGE_SLACK = 256;

export class IndexColumnWriter {
  bytes = 0;
  readonly #name: string;
  readonly #type: ColumnType;
  readonly #encoding: RowColumn["encoding"];
  readonly #merger: BookMerger;
  readonly #summaries: PageSummary[] = [];
  readonly #pages: Uint8Array[] = [];
  #universe = 0;

  constructor(name: string, form: ColumnForm, type: ColumnType, arena: Arena) {
    this.#name = name;
    this.#type = type;
    this.#encoding = form !== "values" ? form : type.kind === "text" ? "codes" : "numbers";
    this.#merger = new BookMerger(type, arena);
  }

  get hasLongText(): boolean {
    const encoder = new TextEncoder();
    return this.#merger.book.values.some(
      (value) => typeof value === "string" && encoder.encode(value).length > LONG_BATCH_VALUE_BYTES,
    );
  }

  /** A scan's vector in the kind that `addPage` takes, if an index can hold it. Codes travel as ids. */
  prepare(vector: Vector, scratch: Arena): IdVector | FlatVector | undefined {
    const { type, length } = vector;
    if (this.#encoding === "ids") return vector.kind === "id" ? vector : undefined;
    if (this.#encoding === "numbers") {
      const flat = flatten(vector, scratch);
      return flat.kind === "boxed" ? undefined : flat.kind === "boolean" ? asWords(flat, scratch) : flat;
    }
    let data = vector.kind === "coded" ? this.#merger.recode(vector, scratch) : undefined;
    if (vector.kind === "constant") {
      data = scratch.allocate(4 * length);
      scratch.exports.fillSequence(this.#merger.codeOf(vector.value), 0, length, data);
    }
    return data === undefined ? undefined : { kind: "id", type, length, data, bound: 0 };
  }

  addPage(vector: IdVector | FlatVector, scratch: Arena): void {
    const { exports, kernel } = scratch;
    const { data, length: rows } = vector;
    const [out, bounds] = [scratch.allocate(9 * rows + PAGE_SLACK), scratch.allocate(16)];
    let [end, nulls] = [0, 0];
    if (vector.kind === "id") {
      this.#universe = Math.max(this.#universe, vector.bound);
      end = exports.encodeStream(data, rows, out);
      exports.streamBounds(bounds);
    } else {
      const present = scratch.allocateZeroed(rows);
      if (vector.nulls) kernel.bytes.copyWithin(present, vector.nulls, vector.nulls + rows);
      exports.invertFlags(present, rows);
      nulls = rows - exports.presenceToBits(present, rows, out);
      const [room, start] = [scratch.allocate(16 * rows), out + (nulls ? presenceBytes(rows) : 0)];
      end = exports.encodeNumberPage(data, present, rows, vector.kind === "double", room, bounds, start);
    }
    const [least, greatest] = kernel.i64(bounds, 2);
    this.#summaries.push({ rows, nulls, least, greatest });
    this.#pages.push(kernel.bytes.slice(out, end >>> 0));
    this.bytes += (end >>> 0) - out + PAGE_SLACK;
  }

  finish(): PagedColumn {
    const [name, encoding, { values }] = [this.#name, this.#encoding, this.#merger.book];
    const run = { first: 0, pages: this.#pages };
    this.bytes += boxedBytes(values);
    return {
      stored: { name, encoding, type: encoding === "numbers" ? this.#type : undefined },
      universe: this.#universe,
      dimension: encoding === "codes" ? { book: new CodeBook(this.#type, pack(values, this.#type)) } : undefined,
      summaries: this.#summaries,
      read: () => run,
    };
  }
}

// Reads a segment's rows back into the form in which a build hands them over, so that they can be cubed again.
import { cubeModule } from "../../kernel/generated/cube.ts";
import { concatColumns } from "../../kernel/utf8-column.ts";
import type { Store } from "../../store/store.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import type { ColumnType } from "../../values/types.ts";
import type { RowValues } from "../aggregates/kinds.ts";
import { CellScope, widthFor } from "../cells/cell-scope.ts";
import { gatherElements } from "../columns/loops.ts";
import { concatCodes, widenColumn } from "../columns/table.ts";
import { type CubeSchema, detailNames, dimensionNames, summedMeasures, typeOf } from "../model/schema.ts";
import { dimensionOf, readDimension, storedName } from "../segment/dimensions.ts";
import { findRowColumn, PageIndex, type RowSegment, rowsInPage } from "../segment/pages.ts";
import type { RowColumn, RowPiece, SegmentDimension } from "../segment/segment.ts";
import { type ColumnPages, decodeCodeColumn, decodeIdColumn, decodeNumberColumn, readPages } from "./decode-column.ts";
import { decodeCodes } from "./decode-page.ts";
import { TextPage } from "./text-page.ts";

const inKernel = <Result>(task: (scope: CellScope) => Result): Result => new CellScope(cubeModule.recent).briefly(task);

function ownCodes(scope: CellScope, { present }: RowValues, rows: number): Uint32Array {
  const codes = scope.allocate(4 * rows);
  scope.wasm.numberPresent(present.pointer, rows, codes);
  return scope.kernel.u32(codes, rows).slice();
}

function textOf({ segment, pages }: ColumnPages): CodedColumn {
  const parts = pages.map((bytes, page) =>
    inKernel((scope) => {
      const [text, rows] = [new TextPage(bytes), rowsInPage(segment, page)];
      const out = scope.allocate(4 * rows);
      decodeCodes(scope, text.codes, rows, out);
      return { codes: scope.kernel.u32(out, rows).slice(), values: text.values() };
    }),
  );
  return { codes: concatCodes(parts), values: concatColumns(parts.map(({ values }) => values)) };
}

function numbersOf(column: ColumnPages, type: ColumnType): CodedColumn {
  const { rows } = column.segment;
  return inKernel((scope) => {
    const numbers = decodeNumberColumn(scope, column, 8);
    const codes = ownCodes(scope, numbers, rows);
    return {
      codes,
      values: scope.kernel[type.kind === "double" ? "f64" : "i64"](numbers.values.pointer, rows).slice(),
    };
  });
}

/** Reads single columns of a segment's rows, in the types that a schema gives them. */
export class RowColumnReader {
  readonly #store: Store;
  readonly #schema: CubeSchema;
  readonly #segment: RowSegment;
  #index: Promise<PageIndex> | undefined;

  constructor(store: Store, schema: CubeSchema, segment: RowSegment) {
    this.#store = store;
    this.#schema = schema;
    this.#segment = segment;
  }

  async #pages(place: number): Promise<ColumnPages> {
    this.#index ??= PageIndex.read(this.#store, this.#segment);
    return readPages(this.#store, this.#segment, await this.#index, place);
  }

  /** A dimension or derived column. The time column comes as the start of its grain. */
  async dimension(name: string): Promise<CodedColumn> {
    const segment = this.#segment;
    const stored = dimensionOf(segment, storedName(segment, name)) as SegmentDimension;
    const { values, ofHost } = await readDimension(this.#store, segment, name, typeOf(this.#schema, name));
    const pages = await this.#pages(findRowColumn(segment, stored.name, "codes"));
    const codes = inKernel((scope) => {
      const [view, width] = widthFor(stored.values) <= 1 ? (["u8", 1] as const) : (["u32", 4] as const);
      return scope.kernel[view](decodeCodeColumn(scope, pages, width).pointer, segment.rows).slice();
    });
    return { codes: ofHost ? gatherElements(ofHost, codes) : codes, values };
  }

  async ids(name: string): Promise<CodedColumn<Uint32Array>> {
    const pages = await this.#pages(findRowColumn(this.#segment, name, "ids", "wideIds"));
    return inKernel((scope) => {
      const [ids, { rows }] = [decodeIdColumn(scope, pages), this.#segment];
      return { codes: ownCodes(scope, ids, rows), values: scope.kernel.u32(ids.values.pointer, rows).slice() };
    });
  }

  /** The same with each id listed once, in ascending order. */
  async differentIds(name: string): Promise<CodedColumn<Uint32Array>> {
    const pages = await this.#pages(findRowColumn(this.#segment, name, "ids", "wideIds"));
    return inKernel((scope) => {
      const [{ values, present }, { rows }] = [decodeIdColumn(scope, pages), this.#segment];
      const different = scope.allocate(4 * rows);
      const count = scope.wasm.rankIds(values.pointer, present.pointer, rows, different);
      return {
        codes: scope.kernel.u32(values.pointer, rows).slice(),
        values: scope.kernel.u32(different, count).slice(),
      };
    });
  }

  /** The exact values of any column but one that is held only as ids. */
  async values(name: string): Promise<CodedColumn> {
    const place = findRowColumn(this.#segment, name, "numbers", "text");
    if (place < 0) return this.dimension(name);
    const { encoding, type } = this.#segment.rowTable.columns[place] as Required<RowColumn>;
    const pages = await this.#pages(place);
    const stored = encoding === "text" ? textOf(pages) : numbersOf(pages, type);
    return widenColumn(name, { ...stored, type }, typeOf(this.#schema, name));
  }
}

/** All the rows of a segment, with the columns of `schema`. The segment must hold them all. */
export async function readPiece(store: Store, schema: CubeSchema, segment: RowSegment): Promise<RowPiece> {
  const reader = new RowColumnReader(store, schema, segment);
  const readAll = async <Read>(names: string[], read: (name: string) => Promise<Read>): Promise<Map<string, Read>> =>
    new Map(await Promise.all(names.map(async (name) => [name, await read(name)] as const)));
  const [dimensions, ids, measures, details] = await Promise.all([
    readAll(dimensionNames(schema), (name) => reader.dimension(name)),
    readAll(
      schema.distinct.map(({ column }) => column),
      (name) => reader.ids(name),
    ),
    readAll(summedMeasures(schema), (name) => reader.values(name)),
    readAll(detailNames(schema), (name) => reader.values(name)),
  ]);
  return { rows: segment.rows, dimensions, ids, measures: measures as RowPiece["measures"], details };
}

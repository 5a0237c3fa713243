// The rows of a stored segment on their way into a new one. Pages are decoded straight into the kernel that makes it.
import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { sameType } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import type { RowValues } from "../aggregates/kinds.ts";
import { type CellScope, type Packed, widthFor } from "../cells/cell-scope.ts";
import { type CubeSchema, detailNames, dimensionNames, summedMeasures, typeOf } from "../model/schema.ts";
import { type ColumnPages, decodeCodeColumn, decodeIdColumn, decodeNumberColumn } from "../rows/decode-column.ts";
import { decodeCodes } from "../rows/decode-page.ts";
import { RowColumnReader } from "../rows/read-piece.ts";
import { TextPage } from "../rows/text-page.ts";
import { type DimensionValues, dimensionOf, readDimension, storedName } from "../segment/dimensions.ts";
import { findRowColumn, PageIndex, type RowSegment, rowsInPage } from "../segment/pages.ts";
import type { RowPiece, SegmentDimension } from "../segment/segment.ts";
import { keptRows, type SegmentEdit } from "./edit.ts";
import { type FixedRole, PieceInput, type RowInput, type TextPart } from "./row-input.ts";

const isStoredAs = (stored: ColumnType | undefined, type: ColumnType): boolean =>
  stored?.kind === "text"
    ? type.kind === "text"
    : !!stored && sameType(stored, type) && isWide(stored) === isWide(type);

const placeOf = (segment: RowSegment, role: FixedRole | "dimensions", name: string): number =>
  role === "dimensions"
    ? findRowColumn(segment, storedName(segment, name), "codes")
    : role === "ids"
      ? findRowColumn(segment, name, "ids", "wideIds")
      : findRowColumn(segment, name, "numbers", "text");

export class SegmentInput implements RowInput {
  readonly rows: number;
  kept: Uint32Array | undefined;
  readonly #segment: RowSegment;
  readonly #pages = new Map<number, ColumnPages>();
  readonly #dimensions = new Map<string, DimensionValues>();
  /** The columns whose values change, as their type has widened or their ids get new numbers. */
  readonly #changed: RowPiece;

  private constructor(segment: RowSegment) {
    this.#segment = segment;
    this.rows = segment.rows;
    this.#changed = { rows: this.rows, dimensions: new Map(), ids: new Map(), measures: new Map(), details: new Map() };
  }

  /** Reads the columns of `schema`, all of which the segment must hold. */
  static async read(store: Store, schema: CubeSchema, segment: RowSegment, edit: SegmentEdit): Promise<SegmentInput> {
    const input = new SegmentInput(segment);
    const reader = new RowColumnReader(store, schema, segment);
    const places = new Set([
      ...dimensionNames(schema).map((name) => placeOf(segment, "dimensions", name)),
      ...schema.distinct.map(({ column }) => placeOf(segment, "ids", column)),
    ]);
    for (const [role, names] of [
      ["measures", summedMeasures(schema)],
      ["details", detailNames(schema)],
    ] as const) {
      for (const name of names) {
        const place = placeOf(segment, role, name);
        if (isStoredAs(segment.rowTable.columns[place]?.type, typeOf(schema, name))) places.add(place);
        else input.#changed[role].set(name, (await reader.values(name)) as never);
      }
    }
    const readValues = async (name: string) =>
      input.#dimensions.set(name, await readDimension(store, segment, name, typeOf(schema, name)));
    await Promise.all([input.#readPages(store, [...places]), ...dimensionNames(schema).map(readValues)]);

    input.kept = await keptRows(schema, input, reader, edit);
    for (const { column } of schema.distinct) {
      const renumber = edit.renumberIds?.get(column);
      if (!renumber) continue;
      const { codes, values } = await reader.differentIds(column);
      input.#changed.ids.set(column, { codes, values: renumber(values) });
    }
    return input;
  }

  async #readPages(store: Store, places: number[]): Promise<void> {
    const segment = this.#segment;
    const index = await PageIndex.read(store, segment);
    const refs = places.flatMap((place) => index.blocks(place));
    const blocks = await readBlocks(store, segment.file, refs);
    for (const [i, place] of places.entries()) {
      this.#pages.set(place, { segment, index, place, pages: blocks.slice(i * index.pages, (i + 1) * index.pages) });
    }
  }

  #pagesOf(role: FixedRole | "dimensions", name: string): ColumnPages {
    return this.#pages.get(placeOf(this.#segment, role, name)) as ColumnPages;
  }

  dimension(scope: CellScope, name: string): DimensionValues & { codes: Packed } {
    const { values } = dimensionOf(this.#segment, storedName(this.#segment, name)) as SegmentDimension;
    const codes = decodeCodeColumn(scope, this.#pagesOf("dimensions", name), Math.max(1, widthFor(values)));
    return { ...(this.#dimensions.get(name) as DimensionValues), codes };
  }

  write(scope: CellScope, role: FixedRole, name: string, target: RowValues): void {
    if (this.#changed[role].has(name)) {
      new PieceInput(this.#changed).write(scope, role, name, target);
      return;
    }
    const pages = this.#pagesOf(role, name);
    const { values, present } = role === "ids" ? decodeIdColumn(scope, pages) : decodeNumberColumn(scope, pages, 8);
    scope.wasm.copyBytes(target.values.pointer, values.pointer, this.rows * values.width);
    scope.wasm.copyBytes(target.present.pointer, present.pointer, this.rows);
  }

  text(name: string): TextPart[] {
    if (this.#changed.details.has(name)) return new PieceInput(this.#changed).text(name);
    return this.#pagesOf("details", name).pages.map((bytes, place) => {
      const [page, rows] = [new TextPage(bytes), rowsInPage(this.#segment, place)];
      const write: TextPart["write"] = (scope, codes, offsets, text) => {
        decodeCodes(scope, page.codes, rows, codes);
        page.decode(scope, offsets, text);
      };
      return { rows, values: page.count, bytes: page.length, write };
    });
  }
}

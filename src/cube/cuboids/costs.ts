// What a cuboid of a known size takes to store and to query.
import { toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { columnLength } from "../../kernel/utf8-column.ts";
import { widthFor } from "../cells/cell-scope.ts";
import { listLimit } from "../cells/set-writer.ts";
import { type CubeSchema, summedMeasures } from "../model/schema.ts";
import { idWidth } from "../segment/columns.ts";
import { PACKED_CELLS } from "../segment/packed-numbers.ts";
import type { RowPiece } from "../segment/segment.ts";
import type { Cuboid } from "./lattice.ts";

/** A cuboid's cells, and for each distinct column its sets' sizes added up. */
export interface CuboidSize {
  cells: number;
  ids: number[];
}

/** What decides the widths of a segment's columns. */
export interface RowShape {
  rows: number;
  /** How many values each dimension has. */
  values: number[];
  /** Each measure's largest magnitude. Doubles count as the largest there is. */
  magnitudes: number[];
}

/** Nanoseconds of a roll-up, as measured: selecting and grouping a cell costs as much as uniting a dozen ids. */
const CELL_TIME = 10;
/** The same for a row that stands as a cell, with its id. */
export const ROW_TIME = 8;
const ID_TIME = 0.8;
const BITSET_BYTE_TIME = 0.06;
/** How many times the mean cell's rows the fullest cell is taken to have. */
const SKEW = 20;
/** What bit-packing leaves of a column of cells, most of which are far from the fullest. */
const PACKED_SHARE = 0.45;
const DOUBLE_MAGNITUDE = 2 ** 62;

function magnitudeOf(values: BigInt64Array | Float64Array): number {
  if (values instanceof Float64Array) return DOUBLE_MAGNITUDE;
  // A width changes only every 256-fold, so a thousand values tell it.
  const step = Math.ceil(values.length / 1000);
  let largest = 0;
  for (let i = 0; i < values.length; i += step) largest = Math.max(largest, Math.abs(Number(values[i])));
  return largest;
}

export function shapeOf(schema: CubeSchema, pieces: readonly RowPiece[]): RowShape {
  const largest = (measure: (piece: RowPiece) => number): number => Math.max(0, ...pieces.map(measure));
  return {
    rows: pieces.reduce((sum, { rows }) => sum + rows, 0),
    values: schema.dimensions.map((name) =>
      largest(({ dimensions }) => columnLength(toKeyBytes(dimensions.get(name)?.values ?? new Float64Array()))),
    ),
    magnitudes: summedMeasures(schema).map((name) =>
      largest(({ measures }) => magnitudeOf(measures.get(name)?.values ?? new BigInt64Array())),
    ),
  };
}

const signedWidth = (magnitude: number): number =>
  magnitude ? Math.min(8, Math.ceil((Math.log2(magnitude + 1) + 1) / 8)) : 0;

const fullestCell = (cells: number, { rows }: RowShape): number =>
  Math.min(rows, (rows / cells) ** 2, (SKEW * rows) / cells);

/** What a cuboid takes without its sets. */
export function cellBytes(cuboid: Cuboid, { cells }: CuboidSize, shape: RowShape): number {
  if (cells === 0) return 0;
  const fullest = fullestCell(cells, shape);
  let bytes = signedWidth(fullest);
  for (const place of cuboid) bytes += widthFor(shape.values[place]);
  for (const magnitude of shape.magnitudes) {
    const carry = magnitude === DOUBLE_MAGNITUDE ? 8 : 0;
    bytes += signedWidth(fullest) + signedWidth(magnitude * Math.sqrt(fullest)) + carry + 2 * signedWidth(magnitude);
  }
  return cells * bytes * (cells > PACKED_CELLS ? PACKED_SHARE : 1);
}

/** What the sets of the distinct column at a place take. `universe` is the size of its dictionary. */
export function setBytes({ cells, ids }: CuboidSize, place: number, shape: RowShape, universe: number): number {
  if (cells === 0) return 0;
  const count = ids[place];
  // Most ids are in cells well above the mean size.
  const width = (2 * count) / cells > listLimit(universe) ? 2 : idWidth(universe);
  const sizes = cells * signedWidth((2 * fullestCell(cells, shape) * count) / shape.rows);
  return sizes + Math.min(count * width, (cells * universe) / 8);
}

/** The time to roll the whole cuboid up, for a count of that one of some distinct columns which has the most ids. */
export function queryTime({ cells, ids }: CuboidSize, places: number[], universes: number[]): number {
  const unions = places.map((i) => Math.min(ids[i] * ID_TIME, (cells * universes[i] * BITSET_BYTE_TIME) / 8));
  return cells * CELL_TIME + Math.max(0, ...unions);
}

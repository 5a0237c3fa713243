import type { BlockRef } from "../../store/blocks.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import type { ColumnType } from "../../values/types.ts";

/** Days since 1970, both ends included. */
export type DayRange = [first: number, last: number];

/** Rows that are ready to be cubed: typed as the schema says, with times cut to their grain and ids looked up. */
export interface RowPiece {
  rows: number;
  /** Dimensions and derived columns. */
  dimensions: Map<string, CodedColumn>;
  ids: Map<string, CodedColumn<Uint32Array>>;
  measures: Map<string, CodedColumn<BigInt64Array | Float64Array>>;
  /** The columns of `detailNames`, among which the time column is exact. */
  details: Map<string, CodedColumn>;
}

export interface SegmentDimension {
  name: string;
  type: ColumnType;
  /** How many values it has here, NULL aside. */
  values: number;
  /** Absent for a time column of day grain, whose values are the segment's days. */
  dictionary?: BlockRef;
  /** For a derived column that is stored only through its host: its code for each of the host's codes. */
  host?: { name: string; codes: BlockRef };
}

/** A cuboid to build. */
export interface CuboidChoice {
  dimensions: string[];
  /** The distinct columns whose sets it holds. All of them by default. */
  distinct?: string[];
}

export interface StoredCuboid {
  dimensions: string[];
  cells: number;
  /** For each distinct column, the sizes of the cells' sets added up; 0 if it does not hold them. */
  ids: number[];
  /** Set if its columns of integers are bit-packed. */
  packed?: true;
  bytes: number;
  blocks: Record<string, BlockRef>;
}

/** One column of a row table. A column of several roles is there once for each. */
export interface RowColumn {
  name: string;
  /** `codes` are a dimension's. `wideIds` are ids kept as numbers, since the largest has no 32-bit code. */
  encoding: "codes" | "ids" | "wideIds" | "numbers" | "text";
  /** Of numbers and text. */
  type?: ColumnType;
}

export interface StoredRowTable {
  columns: RowColumn[];
  /** The rows in each page but the last. */
  pageRows: number;
  index: BlockRef;
  bytes: number;
}

/** An immutable file of rows and cuboids over some days, as the manifest lists it. Segments may share days. */
export interface SegmentEntry {
  file: string;
  bytes: number;
  rows: number;
  /** The days that have rows, ascending. Empty when the cube has no time column. */
  days: DayRange[];
  /** Whether some rows have a NULL time. */
  undated: boolean;
  /** Marks the segments of one load, in a cube with a local column and no time column. */
  load?: string;
  /** What the texts of its dimensions and details come to once they are read, if that is much for its rows. */
  textBytes?: number;
  /** Read it with `layoutOf`. Absent in format 1. */
  layout?: number;
  /** The block that holds the directory. Absent in format 1, whose entries hold it themselves. */
  footer?: BlockRef;
}

/** What a segment's file holds, and where. */
export interface SegmentDirectory {
  dimensions: SegmentDimension[];
  /** `universe` is one more than the largest id. */
  distinct: { name: string; universe: number }[];
  measures: { name: string; type: ColumnType }[];
  /** With no row table, the base cuboid is there and comes first. */
  cuboids: StoredCuboid[];
  rowTable?: StoredRowTable;
}

/** A segment that has been opened, or has just been written. */
export interface Segment extends SegmentEntry, SegmentDirectory {}

import type { Store } from "../../store/store.ts";
import { type CubeSchema, detailNames, dimensionNames } from "../model/schema.ts";
import type { CuboidChoice, RowPiece, Segment, SegmentEntry } from "../segment/segment.ts";
import { assembleSegment } from "./assemble.ts";
import { PieceInput, type RowInput } from "./row-input.ts";
import { OrderedRows } from "./row-source.ts";

/** Keeps every address of a segment's making well inside one WASM memory. */
const MOST_BYTES = 3 * 2 ** 30;
/** Text is there in the pieces, in the kernel, in the file, and for a dimension once more while it is sorted. */
const TEXT_COPIES = 4;

/**
 * How many rows a segment can have, if making it may take `memoryBytes` and no two rows share a cell. `textBytes` is what
 * the different texts of dimensions and details come to for each row.
 */
export function segmentCapacity(schema: CubeSchema, memoryBytes: number, textBytes = 0): number {
  const { distinct, measures } = schema;
  const columnBytes =
    4 * dimensionNames(schema).length + 10 * distinct.length + 16 * (measures.length + detailNames(schema).length);
  return Math.max(1, Math.floor(Math.min(memoryBytes, MOST_BYTES) / (48 + columnBytes + TEXT_COPIES * textBytes)));
}

/** How many rows a merge of some of a cube's segments can take. */
export function mergeCapacity(schema: CubeSchema, segments: readonly SegmentEntry[], memoryBytes: number): number {
  const total = (key: "rows" | "textBytes"): number => segments.reduce((sum, segment) => sum + (segment[key] ?? 0), 0);
  return segmentCapacity(schema, memoryBytes, total("textBytes") / (total("rows") || 1));
}

/** Stores rows as a segment: a row table or, for a cube without rows, the base cuboid; and the given cuboids. */
export function writeRows(
  store: Store,
  schema: CubeSchema,
  inputs: RowInput[],
  cuboids: CuboidChoice[],
): Promise<Segment> {
  // The inputs can be freed before the file is saved.
  return assembleSegment(store, schema, cuboids, (scope) => new OrderedRows(scope, schema, inputs.splice(0)));
}

/** The same for all the rows of pieces. It empties `pieces`. */
export function writeSegment(
  store: Store,
  schema: CubeSchema,
  pieces: RowPiece[],
  cuboids: CuboidChoice[],
): Promise<Segment> {
  const inputs = pieces.splice(0).map((piece) => new PieceInput(piece));
  return writeRows(store, schema, inputs, cuboids);
}

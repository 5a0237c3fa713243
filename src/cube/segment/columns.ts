// The stored form of a cuboid's columns, in both directions. docs/format/segment.md has the byte tables.

import { TriecubeError } from "../../errors.ts";
import { taskCopy } from "../../kernel/arena.ts";
import { scaleOf } from "../../values/decimal.ts";
import type { ColumnType } from "../../values/types.ts";
import { NUMBER_AGGREGATES, type NumberField, type Numbers } from "../aggregates/kinds.ts";
import { type CellScope, type Packed, sequence, widthFor, ZEROS } from "../cells/cell-scope.ts";
import { listLimit, type UnitedSets } from "../cells/set-writer.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { decodeColumn, encodeColumn } from "./packed-numbers.ts";
import type { Segment, StoredCuboid } from "./segment.ts";

/** A distinct column's sets, or their sizes alone. */
export type SetField = { kind: "sets" | "sizes"; column: string };
export type CuboidField = NumberField | SetField | { kind: "codes"; column: string };

type SegmentColumns = Pick<Segment, "dimensions" | "distinct" | "measures">;

const placeOf = (columns: { name: string }[], name: string): number => columns.findIndex((c) => c.name === name);

/** The names of the blocks that hold a field: its data, then its `extra` or its members. */
export function blockNames(segment: SegmentColumns, field: CuboidField): string[] {
  switch (field.kind) {
    case "codes":
      return [`d${placeOf(segment.dimensions, field.column)}`];
    case "sizes":
    case "sets": {
      const place = placeOf(segment.distinct, field.column);
      return field.kind === "sets" ? [`sizes${place}`, `ids${place}`] : [`sizes${place}`];
    }
    default:
      return NUMBER_AGGREGATES[field.kind].blocks(field.kind === "rows" ? 0 : placeOf(segment.measures, field.column));
  }
}

/** About how much kernel memory a field of a cuboid takes once it is read. */
export function loadedBytes(segment: Segment, cuboid: StoredCuboid, field: CuboidField): number {
  const [data, extra = 0] = blockNames(segment, field).map((name) => cuboid.blocks[name]?.[1] ?? 0);
  if (field.kind !== "sets" && field.kind !== "sizes") {
    return cuboid.packed ? Math.max(data + extra, (field.kind === "codes" ? 2 : 6) * cuboid.cells) : data + extra;
  }
  return 8 * cuboid.cells + (extra * 4) / idWidth(universeOf(segment, field.column));
}

/** Whether a cuboid has the sets of a distinct column. */
export function holdsSets(segment: SegmentColumns, cuboid: StoredCuboid, column: string): boolean {
  return blockNames(segment, { kind: "sizes", column })[0] in cuboid.blocks;
}

export function universeOf(segment: SegmentColumns, column: string): number {
  return segment.distinct[placeOf(segment.distinct, column)].universe;
}

export const idWidth = (universe: number): number => Math.max(1, widthFor(Math.max(0, universe - 1)));

/** 64-bit numbers at the narrowest width that holds them all. */
export function encodeNumbers(scope: CellScope, numbers: Packed, count: number): Uint8Array {
  return encodeColumn(scope, numbers, count, scope.wasm.numberWidth(numbers.pointer, count));
}

/** The block of sizes and the block of members, and the sizes added up. */
export function encodeSets(
  scope: CellScope,
  sets: UnitedSets,
  count: number,
  universe: number,
): [Uint8Array, Uint8Array, number] {
  return scope.briefly((scratch) => {
    const { wasm, kernel } = scratch;
    const sizes = scratch.allocate(count * 8);
    const total = wasm.storedSizes(sets.entries, count, sizes);
    const listBytes = sets.listedIds * idWidth(universe);
    const members = scratch.allocate(listBytes + sets.bitmapBytes);
    wasm.narrowValues(sets.lists, 4, sets.listedIds, members, idWidth(universe));
    kernel.bytes.copyWithin(members + listBytes, sets.bitmaps, sets.bitmaps + sets.bitmapBytes);
    return [
      encodeNumbers(scratch, { pointer: sizes, width: 8 }, count),
      taskCopy(kernel.u8(members, listBytes + sets.bitmapBytes)),
      total,
    ];
  });
}

function decodeSets(
  scope: CellScope,
  [sizeBytes, members]: (Uint8Array | undefined)[],
  cuboid: StoredCuboid,
  universe: number,
): Packed {
  const { wasm } = scope;
  const count = cuboid.cells;
  const entries = scope.allocate(count * 8);
  scope.briefly((scratch) => {
    const sizes = decodeColumn(scratch, sizeBytes, cuboid);
    // With no members at hand, every set passes for a list whose address is never followed.
    const limit = members ? listLimit(universe) : 0xffffffff;
    let lists = 0;
    let bitmaps = 0;
    if (members) {
      const ids = wasm.listedIds(sizes.pointer, sizes.width, count, limit) >>> 0;
      const listBytes = ids * idWidth(universe);
      lists = scope.allocate(ids * 4);
      bitmaps = scope.put(members.subarray(listBytes));
      wasm.widenCodes(scratch.put(members.subarray(0, listBytes)), idWidth(universe), ids, lists);
    }
    wasm.storedEntries(sizes.pointer, sizes.width, count, limit, lists, bitmaps, entries);
  });
  return { pointer: entries, width: 8 };
}

/** Brings a measure that was stored before its type widened to the type that it has now. */
function widenMeasure(
  scope: CellScope,
  field: CuboidField,
  stored: Numbers,
  count: number,
  from: ColumnType,
  to: ColumnType,
): Numbers {
  const { wasm } = scope;
  const [data, carries] = [stored.data, field.kind === "sum" ? stored.extra : ZEROS].map(({ pointer, width }) => {
    const wide = scope.zeros(count, 8);
    wasm.widenNumbers(pointer, width, count, wide.pointer);
    return wide;
  });
  if (to.kind === "double") wasm.exactToDouble(data.pointer, carries.pointer, count, 10 ** scaleOf(from));
  for (let scale = scaleOf(from); scale < scaleOf(to); scale++) wasm.shiftDecimal(data.pointer, carries.pointer, count);
  if (field.kind === "sum") return { data, extra: carries };
  if (wasm.numberWidth(carries.pointer, count) > 0) {
    const column = "column" in field ? field.column : "";
    throw new TriecubeError(
      "LIMIT",
      `Earlier values of "${column}" pass 18 digits at its present scale. Type it double.`,
    );
  }
  return { data, extra: stored.extra };
}

/**
 * Puts a field's blocks in kernel memory. Measures take the type that `schema` gives them, and sets give their entries
 * as `data`. A cuboid of time alone stores no codes if its cells are in their order.
 */
export function decodeField(
  scope: CellScope,
  segment: Segment,
  cuboid: StoredCuboid,
  field: CuboidField,
  blocks: (Uint8Array | undefined)[],
  schema: CubeSchema,
): Numbers {
  const { cells } = cuboid;
  if (field.kind === "sets" || field.kind === "sizes") {
    return { data: decodeSets(scope, blocks, cuboid, universeOf(segment, field.column)), extra: ZEROS };
  }
  if (!blocks[0]) return { data: scope.putCodes(sequence(cells, segment.undated ? 0 : 1)), extra: ZEROS };
  const stored = { data: decodeColumn(scope, blocks[0], cuboid), extra: decodeColumn(scope, blocks[1], cuboid) };
  return field.kind === "codes" ? stored : inPresentType(scope, segment, field as NumberField, stored, cells, schema);
}

/** Stored numbers in the type that `schema` gives their measure. */
export function inPresentType(
  scope: CellScope,
  segment: Segment,
  field: NumberField,
  stored: Numbers,
  cells: number,
  schema: CubeSchema,
): Numbers {
  if (field.kind === "rows" || !NUMBER_AGGREGATES[field.kind].isTyped) return stored;
  const from = segment.measures[placeOf(segment.measures, field.column)].type;
  const type = typeOf(schema, field.column);
  const unchanged = type.kind === "double" ? from.kind === "double" : scaleOf(from) === scaleOf(type);
  return unchanged ? stored : widenMeasure(scope, field, stored, cells, from, type);
}

// What a segment's cuboids are rolled up from.
import { fromKeyBytes, packedType, toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { takeKeys } from "../../dictionary/keys/sort.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import type { ColumnType } from "../../values/types.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import { type CellScope, type Packed, widthFor } from "../cells/cell-scope.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import { countValues } from "../columns/table.ts";
import type { DimensionValues } from "../segment/dimensions.ts";
import { unifyDimensions } from "../segment/unify.ts";

/** The values that a segment's cells use, in order, and each cell's code among them. */
export interface UsedDimension {
  values: PackedValues;
  count: number;
  hasNull: boolean;
  codes: Packed;
}

/** Rolls something of some cells up into a cuboid of `count` cells, from the address of the cell that each goes into. */
export type RollUpCells<Rolled> = (scope: CellScope, groups: number, count: number) => Rolled;

/** Cells laid end to end: rows, each a cell of its own, or the cells of stored base cuboids. */
export interface CellSource {
  readonly cells: number;
  readonly rows: number;
  /** The dimensions and derived columns. */
  readonly dimensions: ReadonlyMap<string, UsedDimension>;
  /** One more than a distinct column's largest id. */
  universe(column: string): number;
  /** Each of these may load into `scope` what its roll-up needs. */
  rowCounts(scope: CellScope): RollUpCells<Numbers>;
  /** In the order of `MEASURE_KINDS`. */
  measure(scope: CellScope, column: string): RollUpCells<Numbers[]>;
  sets(scope: CellScope, column: string): RollUpCells<UnitedSets>;
}

/** One input's share of a dimension. */
export interface DimensionPart extends DimensionValues {
  codes: Packed;
  cells: number;
}

/** Lays the parts' cells end to end, with codes among just the values that they use. */
export function joinDimension(scope: CellScope, parts: readonly DimensionPart[], type: ColumnType): UsedDimension {
  const { values: all, maps } = unifyDimensions(parts, type);
  const renumbered = new Uint32Array(countValues(all) + 1);
  parts.forEach(({ codes, cells }, input) => {
    scope.briefly((scratch) => {
      const map = maps[input];
      const marks = scratch.allocateZeroed(map.length);
      scratch.wasm.markCodes(codes.pointer, codes.width, cells, marks);
      const isUsed = scratch.kernel.u8(marks, map.length);
      for (let code = 0; code < map.length; code++) renumbered[map[code]] |= isUsed[code];
    });
  });
  const hasNull = renumbered[0] === 1;
  const kept = new Uint32Array(renumbered.length);
  let count = 0;
  renumbered[0] = 0;
  for (let code = 1; code < renumbered.length; code++) {
    if (!renumbered[code]) continue;
    kept[count] = code - 1;
    renumbered[code] = ++count;
  }

  const width = widthFor(count);
  const pointer = scope.allocate(width * parts.reduce((sum, { cells }) => sum + cells, 0));
  let end = pointer;
  parts.forEach(({ codes, cells }, input) => {
    scope.briefly((scratch) => {
      const map = maps[input];
      for (let code = 0; code < map.length; code++) map[code] = renumbered[map[code]];
      const table = scratch.put(map);
      const narrow = scratch.allocate(map.length * width);
      scratch.wasm.narrowValues(table, 4, map.length, narrow, width);
      scratch.wasm.lookUp(codes.pointer, codes.width, cells, narrow, width, end);
    });
    end += cells * width;
  });
  const values =
    count === countValues(all)
      ? all
      : fromKeyBytes(takeKeys(toKeyBytes(all), kept.subarray(0, count)), packedType(all));
  return { values, count, hasNull, codes: { pointer, width } };
}

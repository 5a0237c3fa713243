// A cuboid's column of integers, as it is stored. docs/format/segment.md has the byte tables.
import { taskCopy } from "../../kernel/arena.ts";
import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import type { StoredCuboid } from "./segment.ts";

/** A cuboid of more cells than this has its columns bit-packed, in pages of this many. */
export const PACKED_CELLS = 4096;

/** A column at `width` bytes a cell: as it is or, for many cells, that width and then pages of numbers. */
export function encodeColumn(scope: CellScope, column: Packed, cells: number, width: number): Uint8Array {
  if (cells <= PACKED_CELLS || width === 0) return scope.takeBytes(column, cells, width);
  return scope.briefly((scratch) => {
    const { wasm, kernel } = scratch;
    const out = scratch.allocate(9 * (cells + PACKED_CELLS));
    const [numbers, spare, bounds] = [8 * PACKED_CELLS, 16 * PACKED_CELLS, 16].map((bytes) => scratch.allocate(bytes));
    const present = scratch.ones(PACKED_CELLS).pointer;
    kernel.bytes[out] = width;
    let end = out + 1;
    for (let first = 0; first < cells; first += PACKED_CELLS) {
      const count = Math.min(PACKED_CELLS, cells - first);
      wasm.widenNumbers(column.pointer + first * column.width, column.width, count, numbers);
      end = wasm.encodeNumberPage(numbers, present, count, false, spare, bounds, end) >>> 0;
    }
    return taskCopy(kernel.u8(out, end - out));
  });
}

export function decodeColumn(scope: CellScope, bytes: Uint8Array | undefined, { cells, packed }: StoredCuboid): Packed {
  if (!bytes?.length) return ZEROS;
  if (!packed) return { pointer: scope.put(bytes), width: bytes.length / cells };
  const [width] = bytes;
  const pointer = scope.allocate(cells * width);
  scope.briefly((scratch) => {
    const [numbers, spare] = [scratch.allocate(8 * PACKED_CELLS), scratch.allocate(8 * PACKED_CELLS + 128)];
    let page = scratch.put(bytes) + 1;
    for (let first = 0; first < cells; first += PACKED_CELLS) {
      const count = Math.min(PACKED_CELLS, cells - first);
      page = scratch.wasm.decodeNumberPage(page, 0, count, spare, numbers) >>> 0;
      scratch.wasm.narrowValues(numbers, 8, count, pointer + first * width, width);
    }
  });
  return { pointer, width };
}

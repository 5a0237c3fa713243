// Spells stored sets out as rows, so that their ids can be changed one by one.
import type { Bitmap } from "../../bitmap/bitmap.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope } from "./cell-scope.ts";
import type { CellList } from "./grouping.ts";
import { chunksOf, flatBitset } from "./set-writer.ts";

/** A row for each id of each set, and one with no id for each set that saw a NULL. */
export interface SetMembers {
  ids: Numbers;
  /** For each row, the position of its set among the listed cells. */
  owners: CellList;
  universe: number;
}

export interface IdChange {
  removed?: Bitmap;
  renumber?: (ids: Uint32Array) => Uint32Array;
}

/** The members of the listed cells' sets, after the change. */
export function listMembers(
  scope: CellScope,
  entries: number,
  { cells, count }: CellList,
  universe: number,
  { removed, renumber }: IdChange,
): SetMembers {
  const { wasm, kernel } = scope;
  const most = scope.briefly((scratch) => {
    const listed = scratch.take({ pointer: entries, width: 8 }, { cells, count });
    return count + wasm.storedSizes(listed.pointer, count, scratch.allocate(8 * count));
  });
  const [ids, present, owners] = [scope.allocate(4 * most), scope.allocate(most), scope.allocate(4 * most)];
  const chunks = chunksOf(universe);
  const rows = wasm.setsToRows(entries, cells, count, flatBitset(scope, chunks), chunks, ids, present, owners);

  const [idOf, isThere, ownerOf] = [kernel.u32(ids, rows), kernel.u8(present, rows), kernel.u32(owners, rows)];
  const real = new Uint32Array(rows);
  let [kept, keptIds] = [0, 0];
  for (let row = 0; row < rows; row++) {
    if (isThere[row] && removed?.has(idOf[row])) continue;
    if (isThere[row]) real[keptIds++] = idOf[row];
    isThere[kept] = isThere[row];
    ownerOf[kept++] = ownerOf[row];
  }
  const changed = renumber?.(real.subarray(0, keptIds)) ?? real;
  const [newIds, marks] = [kernel.u32(ids, kept), kernel.u8(present, kept)];
  for (let row = 0, next = 0; row < kept; row++) newIds[row] = marks[row] ? changed[next++] : 0;
  return {
    ids: { data: { pointer: ids, width: 4 }, extra: { pointer: present, width: 1 } },
    owners: { cells: owners, count: kept },
    universe: (wasm.largestId(ids, kept) >>> 0) + 1,
  };
}

// The rows that a window function counts, where a filter or a NULL leaves some out.
import type { Expression } from "../../../expression/tree.ts";
import { gatherNumbers, type RowList, trueRows, unflaggedRows } from "../../../vector/gather.ts";
import { nullMarksOf } from "../keys/comparable.ts";
import type { WindowCall } from "../plan.ts";
import { type Frames, framesOf } from "./frames.ts";
import type { SortedWindow } from "./sorted-window.ts";

/** Some rows in the window's order, and frames whose positions count in that list. */
export interface CountedRows {
  rows: RowList;
  frames: Frames;
}

/** The rows that pass a call's filter and have every `required` value. */
export async function countedRows(
  window: SortedWindow,
  { filter, frame }: WindowCall,
  required: Expression[] = [],
): Promise<CountedRows> {
  const { arena } = window;
  let [rows, frames] = [window.rowsAt(0, window.length), await framesOf(window, frame)];
  const keep = (positions: RowList): void => {
    const wider = frames;
    rows = { rows: gatherNumbers(rows.rows, positions, arena), length: positions.length };
    frames = (from, to, scratch) => {
      const edges = wider(from, to, scratch);
      for (const side of edges) scratch.exports.edgesAmong(positions.rows, positions.length, side, to - from);
      return edges;
    };
  };
  if (filter) keep(trueRows(window.pick(filter, rows, arena), arena));
  for (const value of required) {
    const nulls = nullMarksOf(window.pick(value, rows, arena), arena);
    if (nulls) keep(unflaggedRows(nulls, rows.length, arena));
  }
  return { rows, frames };
}

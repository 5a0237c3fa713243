import { Bitmap } from "../../bitmap/bitmap.ts";
import { type Column, type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { Evaluator } from "../evaluator.ts";
import { besideEachOther, checkRowCount, type Frame, takeRows } from "../rows/frame.ts";
import type { IdCell } from "../rows/id-cell.ts";
import type { CubeUse } from "./cube-use.ts";
import { classesOf, frameOfClasses, type IdOutcomes, type IdTest, partInClass } from "./id-tests.ts";

/** Cells, with the ids of one distinct column in each. */
export interface IdCells {
  frame: Frame;
  ids: Bitmap[];
  hasNull: boolean[];
}

/** Rows made from cells, with the ids that each stands for. */
export interface IdRows {
  frame: Frame;
  ids: (IdCell | null)[];
}

/** A row for each cell and class of ids. Classes that fail `conditions`, which read tests alone, are left out. */
export async function splitByTests(
  evaluator: Evaluator,
  cells: IdCells,
  tests: { call: Expression; test: IdTest }[],
  conditions: Expression[],
): Promise<IdRows> {
  const outcomes: IdOutcomes[] = [];
  for (const { test } of tests) outcomes.push(await test());
  const classes = classesOf(outcomes);
  const calls = tests.map(({ call }) => call);
  const classFrame = frameOfClasses(classes, calls);
  const [cellOf, classOf]: number[][] = [[], []];
  const ids: IdRows["ids"] = [];
  for (const kept of await evaluator.passing(classFrame, conditions)) {
    for (let cell = 0; cell < cells.frame.length; cell++) {
      const part = partInClass(cells.ids[cell], cells.hasNull[cell], classes[kept]);
      if (part === undefined) continue;
      cellOf.push(cell);
      classOf.push(kept);
      ids.push(part);
    }
    checkRowCount(ids.length);
  }
  return { frame: besideEachOther(takeRows(cells.frame, cellOf), takeRows(classFrame, classOf)), ids };
}

/** A row for each id of each cell, with the id's original value under `target`. */
export async function splitByValue(cube: CubeUse, name: string, target: Column, cells: IdCells): Promise<IdRows> {
  checkRowCount(cells.ids.reduce((rows, ids) => rows + ids.size, 0));
  const original = await decoder(cube, name, cells.ids);
  const cellOf: number[] = [];
  const ids: (number | null)[] = [];
  for (let cell = 0; cell < cells.frame.length; cell++) {
    for (const id of cells.ids[cell].toArray()) ids.push(id);
    if (cells.hasNull[cell]) ids.push(null);
    while (cellOf.length < ids.length) cellOf.push(cell);
  }
  const frame = takeRows(cells.frame, cellOf);
  const values = ids.map((id) => (id === null ? null : original(id)));
  frame.columns.set(keyOf(target), values);
  return { frame, ids };
}

/** Reads the original values of all ids in some bitmaps, each once, and gives a way to find them. */
export async function decoder(cube: CubeUse, column: string, bitmaps: Bitmap[]): Promise<(id: number) => Value> {
  const all = Bitmap.union(bitmaps);
  checkRowCount(all.size);
  const ids = all.toArray();
  const values = await cube.table.decode(column, ids);
  return (id) => {
    // Ids are distinct and ascending, which leaves few places for one when they are dense.
    let high = Math.min(ids.length - 1, id - ids[0]);
    let low = Math.max(0, ids.length - 1 - (ids[ids.length - 1] - id));
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (ids[middle] < id) low = middle + 1;
      else high = middle;
    }
    return values[low];
  };
}

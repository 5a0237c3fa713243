import { keySpan, loadList } from "./algebra.ts";
import { Bitmap } from "./bitmap.ts";
import { workspace } from "./workspace.ts";

/** One period of a retention triangle. */
export interface CohortPeriod {
  started: Bitmap;
  active: Bitmap;
  /** For how many periods of the list, from this one on, its cohort is followed. */
  width: number;
}

/**
 * For each period, its cohort's size and then how many of it are active in each period that it is followed for. With
 * `firstOnly`, an id joins only the first cohort that it could.
 */
export function countCohorts(periods: readonly CohortPeriod[], firstOnly: boolean): number[][] {
  if (periods.length === 0) return [];
  const operands = Bitmap.operands([...periods.map(({ started }) => started), ...periods.map(({ active }) => active)]);
  const rowStarts = [0];
  for (const [i, { width }] of periods.entries()) rowStarts.push(rowStarts[i] + 1 + width);
  const cells = rowStarts[periods.length];

  const space = workspace();
  const { kernel } = space;
  loadList(space, operands, 0);
  return kernel.scoped((scope) => {
    const counts = scope.allocateZeroed(8 * cells);
    const rows = scope.put(Uint32Array.from(rowStarts, (start) => counts + 8 * start));
    space.exports.countCohorts(space.scratch, periods.length, rows, firstOnly, ...keySpan(operands));
    const halves = kernel.u32(counts, 2 * cells);
    return periods.map(({ width }, i) => {
      const row = new Array<number>(1 + width);
      for (let k = 0, at = 2 * rowStarts[i]; k <= width; k++, at += 2) row[k] = halves[at] + halves[at + 1] * 2 ** 32;
      return row;
    });
  });
}

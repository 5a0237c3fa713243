import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import type { Feed } from "../cells/grouping.ts";

export const MEASURE_KINDS = ["count", "sum", "min", "max"] as const;
export type MeasureKind = (typeof MEASURE_KINDS)[number];

/** A number that cells keep of their rows. */
export type NumberField = { kind: "rows" } | { kind: MeasureKind; column: string };

/** A field's values. `extra` holds a sum's carries, and for a least or greatest value is 0 where a cell has none. */
export interface Numbers {
  data: Packed;
  extra: Packed;
}

/** Rolls the inputs' numbers up to `groups` totals of 64 bits. */
export function foldNumbers(
  work: CellScope,
  kind: NumberField["kind"],
  doubles: boolean,
  inputs: readonly Numbers[],
  feeds: readonly Feed[],
  groups: number,
): Numbers {
  const { wasm } = work;
  const isCount = kind === "rows" || kind === "count";
  const totals = { data: work.zeros(groups, 8), extra: isCount ? ZEROS : work.zeros(groups, kind === "sum" ? 8 : 1) };
  feeds.forEach((feed, input) => {
    const { data, extra } = inputs[input];
    const values = [data.pointer, data.width] as const;
    const cells = [feed.cells, feed.groups, feed.count, totals.data.pointer] as const;
    const rest = [extra.pointer, extra.width, ...cells, totals.extra.pointer, doubles] as const;
    if (isCount) wasm.addCounts(...values, ...cells);
    else if (kind === "sum") wasm.addSums(...values, ...rest);
    else wasm.keepExtremes(...values, ...rest, kind === "max");
  });
  return totals;
}

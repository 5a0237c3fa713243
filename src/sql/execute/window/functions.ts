// The window functions that are no aggregates.
import { TriecubeError } from "../../../errors.ts";
import type { Expression } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { flatten } from "../../../vector/gather.ts";
import { type FlatVector, NO_ROW } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { WindowCall } from "../plan.ts";
import { countedRows } from "./counted-rows.ts";
import type { SortedWindow, WindowResults } from "./sorted-window.ts";

/** In the order in which assembly/execute/window.ts numbers them. */
export const RANKINGS: string[] = ["row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"];

/** An integer argument at some positions. One past 64 bits is cut to a number that is as far outside any partition. */
function integersAt(window: SortedWindow, argument: Expression, from: number, to: number, scratch: Arena): FlatVector {
  const vector = flatten(window.pick(argument, window.rowsAt(from, to), scratch), scratch);
  if (vector.kind !== "boxed") return vector;
  const cut = (value: Value): Value => (typeof value === "bigint" ? Math.sign(Number(value)) * 2 ** 52 : value);
  return vectorOf(vector.values.map(cut), vector.type, scratch) as FlatVector;
}

function checkPositive({ data, nulls, length }: FlatVector, name: string, scratch: Arena): void {
  const range = scratch.put(Float64Array.of(1, 1));
  scratch.exports.widenRange(data, nulls, length, range);
  const [least] = scratch.kernel.f64(range, 1);
  if (least < 1) throw new TriecubeError("INVALID_SQL", `${name} was given ${least}. Give it a number above zero.`);
}

export async function ranking(
  window: SortedWindow,
  { function: { kind }, args, type }: WindowCall,
): Promise<WindowResults> {
  const { partitions } = window;
  const peers = kind === "row_number" || kind === "ntile" ? partitions : await window.peers();
  return (from, to, scratch) => {
    const tiles = args[0] && integersAt(window, args[0], from, to, scratch);
    if (tiles) checkPositive(tiles, kind, scratch);
    const data = scratch.allocate(8 * (to - from));
    const number = RANKINGS.indexOf(kind);
    scratch.exports.rankPositions(
      number,
      partitions.runOf,
      partitions.bounds,
      peers.runOf,
      peers.bounds,
      tiles?.data ?? 0,
      from,
      to,
      data,
    );
    return {
      kind: type.kind === "double" ? "double" : "int64",
      type,
      length: to - from,
      data,
      nulls: tiles?.nulls ?? 0,
    };
  };
}

/** lag and lead. */
export function shifted(
  window: SortedWindow,
  { function: { kind }, args: [value, offset, fallback], type }: WindowCall,
): WindowResults {
  return (from, to, scratch) => {
    const length = to - from;
    const offsets = offset && integersAt(window, offset, from, to, scratch);
    const rows = scratch.allocate(4 * length);
    const direction = kind === "lag" ? -1 : 1;
    scratch.exports.shiftRows(
      window.order,
      window.length,
      window.partitions.runOf,
      offsets?.data ?? 0,
      direction,
      from,
      to,
      rows,
    );
    const outside = fallback && scratch.kernel.u32(rows, length).slice();
    if (offsets?.nulls) scratch.exports.forgetFlagged(offsets.nulls, length, rows);
    const found = window.pick(value, { rows, length, hasGaps: true }, scratch);
    if (!fallback) return found;
    const [values, defaults] = [found, window.pick(fallback, window.rowsAt(from, to), scratch)].map((vector) =>
      valuesOf(vector, scratch),
    );
    const isUnknown = offsets?.nulls ? scratch.kernel.u8(offsets.nulls, length) : undefined;
    return vectorOf(
      values.map((one, i) => (outside[i] === NO_ROW && !isUnknown?.[i] ? defaults[i] : one)),
      type,
      scratch,
    );
  };
}

/** first_value, last_value and nth_value. */
export async function fromFrame(window: SortedWindow, call: WindowCall): Promise<WindowResults> {
  const [{ kind }, [value, place]] = [call.function, call.args];
  const { rows: counted, frames } = await countedRows(window, call);
  return (from, to, scratch) => {
    const length = to - from;
    const places = place && integersAt(window, place, from, to, scratch);
    if (places) checkPositive(places, kind, scratch);
    const rows = scratch.allocate(4 * length);
    scratch.exports.rowsOfFrames(
      counted.rows,
      ...frames(from, to, scratch),
      places?.data ?? 0,
      kind === "last_value",
      length,
      rows,
    );
    if (places?.nulls) scratch.exports.forgetFlagged(places.nulls, length, rows);
    return window.pick(value, { rows, length, hasGaps: true }, scratch);
  };
}

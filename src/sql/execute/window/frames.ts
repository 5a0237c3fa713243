// Where each row's frame begins and ends.
import { comparator } from "../../../values/compare.ts";
import type { Value } from "../../../values/types.ts";
import { valuesOf } from "../../../vector/convert.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { FrameEdge, SortKey, WindowCall } from "../plan.ts";
import type { SortedWindow } from "./sorted-window.ts";

/** The addresses of the first position of each frame, and of the one after its last. It is empty if they cross. */
export type Frames = (from: number, to: number, scratch: Arena) => [starts: number, ends: number];

type Edges = (from: number, to: number, scratch: Arena) => number;

function valueOrder({ expression, descending, nullsFirst }: SortKey): (a: Value, b: Value) => number {
  const compare = comparator(expression.type);
  const afterNull = nullsFirst ? 1 : -1;
  return (a, b) => {
    if (a === null || b === null) return a === b ? 0 : a === null ? -afterNull : afterNull;
    return descending ? compare(b, a) : compare(a, b);
  };
}

async function rangeEdges(
  window: SortedWindow,
  { key, limit }: Extract<FrameEdge, { unit: "range" }>,
  isEnd: boolean,
): Promise<Edges> {
  const [keys, compare] = [await window.values(key.expression), valueOrder(key)];
  const { partitions } = window;
  return (from, to, scratch) => {
    const limits = valuesOf(window.pick(limit, window.rowsAt(from, to), scratch), scratch);
    const bounds = scratch.kernel.u32(partitions.bounds, partitions.count + 1);
    const edges = scratch.kernel.u32(partitions.runOf + 4 * from, to - from).map((partition, i) => {
      let low = bounds[partition];
      for (let high = bounds[partition + 1]; low < high; ) {
        const middle = (low + high) >>> 1;
        const order = compare(keys[middle], limits[i]);
        if (order < 0 || (order === 0 && isEnd)) low = middle + 1;
        else high = middle;
      }
      return low;
    });
    return scratch.put(edges);
  };
}

async function edgesOf(window: SortedWindow, edge: FrameEdge, isEnd: boolean): Promise<Edges> {
  if (edge.unit === "range") return rangeEdges(window, edge, isEnd);
  const { partitions } = window;
  const peers = edge.unit === "peers" ? await window.peers() : { runOf: 0, bounds: 0, count: 0 };
  const offset = edge.offset + Number(isEnd);
  return (from, to, scratch) => {
    const edges = scratch.allocate(4 * (to - from));
    scratch.exports.frameEdges(
      partitions.runOf,
      partitions.bounds,
      peers.runOf,
      peers.bounds,
      peers.count,
      offset,
      from,
      to,
      edges,
    );
    return edges;
  };
}

export async function framesOf(window: SortedWindow, [start, end]: WindowCall["frame"]): Promise<Frames> {
  const [starts, ends] = [await edgesOf(window, start, false), await edgesOf(window, end, true)];
  return (from, to, scratch) => [starts(from, to, scratch), ends(from, to, scratch)];
}

/** The same as copies outside kernel memory. */
export function copyFrames(frames: Frames, from: number, to: number, scratch: Arena): Uint32Array[] {
  return frames(from, to, scratch).map((address) => scratch.kernel.u32(address, to - from).slice());
}

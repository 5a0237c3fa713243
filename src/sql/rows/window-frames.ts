import type { Value } from "../../values/types.ts";
import type { Merge } from "./aggregates.ts";
import { repeated } from "./frame.ts";
import type { RowOrder } from "./sort.ts";

/** Consecutive rows that belong together. Run `k` is the rows from `bounds[k]` up to `bounds[k + 1]`. */
export interface Runs {
  runOf: Uint32Array;
  bounds: number[];
}

/** A window's rows in its order. Positions count in that order, across all partitions. */
export interface SortedWindow {
  /** The row at each position. */
  rows: number[];
  partitions: Runs;
  /** Rows of a partition that its order cannot tell apart. */
  peers: Runs;
}

/** One end of a frame: so many rows or groups of peers from the current one, or where the sort key passes a limit. */
export type Edge =
  | { unit: "rows" | "peers"; offset: number }
  | { unit: "range"; keys: Value[]; limits: Value[]; compare: (a: Value, b: Value) => number };

/** The frame of each position is from its start up to its end, and empty if they cross. */
export interface Frames {
  starts: Uint32Array;
  ends: Uint32Array;
}

function runsOf(rows: number[], order: RowOrder): Runs {
  const runOf = new Uint32Array(rows.length);
  const bounds: number[] = [];
  for (let at = 0; at < rows.length; at++) {
    if (at === 0 || order(rows[at - 1], rows[at]) !== 0) bounds.push(at);
    runOf[at] = bounds.length - 1;
  }
  bounds.push(rows.length);
  return { runOf, bounds };
}

export function sortWindow(rows: number[], partitionOf: Uint32Array, order: RowOrder): SortedWindow {
  const byPartition: RowOrder = (a, b) => partitionOf[a] - partitionOf[b];
  const byBoth: RowOrder = (a, b) => byPartition(a, b) || order(a, b);
  rows.sort(byBoth);
  return { rows, partitions: runsOf(rows, byPartition), peers: runsOf(rows, byBoth) };
}

/** Where each position's frame starts or, if `past` is 1, ends. A range's keys and limits are in the window's order. */
export function positionsOf({ rows, partitions, peers }: SortedWindow, edge: Edge, past: 0 | 1): Uint32Array {
  const positions = new Uint32Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    let low = partitions.bounds[partitions.runOf[at]];
    let high = partitions.bounds[partitions.runOf[at] + 1];
    if (edge.unit === "range") {
      while (low < high) {
        const middle = (low + high) >>> 1;
        const order = edge.compare(edge.keys[middle], edge.limits[at]);
        if (order < 0 || (order === 0 && past)) low = middle + 1;
        else high = middle;
      }
      positions[at] = low;
    } else {
      const step = (edge.unit === "rows" ? at : peers.runOf[at]) + edge.offset + past;
      const position = edge.unit === "rows" || step < 0 ? step : (peers.bounds[step] ?? high);
      positions[at] = Math.max(low, Math.min(high, position));
    }
  }
  return positions;
}

/**
 * Merges the values of each frame, with about three merges a row however wide the frames are: a frame is a stored
 * suffix of the rows before `middle`, and a running total of those after it.
 */
export function foldFrames(values: Value[], { starts, ends }: Frames, merge: Merge): Value[] {
  const results = repeated(null, values.length);
  const suffixes = repeated(null, values.length + 1);
  let [low, middle, high] = [0, 0, 0];
  let running: Value = null;
  for (let at = 0; at < values.length; at++) {
    const [start, end] = [starts[at], ends[at]];
    if (start >= end) continue;
    if (start < low || start > middle || end < high) {
      [low, middle, high, running] = [start, end, end, null];
      suffixes[end] = null;
      for (let i = end - 1; i >= start; i--) suffixes[i] = merge(values[i], suffixes[i + 1]);
    }
    for (; high < end; high++) running = merge(running, values[high]);
    const unmoved = at > 0 && start === starts[at - 1] && end === ends[at - 1];
    results[at] = unmoved ? results[at - 1] : merge(suffixes[start], running);
  }
  return results;
}

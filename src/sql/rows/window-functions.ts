import { Bitmap } from "../../bitmap/bitmap.ts";
import { windowUnionSizes } from "../../bitmap/window.ts";
import { TriecubeError } from "../../errors.ts";
import { DOUBLE, INTEGER } from "../../expression/tree.ts";
import type { DataType, Value } from "../../values/types.ts";
import { type AggregateName, mergeOf, ones } from "./aggregates.ts";
import { asBitmap } from "./id-cell.ts";
import { type Frames, foldFrames, type SortedWindow } from "./window-frames.ts";

/** Gives a value for each position of a window. The arguments are in the window's order. */
export type WindowFunction = (window: SortedWindow, args: Value[][], frames: () => Frames) => Value[];

/** Where a row stands, counted from the start of its partition. */
interface Standing {
  index: number;
  size: number;
  firstPeer: number;
  pastPeers: number;
  peerGroup: number;
}

function ranking(rank: (standing: Standing, argument: Value) => Value): WindowFunction {
  return ({ rows, partitions, peers }, args) =>
    rows.map((_, at) => {
      const start = partitions.bounds[partitions.runOf[at]];
      const standing = {
        index: at - start,
        size: partitions.bounds[partitions.runOf[at] + 1] - start,
        firstPeer: peers.bounds[peers.runOf[at]] - start,
        pastPeers: peers.bounds[peers.runOf[at] + 1] - start,
        peerGroup: peers.runOf[at] - peers.runOf[start],
      };
      return rank(standing, args[0]?.[at]);
    });
}

function positive(value: Value, name: string): number {
  if (Number(value) > 0) return Number(value);
  throw new TriecubeError("INVALID_SQL", `${name} was given ${value}. Give it a number above zero.`);
}

/** The first tiles take one row more than the others. */
function tileOf({ index, size }: Standing, count: Value): Value {
  if (count === null) return null;
  const tiles = positive(count, "ntile");
  const [small, larger] = [Math.floor(size / tiles), size % tiles];
  const inLarger = larger * (small + 1);
  return 1 + Math.floor(index < inLarger ? index / (small + 1) : larger + (index - inLarger) / small);
}

function shifted(direction: 1 | -1): WindowFunction {
  return ({ partitions: { runOf } }, [values, offsets, defaults]) =>
    values.map((_, at) => {
      if (offsets?.[at] === null) return null;
      const other = at + direction * Number(offsets?.[at] ?? 1);
      return runOf[other] === runOf[at] ? values[other] : (defaults?.[at] ?? null);
    });
}

function fromFrame(choose: (start: number, end: number, argument: Value) => number): WindowFunction {
  return (_, [values, places], frames) => {
    const { starts, ends } = frames();
    return values.map((_value, at) => {
      const chosen = choose(starts[at], ends[at], places?.[at]);
      return chosen >= starts[at] && chosen < ends[at] ? values[chosen] : null;
    });
  };
}

export interface WindowFunctionSignature {
  /** What each argument is: any value, which also gives the result's type, or an integer. */
  parameters: ("value" | "integer")[];
  required: number;
  type?: DataType;
  run: WindowFunction;
}

const rankOf = (type: DataType, rank: (standing: Standing) => Value): WindowFunctionSignature => ({
  parameters: [],
  required: 0,
  type,
  run: ranking(rank),
});

/** The window functions that are no aggregates. */
export const WINDOW_FUNCTIONS = new Map<string, WindowFunctionSignature>([
  ["row_number", rankOf(INTEGER, ({ index }) => index + 1)],
  ["rank", rankOf(INTEGER, ({ firstPeer }) => firstPeer + 1)],
  ["dense_rank", rankOf(INTEGER, ({ peerGroup }) => peerGroup + 1)],
  ["percent_rank", rankOf(DOUBLE, ({ firstPeer, size }) => firstPeer / Math.max(1, size - 1))],
  ["cume_dist", rankOf(DOUBLE, ({ pastPeers, size }) => pastPeers / size)],
  ["ntile", { parameters: ["integer"], required: 1, type: INTEGER, run: ranking(tileOf) }],
  ["lag", { parameters: ["value", "integer", "value"], required: 1, run: shifted(-1) }],
  ["lead", { parameters: ["value", "integer", "value"], required: 1, run: shifted(1) }],
  ["first_value", { parameters: ["value"], required: 1, run: fromFrame((start) => start) }],
  ["last_value", { parameters: ["value"], required: 1, run: fromFrame((_, end) => end - 1) }],
  [
    "nth_value",
    {
      parameters: ["value", "integer"],
      required: 2,
      run: fromFrame((start, end, n) => (n === null ? end : start + positive(n, "nth_value") - 1)),
    },
  ],
]);

function unionSizes(bitmaps: Bitmap[], { starts, ends }: Frames): number[] {
  // Frames can step back where a month's offset lands on the end of a shorter month.
  const slides = starts.every((start, at) => at === 0 || (start >= starts[at - 1] && ends[at] >= ends[at - 1]));
  if (slides) return windowUnionSizes(bitmaps, starts, ends);
  return bitmaps.map((_, at) => Bitmap.unionSize(bitmaps.slice(starts[at], ends[at])));
}

/** An aggregate over each row's frame, with a result of `type`. */
export function overFrames(name: AggregateName, type: DataType): WindowFunction {
  return (_, [values], frames) => {
    if (name === "unionSize") return unionSizes(values.map(asBitmap), frames());
    const results = foldFrames(name === "count" ? ones(values) : values, frames(), mergeOf(name, type));
    if (name === "count") return results.map((count) => count ?? 0);
    return type.kind === "bitmap" ? results.map(asBitmap) : results;
  };
}

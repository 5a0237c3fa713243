// Aggregates over each row's frame.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import { windowUnionSizes } from "../../../bitmap/window.ts";
import { column, type Expression, INTEGER } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { ColumnStore } from "../../../vector/column-store.ts";
import { vectorOf } from "../../../vector/convert.ts";
import { gather, type RowList } from "../../../vector/gather.ts";
import { GrowingArray, inSteps } from "../../../vector/growing-array.ts";
import { BATCH_ROWS, sliceVector, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { MergeValues } from "../aggregate/accumulator.ts";
import { emptyBitmap } from "../aggregate/bitmaps.ts";
import { AGGREGATE_KINDS } from "../aggregate/kinds.ts";
import { AggregateStates, isDistinct, requiredArguments } from "../aggregate/states.ts";
import { averageOf, COUNT, type Deviations, mergeDeviations, SUM, spreadOf } from "../aggregate/sums.ts";
import { nameOfExpression } from "../evaluate.ts";
import { Grouper } from "../keys/grouper.ts";
import type { AggregateCall, FrameEdge, WindowCall } from "../plan.ts";
import { batchOf } from "../streaming.ts";
import { countedRows } from "./counted-rows.ts";
import { FrameFold } from "./frame-fold.ts";
import { copyFrames, framesOf } from "./frames.ts";
import type { SortedWindow, WindowResults } from "./sorted-window.ts";

type WindowAggregate = WindowCall & AggregateCall;

/** Frames that are aggregated afresh are taken together until they have this many rows. */
const ROWS_AT_ONCE = 1 << 18;

/** Goes through some rows a batch at a time. */
async function inPieces(
  { rows, length, start }: RowList,
  arena: Arena,
  take: (piece: RowList, from: number, scratch: Arena) => Promise<void>,
): Promise<void> {
  const scratch = arena.child();
  await inSteps(scratch, length, BATCH_ROWS, (from, to) => {
    scratch.reset();
    return take(
      { rows: rows + 4 * from, length: to - from, start: start === undefined ? start : start + from },
      from,
      scratch,
    );
  });
  scratch.close();
}

/** Runs an aggregate's own accumulator. `groups` is the address of each listed row's group. */
async function aggregateRows(
  window: SortedWindow,
  call: WindowAggregate,
  { rows, groups, groupCount }: { rows: RowList; groups: number; groupCount: number },
  arena: Arena,
): Promise<Vector> {
  const stored = (expression: Expression): Expression => column(nameOfExpression(expression), expression.type);
  const inputs = call.filter ? [...call.args, call.filter] : call.args;
  const names = inputs.map((input) => ({ name: nameOfExpression(input) }));
  const states = new AggregateStates(
    [{ ...call, args: call.args.map(stored), filter: call.filter && stored(call.filter) }],
    arena,
  );
  await inPieces(rows, arena, (piece, from, scratch) => {
    const { length } = piece;
    const batch = batchOf(
      names,
      inputs.map((input) => window.pick(input, piece, scratch)),
      length,
    );
    return states.add(
      { length, groups: groups + 4 * from, groupCount, weights: 0 },
      states.evaluate(batch, scratch),
      scratch,
    );
  });
  return (await states.finish(groupCount))[0];
}

async function overPartitions(window: SortedWindow, call: WindowAggregate): Promise<WindowResults> {
  const { runOf, count } = window.partitions;
  const grouped = { rows: window.rowsAt(0, window.length), groups: runOf, groupCount: count };
  const results = await aggregateRows(window, call, grouped, window.arena);
  return (from, to, scratch) => gather(results, { rows: runOf + 4 * from, length: to - from }, scratch);
}

/** For aggregates whose results cannot be merged, such as a median. It takes time for every row of every frame. */
async function overEachFrame(window: SortedWindow, call: WindowAggregate): Promise<WindowResults> {
  const frames = await framesOf(window, call.frame);
  return async (from, to, scratch) => {
    const [starts, ends] = copyFrames(frames, from, to, scratch);
    const results = new ColumnStore(call.type, scratch);
    for (let next = 0; next < starts.length; ) {
      const [different, groupOf]: number[][] = [[], []];
      let length = 0;
      for (; next < starts.length && length < ROWS_AT_ONCE; groupOf.push(different.length - 1), next++) {
        if (different.length > 0 && starts[next] === starts[next - 1] && ends[next] === ends[next - 1]) continue;
        different.push(next);
        length += Math.max(0, ends[next] - starts[next]);
      }
      const arena = scratch.child();
      const [rows, groups] = [arena.allocate(4 * length), arena.allocate(4 * length)];
      const [listed, grouped] = [rows, groups].map((address) => arena.kernel.u32(address, length));
      const order = arena.kernel.u32(window.order, window.length);
      for (let group = 0, at = 0; group < different.length; group++) {
        const frame = order.subarray(starts[different[group]], ends[different[group]]);
        listed.set(frame, at);
        grouped.fill(group, at, at + frame.length);
        at += frame.length;
      }
      const finished = await aggregateRows(
        window,
        call,
        { rows: { rows, length }, groups, groupCount: different.length },
        arena,
      );
      await results.append(
        gather(finished, { rows: arena.put(Uint32Array.from(groupOf)), length: groupOf.length }, arena),
        arena,
      );
      arena.close();
    }
    return results.vector;
  };
}

async function distinctCounts(window: SortedWindow, call: WindowAggregate): Promise<WindowResults> {
  const { arena } = window;
  const { rows, frames } = await countedRows(window, call, call.args.slice(0, requiredArguments(call)));
  const numbering = arena.child();
  const grouper = new Grouper(
    call.args.map(({ type }) => type),
    numbering,
  );
  const values = new GrowingArray(arena, 4);
  await inPieces(rows, numbering, async (piece, from, scratch) => {
    const keys = call.args.map((argument) => window.pick(argument, piece, scratch));
    await values.write(from, (await grouper.add(keys, piece.length, scratch)).numbers, piece.length);
  });
  const [counts, frame] = [arena.allocateZeroed(4 * grouper.count), arena.allocateZeroed(12)];
  numbering.close();
  return (from, to, scratch) => {
    const [length, data] = [to - from, scratch.allocate(8 * (to - from))];
    scratch.exports.countDistinctInFrames(values.address, counts, frame, ...frames(from, to, scratch), length, data);
    return { kind: "int64", type: call.type, length, data, nulls: 0 };
  };
}

/** The first argument at each position, or 1 if there is none. It is NULL where the row does not count. */
async function countedValues(window: SortedWindow, { args, filter }: WindowAggregate): Promise<Value[]> {
  const values = args.length > 0 ? await window.values(args[0]) : new Array<Value>(window.length).fill(1);
  for (const other of filter ? [...args.slice(1), filter] : args.slice(1)) {
    const tests = await window.values(other);
    await inSteps(window.arena, values.length, 16 * BATCH_ROWS, (from, to) => {
      for (let at = from; at < to; at++) if (tests[at] === null || (other === filter && !tests[at])) values[at] = null;
    });
  }
  return values;
}

async function unionSizes(window: SortedWindow, call: WindowAggregate): Promise<WindowResults> {
  const { arena, length } = window;
  const bitmaps = (await countedValues(window, call)).map((value) => (value as Bitmap | null) ?? emptyBitmap());
  const [starts, ends] = copyFrames(await framesOf(window, call.frame), 0, length, arena);
  // Frames can step back where a month's offset lands on the end of a shorter month.
  const slides = starts.every((start, at) => at === 0 || (start >= starts[at - 1] && ends[at] >= ends[at - 1]));
  const sizes = slides
    ? windowUnionSizes(bitmaps, starts, ends)
    : bitmaps.map((_, at) => Bitmap.unionSize(bitmaps.slice(starts[at], ends[at])));
  const results = vectorOf(sizes, call.type, arena);
  return (from, to) => sliceVector(results, from, to);
}

async function byMerging(window: SortedWindow, call: WindowAggregate, merge: MergeValues): Promise<WindowResults> {
  const { kind } = call.function;
  const [values, frames] = [await countedValues(window, call), await framesOf(window, call.frame)];
  const { checkpoint } = window.arena.workspace;
  const totals = new FrameFold((at) => values[at], merge, checkpoint);
  const counts = new FrameFold(
    (at) => Number(values[at] !== null),
    COUNT.merge?.({ type: INTEGER }) as MergeValues,
    checkpoint,
  );
  return async (from, to, scratch) => {
    const [starts, ends] = copyFrames(frames, from, to, scratch);
    let results = await (kind === "count" ? counts : totals).over(starts, ends);
    if (kind === "avg") {
      const sizes = await counts.over(starts, ends);
      results = results.map((sum, i) => averageOf(sum, sizes[i] as number, call.args[0].type));
    }
    if (kind === "count" || call.type.kind === "bitmap")
      results = results.map((result) => result ?? (kind === "count" ? 0 : emptyBitmap()));
    return vectorOf(results, call.type, scratch);
  };
}

async function spreads(window: SortedWindow, call: WindowAggregate): Promise<WindowResults> {
  const [xs, frames] = [await countedValues(window, call), await framesOf(window, call.frame)];
  const ys = call.args[1] ? await window.values(call.args[1]) : xs;
  const states = new FrameFold(
    // An infinite value has no finite distance from a mean.
    (at) => (xs[at] === null ? null : [1, xs[at], ys[at], 0 * (xs[at] as number) * (ys[at] as number) + 0]),
    (a, b) => mergeDeviations(a as Deviations, b as Deviations),
    window.arena.workspace.checkpoint,
  );
  return async (from, to, scratch) => {
    const [starts, ends] = copyFrames(frames, from, to, scratch);
    const merged = (await states.over(starts, ends)) as (Deviations | null)[];
    return vectorOf(
      merged.map((state) => state && spreadOf(call, state[0], state[3])),
      call.type,
      scratch,
    );
  };
}

/** Whether a call is an aggregate whose frame is the whole partition. */
export function isOverPartition({ function: { kind }, frame }: WindowCall, isOrdered: boolean): boolean {
  const reachesEnd = (edge: FrameEdge, isEnd: number): boolean => {
    if (edge.unit === "range") return false;
    const outwards = isEnd ? edge.offset : -edge.offset;
    return outwards === Number.POSITIVE_INFINITY || (edge.unit === "peers" && !isOrdered && outwards >= 0);
  };
  return kind in AGGREGATE_KINDS && frame.every(reachesEnd);
}

export function overFrames(window: SortedWindow, given: WindowCall, isOrdered: boolean): Promise<WindowResults> {
  const call = given as WindowAggregate;
  if (isOverPartition(call, isOrdered)) return overPartitions(window, call);
  const { kind } = call.function;
  if (kind === "bitmap_union_count") return unionSizes(window, call);
  if (kind === "count" && isDistinct(call)) return distinctCounts(window, call);
  if (kind === "variance" && !isDistinct(call)) return spreads(window, call);
  const merge = kind === "avg" ? SUM.merge?.(call.args[0]) : AGGREGATE_KINDS[kind].merge?.(call);
  return merge && !isDistinct(call) ? byMerging(window, call, merge) : overEachFrame(window, call);
}

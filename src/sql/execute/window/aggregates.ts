// Aggregates over each row's frame.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import { windowUnionSizes } from "../../../bitmap/window.ts";
import { column, type Expression, INTEGER } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { ColumnStore } from "../../../vector/column-store.ts";
import { vectorOf } from "../../../vector/convert.ts";
import { gather } from "../../../vector/gather.ts";
import { inSteps } from "../../../vector/growing-array.ts";
import { BATCH_ROWS, sliceVector, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { MergeValues } from "../aggregate/accumulator.ts";
import { emptyBitmap } from "../aggregate/bitmaps.ts";
import { AGGREGATE_KINDS } from "../aggregate/kinds.ts";
import { AggregateStates, isDistinct } from "../aggregate/states.ts";
import { averageOf, COUNT, SUM } from "../aggregate/sums.ts";
import { nameOfExpression } from "../evaluate.ts";
import type { AggregateCall, FrameEdge, WindowCall } from "../plan.ts";
import { batchOf } from "../streaming.ts";
import { FrameFold } from "./frame-fold.ts";
import { copyFrames, framesOf } from "./frames.ts";
import type { SortedWindow, WindowResults } from "./sorted-window.ts";

type WindowAggregate = WindowCall & AggregateCall;

/** Frames that are aggregated afresh are taken together until they have this many rows. */
const ROWS_AT_ONCE = 1 << 18;

/** Feeds runs of positions to an aggregate's own accumulator. */
class RunAggregate {
  readonly #window: SortedWindow;
  readonly #inputs: Expression[];
  readonly #states: AggregateStates;
  readonly #scratch: Arena;

  constructor(window: SortedWindow, call: WindowAggregate, arena: Arena) {
    const stored = (expression: Expression): Expression => column(nameOfExpression(expression), expression.type);
    this.#window = window;
    this.#inputs = call.filter ? [...call.args, call.filter] : call.args;
    this.#states = new AggregateStates(
      [{ ...call, args: call.args.map(stored), filter: call.filter && stored(call.filter) }],
      arena,
    );
    this.#scratch = arena.child();
  }

  /** `groups` gives the address of the groups of some positions. */
  add(
    start: number,
    end: number,
    groupCount: number,
    groups: (from: number, length: number, scratch: Arena) => number,
  ): Promise<void> {
    const [window, scratch] = [this.#window, this.#scratch];
    const names = this.#inputs.map((input) => ({ name: nameOfExpression(input) }));
    return inSteps(scratch, end - start, BATCH_ROWS, (from, to) => {
      scratch.reset();
      const rows = window.rowsAt(start + from, start + to);
      const { length } = rows;
      const batch = batchOf(
        names,
        this.#inputs.map((input) => window.pick(input, rows, scratch)),
        length,
      );
      const grouped = { length, groups: groups(start + from, length, scratch), groupCount, weights: 0 };
      return this.#states.add(grouped, this.#states.evaluate(batch, scratch), scratch);
    });
  }

  async finish(groupCount: number): Promise<Vector> {
    return (await this.#states.finish(groupCount))[0];
  }
}

async function overPartitions(window: SortedWindow, call: WindowAggregate): Promise<WindowResults> {
  const { runOf, count } = window.partitions;
  const aggregate = new RunAggregate(window, call, window.arena);
  await aggregate.add(0, window.length, count, (from) => runOf + 4 * from);
  const results = await aggregate.finish(count);
  return (from, to, scratch) => gather(results, { rows: runOf + 4 * from, length: to - from }, scratch);
}

/** For aggregates whose results cannot be merged, such as a median. It takes time for every row of every frame. */
async function overEachFrame(window: SortedWindow, call: WindowAggregate): Promise<WindowResults> {
  const frames = await framesOf(window, call.frame);
  return async (from, to, scratch) => {
    const [starts, ends] = copyFrames(frames, from, to, scratch);
    const results = new ColumnStore(call.type, scratch);
    for (let next = 0; next < starts.length; ) {
      const arena = scratch.child();
      const aggregate = new RunAggregate(window, call, arena);
      const groupOf: number[] = [];
      let [groups, rows] = [0, 0];
      for (; next < starts.length && rows < ROWS_AT_ONCE; groupOf.push(groups - 1), next++) {
        if (groups > 0 && starts[next] === starts[next - 1] && ends[next] === ends[next - 1]) continue;
        const group = groups++;
        rows += Math.max(0, ends[next] - starts[next]);
        await aggregate.add(starts[next], ends[next], groups, (_, length, own) =>
          own.put(new Uint32Array(length).fill(group)),
        );
      }
      const finished = await aggregate.finish(groups);
      await results.append(
        gather(finished, { rows: arena.put(Uint32Array.from(groupOf)), length: groupOf.length }, arena),
        arena,
      );
      arena.close();
    }
    return results.vector;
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
  const merge = kind === "avg" ? SUM.merge?.(call.args[0]) : AGGREGATE_KINDS[kind].merge?.(call);
  return merge && !isDistinct(call) ? byMerging(window, call, merge) : overEachFrame(window, call);
}

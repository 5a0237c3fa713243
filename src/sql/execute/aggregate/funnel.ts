// window_funnel and window_funnel_time.
import { TriecubeError } from "../../../errors.ts";
import { INTEGER } from "../../../expression/tree.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { flatten, gather, rowsWithout } from "../../../vector/gather.ts";
import type { FlatVector, IdVector, Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { AggregateCall, AggregateFunction } from "../plan.ts";
import { ASCENDING, type GroupOrdering } from "../sort/order.ts";
import { type AggregateKind, pickRows, type RunRows } from "./accumulator.ts";
import { boundsOf, CollectedRows } from "./collected.ts";

/** A row's steps are the bits of one number. */
const MAX_STEPS = 32;

type Funnel = Extract<AggregateFunction, { kind: "window_funnel" | "window_funnel_time" }>;

/** Each row's steps and its time, from the call's arguments. */
function stepsAndTimes([time, ...conditions]: Vector[], length: number, scratch: Arena): [IdVector, FlatVector] {
  if (conditions.length > MAX_STEPS) {
    throw new TriecubeError("LIMIT", `A funnel has at most ${MAX_STEPS} steps, not ${conditions.length}. Remove some.`);
  }
  const masks = scratch.allocateZeroed(4 * length);
  for (const [step, condition] of conditions.entries()) {
    const { data, nulls } = flatten(condition, scratch) as FlatVector;
    scratch.exports.markStep(data, nulls, length, step, masks);
  }
  const times = flatten(time, scratch);
  if (times.kind === "boxed")
    throw new TriecubeError("LIMIT", "A funnel's times must fit 64 bits. Leave out those rows.");
  return [{ kind: "id", type: INTEGER, length, data: masks, bound: 2 ** 32 - 1 }, times];
}

/** Follows each run through the steps, and gives the results of any call of that funnel. */
function follow(
  call: AggregateCall,
  { bounds, count: length }: Pick<RunRows, "bounds" | "count">,
  columns: Vector[],
  scratch: Arena,
): (call: AggregateCall) => FlatVector {
  const { exports } = scratch;
  const { window, strictIncrease } = call.function as Funnel;
  const [masks, times] = columns.map((column) => (column as FlatVector).data ?? 0);
  const steps = call.args.length - 1;
  const [state, levels, durations] = [exports.funnelBytes(), 8 * length, 8 * length * steps].map((bytes) =>
    scratch.allocate(bytes),
  );
  exports.funnelLevels(state, bounds, length, times, masks, steps, window, strictIncrease, levels, durations);
  return ({ type, function: wanted }) => {
    if (wanted.kind !== "window_funnel_time") return { kind: "int64", type, length, data: levels, nulls: 0 };
    const [data, nulls] = [scratch.allocate(8 * length), scratch.allocate(length)];
    const unit = call.args[0].type.kind === "timestamp" ? 1e6 : 1;
    exports.funnelTimes(levels, durations, length, wanted.step, unit, data, nulls);
    return { kind: "double", type, length, data, nulls };
  };
}

export const FUNNEL: AggregateKind = {
  stateName: (call) => `funnel ${(call.function as Funnel).window} ${(call.function as Funnel).strictIncrease}`,
  required: 1,
  ofRuns: (call, runs, scratch) =>
    runs.areTimes[0] ? follow(call, runs, stepsAndTimes(runs.args, runs.length, scratch), scratch) : undefined,
  create({ args: [time, ...conditions] }, arena) {
    const collected = new CollectedRows([INTEGER, time.type], arena);
    let sorted: { ordering: GroupOrdering; columns: Vector[] } | undefined;
    const sort = async (groupCount: number): Promise<NonNullable<typeof sorted>> => {
      const ordering = await collected.sort(groupCount, [ASCENDING]);
      const columns: Vector[] = [];
      for (const column of collected.columns) {
        const inOrder = (from: number, to: number, scratch: Arena): Vector =>
          gather(column, { rows: ordering.order + 4 * from, length: to - from }, scratch);
        columns.push(await buildVector(column.type, ordering.length, arena, inOrder));
      }
      return { ordering, columns };
    };
    return {
      async add(rows, scratch) {
        const args = stepsAndTimes(rows.args, rows.length, scratch);
        const steps = pickRows({ ...rows, args }, rowsWithout(args[0].data, rows.length, 0, scratch), scratch);
        await collected.add(steps);
        if (!rows.weights) return;
        // A row that stands for several can take as many steps.
        for (let copy = 1; copy < conditions.length; copy++) {
          const weights = scratch.kernel.i64(steps.weights, steps.length);
          const again = Uint32Array.from(weights.keys()).filter((row) => weights[row] > copy);
          await collected.add(pickRows(steps, { rows: scratch.put(again), length: again.length }, scratch));
        }
      },
      async finish(call, groupCount) {
        sorted ??= await sort(groupCount);
        const { ordering, columns } = sorted;
        return buildVector(call.type, groupCount, arena, (from, to, scratch) => {
          const bounds = scratch.put(boundsOf(ordering, from, to, scratch));
          return follow(call, { bounds, count: to - from }, columns, scratch)(call);
        });
      },
    };
  },
};

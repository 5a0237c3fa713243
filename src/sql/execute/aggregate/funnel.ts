// window_funnel and window_funnel_time.
import { TriecubeError } from "../../../errors.ts";
import { INTEGER } from "../../../expression/tree.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { flatten, rowsWithout } from "../../../vector/gather.ts";
import type { FlatVector, IdVector } from "../../../vector/vector.ts";
import type { AggregateFunction } from "../plan.ts";
import { ASCENDING, type GroupOrdering } from "../sort/order.ts";
import { type AggregateKind, pickRows } from "./accumulator.ts";
import { CollectedRows } from "./collected.ts";

/** A row's steps are the bits of one number. */
const MAX_STEPS = 32;

type Funnel = Extract<AggregateFunction, { kind: "window_funnel" | "window_funnel_time" }>;

export const FUNNEL: AggregateKind = {
  stateName: () => "funnel",
  required: 1,
  create({ args: [time, ...conditions] }, arena) {
    if (conditions.length > MAX_STEPS) {
      throw new TriecubeError(
        "LIMIT",
        `A funnel has at most ${MAX_STEPS} steps, not ${conditions.length}. Remove some.`,
      );
    }
    const collected = new CollectedRows([INTEGER, time.type], arena);
    let ordering: GroupOrdering | undefined;
    return {
      async add(rows, scratch) {
        const { length } = rows;
        const masks: IdVector = {
          kind: "id",
          type: INTEGER,
          length,
          data: scratch.allocateZeroed(4 * length),
          bound: 2 ** 32 - 1,
        };
        for (const [step, condition] of rows.args.slice(1).entries()) {
          const { data, nulls } = flatten(condition, scratch) as FlatVector;
          scratch.exports.markStep(data, nulls, length, step, masks.data);
        }
        const times = flatten(rows.args[0], scratch);
        if (times.kind === "boxed")
          throw new TriecubeError("LIMIT", "A funnel's times must fit 64 bits. Leave out those rows.");
        const steps = pickRows({ ...rows, args: [masks, times] }, rowsWithout(masks.data, length, 0, scratch), scratch);
        await collected.add(steps);
        if (!rows.weights) return;
        // A row that stands for several can take as many steps.
        for (let copy = 1; copy < conditions.length; copy++) {
          const weights = scratch.kernel.i64(steps.weights, steps.length);
          const again = Uint32Array.from(weights.keys()).filter((row) => weights[row] > copy);
          await collected.add(pickRows(steps, { rows: scratch.put(again), length: again.length }, scratch));
        }
      },
      async finish({ type, function: wanted }, groupCount) {
        const funnel = wanted as Funnel;
        ordering ??= await collected.sort(groupCount, [ASCENDING]);
        const { order, ends } = ordering;
        const [masks, times] = collected.columns.map((column) => (column as FlatVector).data ?? 0);
        const steps = funnel.kind === "window_funnel" ? conditions.length : funnel.step;
        const unit = time.type.kind === "timestamp" ? 1e6 : 1;
        return buildVector(type, groupCount, arena, (from, to, scratch): FlatVector => {
          const length = to - from;
          const sizes = [scratch.exports.funnelBytes(), 8 * length, 8 * length, length];
          const [state, levels, durations, nulls] = sizes.map((bytes) => scratch.allocate(bytes));
          const { window, strictIncrease } = funnel;
          scratch.exports.funnelLevels(
            state,
            order,
            ends,
            from,
            to,
            times,
            masks,
            steps,
            window,
            strictIncrease,
            unit,
            levels,
            durations,
            nulls,
          );
          if (funnel.kind === "window_funnel") return { kind: "int64", type, length, data: levels, nulls: 0 };
          return { kind: "double", type, length, data: durations, nulls };
        });
      },
    };
  },
};

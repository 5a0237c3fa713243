import { evaluate } from "../../../expression/evaluate/evaluate.ts";
import { flatten } from "../../../vector/gather.ts";
import { type Batch, type FlatVector, sliceVector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { coalesced } from "../coalesce.ts";
import { evaluateAll, evaluated } from "../evaluate.ts";
import { Grouper } from "../keys/grouper.ts";
import { expressionsOfCall, onlyNeeded } from "../needed-columns.ts";
import type { Execution, IdRuns, Operator } from "../operator.ts";
import { checkIndivisible, isOverBudget } from "../spill/budget.ts";
import { byPartition } from "../spill/partitions.ts";
import { batchOf, inBatches, planColumns } from "../streaming.ts";
import { type AggregateSpec, canSpillOneGroup, spillOneGroup } from "./one-group.ts";
import { canAggregateRuns, expressionsOfRuns, runAggregator } from "./runs.ts";
import { AggregateStates } from "./states.ts";

function weightsOf({ weight }: AggregateSpec, batch: Batch, scratch: Arena): number {
  if (!weight) return 0;
  const { data, nulls, length } = flatten(evaluate(weight, batch, scratch), scratch) as FlatVector;
  if (!nulls) return data;
  const weights = scratch.allocate(8 * length);
  scratch.exports.weightsOrOne(data, nulls, length, weights);
  return weights;
}

/** If the groups outgrow the pool, it starts again on partitions of the input. */
async function* aggregate(
  node: AggregateSpec,
  input: Operator,
  execution: Execution,
  depth: number,
): AsyncGenerator<Batch> {
  const keys = node.keys.map((key) => key.expression);
  const arena = execution.workspace.arena();
  try {
    const grouper = new Grouper(
      keys.map(({ type }) => type),
      arena,
    );
    const states = new AggregateStates(node.calls, arena);
    const inputs = evaluated(input.batches(), execution, (batch, scratch) => ({
      keyValues: evaluateAll(keys, batch, scratch),
      weights: weightsOf(node, batch, scratch),
      args: states.evaluate(batch, scratch),
    }));
    let fits = true;
    for await (const {
      batch: { length },
      result,
      scratch,
    } of inputs) {
      const { numbers: groups } = await grouper.add(result.keyValues, length, scratch);
      await states.add({ length, groups, groupCount: grouper.count, weights: result.weights }, result.args, scratch);
      if (!isOverBudget(arena, depth)) continue;
      fits = grouper.count === 1 && !canSpillOneGroup(node);
      if (!fits) break;
      checkIndivisible(arena, "The list of one group", "Aggregate fewer rows");
    }
    if (!fits) {
      arena.close();
      const open = (part: AggregateSpec, rows: Operator): Operator => aggregateOperator(part, rows, execution, 1);
      const single = grouper.count === 1 ? await spillOneGroup(node, input, execution, open) : undefined;
      return yield* single ??
        byPartition(input, keys, depth, execution, (part) => aggregate(node, part, execution, depth + 1));
    }
    const results = await states.finish(grouper.count);
    const givesKeys = onlyNeeded(planColumns(node.keys), node.needed).length > 0;
    yield* inBatches(grouper.count, execution, (start, end, scratch) => {
      const values = results.map((result) => sliceVector(result, start, end));
      if (!givesKeys) return batchOf(node.calls, values, end - start);
      return batchOf([...node.keys, ...node.calls], [...grouper.keysOf(start, end, scratch), ...values], end - start);
    });
  } finally {
    arena.close();
  }
}

/** Groups that are runs of one id need no table. Only the rows that come in no run go the general way. */
async function* aggregateRuns(
  node: AggregateSpec,
  input: Operator,
  ids: IdRuns,
  execution: Execution,
): AsyncGenerator<Batch> {
  const givesKey = onlyNeeded(planColumns(node.keys), node.needed).length > 0;
  const resultsOf = runAggregator(node.calls, ids);
  for await (const runs of ids.runs(expressionsOfRuns(node.calls, ids))) {
    const results = await resultsOf(runs);
    yield givesKey
      ? batchOf([...node.keys, ...node.calls], [runs.ids(), ...results], runs.count)
      : batchOf(node.calls, results, runs.count);
  }
  yield* aggregate(node, { columns: input.columns, batches: ids.rest }, execution, 0);
}

export function aggregateOperator(node: AggregateSpec, input: Operator, execution: Execution, depth = 0): Operator {
  const { keys, calls } = node;
  const columns = [...onlyNeeded(planColumns(keys), node.needed), ...calls.map(({ name, type }) => ({ name, type }))];
  const takesRuns = keys.length === 1 && !node.weight && calls.every(canAggregateRuns);
  return {
    columns,
    async *batches() {
      const ids = takesRuns && (await input.inRuns?.(keys[0].expression, calls.flatMap(expressionsOfCall)));
      yield* ids
        ? coalesced(aggregateRuns(node, input, ids, execution), columns, execution)
        : aggregate(node, input, execution, depth);
    },
  };
}

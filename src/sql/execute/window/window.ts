import { column } from "../../../expression/tree.ts";
import { gatherBatch } from "../../../vector/gather.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { aggregateOperator } from "../aggregate/aggregate.ts";
import { keepColumns } from "../evaluate.ts";
import { joinOperator } from "../join/join.ts";
import { expressionsOfCall, type Needed, onlyNeeded } from "../needed-columns.ts";
import type { Execution, Operator } from "../operator.ts";
import type { AggregateCall, WindowCall, WindowNode } from "../plan.ts";
import { checkIndivisible, isOverBudget } from "../spill/budget.ts";
import { byPartition } from "../spill/partitions.ts";
import { inBatches } from "../streaming.ts";
import { isOverPartition } from "./aggregates.ts";
import { inChunks, reachOf } from "./chunks.ts";
import { loadWindow, resultsOfCalls, takesRunsAsGiven, type WindowSpec, windowOfRuns } from "./load.ts";
import type { SortedWindow } from "./sorted-window.ts";

/** Whether a call is an aggregate of the whole partition, in any order. */
function isTotal({ order }: WindowSpec, call: WindowCall): boolean {
  const { kind } = call.function;
  const hasOrder = order.length > 0 && (kind === "first" || kind === "string_agg" || kind === "array_agg");
  return isOverPartition(call, order.length > 0) && !hasOrder;
}

/** For a partition that outgrows the pool: its totals are joined to the rows, and the other calls take chunks. */
function spilled(node: WindowSpec, input: Operator, execution: Execution): Operator {
  const totals = node.calls.filter((call) => isTotal(node, call));
  const calls = node.calls.filter((call) => !totals.includes(call));
  const rows =
    calls.length === 0
      ? input
      : { columns: [...input.columns, ...calls], batches: () => inChunks({ ...node, calls }, input, execution) };
  if (totals.length === 0) return rows;
  const keys = node.partition.map((expression, i) => ({ name: `\0partition ${i}`, expression }));
  const grouped = aggregateOperator({ keys, calls: totals as AggregateCall[] }, input, execution);
  const pairs = keys.map(({ name, expression }) => ({
    left: expression,
    right: column(name, expression.type),
    nullsEqual: true,
  }));
  return joinOperator({ type: "inner", keys: pairs }, rows, grouped, execution, undefined);
}

async function* withResults(
  node: WindowSpec,
  input: Operator,
  window: SortedWindow,
  execution: Execution,
): AsyncGenerator<Batch> {
  const results = await resultsOfCalls(node, window);
  const rows = keepColumns(window.rows, onlyNeeded(input.columns, node.needed));
  const make = async (from: number, to: number, scratch: Arena): Promise<Batch> => {
    const columns = new Map(gatherBatch(rows, window.rowsAt(from, to), scratch).columns);
    for (const [i, { name }] of node.calls.entries()) columns.set(name, await results[i](from, to, scratch));
    return { length: to - from, columns };
  };
  if (window.isPresorted) yield await make(0, window.length, window.arena);
  else yield* inBatches(window.length, execution, make);
}

async function* windowRows(
  node: WindowSpec,
  input: Operator,
  execution: Execution,
  depth: number,
): AsyncGenerator<Batch> {
  const arena = execution.workspace.arena();
  const canSpill = node.calls.every((call) => isTotal(node, call) || reachOf(call));
  let isDivisible = false;
  const fits = (partitions: number, bytes: number): boolean => {
    if (!isOverBudget(arena, depth, bytes)) return true;
    isDivisible = partitions > 1;
    if (isDivisible || canSpill) return false;
    checkIndivisible(arena, "One partition of this window", "Filter or group its rows first");
    return true;
  };
  try {
    const window = await loadWindow(node, input, arena, execution, fits);
    if (!window) {
      arena.close();
      if (!isDivisible) return yield* spilled(node, input, execution).batches();
      return yield* byPartition(input, node.partition, depth, execution, (part) =>
        windowRows(node, part, execution, depth + 1),
      );
    }
    if (window.length > 0) yield* withResults(node, input, window, execution);
  } finally {
    arena.close();
  }
}

/** Partitions that are runs of one id are done a batch at a time. Only the rows that come in no run are held. */
async function* windowsOf(node: WindowSpec, input: Operator, execution: Execution): AsyncGenerator<Batch> {
  const passedOn = onlyNeeded(input.columns, node.needed).map(({ name, type }) => column(name, type));
  const [read, keys] = [
    [...passedOn, ...node.calls.flatMap(expressionsOfCall)],
    node.order.map((key) => key.expression),
  ];
  const ids = node.partition.length === 1 ? await input.inRuns?.(node.partition[0], [...read, ...keys]) : undefined;
  if (!ids) return yield* windowRows(node, input, execution, 0);
  const isPresorted = takesRunsAsGiven(node, ids);
  for await (const runs of ids.runs(isPresorted ? read : [...read, ...keys]))
    yield* withResults(node, input, await windowOfRuns(node, runs, isPresorted), execution);
  yield* windowRows(node, { columns: input.columns, batches: ids.rest }, execution, 0);
}

export function windowOperator(node: WindowNode, input: Operator, execution: Execution, needed: Needed): Operator {
  const columns = [...onlyNeeded(input.columns, needed), ...node.calls.map(({ name, type }) => ({ name, type }))];
  return {
    columns,
    async *batches() {
      for await (const batch of windowsOf({ ...node, needed }, input, execution)) yield keepColumns(batch, columns);
    },
  };
}

import { column } from "../../../expression/tree.ts";
import { gatherBatch } from "../../../vector/gather.ts";
import type { Batch } from "../../../vector/vector.ts";
import { aggregateOperator } from "../aggregate/aggregate.ts";
import { keepColumns } from "../evaluate.ts";
import { joinOperator } from "../join/join.ts";
import { type Needed, onlyNeeded } from "../needed-columns.ts";
import type { Execution, Operator } from "../operator.ts";
import type { AggregateCall, WindowCall, WindowNode } from "../plan.ts";
import { checkIndivisible, isOverBudget } from "../spill/budget.ts";
import { byPartition } from "../spill/partitions.ts";
import { inBatches } from "../streaming.ts";
import { isOverPartition } from "./aggregates.ts";
import { inChunks, reachOf } from "./chunks.ts";
import { loadWindow, resultsOfCalls, type WindowSpec } from "./load.ts";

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
    if (window.length === 0) return;
    const results = await resultsOfCalls(node, window);
    const rows = keepColumns(window.rows, onlyNeeded(input.columns, node.needed));
    yield* inBatches(window.length, execution, async (from, to, scratch) => {
      const columns = new Map(gatherBatch(rows, window.rowsAt(from, to), scratch).columns);
      for (const [i, { name }] of node.calls.entries()) columns.set(name, await results[i](from, to, scratch));
      return { length: to - from, columns };
    });
  } finally {
    arena.close();
  }
}

export function windowOperator(node: WindowNode, input: Operator, execution: Execution, needed: Needed): Operator {
  const columns = [...onlyNeeded(input.columns, needed), ...node.calls.map(({ name, type }) => ({ name, type }))];
  return {
    columns,
    async *batches() {
      for await (const batch of windowRows({ ...node, needed }, input, execution, 0)) yield keepColumns(batch, columns);
    },
  };
}

import { RowStore } from "../../../vector/column-store.ts";
import { gatherBatch } from "../../../vector/gather.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, evaluateAll, evaluated, extended, keepColumns } from "../evaluate.ts";
import { Grouper } from "../keys/grouper.ts";
import { expressionsOfCall, type Needed, onlyNeeded } from "../needed-columns.ts";
import type { Execution, Operator } from "../operator.ts";
import type { WindowCall, WindowNode } from "../plan.ts";
import { orderByGroup, sortBy } from "../sort/order.ts";
import { checkIndivisible, isOverBudget } from "../spill/budget.ts";
import { byPartition } from "../spill/partitions.ts";
import { inBatches } from "../streaming.ts";
import { overFrames } from "./aggregates.ts";
import { fromFrame, RANKINGS, ranking, shifted } from "./functions.ts";
import { runsOf, SortedWindow, type WindowResults } from "./sorted-window.ts";

type Windowing = Pick<WindowNode, "partition" | "order" | "calls"> & { needed?: Needed };

/** What ordering a row and finding its runs take. */
const BYTES_PER_ROW = 24;

function resultsOf(window: SortedWindow, call: WindowCall, isOrdered: boolean): WindowResults | Promise<WindowResults> {
  const { kind } = call.function;
  if (RANKINGS.includes(kind)) return ranking(window, call);
  if (kind === "lag" || kind === "lead") return shifted(window, call);
  if (kind === "first_value" || kind === "last_value" || kind === "nth_value") return fromFrame(window, call);
  return overFrames(window, call, isOrdered);
}

/** Gives `undefined` if the rows outgrow the pool, and partitioning can split them. */
async function sortWindow(
  node: Windowing,
  given: Operator,
  depth: number,
  arena: Arena,
  execution: Execution,
): Promise<SortedWindow | undefined> {
  const expressions = [...node.order.map((key) => key.expression), ...node.calls.flatMap(expressionsOfCall)];
  const input = extended(
    given,
    expressions.filter(({ kind }) => kind !== "constant"),
    execution,
  );
  const grouping = arena.child();
  const [grouper, groups] = [
    new Grouper(
      node.partition.map(({ type }) => type),
      grouping,
    ),
    new GrowingArray(grouping, 4),
  ];
  const used = node.needed && new Set([...node.needed, ...expressions.map(input.nameOf)]);
  const store = new RowStore(onlyNeeded(input.columns, used), arena);
  const keyed = evaluated(input.batches(), execution, (batch, scratch) => evaluateAll(node.partition, batch, scratch));
  for await (const { batch, result, scratch } of keyed) {
    await groups.write(store.length, (await grouper.add(result, batch.length, scratch)).numbers, batch.length);
    await store.append(batch);
    if (!isOverBudget(arena, depth, BYTES_PER_ROW * store.length)) continue;
    if (grouper.count > 1) return undefined;
    checkIndivisible(arena, "One partition of a window", "Filter or group its rows first");
  }
  const rows = store.batch;
  const ordering = await orderByGroup(groups.address, rows.length, grouper.count, arena);
  grouping.close();
  const partitions = await runsOf(ordering, grouper.count, arena);
  for (const key of node.order)
    if (key.expression.kind !== "constant")
      await sortBy(ordering, columnOf(rows, input.nameOf(key.expression)), key, arena);
  return new SortedWindow(rows, input.nameOf, ordering, partitions, arena);
}

async function* windowRows(
  node: Windowing,
  input: Operator,
  execution: Execution,
  depth: number,
): AsyncGenerator<Batch> {
  const arena = execution.workspace.arena();
  try {
    const window = await sortWindow(node, input, depth, arena, execution);
    if (!window) {
      arena.close();
      return yield* byPartition(input, node.partition, depth, execution, (part) =>
        windowRows(node, part, execution, depth + 1),
      );
    }
    if (window.length === 0) return;
    const results: WindowResults[] = [];
    for (const call of node.calls) results.push(await resultsOf(window, call, node.order.length > 0));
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

export function windowOperator(node: Windowing, input: Operator, execution: Execution, needed: Needed): Operator {
  return {
    columns: [...onlyNeeded(input.columns, needed), ...node.calls.map(({ name, type }) => ({ name, type }))],
    batches: () => windowRows({ ...node, needed }, input, execution, 0),
  };
}

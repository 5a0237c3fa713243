// Brings a window's rows into memory and in order.
import { RowStore } from "../../../vector/column-store.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, evaluateAll, evaluated, extended } from "../evaluate.ts";
import { Grouper } from "../keys/grouper.ts";
import { expressionsOfCall, type Needed, onlyNeeded } from "../needed-columns.ts";
import type { Execution, Operator } from "../operator.ts";
import type { WindowCall, WindowNode } from "../plan.ts";
import { orderByGroup, sortBy } from "../sort/order.ts";
import { overFrames } from "./aggregates.ts";
import { fromFrame, RANKINGS, ranking, shifted } from "./functions.ts";
import { runsOf, SortedWindow, type WindowResults } from "./sorted-window.ts";

export type WindowSpec = Pick<WindowNode, "partition" | "order" | "calls"> & { needed: Needed };

/** What ordering a row and finding its runs take. */
const BYTES_PER_ROW = 24;

/** Gives `undefined` once `fits`, which is told the partitions so far and the bytes that sorting will add, says no. */
export async function loadWindow(
  node: WindowSpec,
  given: Operator,
  arena: Arena,
  execution: Execution,
  fits: (partitions: number, bytes: number) => boolean,
): Promise<SortedWindow | undefined> {
  const order = node.order.filter(({ expression }) => expression.kind !== "constant");
  const read = [...order.map((key) => key.expression), ...node.calls.flatMap(expressionsOfCall)];
  const input = extended(
    given,
    read.filter(({ kind }) => kind !== "constant"),
    execution,
  );
  const grouping = arena.child();
  const grouper = new Grouper(
    node.partition.map(({ type }) => type),
    grouping,
  );
  const groups = new GrowingArray(grouping, 4);
  const store = new RowStore(
    onlyNeeded(input.columns, node.needed && new Set([...node.needed, ...read.map(input.nameOf)])),
    arena,
  );
  const keyed = evaluated(input.batches(), execution, (batch, scratch) => evaluateAll(node.partition, batch, scratch));
  for await (const { batch, result, scratch } of keyed) {
    await groups.write(store.length, (await grouper.add(result, batch.length, scratch)).numbers, batch.length);
    await store.append(batch);
    if (!fits(grouper.count, BYTES_PER_ROW * store.length)) return undefined;
  }
  const rows = store.batch;
  const ordering = await orderByGroup(groups.address, rows.length, grouper.count, arena);
  grouping.close();
  const partitions = await runsOf(ordering, grouper.count, arena);
  for (const key of order) await sortBy(ordering, columnOf(rows, input.nameOf(key.expression)), key, arena);
  return new SortedWindow(rows, input.nameOf, ordering, partitions, arena);
}

function resultsOfCall(
  window: SortedWindow,
  call: WindowCall,
  isOrdered: boolean,
): WindowResults | Promise<WindowResults> {
  const { kind } = call.function;
  if (RANKINGS.includes(kind)) return ranking(window, call);
  if (kind === "lag" || kind === "lead") return shifted(window, call);
  if (kind === "first_value" || kind === "last_value" || kind === "nth_value") return fromFrame(window, call);
  return overFrames(window, call, isOrdered);
}

export async function resultsOfCalls({ calls, order }: WindowSpec, window: SortedWindow): Promise<WindowResults[]> {
  const results: WindowResults[] = [];
  for (const call of calls) results.push(await resultsOfCall(window, call, order.length > 0));
  return results;
}

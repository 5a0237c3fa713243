// Brings a window's rows into memory and in order.
import type { Expression } from "../../../expression/tree.ts";
import { RowStore } from "../../../vector/column-store.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, evaluateAll, evaluated, extended, nameOfExpression, withExpressions } from "../evaluate.ts";
import { Grouper } from "../keys/grouper.ts";
import { expressionsOfCall, type Needed, onlyNeeded } from "../needed-columns.ts";
import type { Execution, IdRuns, Operator, RunBatch } from "../operator.ts";
import type { WindowCall, WindowNode } from "../plan.ts";
import { orderByGroup, type SortOrder, sortBy, unsorted } from "../sort/order.ts";
import { overFrames } from "./aggregates.ts";
import { fromFrame, RANKINGS, ranking, shifted } from "./functions.ts";
import { runsOf, SortedWindow, type WindowResults } from "./sorted-window.ts";

export type WindowSpec = Pick<WindowNode, "partition" | "order" | "calls"> & { needed: Needed };

/** What ordering a row and finding its runs take. */
const BYTES_PER_ROW = 24;

/** The expressions that a window stores with its rows. */
function storedExpressions({ order, calls }: WindowSpec): Expression[] {
  const read = [...order.map((key) => key.expression), ...calls.flatMap(expressionsOfCall)];
  return read.filter(({ kind }) => kind !== "constant");
}

async function sortByKeys({ order }: WindowSpec, rows: Batch, ordering: SortOrder, arena: Arena): Promise<void> {
  for (const key of order.filter(({ expression }) => expression.kind !== "constant"))
    await sortBy(ordering, columnOf(rows, nameOfExpression(key.expression)), key, arena);
}

/** Gives `undefined` once `fits`, which is told the partitions so far and the bytes that sorting will add, says no. */
export async function loadWindow(
  node: WindowSpec,
  given: Operator,
  arena: Arena,
  execution: Execution,
  fits: (partitions: number, bytes: number) => boolean,
): Promise<SortedWindow | undefined> {
  const read = storedExpressions(node);
  const input = extended(given, read, execution);
  const grouping = arena.child();
  const grouper = new Grouper(
    node.partition.map(({ type }) => type),
    grouping,
  );
  const groups = new GrowingArray(grouping, 4);
  const store = new RowStore(
    onlyNeeded(input.columns, node.needed && new Set([...node.needed, ...read.map(nameOfExpression)])),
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
  await sortByKeys(node, rows, ordering, arena);
  return new SortedWindow(rows, ordering, partitions, arena);
}

/** These go by positions alone, and never ask which rows are peers. */
const POSITIONAL = ["row_number", "ntile", "lag", "lead"];

/** Whether runs are in the window's order as they come, so that its keys need not even be read. */
export function takesRunsAsGiven({ order: [key, ...others], calls }: WindowSpec, input: IdRuns): boolean {
  const isTimeOrder = !key || (input.isTime(key.expression) && !key.descending && !key.nullsFirst);
  return isTimeOrder && others.length === 0 && calls.every((call) => POSITIONAL.includes(call.function.kind));
}

/** The window of a batch whose partitions are its runs. */
export async function windowOfRuns(node: WindowSpec, runs: RunBatch, isPresorted: boolean): Promise<SortedWindow> {
  const { bounds, count, scratch } = runs;
  const rows = withExpressions(runs.batch, storedExpressions(isPresorted ? { ...node, order: [] } : node), scratch);
  const runOf = scratch.allocate(4 * (rows.length + 1));
  scratch.exports.numberRowsByRun(bounds, count, runOf);
  const ordering = await unsorted(rows.length, scratch);
  if (!isPresorted) {
    scratch.exports.flagRows(bounds, count, ordering.starts);
    await sortByKeys(node, rows, ordering, scratch);
  }
  return Object.assign(new SortedWindow(rows, ordering, { runOf, bounds, count }, scratch), { isPresorted });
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

// Divides a large scan of rows: among threads, or into passes.
import { detailNames } from "../../../cube/model/schema.ts";
import type { RowRequest } from "../../../cube/rows/request.ts";
import type { Expression } from "../../../expression/tree.ts";
import type { ThreadExecutor } from "../../../runtime/executor.ts";
import type { RowScanNode } from "../cube/nodes.ts";
import type { Scans } from "../cube/scan-batches.ts";
import { lastingFilters } from "../indexes/lasting-filters.ts";
import { estimateValues, idRanges, selectivity } from "../indexes/samples.ts";
import type { Operator } from "../operator.ts";
import type { PhysicalPlan } from "../plan.ts";
import type { Division } from "./combine.ts";
import {
  canBeSent,
  copyOf,
  gathered,
  isBusy,
  isFree,
  type ParallelExecution,
  type PieceTask,
  standIn,
} from "./pieces.ts";
import { type IsId, leavesOf, type PlanSplit, type Slice, sliced, splitByAny } from "./split.ts";

/** Fewer rows are done before a message has gone to a thread and back. */
export const LEAST_ROWS = 1_000_000;
/** An index gives its rows for less, so it takes this many times more of them. */
const INDEXED_ROWS_FACTOR = 4;
/** With this many, it pays to wait for threads that are still starting. */
const ROWS_WORTH_WAITING = 20_000_000;
/** The most that an input may take if every thread needs all of it. */
const MOST_COPIED_BYTES = 16 * 2 ** 20;
/**
 * A scan that keeps less than this share of its rows is itself most of the work, which ranges of ids would not divide.
 * Threads then only scan, and send the rows.
 */
const MOST_SENT_SHARE = 0.08;
/** With fewer rows to a group, merging the pieces' groups takes longer than the threads save. */
const LEAST_ROWS_A_GROUP = 4;
const PASSES = 4;

export const isIdIn =
  (scans: Scans): IsId =>
  (scan, stored) =>
    scans.tableOf(scan).source.schema.distinct.some(({ column, scope }) => column === stored && scope === "global");

/** A task for each slice. Whatever needs this thread's dictionaries or cuboids is worked out first. */
async function tasksOf(
  split: PlanSplit,
  slices: Slice[],
  execution: ParallelExecution,
): Promise<PieceTask[] | undefined> {
  const { scans } = execution;
  const { parts, wholes } = leavesOf(split);
  const copies = new Map<PhysicalPlan, PhysicalPlan>();
  for (const plan of wholes) {
    const copy = await copyOf(execution.open(plan), execution, MOST_COPIED_BYTES);
    if (!copy) return undefined;
    copies.set(plan, copy);
  }
  const resolved = new Map<PhysicalPlan, RowScanNode>();
  const sources: PieceTask["sources"] = {};
  for (const scan of parts as RowScanNode[]) {
    sources[scan.cube] = scans.tableOf(scan).source;
    const { filters, askedBefore } = await scans.requestOf(scan, execution);
    resolved.set(scan, { ...scan, filters, askedBefore, idFilters: [], hints: [], contenders: undefined });
  }
  const tasks = slices.map((slice) => ({
    sources,
    plan: split.piece({
      part: (node, column) => sliced(resolved.get(node) as RowScanNode, column, slice),
      whole: (plan) => copies.get(plan) as PhysicalPlan,
    }),
  }));
  return canBeSent(tasks[0].plan) ? tasks : undefined;
}

async function slicesOf(
  { source, idColumn }: PlanSplit,
  request: RowRequest,
  count: number,
  execution: ParallelExecution,
): Promise<Slice[]> {
  if (idColumn === undefined) return Array.from({ length: count }, (_, index) => ({ index, count }));
  return idRanges(execution.scans.tableOf(source as RowScanNode), request, idColumn, count, execution);
}

/** Whether the pieces would group by a detail that seldom repeats, such as a URL. */
async function barelyShrinks(
  { split, mergeKeys = [] }: Division,
  rows: number,
  execution: ParallelExecution,
): Promise<boolean> {
  const scan = split.source as RowScanNode;
  const table = execution.scans.tableOf(scan);
  for (const { name, stored } of scan.columns) {
    const isKey = mergeKeys.some(({ expression }) => expression.kind === "column" && expression.name === name);
    if (!isKey || !detailNames(table.source.schema).includes(stored)) continue;
    if (LEAST_ROWS_A_GROUP * (await estimateValues(table, stored, execution)) > rows) return true;
  }
  return false;
}

/** Gives `undefined` unless the scan proves large. With `onlyScans`, the threads do nothing else. */
export async function openScanPieces(
  division: Division,
  onlyScans: boolean,
  start: () => Promise<ThreadExecutor | undefined>,
  execution: ParallelExecution,
): Promise<Operator | undefined> {
  const { split, combine } = division;
  const scan = split.source as RowScanNode;
  const request = await execution.scans.requestOf(scan, execution);
  const table = execution.scans.tableOf(scan);
  // An index spares the rows that its filters leave out.
  const indexed = request.askedBefore ? await selectivity(table, lastingFilters(table, request), execution) : 1;
  const rows = indexed * (await execution.checkpoint.race(table.estimate(request)));
  const hasIndex = request.askedBefore && (indexed < 1 || split.idColumn !== undefined);
  const threads = rows >= LEAST_ROWS * (hasIndex ? INDEXED_ROWS_FACTOR : 1) ? await start() : undefined;
  if (!threads || isBusy(threads)) return undefined;
  // Each thread keeps its own indexes, so one that this thread built for all the rows would be wasted.
  if (!isFree(threads) && rows < ROWS_WORTH_WAITING && !request.askedBefore) return undefined;
  if (await barelyShrinks(division, rows, execution)) return undefined;
  if (onlyScans || split.idColumn !== undefined) {
    const isSelective = (await selectivity(table, request.filters, execution)) < MOST_SENT_SHARE * indexed;
    if (isSelective !== onlyScans) return undefined;
  }
  const count = Math.min(threads.slots + 1, Math.ceil((2 * rows) / LEAST_ROWS));
  const slices = await slicesOf(split, request, count, execution);
  const tasks = slices.length > 1 ? await tasksOf(split, slices, execution) : undefined;
  if (!tasks || isBusy(threads)) return undefined;
  return execution.openHere(combine(standIn(gathered(tasks, threads, execution), execution)));
}

/** A plan as ranges of the ids that one of `keys` has, if it scans them. Each range reads only its own pages. */
export async function idPasses(
  plan: PhysicalPlan,
  keys: Expression[],
  execution: ParallelExecution,
): Promise<Operator[] | undefined> {
  const split = splitByAny(plan, keys, isIdIn(execution.scans));
  if (split?.source.kind !== "rowScan") return undefined;
  const slices = await slicesOf(split, await execution.scans.requestOf(split.source, execution), PASSES, execution);
  if (slices.length < 2) return undefined;
  return slices.map((slice) =>
    execution.openHere(
      split.piece({ part: (node, column) => sliced(node as RowScanNode, column, slice), whole: (whole) => whole }),
    ),
  );
}

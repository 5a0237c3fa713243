// Runs the pieces of a large plan on several threads, of which the calling one takes the first.
import type { RowRequest, RowSource } from "../../../cube/rows/request.ts";
import { type Expression, hasBitmapConstant } from "../../../expression/tree.ts";
import type { ThreadExecutor } from "../../../runtime/executor.ts";
import { fromPortable, type PortableBatch, toPortable } from "../../../vector/portable.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { RowScanNode } from "../cube/nodes.ts";
import type { Scans } from "../cube/scan-batches.ts";
import { lastingFilters } from "../indexes/lasting-filters.ts";
import { idRanges, selectivity } from "../indexes/samples.ts";
import type { Execution, Operator } from "../operator.ts";
import type { AggregateNode, BatchesNode, PhysicalPlan, SortNode } from "../plan.ts";
import { dividePlan } from "./combine.ts";
import { type IsId, type PlanSplit, type Slice, sliced, splitByAny } from "./split.ts";

/** Fewer rows are done before a message has gone to a thread and back. */
const LEAST_ROWS = 1_000_000;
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
const PASSES = 4;

/** A piece of a plan, with all that another thread needs to run it. */
export interface PieceTask {
  plan: PhysicalPlan;
  sources: Record<string, RowSource>;
}

export interface ParallelExecution extends Execution {
  readonly scans: Scans;
  /** Operators that run in place of some nodes. */
  readonly standIns: WeakMap<PhysicalPlan, Operator>;
  /** Like `open`, but neither the plan nor its inputs go to other threads. */
  openHere(plan: PhysicalPlan): Operator;
}

/** The threads that a query is using. Others meanwhile keep to their own. */
const busy = new WeakSet<ThreadExecutor>();

const isIdIn =
  (scans: Scans): IsId =>
  (scan, stored) =>
    scans.tableOf(scan).source.schema.distinct.some(({ column, scope }) => column === stored && scope === "global");

async function* restored(
  batches: AsyncIterable<PortableBatch> | PortableBatch[],
  { workspace }: Execution,
): AsyncGenerator<Batch> {
  const scratch = workspace.arena();
  try {
    for await (const { layout, bytes } of batches) {
      scratch.reset();
      yield fromPortable(layout, bytes, scratch);
    }
  } finally {
    scratch.close();
  }
}

export function batchesOperator({ columns, batches }: BatchesNode, execution: Execution): Operator {
  return { columns, batches: () => restored(batches, execution) };
}

/** Gives `undefined` if the rows are too many to copy. */
async function copyOf(input: Operator, { workspace }: Execution): Promise<BatchesNode | undefined> {
  const [batches, scratch] = [[] as PortableBatch[], workspace.arena()];
  let bytes = 0;
  for await (const batch of input.batches()) {
    batches.push(toPortable(batch, scratch));
    scratch.reset();
    bytes += (batches.at(-1) as PortableBatch).bytes.length;
    if (bytes > MOST_COPIED_BYTES) break;
  }
  scratch.close();
  return bytes > MOST_COPIED_BYTES ? undefined : { kind: "batches", columns: input.columns, batches };
}

/** The outermost expressions in any part of a plan. */
export function expressionsIn(part: unknown): Expression[] {
  if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) return [];
  const { kind } = part as { kind?: string };
  if (kind === "call" || kind === "constant") return [part as Expression];
  return kind === "batches" ? [] : Object.values(part).flatMap(expressionsIn);
}

/** A task for each slice. Whatever needs this thread's dictionaries or cuboids is worked out first. */
async function tasksOf(
  split: PlanSplit,
  slices: Slice[],
  execution: ParallelExecution,
): Promise<PieceTask[] | undefined> {
  const { scans } = execution;
  const replaced = new Map<PhysicalPlan, PhysicalPlan | undefined>();
  const note = (plan: PhysicalPlan): PhysicalPlan => replaced.set(plan, undefined) && plan;
  const wholes = new Set<PhysicalPlan>();
  split.piece({ scan: note, whole: (plan) => wholes.add(plan) && note(plan) });
  const sources: PieceTask["sources"] = {};
  for (const plan of replaced.keys()) {
    if (wholes.has(plan)) replaced.set(plan, await copyOf(execution.open(plan), execution));
    else if (plan.kind === "rowScan") {
      sources[plan.cube] = scans.tableOf(plan).source;
      const { filters, askedBefore } = await scans.requestOf(plan, execution);
      replaced.set(plan, { ...plan, filters, askedBefore, idFilters: [], hints: [], contenders: undefined });
    }
    if (!replaced.get(plan)) return undefined;
  }
  const tasks = slices.map((slice) => ({
    sources,
    plan: split.piece({
      scan: (node, column) => sliced(replaced.get(node) as RowScanNode, column, slice),
      whole: (plan) => replaced.get(plan) as PhysicalPlan,
    }),
  }));
  return expressionsIn(tasks[0].plan).some(hasBitmapConstant) ? undefined : tasks;
}

/** A piece whose thread fails before its first row is run here, which also gives any error its full form. */
async function* gathered(
  tasks: PieceTask[],
  threads: ThreadExecutor,
  execution: ParallelExecution,
): AsyncGenerator<Batch> {
  const { checkpoint, workspace } = execution;
  const [stop, lent] = [new AbortController(), workspace.arena()];
  busy.add(threads);
  try {
    lent.charge((tasks.length - 1) * threads.slotMemory);
    const streams = tasks.slice(1).map((input, slot) => threads.stream(slot, { kind: "piece", input }, stop.signal));
    yield* execution.openHere(tasks[0].plan).batches();
    for (const [slot, stream] of streams.entries()) {
      const results = stream[Symbol.asyncIterator]() as AsyncIterator<PortableBatch>;
      let next = await checkpoint.race(results.next().catch(() => undefined));
      if (!next) yield* execution.openHere(tasks[slot + 1].plan).batches();
      for (; next && !next.done; next = await checkpoint.race(results.next())) yield* restored([next.value], execution);
    }
  } finally {
    stop.abort();
    lent.close();
    busy.delete(threads);
  }
}

async function slicesOf(
  { scan, idColumn }: PlanSplit,
  request: RowRequest,
  count: number,
  execution: ParallelExecution,
): Promise<Slice[]> {
  if (idColumn === undefined) return Array.from({ length: count }, (_, index) => ({ index, count }));
  return idRanges(execution.scans.tableOf(scan), request, idColumn, count, execution);
}

/** `alone` is the node's operator on one thread, which serves unless the scan proves large. */
export function parallelOperator(
  node: AggregateNode | SortNode | RowScanNode,
  alone: Operator,
  start: () => Promise<ThreadExecutor | undefined>,
  execution: ParallelExecution,
): Operator {
  const { scans } = execution;
  const division = dividePlan(node, isIdIn(scans));
  if (!division || scans.tableOf(division.split.scan).count < LEAST_ROWS) return alone;
  const { split, combine } = division;
  const choose = async (): Promise<Operator> => {
    const request = await scans.requestOf(split.scan, execution);
    const table = scans.tableOf(split.scan);
    // An index spares the rows that its filters leave out.
    const indexed = request.askedBefore ? await selectivity(table, lastingFilters(table, request), execution) : 1;
    const rows = indexed * (await execution.checkpoint.race(table.estimate(request)));
    const hasIndex = request.askedBefore && (indexed < 1 || split.idColumn !== undefined);
    const threads = rows >= LEAST_ROWS * (hasIndex ? INDEXED_ROWS_FACTOR : 1) ? await start() : undefined;
    if (!threads || busy.has(threads)) return alone;
    const ready = Array.from({ length: threads.slots }, (_, slot) => threads.warm(slot));
    // Each thread keeps its own indexes, so one that this thread built for all the rows would be wasted.
    if (ready.includes(false) && rows < ROWS_WORTH_WAITING && !request.askedBefore) return alone;
    if (node.kind === "rowScan" || split.idColumn !== undefined) {
      const isSelective = (await selectivity(table, request.filters, execution)) < MOST_SENT_SHARE * indexed;
      if (isSelective !== (node.kind === "rowScan")) return alone;
    }
    const slices = await slicesOf(
      split,
      request,
      Math.min(threads.slots + 1, Math.ceil((2 * rows) / LEAST_ROWS)),
      execution,
    );
    const tasks = slices.length > 1 ? await tasksOf(split, slices, execution) : undefined;
    if (!tasks || busy.has(threads)) return alone;
    const pieces: BatchesNode = { kind: "batches", columns: execution.openHere(tasks[0].plan).columns, batches: [] };
    execution.standIns.set(pieces, { columns: pieces.columns, batches: () => gathered(tasks, threads, execution) });
    return execution.openHere(combine(pieces));
  };
  return {
    columns: alone.columns,
    async *batches() {
      yield* (await choose()).batches();
    },
  };
}

/** A plan as ranges of the ids that one of `keys` has, if it scans them. Each range reads only its own pages. */
export async function idPasses(
  plan: PhysicalPlan,
  keys: Expression[],
  execution: ParallelExecution,
): Promise<Operator[] | undefined> {
  const split = splitByAny(plan, keys, isIdIn(execution.scans));
  if (!split) return undefined;
  const slices = await slicesOf(split, await execution.scans.requestOf(split.scan, execution), PASSES, execution);
  if (slices.length < 2) return undefined;
  return slices.map((slice) =>
    execution.openHere(split.piece({ scan: (node, column) => sliced(node, column, slice), whole: (whole) => whole })),
  );
}

// Runs the pieces of a large plan on several threads, of which the calling one takes the first.
import type { RowSource } from "../../../cube/rows/request.ts";
import { type Expression, hasBitmapConstant } from "../../../expression/tree.ts";
import type { ThreadExecutor } from "../../../runtime/executor.ts";
import { fromPortable, type PortableBatch, toPortable } from "../../../vector/portable.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Scans } from "../cube/scan-batches.ts";
import type { Execution, Operator } from "../operator.ts";
import type { BatchesNode, PhysicalPlan } from "../plan.ts";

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

/** Whether a query can have the threads now. It starts those that are not running. */
export function isFree(threads: ThreadExecutor): boolean {
  return !busy.has(threads) && !Array.from({ length: threads.slots }, (_, slot) => threads.warm(slot)).includes(false);
}

export const isBusy = (threads: ThreadExecutor): boolean => busy.has(threads);

/** A node that gives an operator's rows. */
export function standIn(operator: Operator, { standIns }: ParallelExecution): BatchesNode {
  const node: BatchesNode = { kind: "batches", columns: operator.columns, batches: [] };
  standIns.set(node, operator);
  return node;
}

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

/** Gives `undefined` if the rows take more than `most` bytes. */
export async function copyOf(
  input: Operator,
  { workspace }: Execution,
  most: number,
): Promise<BatchesNode | undefined> {
  const [batches, scratch] = [[] as PortableBatch[], workspace.arena()];
  let bytes = 0;
  for await (const batch of input.batches()) {
    batches.push(toPortable(batch, scratch));
    scratch.reset();
    bytes += (batches.at(-1) as PortableBatch).bytes.length;
    if (bytes > most) break;
  }
  scratch.close();
  return bytes > most ? undefined : { kind: "batches", columns: input.columns, batches };
}

/** The outermost expressions in any part of a plan. */
export function expressionsIn(part: unknown): Expression[] {
  if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) return [];
  const { kind } = part as { kind?: string };
  if (kind === "call" || kind === "constant") return [part as Expression];
  return kind === "batches" ? [] : Object.values(part).flatMap(expressionsIn);
}

export const canBeSent = (plan: PhysicalPlan): boolean => !expressionsIn(plan).some(hasBitmapConstant);

/** A piece whose thread fails before its first row is run here, which also gives any error its full form. */
async function* onThreads(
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

/** The rows of some tasks, end to end. If another query has taken the threads, all run here. */
export function gathered(tasks: PieceTask[], threads: ThreadExecutor, execution: ParallelExecution): Operator {
  const { columns } = execution.openHere(tasks[0].plan);
  const here = (): Operator => execution.openHere({ kind: "union", inputs: tasks.map(({ plan }) => plan), columns });
  return { columns, batches: () => (isBusy(threads) ? here().batches() : onThreads(tasks, threads, execution)) };
}

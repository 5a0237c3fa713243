// Runs a physical plan.
import { Checkpoint } from "../../runtime/checkpoint.ts";
import type { ThreadExecutor } from "../../runtime/executor.ts";
import type { MemoryPool } from "../../runtime/memory-pool.ts";
import type { OwnedSpace } from "../../store/store.ts";
import type { Value } from "../../values/types.ts";
import { valuesOf } from "../../vector/convert.ts";
import { type PortableBatch, toPortable } from "../../vector/portable.ts";
import { BATCH_TEXT_BYTES, type Batch, sliceBatch } from "../../vector/vector.ts";
import { type Arena, Workspace } from "../../vector/workspace.ts";
import { aggregateOperator } from "./aggregate/aggregate.ts";
import type { Scans } from "./cube/scan-batches.ts";
import { columnOf, evaluated } from "./evaluate.ts";
import { openIdRuns } from "./indexes/id-runs.ts";
import { joinOperator } from "./join/join.ts";
import { type Needed, neededOfInputs } from "./needed-columns.ts";
import type { Execution, Operator } from "./operator.ts";
import { dividedOperator } from "./parallel/parallel.ts";
import { batchesOperator, type ParallelExecution } from "./parallel/pieces.ts";
import { idPasses } from "./parallel/scan-pieces.ts";
import type { PhysicalPlan, PlanColumn } from "./plan.ts";
import { sharedOperator } from "./shared.ts";
import { contendersOperator, sortOperator } from "./sort/sort.ts";
import { filterOperator, limitOperator, projectOperator, unionOperator, valuesOperator } from "./streaming.ts";
import { windowOperator } from "./window/window.ts";

/** What a node gave, and the time that it took together with its inputs. */
export interface NodeStatistics {
  rows: number;
  ms: number;
}

export interface ExecuteOptions {
  pool: MemoryPool;
  signal?: AbortSignal;
  /** Without it, operators that outgrow the pool read their input in several passes. */
  scratch?(): Promise<OwnedSpace>;
  /** With it, large scans can be split by their ids, and among `threads`. */
  scans?: Scans;
  threads?(): Promise<ThreadExecutor | undefined>;
  /** Is filled in as the plan runs. */
  stats?: Map<PhysicalPlan, NodeStatistics>;
  /** Opens the kinds of node that read a cube. */
  openSource?(node: PhysicalPlan, execution: Execution): Operator;
}

/** Some rows of a result, with an array for each column. */
export interface ResultBatch {
  length: number;
  columns: Value[][];
}

/** Halves a batch until its text can be copied at once. Many rows may share one long string. */
function* boundedByText(batch: Batch, workspace: Workspace): Generator<Batch> {
  let bytes = 0;
  for (const vector of batch.columns.values()) {
    if (vector.kind === "text") bytes += workspace.kernel.exports.spanBytes(vector.data, vector.nulls, vector.length);
    if (vector.kind === "constant" && typeof vector.value === "string") bytes += vector.value.length * vector.length;
  }
  if (bytes <= BATCH_TEXT_BYTES || batch.length === 1) return yield batch;
  const middle = batch.length >> 1;
  yield* boundedByText(sliceBatch(batch, 0, middle), workspace);
  yield* boundedByText(sliceBatch(batch, middle, batch.length), workspace);
}

class QueryExecution implements ParallelExecution {
  readonly workspace: Workspace;
  readonly checkpoint: Checkpoint;
  readonly scratchSpace: Execution["scratchSpace"];
  readonly scans: Scans;
  readonly standIns = new WeakMap<PhysicalPlan, Operator>();
  readonly #options: ExecuteOptions;
  readonly #shared = new Map<number, Operator>();
  #space: Promise<OwnedSpace> | undefined;

  constructor(options: ExecuteOptions) {
    const { pool, signal, scratch } = options;
    this.#options = options;
    this.checkpoint = new Checkpoint(signal);
    this.workspace = new Workspace(pool, this.checkpoint);
    this.scratchSpace = scratch && (() => (this.#space ??= scratch()));
    this.scans = options.scans as Scans;
  }

  open(plan: PhysicalPlan): Operator {
    // Each node's rows and time are only known if it runs in one piece.
    return this.#open(plan, undefined, this.scans !== undefined && !this.#options.stats);
  }

  openHere(plan: PhysicalPlan): Operator {
    return this.#open(plan, undefined, false);
  }

  async close(): Promise<void> {
    this.workspace.close();
    // The result stands even if its spill files stay. A later query or build removes them.
    await this.#space?.then((space) => space.remove()).catch(() => {});
  }

  #open(plan: PhysicalPlan, needed: Needed, divides: boolean): Operator {
    const inputsNeed = neededOfInputs(plan, needed);
    let operator = this.#operatorOf(plan, needed, (input) => this.#open(input, inputsNeed, divides));
    if (divides && (plan.kind === "aggregate" || plan.kind === "sort" || plan.kind === "rowScan"))
      operator = dividedOperator(plan, operator, this.#options.threads, this);
    const statistics = this.#options.stats?.get(plan) ?? { rows: 0, ms: 0 };
    this.#options.stats?.set(plan, statistics);
    const { checkpoint, workspace, standIns } = this;
    return {
      columns: operator.columns,
      byIds: this.scans && ((keys) => idPasses(plan, keys, this)),
      inRuns: this.scans && !this.#options.stats ? (key, read) => openIdRuns(plan, key, read, this) : undefined,
      async *batches() {
        statistics.rows = 0;
        let began = performance.now();
        for await (const batch of (standIns.get(plan) ?? operator).batches()) {
          statistics.rows += batch.length;
          statistics.ms += performance.now() - began;
          if (batch.length > 0) for (const part of boundedByText(batch, workspace)) yield part;
          if (checkpoint.due) await checkpoint.pause();
          began = performance.now();
        }
        statistics.ms += performance.now() - began;
      },
    };
  }

  #operatorOf(plan: PhysicalPlan, needed: Needed, open: (input: PhysicalPlan) => Operator): Operator {
    switch (plan.kind) {
      case "values":
        return valuesOperator(plan, this);
      case "batches":
        return batchesOperator(plan, this);
      case "filter":
        return filterOperator(plan, open(plan.input), this, needed);
      case "project":
        return projectOperator(plan, open(plan.input), this);
      case "aggregate":
        return aggregateOperator({ ...plan, needed }, open(plan.input), this);
      case "join":
        return joinOperator(plan, open(plan.left), open(plan.right), this, needed);
      case "sort":
        return sortOperator(plan, open(plan.input), this);
      case "contenders":
        return contendersOperator(plan, open(plan.input), this);
      case "limit":
        return limitOperator(plan, open(plan.input));
      case "window":
        return windowOperator(plan, open(plan.input), this, needed);
      case "union":
        return unionOperator(plan, plan.inputs.map(open));
      case "shared":
        if (!this.#shared.has(plan.id)) this.#shared.set(plan.id, sharedOperator(open(plan.input), this));
        return unionOperator(plan, [this.#shared.get(plan.id) as Operator]);
      default:
        return (this.#options.openSource as NonNullable<ExecuteOptions["openSource"]>)(plan, this);
    }
  }
}

async function* run<Result>(
  plan: PhysicalPlan,
  options: ExecuteOptions,
  convert: (batch: Batch, columns: PlanColumn[], scratch: Arena) => Result,
): AsyncGenerator<Result> {
  const execution = new QueryExecution(options);
  try {
    execution.checkpoint.throwIfAborted();
    const root = execution.open(plan);
    for await (const { result } of evaluated(root.batches(), execution, (batch, scratch) =>
      convert(batch, root.columns, scratch),
    ))
      yield result;
  } finally {
    await execution.close();
  }
}

/** Gives a plan's rows. Its memory and spill files are freed when the caller has read them all, or stops. */
export function execute(plan: PhysicalPlan, options: ExecuteOptions): AsyncGenerator<ResultBatch> {
  return run(plan, options, (batch, columns, scratch) => ({
    length: batch.length,
    columns: columns.map(({ name }) => valuesOf(columnOf(batch, name), scratch)),
  }));
}

/** Like `execute`, for rows that go to another thread. */
export function executePortable(plan: PhysicalPlan, options: ExecuteOptions): AsyncGenerator<PortableBatch> {
  return run(plan, options, (batch, _, scratch) => toPortable(batch, scratch));
}

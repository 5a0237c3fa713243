// Runs a physical plan.
import { Checkpoint } from "../../runtime/checkpoint.ts";
import type { MemoryPool } from "../../runtime/memory-pool.ts";
import type { OwnedSpace } from "../../store/store.ts";
import type { Value } from "../../values/types.ts";
import { valuesOf } from "../../vector/convert.ts";
import { BATCH_TEXT_BYTES, type Batch, sliceBatch } from "../../vector/vector.ts";
import { Workspace } from "../../vector/workspace.ts";
import { aggregateOperator } from "./aggregate/aggregate.ts";
import { columnOf, evaluated } from "./evaluate.ts";
import { joinOperator } from "./join/join.ts";
import type { Execution, Operator } from "./operator.ts";
import type { PhysicalPlan } from "./plan.ts";
import { sharedOperator } from "./shared.ts";
import { sortOperator } from "./sort/sort.ts";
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

class QueryExecution implements Execution {
  readonly workspace: Workspace;
  readonly checkpoint: Checkpoint;
  readonly scratchSpace: Execution["scratchSpace"];
  readonly #options: ExecuteOptions;
  readonly #shared = new Map<number, Operator>();
  #space: Promise<OwnedSpace> | undefined;

  constructor(options: ExecuteOptions) {
    const { pool, signal, scratch } = options;
    this.#options = options;
    this.checkpoint = new Checkpoint(signal);
    this.workspace = new Workspace(pool, this.checkpoint);
    this.scratchSpace = scratch && (() => (this.#space ??= scratch()));
  }

  open(plan: PhysicalPlan): Operator {
    const operator = this.#operatorOf(plan);
    const statistics = this.#options.stats?.get(plan) ?? { rows: 0, ms: 0 };
    this.#options.stats?.set(plan, statistics);
    const { checkpoint, workspace } = this;
    return {
      columns: operator.columns,
      async *batches() {
        statistics.rows = 0;
        let began = performance.now();
        for await (const batch of operator.batches()) {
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

  async close(): Promise<void> {
    this.workspace.close();
    // The result stands even if its spill files stay. A later query or build removes them.
    await this.#space?.then((space) => space.remove()).catch(() => {});
  }

  #operatorOf(plan: PhysicalPlan): Operator {
    switch (plan.kind) {
      case "values":
        return valuesOperator(plan, this);
      case "filter":
        return filterOperator(plan, this.open(plan.input), this);
      case "project":
        return projectOperator(plan, this.open(plan.input), this);
      case "aggregate":
        return aggregateOperator(plan, this.open(plan.input), this);
      case "join":
        return joinOperator(plan, this.open(plan.left), this.open(plan.right), this, undefined);
      case "sort":
        return sortOperator(plan, this.open(plan.input), this);
      case "limit":
        return limitOperator(plan, this.open(plan.input));
      case "window":
        return windowOperator(plan, this.open(plan.input), this, undefined);
      case "union":
        return unionOperator(
          plan,
          plan.inputs.map((input) => this.open(input)),
        );
      case "shared":
        if (!this.#shared.has(plan.id)) this.#shared.set(plan.id, sharedOperator(this.open(plan.input), this));
        return unionOperator(plan, [this.#shared.get(plan.id) as Operator]);
      default:
        return (this.#options.openSource as NonNullable<ExecuteOptions["openSource"]>)(plan, this);
    }
  }
}

/** Gives a plan's rows. Its memory and spill files are freed when the caller has read them all, or stops. */
export async function* execute(plan: PhysicalPlan, options: ExecuteOptions): AsyncGenerator<ResultBatch> {
  const execution = new QueryExecution(options);
  try {
    execution.checkpoint.throwIfAborted();
    const root = execution.open(plan);
    const results = evaluated(root.batches(), execution, (batch, scratch) =>
      root.columns.map(({ name }) => valuesOf(columnOf(batch, name), scratch)),
    );
    for await (const { batch, result } of results) yield { length: batch.length, columns: result };
  } finally {
    await execution.close();
  }
}

import type { Expression } from "../../expression/tree.ts";
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import type { ScratchSpace } from "../../store/store.ts";
import type { Batch, Vector } from "../../vector/vector.ts";
import type { Arena, Workspace } from "../../vector/workspace.ts";
import type { PhysicalPlan, PlanColumn } from "./plan.ts";

/** All the rows of some ids, by id and then by time, with NULL times last. It has the columns that are read. */
export interface RunBatch {
  batch: Batch;
  /** The address of each id's first row, and of the one after the last. */
  bounds: number;
  count: number;
  /** The id of each run. */
  ids(): Vector;
  /** Is reset for the next batch. */
  scratch: Arena;
}

/** An operator's rows, as runs of one id. */
export interface IdRuns {
  /** `read` is what will be evaluated on them, which may be less than on the rest. */
  runs(read: Expression[]): AsyncIterable<RunBatch>;
  /** The rows that have no id, and those of ids that fill more than a batch. */
  rest(): AsyncIterable<Batch>;
  /** Whether an expression is the time that orders each run. */
  isTime(expression: Expression): boolean;
  /** Whether it is any column of the cube, unchanged. */
  isStored(expression: Expression): boolean;
}

/** A plan node, ready to run. */
export interface Operator {
  readonly columns: PlanColumn[];
  /**
   * Gives the rows, and may be called again to give them again. Each batch is valid until the next is asked for. A
   * consumer may stop early, so free memory in a `finally`.
   */
  batches(): AsyncIterable<Batch>;
  /** The same rows in parts that share no value of one of `keys`, if that takes no spill file. */
  byIds?(keys: Expression[]): Promise<Operator[] | undefined>;
  /** The same rows as runs of `key`, if an index has them so. The consumer evaluates only `read`, on whole batches. */
  inRuns?(key: Expression, read: Expression[]): Promise<IdRuns | undefined>;
}

/** What the operators of one query share. */
export interface Execution {
  readonly workspace: Workspace;
  /** It is passed after every batch of every operator. Only longer work between two batches needs it. */
  readonly checkpoint: Checkpoint;
  /** The operator of a node's input, which counts its rows and time. */
  open(plan: PhysicalPlan): Operator;
  /** Room for spill files, if the runtime has any. */
  readonly scratchSpace: (() => Promise<ScratchSpace>) | undefined;
}

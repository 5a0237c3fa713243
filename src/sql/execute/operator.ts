import type { Expression } from "../../expression/tree.ts";
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import type { ScratchSpace } from "../../store/store.ts";
import type { Batch } from "../../vector/vector.ts";
import type { Workspace } from "../../vector/workspace.ts";
import type { PhysicalPlan, PlanColumn } from "./plan.ts";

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

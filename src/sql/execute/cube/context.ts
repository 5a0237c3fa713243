import type { CubeTable, ReadReport } from "../../../cube/scan/request.ts";
import { TriecubeError } from "../../../errors.ts";
import type { SqlText } from "../../../expression/sql-text.ts";
import type { Execution } from "../operator.ts";
import type { PhysicalPlan } from "../plan.ts";
import type { CubeSource } from "./nodes.ts";

/** What one request read from a cube. */
export interface CubeRead extends ReadReport {
  cube: string;
}

/** A cube found, as it was read, that it lacks what a node asks. Another access path may have it. */
export class ReadRefusal extends Error {
  readonly reference: number;
  readonly refusal: TriecubeError;
  readonly ofRows: boolean;

  constructor(reference: number, refusal: TriecubeError, ofRows: boolean) {
    super(refusal.message);
    this.reference = reference;
    this.refusal = refusal;
    this.ofRows = ofRows;
  }
}

/** An error, as a `ReadRefusal` if it is one. */
export function refusalOf(error: unknown, { reference }: CubeSource, ofRows = false): unknown {
  return error instanceof TriecubeError && error.code === "UNANSWERABLE"
    ? new ReadRefusal(reference, error, ofRows)
    : error;
}

/** What the operators on cubes need, beside what all operators share. */
export interface CubeContext {
  tables: CubeTable[];
  text: SqlText;
  /** Is told of each read. */
  onRead?(node: PhysicalPlan, read: CubeRead): void;
  /** Is told of each node that is copied to hold the results of subqueries. */
  onCopy?(original: object, copy: object): void;
}

export interface CubeExecution extends CubeContext {
  execution: Execution;
}

export function tableOf({ tables }: CubeContext, { cube }: { cube: string }): CubeTable {
  return tables.find(({ schema }) => schema.name === cube) as CubeTable;
}

export type NodeOf<Kind extends PhysicalPlan["kind"]> = Extract<PhysicalPlan, { kind: Kind }>;

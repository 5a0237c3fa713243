import type { TriecubeError } from "../../errors.ts";
import type { Call, Column, Expression } from "../../expression/tree.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import type { IdTest } from "../execute/cube/nodes.ts";
import type { LogicalPlan, Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import type { Demand } from "./demand.ts";
import type { Relation } from "./relation.ts";

/** What the planners of single operators ask of the planner of a whole statement. */
export interface Lowering {
  readonly planner: Planner;
  /** Plans a node, whose rows can then give all that the demand names. */
  rows(plan: LogicalPlan, demand: Demand): Relation;
  /** Plans it as sets of `id`, or of an id that it joins or groups by, if the demand leaves room for that. */
  sets(plan: LogicalPlan, demand: Demand, id?: Column): Relation | undefined;
  /** Plans again for as long as a cube's access path refuses and it has another. */
  withFallback<Result>(plan: () => Result): Result;
  /** Optimizes and plans a query that stands alone. `finish` gets it with its rules applied. */
  query<Result>(query: Query, finish: (optimized: Query) => Result): Result;
  readonly subqueries: Subqueries;
  /** The left sides of the joins whose right sides are being planned, by the ids of their domains. */
  readonly domains: Map<number, { relation: Relation; expressions: Expression[] }>;
}

/** Plans the subqueries that read nothing of the query around them. */
export interface Subqueries {
  /** The call as an expression of its arguments and of results that are known before the plan runs. */
  inline(call: Call): Expression;
  /** The test that `IN (SELECT ...)` makes of ids of a dictionary. */
  idTest(call: Call, dictionary: string | null): IdTest;
  /** The rows of an `IN (SELECT ...)` and their value, if they are too many to list. */
  members(call: Call): { relation: Relation; member: Expression } | undefined;
}

/** Thrown when a cube's access path lacks what a query takes. The next path mostly answers, so the error is made late. */
export class PathRefusal extends Error {
  readonly reference: CubeReference;
  readonly refusal: () => TriecubeError;

  constructor(reference: CubeReference, refusal: () => TriecubeError) {
    super("An access path cannot answer.");
    this.reference = reference;
    this.refusal = refusal;
  }
}

// Runs a statement's subqueries, and then the plan that reads their results.
import { TriecubeError } from "../../../errors.ts";
import { ExpressionError } from "../../../expression/sql-text.ts";
import { constant, type Expression, TEXT } from "../../../expression/tree.ts";
import type { DataType, Value } from "../../../values/types.ts";
import type { Execution, Operator } from "../operator.ts";
import type { PhysicalPlan } from "../plan.ts";
import { unionOperator } from "../streaming.ts";
import { collectValues } from "./batches.ts";
import type { CubeExecution, NodeOf } from "./context.ts";
import type { Precomputed } from "./nodes.ts";
import { substitute } from "./substitute.ts";

export const TOO_MANY_ROWS =
  "The subquery gives more than one row where one value is wanted. Aggregate it, or add LIMIT 1.";

/** The share of the memory budget past which a list gives way to a join, which can spill. */
const LIST_SHARE = 1 / 16;
/** With what a value takes in the tables that are made of its list. */
const VALUE_BYTES = 64;
/** A list that no join can replace may take this much, even of a smaller budget. */
const LEAST_LIMIT = 64 * 2 ** 20;

/** Asks for a plan that joins a subquery. No row has been given yet. */
export class ListTooLong extends Error {
  readonly subquery: string;

  constructor(subquery: string) {
    super(`The list of ${subquery} is too long.`);
    this.subquery = subquery;
  }
}

/** Counts a list's values against the budget until the query ends. */
function listCharger({ joinable }: Precomputed<PhysicalPlan>, { workspace }: Execution): (values: Value[]) => void {
  const [held, { limit }] = [workspace.arena(), workspace.pool];
  return (values) => {
    let bytes = VALUE_BYTES * values.length;
    for (const value of values) if (typeof value === "string") bytes += 2 * value.length;
    held.charge(bytes);
    if (joinable !== undefined && held.bytes > LIST_SHARE * limit) throw new ListTooLong(joinable);
    if (held.bytes <= Math.max(limit, LEAST_LIMIT)) return;
    throw new TriecubeError(
      "LIMIT",
      "The values of IN (SELECT ...) in a join's ON do not fit in memory. Test them in WHERE, or raise the budget.",
    );
  };
}

/** A call that fails when it is evaluated. */
export function failure(message: string, type: DataType, location?: number, fault = "too many rows"): Expression {
  return { kind: "call", name: "fail", type, args: [constant(message, TEXT), constant(fault, TEXT)], location };
}

async function resultsOf(
  subquery: Precomputed<PhysicalPlan>,
  input: Operator,
  { execution }: CubeExecution,
): Promise<Expression[]> {
  const { form, location } = subquery;
  const types = input.columns.map(({ type }): DataType => (form === "list" ? { kind: "array", element: type } : type));
  try {
    const { length, columns } = await (form === "list"
      ? collectValues(input, execution, Number.POSITIVE_INFINITY, listCharger(subquery, execution))
      : collectValues(input, execution, 1));
    if (form === "row" && length > 1) return types.map((type) => failure(TOO_MANY_ROWS, type, location));
    return columns.map((values: Value[], i) => constant(form === "list" ? values : (values[0] ?? null), types[i]));
  } catch (error) {
    // It may stand in a branch that is never taken.
    if (!(error instanceof TriecubeError) || error.code !== "INVALID_SQL") throw error;
    const place = error instanceof ExpressionError ? error.location : undefined;
    return types.map((type) =>
      failure(error.details.summary ?? error.message, type, place ?? location, error.details.fault ?? ""),
    );
  }
}

export function subqueriesOperator(node: NodeOf<"subqueries">, context: CubeExecution): Operator {
  return {
    columns: node.columns,
    async *batches() {
      const results = new Map<string, Expression>();
      const open = (plan: PhysicalPlan): Operator => context.execution.open(substitute(plan, results, context.onCopy));
      for (const subquery of node.subqueries) {
        const values = await resultsOf(subquery, open(subquery.input), context);
        for (const [i, name] of subquery.names.entries()) results.set(name, values[i]);
      }
      yield* unionOperator(node, [open(node.input)]).batches();
    },
  };
}

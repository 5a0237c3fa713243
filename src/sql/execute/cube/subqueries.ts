// Runs a statement's subqueries, and then the plan that reads their results.
import { TriecubeError } from "../../../errors.ts";
import { ExpressionError } from "../../../expression/sql-text.ts";
import { constant, type Expression, TEXT } from "../../../expression/tree.ts";
import type { DataType, Value } from "../../../values/types.ts";
import type { Operator } from "../operator.ts";
import type { PhysicalPlan } from "../plan.ts";
import { unionOperator } from "../streaming.ts";
import { collectValues } from "./batches.ts";
import type { CubeExecution, NodeOf } from "./context.ts";
import type { Precomputed } from "./nodes.ts";
import { substitute } from "./substitute.ts";

export const TOO_MANY_ROWS =
  "The subquery gives more than one row where one value is wanted. Aggregate it, or add LIMIT 1.";

/** A call that fails when it is evaluated. */
export function failure(message: string, type: DataType, location?: number, fault = "too many rows"): Expression {
  return { kind: "call", name: "fail", type, args: [constant(message, TEXT), constant(fault, TEXT)], location };
}

async function resultsOf(
  { form, location }: Precomputed<PhysicalPlan>,
  input: Operator,
  { execution }: CubeExecution,
): Promise<Expression[]> {
  const types = input.columns.map(({ type }): DataType => (form === "list" ? { kind: "array", element: type } : type));
  try {
    const { length, columns } = await collectValues(input, execution, form === "list" ? Number.POSITIVE_INFINITY : 1);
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

// Queries that are made of other queries' rows, or of listed ones: UNION, INTERSECT, EXCEPT and VALUES.
import type { List, SelectStmt } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { type Constant, type Expression, isConstant } from "../../expression/tree.ts";
import { joined, rowNumber } from "../logical/build.ts";
import { applied, isSame } from "../logical/compose.ts";
import { type LogicalPlan, ONE_ROW, type Query, type Union } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { clauseBinder } from "./clause.ts";
import type { Environment } from "./environment.ts";

/** Brings each column of some rows to one type. */
function unifyColumns(binder: Binder, rows: Expression[][], what: string): Expression[][] {
  const other = rows.find((row) => row.length !== rows[0].length);
  if (other) {
    const message = `One part of ${what} has ${rows[0].length} columns and another has ${other.length}. Give them the same columns.`;
    throw binder.context.text.error("INVALID_SQL", message, other[0]?.location);
  }
  const columnAt = (i: number): Expression[] => rows.map((row) => row[i]);
  const columns = rows[0].map((_, i) => binder.unify(columnAt(i), what));
  return rows.map((_, row) => columns.map((column) => column[row]));
}

export function bindValues(environment: Environment, { valuesLists = [] }: SelectStmt): Query {
  const binder = clauseBinder(environment, [], "VALUES");
  const given = valuesLists.map((node) => ((node as { List: List }).List.items ?? []).map((item) => binder.bind(item)));
  const rows = unifyColumns(binder, given, "VALUES");
  const slots = rows[0].map(({ type }, i) => environment.planner.slot(`column${i + 1}`, type));
  const plan: LogicalPlan = rows.every((row) => row.every(isConstant))
    ? { kind: "values", slots, rows: rows.map((row) => row.map((item) => (item as Constant).value)) }
    : { kind: "union", slots, branches: rows.map((expressions) => ({ input: ONE_ROW, expressions })) };
  return { plan, outputs: slots.map((expression, i) => ({ name: `column${i + 1}`, expression })) };
}

/** The rows of the left branch that the right one has (INTERSECT) or lacks (EXCEPT). */
function compared(
  planner: Planner,
  [left, right]: Union["branches"],
  type: "semi" | "anti",
  all: boolean,
): LogicalPlan {
  const conditions = left.expressions.map((expression, i) => isSame(expression, right.expressions[i]));
  if (!all)
    return joined(
      planner,
      type,
      [{ kind: "distinct", input: left.input, keys: left.expressions }, right.input],
      conditions,
    );
  // The nth copy of a row is paired with the other side's nth.
  const numbers = [left, right].map(({ expressions }) => rowNumber(planner, expressions));
  const sides = [left, right].map(({ input }, i): LogicalPlan => ({ kind: "window", input, calls: [numbers[i]] }));
  return joined(planner, type, sides, [...conditions, applied("=", numbers[0].slot, numbers[1].slot)]);
}

/** The operands of a chain such as `a UNION ALL b UNION ALL c`, which is parsed as a tree. */
function operandsOf({ op, all, larg, rarg }: SelectStmt): SelectStmt[] {
  const operands = [rarg as SelectStmt];
  let left = larg as SelectStmt;
  const isBare = (part: SelectStmt): boolean =>
    !(part.sortClause || part.limitCount || part.limitOffset || part.withClause);
  while (op === "SETOP_UNION" && left.op === op && (left.all || !all) && isBare(left)) {
    operands.push(left.rarg as SelectStmt);
    left = left.larg as SelectStmt;
  }
  return [left, ...operands.reverse()];
}

export function bindSetOperation(environment: Environment, statement: SelectStmt): Query {
  const { planner } = environment;
  const name = (statement.op as string).replace("SETOP_", "");
  const queries = operandsOf(statement).map((operand) => environment.bindSelect(operand, environment));
  const given = queries.map(({ outputs }) => outputs.map((output) => output.expression));
  const rows = unifyColumns(clauseBinder(environment, [], name), given, name);
  const branches = queries.map(({ plan }, i) => ({ input: plan, expressions: rows[i] }));
  const outputsOf = (expressions: Expression[]): Query["outputs"] =>
    queries[0].outputs.map((output, i) => ({ name: output.name, expression: expressions[i] }));
  if (name !== "UNION") {
    const plan = compared(planner, branches, name === "INTERSECT" ? "semi" : "anti", statement.all === true);
    return { plan, outputs: outputsOf(rows[0]) };
  }
  const slots = rows[0].map(({ type }, i) => planner.slot(queries[0].outputs[i].name, type));
  const union: Union = { kind: "union", slots, branches };
  return { plan: statement.all ? union : { kind: "distinct", input: union, keys: slots }, outputs: outputsOf(slots) };
}

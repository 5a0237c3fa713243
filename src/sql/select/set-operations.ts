// Queries that are made of other queries' rows, or of listed ones: UNION, INTERSECT, EXCEPT and VALUES.
import type { List, SelectStmt } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { Planner } from "../planner.ts";
import { type Frame, ONE_ROW, rowNumbers, takeRows } from "../rows/frame.ts";
import { groupBoth } from "../rows/groups.ts";
import { DistinctRows, FixedRows, fixedQuery } from "../sources/basic.ts";
import { ALL_COPIES, demandOf, type Query } from "../sources/source.ts";
import { type Branch, Union } from "../sources/union.ts";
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

export function planValues(environment: Environment, { valuesLists = [] }: SelectStmt): Query {
  const { planner } = environment;
  const binder = clauseBinder(environment, [], "VALUES");
  const given = valuesLists.map((node) => ((node as { List: List }).List.items ?? []).map((item) => binder.bind(item)));
  const rows = unifyColumns(binder, given, "VALUES");
  const slots = rows[0].map(({ type }) => planner.slot(type));
  const source = new FixedRows(planner, slots, async () => {
    const columns = slots.map((): Value[] => []);
    for (const row of rows) {
      for (const [i, item] of row.entries()) {
        columns[i].push(item.kind === "constant" ? item.value : (await planner.evaluator.values(ONE_ROW, item))[0]);
      }
    }
    return { length: rows.length, columns: new Map(slots.map((slot, i) => [keyOf(slot), columns[i]])) };
  });
  return { source, outputs: slots.map((expression, i) => ({ name: `column${i + 1}`, expression })) };
}

/** The rows of the left branch that the right one has (INTERSECT) or lacks (EXCEPT). */
function planComparison(planner: Planner, branches: Branch[], intersect: boolean, all: boolean): () => Promise<Frame> {
  const [readLeft, readRight] = branches.map(({ source, expressions }) => {
    const step = source.plan(demandOf(expressions, all ? ALL_COPIES : 1));
    return async () => {
      const frame = await step();
      return { frame, columns: await planner.evaluator.all(frame, expressions) };
    };
  });
  return async () => {
    const [left, right] = [await readLeft(), await readRight()];
    const { groupOf, firsts } = groupBoth(left.columns, right.columns, left.frame.length + right.frame.length);
    const unpaired = new Int32Array(firsts.length);
    for (const group of groupOf.subarray(left.frame.length)) unpaired[group]++;
    const kept = rowNumbers(left.frame.length).filter(
      (row) => (all || firsts[groupOf[row]] === row) && unpaired[groupOf[row]]-- > 0 === intersect,
    );
    return takeRows(left.frame, kept);
  };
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

export function planSetOperation(environment: Environment, statement: SelectStmt): Query {
  const { planner } = environment;
  const name = (statement.op as string).replace("SETOP_", "");
  const queries = operandsOf(statement).map((operand) => environment.planSelect(operand, environment));
  const given = queries.map(({ outputs }) => outputs.map((output) => output.expression));
  const rows = unifyColumns(clauseBinder(environment, [], name), given, name);
  const branches = queries.map(({ source }, i) => ({ source, expressions: rows[i] }));
  const outputsOf = (expressions: Expression[]): Query["outputs"] =>
    queries[0].outputs.map((output, i) => ({ name: output.name, expression: expressions[i] }));
  if (name !== "UNION") {
    const step = planComparison(planner, branches, name === "INTERSECT", statement.all === true);
    return fixedQuery(planner, outputsOf(rows[0]), step);
  }
  const slots = rows[0].map(({ type }) => planner.slot(type));
  const union = new Union(planner, slots, branches);
  return { source: statement.all ? union : new DistinctRows(planner, union, slots), outputs: outputsOf(slots) };
}

// ORDER BY, LIMIT and OFFSET, and DISTINCT ON, which keeps the first row of each group in that order.
import type { Node, SelectStmt, SortBy } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { locationOf } from "../../expression/parse/syntax.ts";
import { type Expression, INTEGER } from "../../expression/tree.ts";
import type { Planner } from "../planner.ts";
import { pick, rowNumbers, takeRows } from "../rows/frame.ts";
import { groupRows } from "../rows/groups.ts";
import { firstRows, rowOrder, type SortKey } from "../rows/sort.ts";
import { fixedQuery } from "../sources/basic.ts";
import { demandOf, type Output, type Query } from "../sources/source.ts";

export interface Ordering {
  keys: SortKey[];
  distinctOn: Expression[];
  offset: number;
  /** One past the last row to keep. */
  end: number;
}

export function sortKeyOf(planner: Planner, node: Node, bind: (node: Node) => Expression): SortKey {
  const { node: key, sortby_dir: direction, sortby_nulls: nulls, location } = (node as { SortBy: SortBy }).SortBy;
  if (direction === "SORTBY_USING") {
    throw planner.error("UNSUPPORTED", "ORDER BY ... USING is not supported. Use ASC or DESC.", location);
  }
  const descending = direction === "SORTBY_DESC";
  const nullsFirst = nulls === "SORTBY_NULLS_DEFAULT" ? descending : nulls === "SORTBY_NULLS_FIRST";
  return { expression: bind(key as Node), descending, nullsFirst };
}

/** A number of rows that the query states, or `undefined` for NULL. */
export function countOf(binder: Binder, node: Node, what: string): number | undefined {
  const count = binder.coerce(binder.bind(node), INTEGER);
  if (count.kind === "constant" && Number(count.value) >= 0)
    return count.value === null ? undefined : Number(count.value);
  const message = `${what} must be a constant whole number that is not negative.`;
  throw binder.context.text.error("INVALID_SQL", message, locationOf(node));
}

/** The result column that a number in ORDER BY or GROUP BY stands for, if the node is one. */
export function outputAt(planner: Planner, outputs: Output[], node: Node): Output | undefined {
  if (!("A_Const" in node) || !node.A_Const.ival) return undefined;
  const position = node.A_Const.ival.ival ?? 0;
  if (outputs[position - 1]) return outputs[position - 1];
  const message = `There is no result column ${position}. They are numbered from 1 to ${outputs.length}.`;
  throw planner.error("INVALID_SQL", message, node.A_Const.location);
}

export function rangeOf(binder: Binder, statement: SelectStmt): Pick<Ordering, "offset" | "end"> {
  const { limitCount, limitOffset, limitOption } = statement;
  if (limitOption === "LIMIT_OPTION_WITH_TIES") {
    const message = "WITH TIES is not supported. Filter on rank() OVER (ORDER BY ...) in a subquery.";
    throw binder.context.text.error("UNSUPPORTED", message, limitCount && locationOf(limitCount));
  }
  const offset = (limitOffset && countOf(binder, limitOffset, "OFFSET")) ?? 0;
  return { offset, end: offset + ((limitCount && countOf(binder, limitCount, "LIMIT")) ?? Number.POSITIVE_INFINITY) };
}

export function ordered(planner: Planner, query: Query, { keys, distinctOn, offset, end }: Ordering): Query {
  if (keys.length + distinctOn.length + offset === 0 && end === Number.POSITIVE_INFINITY) return query;
  const { evaluator } = planner;
  const sortedBy = keys.map((key) => key.expression);
  const expressions = [...query.outputs.map((output) => output.expression), ...sortedBy, ...distinctOn];
  const step = query.source.plan(demandOf(expressions, distinctOn.length > 0 ? 1 : Math.max(1, end)));
  return fixedQuery(planner, query.outputs, async () => {
    const frame = await step();
    const count = distinctOn.length > 0 ? frame.length : Math.min(end, frame.length);
    const order = rowOrder(keys, await evaluator.all(frame, sortedBy));
    let rows = keys.length > 0 ? firstRows(frame.length, order, count) : rowNumbers(count);
    if (distinctOn.length > 0) {
      const columns = (await evaluator.all(frame, distinctOn)).map((values) => pick(values, rows));
      rows = groupRows(columns, count).firsts.map((at) => rows[at]);
    }
    return takeRows(frame, offset > 0 || end < rows.length ? rows.slice(offset, end) : rows);
  });
}

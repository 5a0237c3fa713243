// ORDER BY, LIMIT and OFFSET.
import type { Node, SelectStmt, SortBy } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { locationOf } from "../../expression/parse/syntax.ts";
import { type Expression, INTEGER } from "../../expression/tree.ts";
import type { SortKey } from "../execute/plan.ts";
import type { Ordering, Output } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";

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
  if (binder.context.parameterTypes) return undefined;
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

export function rangeOf(binder: Binder, statement: SelectStmt): Pick<Ordering, "offset" | "count"> {
  const { limitCount, limitOffset, limitOption } = statement;
  if (limitOption === "LIMIT_OPTION_WITH_TIES") {
    const message = "WITH TIES is not supported. Filter on rank() OVER (ORDER BY ...) in a subquery.";
    throw binder.context.text.error("UNSUPPORTED", message, limitCount && locationOf(limitCount));
  }
  const offset = (limitOffset && countOf(binder, limitOffset, "OFFSET")) ?? 0;
  return { offset, count: limitCount && countOf(binder, limitCount, "LIMIT") };
}

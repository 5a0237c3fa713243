import type { Node, SelectStmt } from "libpg-query";
import { columnReference, namesOf } from "../../expression/syntax.ts";
import { conjuncts } from "../../expression/tree.ts";
import type { Query } from "../sources/source.ts";
import { clauseBinder } from "./clause.ts";
import type { Environment } from "./environment.ts";
import { findField } from "./fields.ts";
import { planFrom } from "./from.ts";

/** What the parser gives for a SELECT with no clause after WHERE. */
const PLAIN_CLAUSES = new Set(["targetList", "fromClause", "whereClause", "limitOption", "op"]);

function termsOf(node: Node): Node[] {
  return "BoolExpr" in node && node.BoolExpr.boolop === "AND_EXPR"
    ? (node.BoolExpr.args ?? []).flatMap(termsOf)
    : [node];
}

/** The two columns that a condition equates. */
function equatedColumns(term: Node): Node[] {
  if (!("A_Expr" in term) || term.A_Expr.kind !== "AEXPR_OP" || namesOf(term.A_Expr.name)[0] !== "=") return [];
  const sides = [term.A_Expr.lexpr, term.A_Expr.rexpr] as Node[];
  return sides.every(columnReference) ? sides : [];
}

/**
 * Reads `EXISTS (SELECT ... WHERE own = outer AND ...)` as a test of whether `outer` is among the values of `own`, if
 * the subquery has that form.
 */
export function existsAsMembership(
  environment: Environment,
  select: SelectStmt,
): { query: Query; outer: Node } | undefined {
  const { targetList = [], fromClause = [], whereClause } = select;
  const isPlain = (target: Node): boolean =>
    "ResTarget" in target && ["A_Const", "ColumnRef"].some((kind) => kind in (target.ResTarget.val as Node));
  const terms = whereClause ? termsOf(whereClause) : [];
  if (!Object.keys(select).every((clause) => PLAIN_CLAUSES.has(clause)) || !targetList.every(isPlain)) return undefined;
  if (fromClause.length !== 1 || !terms.some((term) => equatedColumns(term).length > 0)) return undefined;
  const { source, fields } = planFrom(environment, fromClause);
  const isOwn = (side: Node): boolean =>
    findField(environment.planner, fields, columnReference(side) as string[]) !== undefined;
  const link = terms.find((term) => equatedColumns(term).filter(isOwn).length === 1);
  if (!link) return undefined;
  const binder = clauseBinder(environment, fields, "WHERE");
  const conditions = terms.flatMap((term) => (term === link ? [] : conjuncts(binder.condition(term, "WHERE"))));
  const [own, outer] = equatedColumns(link).toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  return { query: { source: source.where(conditions), outputs: [{ name: "", expression: binder.bind(own) }] }, outer };
}

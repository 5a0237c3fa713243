// The forms of EXISTS that run once, whatever they name of the query around them.
import type { Node, SelectStmt } from "libpg-query";
import { columnReference, columnReferencesIn, namesOf } from "../../expression/parse/syntax.ts";
import { BOOLEAN, conjuncts } from "../../expression/tree.ts";
import { isNull } from "../compose.ts";
import { Join } from "../sources/join.ts";
import type { Query } from "../sources/source.ts";
import { clauseBinder } from "./clause.ts";
import { selectOf } from "./common-tables.ts";
import { type Environment, seeing } from "./environment.ts";
import { type From, findField } from "./fields.ts";
import { planFrom } from "./from.ts";

/** What the parser gives for a SELECT with no clause after WHERE. */
const PLAIN_CLAUSES = new Set(["targetList", "fromClause", "whereClause", "limitOption", "op"]);

/** The conditions that AND joins. */
export function termsOf(node: Node): Node[] {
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

/** The conditions of a SELECT that has a row wherever a row of its FROM meets them. */
function plainTerms(select: SelectStmt): Node[] {
  const { targetList = [], whereClause } = select;
  const isPlain = (target: Node): boolean =>
    "ResTarget" in target && ["A_Const", "ColumnRef"].some((kind) => kind in (target.ResTarget.val as Node));
  const fits = Object.keys(select).every((clause) => PLAIN_CLAUSES.has(clause)) && targetList.every(isPlain);
  return fits && whereClause ? termsOf(whereClause) : [];
}

/**
 * Reads `EXISTS (SELECT ... WHERE own = outer AND ...)` as a test of whether `outer` is among the values of `own`, if
 * the subquery has that form.
 */
export function existsAsMembership(
  environment: Environment,
  select: SelectStmt,
): { query: Query; outer: Node } | undefined {
  const { fromClause = [] } = select;
  const terms = plainTerms(select);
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

/**
 * Reads a condition `[NOT] EXISTS (SELECT ...)` of WHERE as a join, if it ties its table to the query around it by more
 * than one equality of columns. It gives a way to apply that to the query's rows.
 */
export function existsAsJoin(environment: Environment, term: Node): ((rows: From) => From) | undefined {
  const negated = "BoolExpr" in term && term.BoolExpr.boolop === "NOT_EXPR" ? term.BoolExpr.args?.[0] : undefined;
  const test = negated ?? term;
  if (!("SubLink" in test) || test.SubLink.subLinkType !== "EXISTS_SUBLINK") return undefined;
  const { planner } = environment;
  const select = selectOf(planner, test.SubLink.subselect);
  const { fromClause = [] } = select;
  const terms = plainTerms(select);
  if (terms.length === 0 || fromClause.length !== 1 || !("RangeVar" in fromClause[0])) return undefined;
  const { source, fields } = planFrom(environment, fromClause);
  const isOwn = (names: string[]): boolean => findField(planner, fields, names) !== undefined;
  const ties = terms.filter((one) => !columnReferencesIn(one).every(isOwn));
  if (ties.length === 0 || (ties.length === 1 && equatedColumns(ties[0]).length > 0)) return undefined;
  return (rows) => {
    const binder = clauseBinder(seeing(environment, rows.fields), fields, "WHERE");
    const conditions = terms.flatMap((one) => conjuncts(binder.condition(one, "WHERE")));
    const present = negated && planner.slot(BOOLEAN);
    const join = new Join(planner, { source: rows.source }, { source, present, tested: true }, conditions);
    return { ...rows, source: present ? join.where([isNull(present)]) : join };
  };
}

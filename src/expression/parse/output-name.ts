import type { Node } from "libpg-query";
import { functionName, namesOf } from "./syntax.ts";

/** The name that PostgreSQL gives a result column with no alias. */
export function outputName(node: Node): string {
  return ownName(node) ?? fallbackName(node);
}

/** A name that shows through the casts and CASE around it. */
function ownName(node: Node | undefined): string | undefined {
  if (!node) return undefined;
  if ("ColumnRef" in node) return namesOf(node.ColumnRef.fields).at(-1);
  if ("FuncCall" in node) return functionName(node.FuncCall);
  if ("TypeCast" in node) return ownName(node.TypeCast.arg);
  if ("CaseExpr" in node) return ownName(node.CaseExpr.defresult);
  if ("A_Indirection" in node) return ownName(node.A_Indirection.arg);
  if ("CollateClause" in node) return ownName(node.CollateClause.arg);
  if ("CoalesceExpr" in node) return "coalesce";
  if ("GroupingFunc" in node) return "grouping";
  if ("A_ArrayExpr" in node) return "array";
  if ("MinMaxExpr" in node) return node.MinMaxExpr.op === "IS_LEAST" ? "least" : "greatest";
  if ("SQLValueFunction" in node) return node.SQLValueFunction.op?.replace("SVFOP_", "").toLowerCase();
  return "A_Expr" in node && node.A_Expr.kind === "AEXPR_NULLIF" ? "nullif" : undefined;
}

function fallbackName(node: Node): string {
  if ("TypeCast" in node) return namesOf(node.TypeCast.typeName?.names).at(-1) as string;
  return "CaseExpr" in node ? "case" : "?column?";
}

// A nested field is a column named by its path, so `context->'os'->>'name'` is the column `context.os.name`.
import type { Node } from "libpg-query";
import { columnReference, locationOf, namesOf } from "../../expression/parse/syntax.ts";

/** The column that a chain of arrows starts from, with the key of each arrow added to its name. */
function pathOf(node: Node): { names: string[]; location?: number } | undefined {
  const names = columnReference(node);
  if (names) return { names, location: locationOf(node) };
  if (!("A_Expr" in node) || !["->", "->>"].includes(namesOf(node.A_Expr.name)[0])) return undefined;
  const { lexpr, rexpr } = node.A_Expr;
  const key = rexpr && "A_Const" in rexpr ? rexpr.A_Const.sval?.sval : undefined;
  const start = lexpr && key !== undefined ? pathOf(lexpr) : undefined;
  return start && { ...start, names: [...start.names, key as string] };
}

/** A reference to the column that a chain of arrows names, if `find` knows one. */
export function pathColumn(node: Node, find: (names: string[]) => unknown): Node | undefined {
  const path = "A_Expr" in node ? pathOf(node) : undefined;
  if (!path || !find(path.names)) return undefined;
  return { ColumnRef: { fields: path.names.map((sval) => ({ String: { sval } })), location: path.location } };
}

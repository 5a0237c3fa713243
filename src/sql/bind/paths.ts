// A nested field is a column named by its path, so `context->'os'->>'name'` is the column `context.os.name`.
import type { Node } from "libpg-query";
import { ARROW_FUNCTIONS, keysOfPath } from "../../expression/json-path.ts";
import { columnReference, functionName, locationOf, namesOf } from "../../expression/parse/syntax.ts";

/** What an arrow, or a function that stands for one, is applied to. */
function operandsOf(node: Node): (Node | undefined)[] | undefined {
  if ("FuncCall" in node) {
    return ARROW_FUNCTIONS.has(functionName(node.FuncCall)) && node.FuncCall.args?.length === 2
      ? node.FuncCall.args
      : undefined;
  }
  const isArrow = "A_Expr" in node && ["->", "->>"].includes(namesOf(node.A_Expr.name)[0]);
  return isArrow ? [node.A_Expr.lexpr, node.A_Expr.rexpr] : undefined;
}

/** The column that a chain of arrows starts from, with the keys of each arrow added to its name. */
function pathOf(node: Node): { names: string[]; location?: number } | undefined {
  const names = columnReference(node);
  if (names) return { names, location: locationOf(node) };
  if ("TypeCast" in node && /^jsonb?$/.test(namesOf(node.TypeCast.typeName?.names).at(-1) ?? ""))
    return pathOf(node.TypeCast.arg as Node);
  const [json, member] = operandsOf(node) ?? [];
  const key = member && "A_Const" in member ? member.A_Const.sval?.sval : undefined;
  const start = json && key !== undefined ? pathOf(json) : undefined;
  return start && { ...start, names: [...start.names, ...keysOfPath(key as string)] };
}

/** A reference to the column that a chain of arrows names, if `find` knows one. */
export function pathColumn(node: Node, find: (names: string[]) => unknown): Node | undefined {
  const path = operandsOf(node) && pathOf(node);
  if (!path || !find(path.names)) return undefined;
  return { ColumnRef: { fields: path.names.map((sval) => ({ String: { sval } })), location: path.location } };
}

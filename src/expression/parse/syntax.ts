// Small readers of PostgreSQL's parse tree.
import type { FuncCall, Node } from "libpg-query";

/** The parts of a dotted name; a star is `*`. */
export function namesOf(nodes: Node[] | undefined): string[] {
  return (nodes ?? []).map((node) => ("String" in node ? (node.String.sval ?? "") : "*"));
}

/** A function's name in lower case, without its schema. */
export function functionName(call: FuncCall): string {
  return (namesOf(call.funcname).at(-1) as string).toLowerCase();
}

/** The byte offset that the parser recorded for a node: that of its operator, if it has one. */
export function locationOf(node: Node): number | undefined {
  for (const kind in node) return (node[kind as keyof Node] as { location?: number }).location;
  return undefined;
}

/** The name of the column that a node refers to. The parser reads a bare `user` as a keyword. */
export function columnReference(node: Node): string[] | undefined {
  if ("ColumnRef" in node) return namesOf(node.ColumnRef.fields);
  return "SQLValueFunction" in node && node.SQLValueFunction.op === "SVFOP_USER" ? ["user"] : undefined;
}

/** The dotted names of the columns in a tree, apart from those in its subqueries. */
export function columnReferencesIn(tree: unknown): string[][] {
  if (typeof tree !== "object" || tree === null || "SelectStmt" in tree) return [];
  const names = columnReference(tree as Node);
  return names ? [names] : Object.values(tree).flatMap(columnReferencesIn);
}

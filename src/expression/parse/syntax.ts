// Small readers of PostgreSQL's parse tree.
import type { ColumnRef, FuncCall, Node, SelectStmt, TypeCast } from "libpg-query";

/** The parser's nodes, with what extensions.ts adds to them. */
export type ParsedSelect = SelectStmt & { qualifyClause?: Node };
export type ParsedCall = FuncCall & { ignoresNulls?: boolean };
export type ParsedStar = ColumnRef & { excluded?: string[] };
export type ParsedCast = TypeCast & { isTry?: boolean };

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

/** What the parser gives for a SELECT of expressions and nothing else. */
const BARE_SELECT = new Set(["targetList", "limitOption", "op"]);

/** The expression of a statement that selects one, with no name and no other clause. */
export function soleExpression(statements: Node[]): Node | undefined {
  const select = statements.length === 1 && "SelectStmt" in statements[0] ? statements[0].SelectStmt : {};
  const [target, extra] = select.targetList ?? [];
  const isBare = Object.keys(select).every((clause) => BARE_SELECT.has(clause));
  return isBare && target && !extra && "ResTarget" in target && !target.ResTarget.name
    ? target.ResTarget.val
    : undefined;
}

// SQL as tokens and as a tree. Both count their places in bytes.
import type { A_Const, Node, ScanToken } from "libpg-query";
import { parserLibrary } from "../../../../../src/expression/parse/parser-library.ts";

/** All but the comments. */
export async function tokensOf(sql: string): Promise<ScanToken[]> {
  if (sql.trim() === "") return [];
  return (await parserLibrary()).scanSync(sql).tokens.filter(({ tokenName }) => !tokenName.endsWith("_COMMENT"));
}

/** Visits every node, parents first. It goes into a node unless `visit` gives false. */
export function walk(tree: unknown, visit: (node: Node) => unknown): void {
  if (typeof tree !== "object" || tree === null) return;
  if (!Array.isArray(tree) && visit(tree as Node) === false) return;
  for (const child of Object.values(tree)) walk(child, visit);
}

/** The text of a constant, perhaps in a cast. The parser leaves out fields that are zero, false or empty. */
export function textOfConstant(node: Node | undefined): string | null | undefined {
  if (node && "TypeCast" in node) return textOfConstant(node.TypeCast.arg);
  if (!node || !("A_Const" in node)) return undefined;
  const { isnull, ival, fval, boolval, sval }: A_Const = node.A_Const;
  if (isnull) return null;
  if (ival) return String(ival.ival ?? 0);
  return boolval ? String(boolval.boolval ?? false) : (fval?.fval ?? sval?.sval ?? "");
}

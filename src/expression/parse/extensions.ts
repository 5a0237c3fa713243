// Syntax that PostgreSQL's parser lacks: `//` as tight as `*`, try_cast and QUALIFY. Each is respelled as something that
// the parser knows, and put back into the tree by its location.
import type { Node, ScanToken } from "libpg-query";
import { locationOf, type ParsedCast, type ParsedSelect } from "./syntax.ts";

const SELECT = "select ";
const ENDS_QUALIFY = /^([);]|order|limit|offset|fetch|union|intersect|except)$/;
/** The words after and before which `qualify` can only be a name. */
const WANTS_OPERAND =
  /^([^\w)\]'"$\u0080-\uffff]+|as|from|join|by|where|having|on|and|or|not|when|then|else|case|between|like|ilike)$/;
const STARTS_NO_OPERAND =
  /^(|[^\w('"$\u0080-\uffff]+|as|where|group|having|window|on|using|join|inner|cross|full|natural)$/;

export interface QualifyClause {
  /** Where the tokens of its SELECT start, apart from those in brackets. */
  ownTokens: Set<number>;
  /** A statement that selects the condition, in which the condition has its true location. */
  sql: string;
}

export interface Extensions {
  /** The locations of `//` and of try_cast. */
  respelled: Set<number>;
  qualifyClauses: QualifyClause[];
}

/** Changes `bytes` in place. */
export function respellExtensions(bytes: Uint8Array, tokens: ScanToken[]): Extensions {
  const wordAt = (i: number): string => tokens[i]?.text.toLowerCase() ?? "";
  const respelled = new Set<number>();
  for (const [i, { start, end }] of tokens.entries()) {
    const spelling = wordAt(i) === "//" ? "/" : wordAt(i) === "try_cast" && wordAt(i + 1) === "(" ? "cast" : undefined;
    if (!spelling) continue;
    bytes.fill(0x20, start, end).set(new TextEncoder().encode(spelling), start);
    respelled.add(start);
  }
  return { respelled, qualifyClauses: cutQualifyClauses(bytes, tokens, wordAt) };
}

function cutQualifyClauses(bytes: Uint8Array, tokens: ScanToken[], wordAt: (i: number) => string): QualifyClause[] {
  const clauses: QualifyClause[] = [];
  /** The SELECT that is open at each depth of brackets. */
  const open: { ownTokens?: Set<number>; hasFrom?: boolean; qualifyAt?: number }[] = [{}];
  for (let i = 0; i <= tokens.length && open.length > 0; i++) {
    const [word, select, at] = [wordAt(i), open[open.length - 1], tokens[i]?.start ?? bytes.length];
    const { ownTokens, qualifyAt } = select;
    if (ownTokens && qualifyAt !== undefined && (word === "" || ENDS_QUALIFY.test(word))) {
      const condition = new TextDecoder().decode(bytes.subarray(qualifyAt + SELECT.length, at));
      clauses.push({ ownTokens, sql: " ".repeat(qualifyAt) + SELECT + condition });
      bytes.fill(0x20, qualifyAt, at);
      select.qualifyAt = undefined;
    }
    ownTokens?.add(at);
    if (word === "(") open.push({});
    else if (word === ")") open.pop();
    else if (word === "select") open[open.length - 1] = { ownTokens: new Set() };
    else if (word === "from") select.hasFrom = true;
    else if (word === "qualify" && select.hasFrom && !WANTS_OPERAND.test(wordAt(i - 1))) {
      if (!STARTS_NO_OPERAND.test(wordAt(i + 1)) && !ENDS_QUALIFY.test(wordAt(i + 1))) select.qualifyAt ??= at;
    }
  }
  return clauses;
}

/** Changes `tree` in place. `conditionOf` parses a clause. */
export function restoreExtensions(tree: unknown, extensions: Extensions, conditionOf: (sql: string) => Node): void {
  if (typeof tree !== "object" || tree === null) return;
  const node = tree as Node;
  if (("A_Expr" in node || "TypeCast" in node) && extensions.respelled.has(locationOf(node) as number)) {
    if ("A_Expr" in node) node.A_Expr.name = [{ String: { sval: "//" } }];
    else (node.TypeCast as ParsedCast).isTry = true;
  }
  const select = tree as ParsedSelect;
  const first = select.targetList && locationOf(select.targetList[0]);
  const clause = first !== undefined && extensions.qualifyClauses.find(({ ownTokens }) => ownTokens.has(first));
  if (clause) select.qualifyClause = conditionOf(clause.sql);
  for (const child of Object.values(tree)) restoreExtensions(child, extensions, conditionOf);
}

// Syntax that PostgreSQL's parser lacks: `//` as tight as `*`, try_cast, QUALIFY, IGNORE NULLS, `f(x)[1]` and `* EXCLUDE`.
// Each is respelled as something that the parser knows, and put back into the tree by its location.
import type { FuncCall, Node, ScanToken, SortBy } from "libpg-query";
import { locationOf, type ParsedCall, type ParsedCast, type ParsedSelect, type ParsedStar } from "./syntax.ts";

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
  /** The locations of `//`, of try_cast and of the calls that ignore NULLs. */
  respelled: Set<number>;
  /** The locations of the calls that were given their subscript as a last argument. */
  subscripted: Set<number>;
  /** The columns that a star leaves out, by its location. */
  exclusions: Map<number, string[]>;
  qualifyClauses: QualifyClause[];
}

type WordAt = (i: number) => string;

/** For each bracket, the index of the token that is its other half. */
function pairBrackets(tokens: ScanToken[]): number[] {
  const [partners, open]: number[][] = [[], []];
  for (const [i, { text }] of tokens.entries()) {
    if (text === "(" || text === "[") open.push(i);
    else if ((text === ")" || text === "]") && open.length > 0) {
      partners[i] = open.pop() as number;
      partners[partners[i]] = i;
    }
  }
  return partners;
}

/** Changes `bytes` in place. */
export function respellExtensions(bytes: Uint8Array, tokens: ScanToken[]): Extensions {
  const wordAt: WordAt = (i) => tokens[i]?.text.toLowerCase() ?? "";
  const write = (text: string, first: number, last = first): void =>
    bytes.fill(0x20, tokens[first].start, tokens[last].end).set(new TextEncoder().encode(text), tokens[first].start);
  const partners = pairBrackets(tokens);
  const calleeOf = (closing: number): ScanToken | undefined =>
    wordAt(closing) === ")" ? tokens[partners[closing] - 1] : undefined;
  const found = {
    respelled: new Set<number>(),
    subscripted: new Set<number>(),
    exclusions: new Map<number, string[]>(),
  };
  for (const [i, { start }] of tokens.entries()) {
    const [word, next] = [wordAt(i), wordAt(i + 1)];
    if (word === "//" || (word === "try_cast" && next === "(")) {
      write(word === "//" ? "/" : "cast", i);
      found.respelled.add(start);
    } else if ((word === "ignore" || word === "respect") && next === "nulls") {
      const callee = calleeOf(i - 1) && wordAt(i + 2) === "over" ? calleeOf(i - 1) : calleeOf(i + 2);
      if (callee) write("", i, i + 1);
      if (callee && word === "ignore") found.respelled.add(callee.start);
    } else if (word === "[" && partners[i] > i + 1) {
      const callee = calleeOf(i - 1);
      const isSlice = tokens.slice(i, partners[i]).some(({ text }) => text === ":");
      if (callee?.tokenName !== "IDENT" || isSlice) continue;
      write(",", i - 1, i);
      write(")", partners[i]);
      found.subscripted.add(callee.start);
    } else if (word === "*" && next === "exclude" && /^(select|distinct|[,.])$/.test(wordAt(i - 1))) {
      const isList = wordAt(i + 2) === "(";
      const last = isList ? partners[i + 2] : i + 2;
      const listed = isList ? tokens.slice(i + 3, last) : tokens.slice(last, last + 1);
      const isNames = listed.length % 2 === 1 && listed.every(({ text }, at) => (text === ",") === (at % 2 === 1));
      if (!isNames || !tokens[last]) continue;
      write("", i + 1, last);
      const names = listed.filter((_, at) => at % 2 === 0).map(({ text }) => identifierOf(text));
      found.exclusions.set(tokens[wordAt(i - 1) === "." ? i - 2 : i].start, names);
    }
  }
  return { ...found, qualifyClauses: cutQualifyClauses(bytes, tokens, wordAt) };
}

/** The name that a token spells. */
export function identifierOf(text: string): string {
  return text[0] === '"' ? text.slice(1, -1).replaceAll('""', '"') : text.toLowerCase();
}

function cutQualifyClauses(bytes: Uint8Array, tokens: ScanToken[], wordAt: WordAt): QualifyClause[] {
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

function restoreCall(node: { FuncCall?: FuncCall }, { respelled, subscripted }: Extensions): void {
  const call = node.FuncCall as ParsedCall;
  if (respelled.has(call.location as number)) call.ignoresNulls = true;
  if (!subscripted.delete(call.location as number)) return;
  const uidx = call.agg_order ? (call.agg_order.pop() as { SortBy: SortBy }).SortBy.node : call.args?.pop();
  delete node.FuncCall;
  Object.assign(node, { A_Indirection: { arg: { FuncCall: call }, indirection: [{ A_Indices: { uidx } }] } });
}

/** Changes `tree` in place. `conditionOf` parses a clause. */
export function restoreExtensions(tree: unknown, extensions: Extensions, conditionOf: (sql: string) => Node): void {
  if (typeof tree !== "object" || tree === null) return;
  const node = tree as Node;
  if (("A_Expr" in node || "TypeCast" in node) && extensions.respelled.has(locationOf(node) as number)) {
    if ("A_Expr" in node) node.A_Expr.name = [{ String: { sval: "//" } }];
    else (node.TypeCast as ParsedCast).isTry = true;
  }
  if ("FuncCall" in node) restoreCall(node, extensions);
  if ("ColumnRef" in node && extensions.exclusions.has(locationOf(node) as number))
    (node.ColumnRef as ParsedStar).excluded = extensions.exclusions.get(locationOf(node) as number);
  const select = tree as ParsedSelect;
  const first = select.targetList && locationOf(select.targetList[0]);
  const clause = first !== undefined && extensions.qualifyClauses.find(({ ownTokens }) => ownTokens.has(first));
  if (clause) select.qualifyClause = conditionOf(clause.sql);
  for (const child of Object.values(tree)) restoreExtensions(child, extensions, conditionOf);
}

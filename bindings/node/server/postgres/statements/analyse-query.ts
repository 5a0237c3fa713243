// Decides what answers a SELECT, and cuts out the functions that only the connection can answer.
import type { Node, RangeVar, ScanToken } from "libpg-query";
import { namesOf } from "../../../../../src/expression/parse/syntax.ts";
import { postgresError } from "../errors.ts";
import { isSessionSetting } from "../session/settings.ts";
import { CATALOG_NAME, type QueryStatement, type SessionCall } from "./statement.ts";
import { textOfConstant, walk } from "./tokens.ts";

const CATALOG_SCHEMAS = ["pg_catalog", "information_schema"];
const IS_CATALOG_NAME = new RegExp(`^(${CATALOG_NAME})`);
const WRITES = ["InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt", "intoClause"];
const SESSION_KEYWORDS = /^SVFOP_(USER|SESSION_USER|CURRENT_(?:USER|ROLE|CATALOG|SCHEMA))$/;
/** With the numbers of arguments that each takes. */
const SESSION_FUNCTIONS = new Map([
  ["version", [0]],
  ["current_schema", [0]],
  ["current_database", [0]],
  ["pg_backend_pid", [0]],
  ["current_setting", [1, 2]],
  ["set_config", [3]],
]);

export const READ_ONLY = "This connection only reads. Add rows with triecube build, or post them over HTTP.";

/** A statement's share of the client's text. */
export interface StatementText {
  /** Of the whole text. */
  bytes: Buffer;
  tokens: ScanToken[];
  /** The number of characters before a byte. */
  charactersBefore(at: number): number;
}

function sessionCallOf(node: Node): (SessionCall & { location: number; isKeyword: boolean }) | undefined {
  if ("SQLValueFunction" in node) {
    const { op = "", location = 0 } = node.SQLValueFunction;
    const name = SESSION_KEYWORDS.exec(op)?.[1].toLowerCase();
    return name ? { name, args: [], location, isKeyword: true } : undefined;
  }
  if (!("FuncCall" in node)) return undefined;
  const { funcname, args: given = [], location = 0 } = node.FuncCall;
  const name = namesOf(funcname).at(-1) as string;
  if (!SESSION_FUNCTIONS.get(name)?.includes(given.length)) return undefined;
  const args = given.map((arg) => ("ParamRef" in arg ? { parameter: arg.ParamRef.number ?? 0 } : textOfConstant(arg)));
  if (name === "current_setting" && typeof args[0] === "string" && !isSessionSetting(args[0])) return undefined;
  if (args.every((arg) => arg != null)) return { name, args, location, isKeyword: false };
  if (name !== "set_config") return undefined;
  throw postgresError("feature_not_supported", "set_config takes only constants and parameters here.");
}

/** The end of the call whose first token is `tokens[first]`. */
function endOfCall(tokens: ScanToken[], first: number): number {
  for (let i = first, depth = 0; ; i++) {
    if (tokens[i].text === "(") depth++;
    else if (tokens[i].text === ")" && --depth === 0) return tokens[i].end;
  }
}

/** Whether a node is a type or a call that only the catalog has. */
function needsCatalog(node: Node): boolean {
  if ("TypeCast" in node) return IS_CATALOG_NAME.test(namesOf(node.TypeCast.typeName?.names).at(-1) ?? "");
  if ("RangeFunction" in node) {
    // A call in FROM cannot be replaced by its value.
    const calls: Node[] = [];
    walk(node, (inner) => sessionCallOf(inner) && calls.push(inner));
    return calls.length > 0;
  }
  if (!("FuncCall" in node) || node.FuncCall.funcformat !== "COERCE_EXPLICIT_CALL" || sessionCallOf(node)) return false;
  return namesOf(node.FuncCall.funcname).some((name) => IS_CATALOG_NAME.test(name) || CATALOG_SCHEMAS.includes(name));
}

function targetOf(select: Node, tableNames: string[]): QueryStatement["target"] {
  const relations: RangeVar[] = [];
  const commonTables = new Set<string | undefined>();
  let namesCatalog = false;
  walk(select, (node) => {
    if (WRITES.some((write) => write in node)) throw postgresError("read_only_sql_transaction", READ_ONLY);
    if ("RangeVar" in node) relations.push(node.RangeVar);
    else if ("CommonTableExpr" in node) commonTables.add(node.CommonTableExpr.ctename);
    else namesCatalog ||= needsCatalog(node);
  });
  // A cube's name may mean the cube even beside a WITH of that name, and the catalog's table for it has no rows.
  const tables = relations.filter(
    ({ schemaname, relname = "" }) =>
      schemaname || !commonTables.has(relname) || tableNames.includes(relname.toLowerCase()),
  );
  const ofCatalog = tables.filter(({ schemaname, relname = "" }) =>
    schemaname ? CATALOG_SCHEMAS.includes(schemaname) : relname.startsWith("pg_") && !tableNames.includes(relname),
  );
  if (tables.length === 0) return namesCatalog ? "catalog" : "cubes";
  if (ofCatalog.length === 0 || ofCatalog.length === tables.length) return ofCatalog.length === 0 ? "cubes" : "catalog";
  throw postgresError("feature_not_supported", "A query cannot read both cubes and the catalog. Ask each on its own.");
}

/** `tableNames` are those of the store, in lower case. */
export function analyseQuery(
  select: Node,
  { bytes, tokens, charactersBefore }: StatementText,
  tableNames: string[],
): QueryStatement {
  const gaps: { start: number; end: number; fill: QueryStatement["parts"] }[] = [];
  const indexOfToken = new Map(tokens.map(({ start }, i) => [start, i]));
  const cut = (node: Node, needsName: boolean): boolean => {
    const call = sessionCallOf(node);
    if (!call) return false;
    const { name, args, location, isKeyword } = call;
    const first = indexOfToken.get(location) as number;
    const end = isKeyword ? tokens[first].end : endOfCall(tokens, first);
    // A column is named after its function, unless a bracket would come between the value and that name.
    const isNamed = needsName && tokens[first - 1].text !== "(";
    gaps.push({ start: location, end, fill: [{ name, args }, isNamed ? ` as "${name}" ` : " "] });
    return true;
  };
  walk(select, (node) => {
    if ("RangeFunction" in node) return false;
    return "ResTarget" in node && node.ResTarget.val
      ? !cut(node.ResTarget.val, !node.ResTarget.name)
      : !cut(node, false);
  });

  const parts: QueryStatement["parts"] = [];
  let at = tokens[0].start;
  const offset = charactersBefore(at);
  for (const { start, end, fill } of gaps.sort((a, b) => a.start - b.start)) {
    parts.push(bytes.toString("utf8", at, start), ...fill);
    at = end;
  }
  parts.push(bytes.toString("utf8", at, tokens.at(-1)?.end));
  return { kind: "query", target: targetOf(select, tableNames), parts, offset };
}

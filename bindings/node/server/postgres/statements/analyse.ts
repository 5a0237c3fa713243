// Cuts a client's text into statements, and says what each asks for.
import type {
  DefElem,
  ExplainStmt,
  FetchStmt,
  Node,
  ScanToken,
  TransactionStmt,
  TypeName,
  VariableSetStmt,
} from "libpg-query";
import { parseSql } from "../../../../../src/expression/parse/parser.ts";
import { namesOf } from "../../../../../src/expression/parse/syntax.ts";
import { quoteName } from "../../../../../src/values/names.ts";
import { MAX_NAME_BYTES } from "../../limits.ts";
import { isSessionSetting } from "../session/settings.ts";
import { oidOf } from "../values/types.ts";
import { analyseQuery, READ_ONLY, type StatementText } from "./analyse-query.ts";
import type { ClientStatement, QueryStatement } from "./statement.ts";
import { textOfConstant, tokensOf } from "./tokens.ts";

/** The bits of a DECLARE's options. */
const CURSOR = { binary: 0x1, scroll: 0x2, hold: 0x20 };
const ALL_ROWS = 2 ** 31 - 1;
const WRITING = /^(Insert|Update|Delete|Merge|Create|Alter|Drop|Truncate|Grant|Rename|View|Index|Comment|Vacuum)/;

const unsupported = (message: string): ClientStatement => ({
  kind: "refused",
  condition: "feature_not_supported",
  message,
});

function optionOf(options: Node[] = [], name: string): DefElem | undefined {
  return options.flatMap((node) => ("DefElem" in node ? node.DefElem : [])).findLast(({ defname }) => defname === name);
}

const isolationOf = (modes?: Node[]): string | undefined =>
  textOfConstant(optionOf(modes, "transaction_isolation")?.arg) ?? undefined;

function transaction({ kind, options, savepoint_name = "", chain = false }: TransactionStmt): ClientStatement {
  const name = savepoint_name.slice(0, MAX_NAME_BYTES);
  switch (kind) {
    case "TRANS_STMT_BEGIN":
    case "TRANS_STMT_START":
      return {
        kind: "begin",
        tag: kind.endsWith("BEGIN") ? "BEGIN" : "START TRANSACTION",
        isolation: isolationOf(options),
      };
    case "TRANS_STMT_COMMIT":
      return { kind: "commit", chain };
    case "TRANS_STMT_ROLLBACK":
      return { kind: "rollback", chain };
    case "TRANS_STMT_SAVEPOINT":
      return { kind: "savepoint", name };
    case "TRANS_STMT_RELEASE":
      return { kind: "release", name };
    case "TRANS_STMT_ROLLBACK_TO":
      return { kind: "rollbackTo", name };
    default:
      return unsupported("Two-phase commit is not supported, as transactions only read.");
  }
}

function set({ kind, name = "", args = [], is_local: isLocal = false }: VariableSetStmt): ClientStatement {
  if (kind === "VAR_RESET_ALL") return { kind: "resetAll" };
  const tag = kind === "VAR_RESET" ? "RESET" : "SET";
  if (name === "TRANSACTION SNAPSHOT") return unsupported("Connections cannot share a snapshot.");
  if (kind === "VAR_SET_CURRENT") return { kind: "ignored", tag };
  if (kind === "VAR_SET_MULTI") {
    const [setting, value] = [`${name === "TRANSACTION" ? "" : "default_"}transaction_isolation`, isolationOf(args)];
    return value ? { kind: "set", tag, name: setting, value, isLocal } : { kind: "ignored", tag };
  }
  const spell = (word: string): string => (name !== "search_path" || /^[a-z_]\w*$/.test(word) ? word : quoteName(word));
  const value = args.length > 0 ? args.map((arg) => spell(textOfConstant(arg) ?? "")).join(", ") : undefined;
  return { kind: "set", tag, name, value, isLocal };
}

function show(name: string): ClientStatement {
  if (name === "all" || isSessionSetting(name)) return { kind: "show", name };
  const sql = `select current_setting('${name.replaceAll("'", "''")}') as ${quoteName(name)}`;
  return { kind: "query", target: "catalog", parts: [sql], offset: 0 };
}

function fetch({ direction, howMany = 0n, portalname: name = "", ismove }: FetchStmt): ClientStatement {
  const count = (direction === "FETCH_BACKWARD" ? -1 : 1) * (Number(howMany) === ALL_ROWS ? Infinity : Number(howMany));
  const onlyLast = direction === "FETCH_ABSOLUTE" || direction === "FETCH_RELATIVE";
  return {
    kind: ismove ? "move" : "fetch",
    name,
    count,
    from: direction === "FETCH_ABSOLUTE" ? "start" : "here",
    onlyLast,
  };
}

function explain({ options }: ExplainStmt, query: QueryStatement): ClientStatement {
  const optionText = (name: string): string | undefined => {
    const option = optionOf(options, name);
    return option && (option.arg ? (namesOf([option.arg])[0] ?? "") : "true");
  };
  if (query.target === "catalog") return unsupported("EXPLAIN takes a query of cubes.");
  if ((optionText("format") ?? "text") !== "text") return unsupported("EXPLAIN gives only text. Leave out FORMAT.");
  return { ...query, explain: { analyze: /^(true|on)$/.test(optionText("analyze") ?? "") } };
}

function oidOfTypeName(node: Node): number {
  const { names, arrayBounds } = (node as { TypeName: TypeName }).TypeName;
  return oidOf({ name: namesOf(names).at(-1) as string, isArray: arrayBounds !== undefined });
}

/** Where the query starts within DECLARE, PREPARE or EXPLAIN: at its first word, or the brackets before that. */
function queryTokens(tokens: ScanToken[]): ScanToken[] {
  const wordAt = (i: number): string => tokens[i]?.text.toLowerCase();
  let first = tokens.findIndex((_, i) => /^(select|with|values|table)$/.test(wordAt(i)) && wordAt(i + 1) !== "hold");
  while (wordAt(first - 1) === "(") first--;
  return tokens.slice(first);
}

function analyseStatement(node: Node, text: StatementText, tableNames: string[]): ClientStatement {
  const around = (query: Node | undefined, wrap: (query: QueryStatement) => ClientStatement): ClientStatement =>
    query && "SelectStmt" in query
      ? wrap(analyseQuery(query, { ...text, tokens: queryTokens(text.tokens) }, tableNames))
      : { kind: "refused", condition: "read_only_sql_transaction", message: READ_ONLY };

  if ("SelectStmt" in node) return analyseQuery(node, text, tableNames);
  if ("TransactionStmt" in node) return transaction(node.TransactionStmt);
  if ("VariableSetStmt" in node) return set(node.VariableSetStmt);
  if ("VariableShowStmt" in node) return show(node.VariableShowStmt.name ?? "");
  if ("FetchStmt" in node) return fetch(node.FetchStmt);
  if ("ClosePortalStmt" in node) return { kind: "close", name: node.ClosePortalStmt.portalname };
  if ("DeallocateStmt" in node) return { kind: "deallocate", name: node.DeallocateStmt.name };
  if ("UnlistenStmt" in node) return { kind: "ignored", tag: "UNLISTEN" };
  if ("ExplainStmt" in node) return around(node.ExplainStmt.query, (query) => explain(node.ExplainStmt, query));
  if ("DiscardStmt" in node) {
    const tag = String(node.DiscardStmt.target).replace("_", " ");
    return tag === "DISCARD ALL" ? { kind: "discardAll" } : { kind: "ignored", tag };
  }
  if ("DeclareCursorStmt" in node) {
    const { portalname: name = "", options = 0, query: select } = node.DeclareCursorStmt;
    if (options & CURSOR.scroll) return unsupported("Cursors only go forward. Leave out SCROLL.");
    const [isBinary, isHeld] = [(options & CURSOR.binary) !== 0, (options & CURSOR.hold) !== 0];
    return around(select, (query) => ({ kind: "declare", name, query, isBinary, isHeld }));
  }
  if ("PrepareStmt" in node) {
    const { name = "", argtypes = [], query: select } = node.PrepareStmt;
    return around(select, (query) => ({ kind: "prepare", name, query, oids: argtypes.map(oidOfTypeName) }));
  }
  if ("ExecuteStmt" in node) {
    const args = (node.ExecuteStmt.params ?? []).map(textOfConstant);
    if (!args.every((arg) => arg !== undefined)) return unsupported("EXECUTE takes only constants here.");
    return { kind: "execute", name: node.ExecuteStmt.name ?? "", args };
  }
  if (WRITING.test(Object.keys(node)[0]) || ("CopyStmt" in node && node.CopyStmt.is_from)) {
    return { kind: "refused", condition: "read_only_sql_transaction", message: READ_ONLY };
  }
  return unsupported(`${text.tokens[0].text.toUpperCase()} is not supported. Ask with SELECT.`);
}

/** A syntax error anywhere refuses the whole text, as in PostgreSQL. `tableNames` are the store's, in lower case. */
export async function analyse(sql: string, tableNames: string[]): Promise<ClientStatement[]> {
  const { statements } = await parseSql(sql);
  const groups: ScanToken[][] = [[]];
  for (const token of await tokensOf(sql)) {
    if (token.text !== ";") groups[groups.length - 1].push(token);
    else if (groups[groups.length - 1].length > 0) groups.push([]);
  }
  const bytes = Buffer.from(sql);
  // Statements come in order, so the count goes on from the last one.
  const counted = { bytes: 0, characters: 0 };
  const charactersBefore = (at: number): number => {
    counted.characters += [...bytes.toString("utf8", counted.bytes, at)].length;
    counted.bytes = at;
    return counted.characters;
  };
  return statements.map((node, i) =>
    analyseStatement(node, { bytes, tokens: groups[i], charactersBefore }, tableNames),
  );
}

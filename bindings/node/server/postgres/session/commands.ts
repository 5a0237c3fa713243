// The statements that give no rows, and change only the connection.
import { type ErrorFields, fieldsOfError, postgresError } from "../errors.ts";
import type { ClientStatement, StatementOf } from "../statements/statement.ts";
import { BINARY_FORMAT, type Parameter } from "../values/types.ts";
import { describeStatement, fetchFrom, openQuery } from "./results.ts";
import { PortalRows } from "./rows.ts";
import type { Portal, PreparedStatement, Session } from "./session.ts";

export interface Completion {
  /** What CommandComplete says. */
  tag: string;
  warning?: ErrorFields;
}

const ENDS_FAILURE: ClientStatement["kind"][] = ["commit", "rollback", "rollbackTo", "empty"];

/** Throws if the transaction has failed, unless the statement puts that right. */
export function requireUsable({ transaction }: Session, { kind }: ClientStatement): void {
  if (transaction.status !== "E" || ENDS_FAILURE.includes(kind)) return;
  throw postgresError("in_failed_sql_transaction", "An earlier statement of this transaction failed. ROLLBACK first.");
}

function begin({ transaction }: Session, { tag, isolation }: StatementOf<"begin">): Completion {
  if (transaction.status !== "I") {
    return { tag, warning: fieldsOfError(postgresError("active_sql_transaction", "A transaction has begun already.")) };
  }
  if (isolation) transaction.set("transaction_isolation", isolation);
  transaction.status = "T";
  return { tag };
}

function end(session: Session, { kind, chain }: StatementOf<"commit" | "rollback">): Completion {
  const { status, isolation } = session.transaction;
  const commits = kind === "commit" && status !== "E";
  const tag = commits ? "COMMIT" : "ROLLBACK";
  session.endTransaction(commits);
  if (status === "I") {
    return { tag, warning: fieldsOfError(postgresError("no_active_sql_transaction", "No transaction has begun.")) };
  }
  return chain ? begin(session, { kind: "begin", tag, isolation }) : { tag };
}

async function declare(
  session: Session,
  { name, query, isBinary, isHeld }: StatementOf<"declare">,
  parameters: Parameter[],
  signal: AbortSignal,
): Promise<void> {
  if (session.transaction.status === "I" && !isHeld) {
    throw postgresError("no_active_sql_transaction", "DECLARE needs a transaction. BEGIN one, or add WITH HOLD.");
  }
  const prepared = { statement: query, oids: [], size: 0 };
  const cursor: Portal = { prepared, parameters: [], formats: isBinary ? [BINARY_FORMAT] : [], isHeld };
  session.addPortal(name, cursor);
  try {
    cursor.rows = new PortalRows(await openQuery(session, query, parameters, undefined, signal), cursor.formats);
  } finally {
    if (!cursor.rows) session.closePortal(name);
  }
}

async function move(session: Session, statement: StatementOf<"fetch" | "move">, signal: AbortSignal): Promise<number> {
  const [source, { formats }] = [fetchFrom(session, statement), session.portal(statement.name)];
  for (let moved = 0; ; ) {
    const { count, isLast } = await source.fetch(Infinity, formats, signal);
    moved += count;
    if (isLast) return moved;
  }
}

async function prepare(
  session: Session,
  { name, query, oids }: StatementOf<"prepare">,
  signal: AbortSignal,
): Promise<void> {
  const prepared: PreparedStatement = { statement: query, oids, size: query.parts.join("").length };
  await describeStatement(session, prepared, signal);
  session.addStatement(name, prepared);
}

export async function runCommand(
  session: Session,
  { prepared, parameters }: Portal,
  signal: AbortSignal,
): Promise<Completion> {
  const { transaction } = session;
  const { statement } = prepared;
  switch (statement.kind) {
    case "begin":
      return begin(session, statement);
    case "commit":
    case "rollback":
      return end(session, statement);
    case "savepoint":
      transaction.savepoint(statement.name);
      return { tag: "SAVEPOINT" };
    case "release":
      transaction.release(statement.name);
      return { tag: "RELEASE" };
    case "rollbackTo":
      session.closePortals(transaction.rollbackTo(statement.name));
      return { tag: "ROLLBACK" };
    case "set":
      transaction.set(statement.name, statement.value, statement.isLocal);
      return statement;
    case "resetAll":
      transaction.resetAll();
      return { tag: "RESET" };
    case "discardAll":
      transaction.resetAll();
      session.closePortals();
      session.closeStatements();
      return { tag: "DISCARD ALL" };
    case "declare":
      await declare(session, statement, parameters, signal);
      return { tag: "DECLARE CURSOR" };
    case "move":
      return { tag: `MOVE ${await move(session, statement, signal)}` };
    case "close":
      if (statement.name === undefined) session.closePortals();
      else if (session.portal(statement.name)) session.closePortal(statement.name);
      return { tag: statement.name === undefined ? "CLOSE CURSOR ALL" : "CLOSE CURSOR" };
    case "prepare":
      await prepare(session, statement, signal);
      return { tag: "PREPARE" };
    case "deallocate":
      if (statement.name === undefined) session.closeStatements();
      else if (session.statement(statement.name)) session.closeStatement(statement.name);
      return { tag: statement.name === undefined ? "DEALLOCATE ALL" : "DEALLOCATE" };
    case "refused":
      throw postgresError(statement.condition, statement.message);
    default:
      return statement as StatementOf<"ignored">;
  }
}

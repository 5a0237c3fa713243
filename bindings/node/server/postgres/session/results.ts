// The statements that give rows: queries, SHOW, FETCH and EXECUTE.
import type { QueryRequest, ResultSource } from "../backend.ts";
import { placeError, postgresError, STALE_STATEMENT } from "../errors.ts";
import type { ClientStatement, QueryStatement, StatementOf } from "../statements/statement.ts";
import { type Format, type Parameter, type PgField, TEXT_FORMAT } from "../values/types.ts";
import { NO_ROWS, PortalRows, textFields, textRows } from "./rows.ts";
import type { Portal, PreparedStatement, Session } from "./session.ts";
import { sqlOf } from "./session-calls.ts";
import { SETTING_NAMES, spellingOf, unknownSetting } from "./settings.ts";

export const givesRows = ({ kind }: ClientStatement): boolean =>
  kind === "query" || kind === "show" || kind === "fetch" || kind === "execute";

function requestOf(session: Session, query: QueryStatement, parameters?: Parameter[]): QueryRequest {
  const { identity, transaction } = session;
  const sql = sqlOf(session, query, parameters);
  return { sql, explain: query.explain, version: transaction.version, identity };
}

const showFields = (name: string): PgField[] => textFields(name === "all" ? ["name", "setting"] : [spellingOf(name)]);

/** Settles the types of a statement's parameters and columns, which from then on the client relies on. */
export async function describeStatement(
  session: Session,
  prepared: PreparedStatement,
  signal: AbortSignal,
): Promise<void> {
  const { statement, oids } = prepared;
  if (statement.kind === "show") prepared.fields = showFields(statement.name);
  else if (statement.kind === "fetch") prepared.fields = session.portal(statement.name).rows?.fields;
  else if (statement.kind === "execute") prepared.fields = session.statement(statement.name).fields;
  else if (!prepared.isDescribed && (statement.kind === "query" || statement.kind === "declare")) {
    const query = statement.kind === "query" ? statement : statement.query;
    const request = requestOf(session, query);
    const described = await session.backend[query.target]
      .describe(request, oids, signal)
      .catch((error) => Promise.reject(placeError(error, query, request.sql)));
    Object.assign(prepared, { oids: described.oids, isDescribed: true });
    if (statement.kind === "query") prepared.fields = described.fields;
  }
}

/** Without `formats`, no rows are read yet. */
export async function openQuery(
  session: Session,
  query: QueryStatement,
  parameters: Parameter[],
  formats: Format[] | undefined,
  signal: AbortSignal,
): Promise<ResultSource> {
  const { backend, transaction } = session;
  if (transaction.keepsSnapshot) transaction.version ??= await backend.newestVersion(signal);
  transaction.hasQueried = true;
  const request = requestOf(session, query, parameters);
  const fail = (error: unknown): Promise<never> => Promise.reject(placeError(error, query, request.sql));
  const source = await backend[query.target].open(request, parameters, formats, signal).catch(fail);
  return { ...source, fetch: (...args) => source.fetch(...args).catch(fail) };
}

function show({ transaction }: Session, name: string): ResultSource {
  const values = (name === "all" ? SETTING_NAMES : [name]).map((each) => transaction.setting(each));
  if (!values.every((value) => value !== undefined)) throw unknownSetting(name);
  return textRows(showFields(name), name === "all" ? [SETTING_NAMES.map(spellingOf), values] : [values]);
}

/** The rows that a FETCH or a MOVE passes over. */
export function fetchFrom(
  session: Session,
  { name, count, from, onlyLast }: StatementOf<"fetch" | "move">,
): ResultSource {
  const cursor = session.portal(name);
  const { rows } = cursor;
  if (!rows) throw postgresError("object_not_in_prerequisite_state", `The portal ${JSON.stringify(name)} has no rows.`);
  const end = from === "start" ? count : rows.position + count;
  if (end < rows.position || (end === rows.position && end > 0)) {
    throw postgresError("object_not_in_prerequisite_state", "Cursors only go forward. Declare it again to go back.");
  }
  const start = onlyLast ? end - 1 : rows.position;
  async function fetch(wanted: number, formats: Format[], signal: AbortSignal): ReturnType<ResultSource["fetch"]> {
    const open = rows as PortalRows;
    try {
      while (open.position < start)
        if ((await open.read(start - open.position, formats, signal)).isLast) return NO_ROWS;
      const chunk = await open.read(Math.min(wanted, end - open.position), formats, signal);
      return { ...chunk, isLast: chunk.isLast || open.position === end };
    } catch (error) {
      session.closeFailed(cursor);
      throw error;
    }
  }
  return { fields: rows.fields, fetch, close() {} };
}

function execute(session: Session, { name, args }: StatementOf<"execute">, formats: Format[], signal: AbortSignal) {
  const { statement, oids } = session.statement(name);
  if (statement.kind !== "query" || args.length !== oids.length) {
    throw postgresError("syntax_error", `EXECUTE needs a prepared query, and ${oids.length} values for this one.`);
  }
  const parameters = args.map((text, i): Parameter => {
    return { oid: oids[i], format: TEXT_FORMAT, bytes: text === null ? null : new TextEncoder().encode(text) };
  });
  return openQuery(session, statement, parameters, formats, signal);
}

async function sourceOf(session: Session, { prepared, parameters, formats }: Portal, signal: AbortSignal) {
  const { statement } = prepared;
  if (statement.kind === "query") return openQuery(session, statement, parameters, formats, signal);
  if (statement.kind === "execute") return execute(session, statement, formats, signal);
  return statement.kind === "show"
    ? show(session, statement.name)
    : fetchFrom(session, statement as StatementOf<"fetch">);
}

/** Starts a portal that gives rows, unless it has started. */
export async function startPortal(session: Session, portal: Portal, signal: AbortSignal): Promise<PortalRows> {
  if (portal.rows) return portal.rows;
  const source = await sourceOf(session, portal, signal);
  const { fields, isDescribed } = portal.prepared;
  if (isDescribed && String(fields?.map(({ oid }) => oid)) !== String(source.fields.map(({ oid }) => oid))) {
    source.close();
    throw postgresError("feature_not_supported", STALE_STATEMENT);
  }
  if (formatsMismatch(portal.formats, source.fields)) {
    source.close();
    throw postgresError(
      "protocol_violation",
      `Bind gave ${portal.formats.length} formats for ${source.fields.length} columns.`,
    );
  }
  portal.rows = new PortalRows(source, portal.formats);
  return portal.rows;
}

const formatsMismatch = (formats: Format[], fields: PgField[]): boolean =>
  formats.length > 1 && formats.length !== fields.length;

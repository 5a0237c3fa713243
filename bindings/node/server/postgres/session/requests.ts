// The client's requests: Query, which is the simple protocol, and Parse, Bind, Describe, Execute and Close.
import { placeError, postgresError } from "../errors.ts";
import { type ClientStatement, plainQuery } from "../statements/statement.ts";
import { type Format, formatAt, UNSPECIFIED } from "../values/types.ts";
import type { Channel } from "../wire/channel.ts";
import {
  BARE_MESSAGES,
  writeCommandComplete,
  writeError,
  writeParameterDescription,
  writeRowDescription,
} from "../wire/messages.ts";
import type { Payload } from "../wire/payload.ts";
import { requireUsable, runCommand } from "./commands.ts";
import { describeStatement, givesRows, startPortal } from "./results.ts";
import type { Portal, PreparedStatement, Session } from "./session.ts";

/** Smaller replies wait for the end of the request, and go out as one. */
export const FLUSH_BYTES = 1 << 16;

export interface RequestContext {
  session: Session;
  channel: Channel;
  /** Runs one statement's work, which a timeout, a cancel request or the client's leaving stops. */
  timed<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result>;
}

async function statementsOf({ session, timed }: RequestContext, sql: string): Promise<ClientStatement[]> {
  const plain = plainQuery(sql);
  if (plain) return [plain];
  const statements = await timed((signal) => session.backend.analyse(sql, signal)).catch((error) =>
    Promise.reject(placeError(error, { offset: 0, parts: [sql] }, sql)),
  );
  return statements.length > 0 ? statements : [{ kind: "empty" }];
}

function tagOf(statement: ClientStatement, rows: number): string {
  if (statement.kind === "query" && statement.explain) return "EXPLAIN";
  return statement.kind === "show" ? "SHOW" : `${statement.kind === "fetch" ? "FETCH" : "SELECT"} ${rows}`;
}

/** Runs a portal, and suspends it after `limit` rows. */
async function run(
  { session, channel }: RequestContext,
  portal: Portal,
  limit: number,
  signal: AbortSignal,
): Promise<void> {
  const { out } = channel;
  const { statement } = portal.prepared;
  if (statement.kind === "empty") return void out.message(BARE_MESSAGES.emptyQuery);
  if (!givesRows(statement)) {
    const { tag, warning } = await runCommand(session, portal, signal);
    if (warning) writeError(out, "WARNING", warning);
    return writeCommandComplete(out, tag);
  }
  try {
    const rows = await startPortal(session, portal, signal);
    for (let sent = 0; sent < limit; ) {
      const { bytes, count, isLast } = await rows.read(limit - sent, portal.formats, signal);
      out.bytes(bytes);
      sent += count;
      if (isLast && sent < limit) return writeCommandComplete(out, tagOf(statement, sent));
      if (out.length >= FLUSH_BYTES) await channel.flush(signal);
    }
    out.message(BARE_MESSAGES.portalSuspended);
  } catch (error) {
    session.closeFailed(portal);
    throw error;
  }
}

async function simpleQuery(context: RequestContext, payload: Payload): Promise<void> {
  const { session, channel, timed } = context;
  const sql = payload.string();
  payload.end();
  session.closeStatement("");
  for (const statement of await statementsOf(context, sql)) {
    requireUsable(session, statement);
    const formats = statement.kind === "fetch" ? session.portal(statement.name).formats : [];
    const portal: Portal = { prepared: { statement, oids: [], size: 0 }, parameters: [], formats };
    session.addPortal("", portal);
    await timed(async (signal) => {
      if (givesRows(statement))
        writeRowDescription(channel.out, (await startPortal(session, portal, signal)).fields, formats);
      await run(context, portal, Infinity, signal);
    });
  }
  session.closePortal("");
}

async function parse(context: RequestContext, payload: Payload): Promise<void> {
  const { session, channel, timed } = context;
  const [name, sql, oids] = [payload.string(), payload.string(), payload.list(() => payload.uint32())];
  payload.end();
  if (name === "") session.closeStatement(name);
  const [statement, another] = await statementsOf(context, sql);
  if (another) throw postgresError("syntax_error", "A prepared statement holds one statement. Send each on its own.");
  requireUsable(session, statement);
  const prepared: PreparedStatement = { statement, oids, size: sql.length };
  // The unnamed statement runs at once, and shows its faults then. Describing it now would plan it twice.
  if (name !== "" && statement.kind === "query") await timed((signal) => describeStatement(session, prepared, signal));
  session.addStatement(name, prepared);
  channel.out.message(BARE_MESSAGES.parseComplete);
}

function readFormat(payload: Payload): Format {
  const code = payload.int16();
  if (code === 0 || code === 1) return code;
  throw postgresError("invalid_parameter_value", `There is no format ${code}. Give 0 for text or 1 for binary.`);
}

function bind({ session, channel }: RequestContext, payload: Payload): void {
  const [name, prepared] = [payload.string(), session.statement(payload.string())];
  const given = payload.list(() => readFormat(payload));
  const values = payload.list(() => payload.value());
  const formats = payload.list(() => readFormat(payload));
  payload.end();
  requireUsable(session, prepared.statement);
  const { oids, isDescribed } = prepared;
  if (isDescribed ? values.length !== oids.length : values.length < oids.length) {
    throw postgresError(
      "protocol_violation",
      `Bind gave ${values.length} parameters, and the statement takes ${oids.length}.`,
    );
  }
  if (given.length > 1 && given.length !== values.length) {
    throw postgresError("protocol_violation", `Bind gave ${given.length} formats for ${values.length} parameters.`);
  }
  const parameters = values.map((bytes, i) => ({ oid: oids[i] ?? UNSPECIFIED, format: formatAt(given, i), bytes }));
  session.addPortal(name, { prepared, parameters, formats });
  channel.out.message(BARE_MESSAGES.bindComplete);
}

function readSubject(payload: Payload): [isStatement: boolean, name: string] {
  const [kind, name] = [payload.letter(), payload.string()];
  payload.end();
  if (kind === "S" || kind === "P") return [kind === "S", name];
  throw postgresError("protocol_violation", "Describe and Close take S for a statement or P for a portal.");
}

async function describeRequest({ session, channel, timed }: RequestContext, payload: Payload): Promise<void> {
  const [isStatement, name] = readSubject(payload);
  if (isStatement) {
    const prepared = session.statement(name);
    requireUsable(session, prepared.statement);
    await timed((signal) => describeStatement(session, prepared, signal));
    writeParameterDescription(channel.out, prepared.oids);
    return writeRowDescription(channel.out, prepared.fields, []);
  }
  const portal = session.portal(name);
  const { statement } = portal.prepared;
  requireUsable(session, statement);
  // Starting it tells its columns, and brings the first rows for the Execute that follows.
  const rows = givesRows(statement) ? await timed((signal) => startPortal(session, portal, signal)) : undefined;
  writeRowDescription(channel.out, rows?.fields, portal.formats);
}

function execute(context: RequestContext, payload: Payload): Promise<void> {
  const [portal, limit] = [context.session.portal(payload.string()), payload.int32()];
  payload.end();
  requireUsable(context.session, portal.prepared.statement);
  return context.timed((signal) => run(context, portal, limit > 0 ? limit : Infinity, signal));
}

function close({ session, channel }: RequestContext, payload: Payload): void {
  const [isStatement, name] = readSubject(payload);
  if (isStatement) session.closeStatement(name);
  else session.closePortal(name);
  channel.out.message(BARE_MESSAGES.closeComplete);
}

/** By the letters of their messages. */
export const REQUESTS = new Map<string, (context: RequestContext, payload: Payload) => unknown>([
  ["Q", simpleQuery],
  ["P", parse],
  ["B", bind],
  ["D", describeRequest],
  ["E", execute],
  ["C", close],
]);

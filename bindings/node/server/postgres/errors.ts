// Failures as PostgreSQL's clients know them: by a SQLSTATE code.
import { type ErrorCode, type SqlFault, TriecubeError } from "../../../../src/errors.ts";

/** The codes that the server itself raises, by their names in PostgreSQL's manual. */
const SQLSTATES = {
  protocol_violation: "08P01",
  feature_not_supported: "0A000",
  character_not_in_repertoire: "22021",
  invalid_parameter_value: "22023",
  invalid_text_representation: "22P02",
  active_sql_transaction: "25001",
  read_only_sql_transaction: "25006",
  no_active_sql_transaction: "25P01",
  in_failed_sql_transaction: "25P02",
  idle_in_transaction_session_timeout: "25P03",
  invalid_sql_statement_name: "26000",
  invalid_authorization_specification: "28000",
  invalid_password: "28P01",
  invalid_cursor_name: "34000",
  invalid_savepoint_specification: "3B001",
  syntax_error: "42601",
  undefined_object: "42704",
  duplicate_cursor: "42P03",
  duplicate_prepared_statement: "42P05",
  too_many_connections: "53300",
  program_limit_exceeded: "54000",
  object_not_in_prerequisite_state: "55000",
  cant_change_runtime_param: "55P02",
  query_canceled: "57014",
  admin_shutdown: "57P01",
  idle_session_timeout: "57P05",
  snapshot_too_old: "72000",
};

export type SqlstateName = keyof typeof SQLSTATES;

const SQLSTATE_OF_CODE: Partial<Record<ErrorCode, string>> = {
  INVALID_ARGUMENT: SQLSTATES.invalid_parameter_value,
  INVALID_SQL: "42000",
  UNSUPPORTED: SQLSTATES.feature_not_supported,
  UNANSWERABLE: SQLSTATES.feature_not_supported,
  NOT_FOUND: "58P01",
  CORRUPT: "XX001",
  LIMIT: SQLSTATES.program_limit_exceeded,
  IO: "58030",
  READ_ONLY: SQLSTATES.read_only_sql_transaction,
  ABORTED: SQLSTATES.query_canceled,
  RUNTIME: "58000",
};
const SQLSTATE_OF_FAULT: Record<SqlFault, string> = {
  syntax: SQLSTATES.syntax_error,
  "undefined table": "42P01",
  "undefined column": "42703",
  "undefined function": "42883",
  "ambiguous column": "42702",
  "type mismatch": "42804",
  grouping: "42803",
  "too many rows": "21000",
  "division by zero": "22012",
  "invalid text": SQLSTATES.invalid_text_representation,
  "out of range": "22003",
};
const INTERNAL_ERROR = "XX000";

/** What an ErrorResponse says. */
export interface ErrorFields {
  sqlstate: string;
  message: string;
  /** In characters of the SQL, from 1. */
  position?: number;
  /** PostgreSQL's own function, by which some drivers recognise an error. */
  routine?: string;
}

/** A commit changed the columns of a prepared statement. Drivers know these words, and prepare it again. */
export const STALE_STATEMENT = "cached plan must not change result type";

export function postgresError(condition: SqlstateName, message: string): TriecubeError {
  return new TriecubeError("INVALID_SQL", message, { details: { sqlstate: SQLSTATES[condition] } });
}

/** Turns an error's place in a query's `sql` into one in the client's text, or drops it if the two differ. */
export function placeError(error: unknown, query: { offset: number; parts: unknown[] }, sql: string): unknown {
  if (!(error instanceof TriecubeError) || error.details.position === undefined) return error;
  const { code, message, details } = error;
  const isAsSent = Number(details.position) <= (query.parts[0] as string).length;
  const position = isAsSent ? query.offset + [...sql.slice(0, details.position)].length : undefined;
  return new TriecubeError(code, message, { details: { ...details, position } });
}

export function fieldsOfError(error: unknown): ErrorFields {
  if (!(error instanceof TriecubeError)) return { sqlstate: INTERNAL_ERROR, message: String(error) };
  const { sqlstate, fault, position, summary: message = error.message } = error.details;
  return {
    sqlstate: sqlstate ?? (fault && SQLSTATE_OF_FAULT[fault]) ?? SQLSTATE_OF_CODE[error.code] ?? INTERNAL_ERROR,
    message,
    position: position === undefined ? undefined : position + 1,
    routine: message === STALE_STATEMENT ? "RevalidateCachedQuery" : undefined,
  };
}

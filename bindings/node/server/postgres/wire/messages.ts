// The server's messages, as the chapter "Message Formats" of PostgreSQL's manual gives them.
import type { ErrorFields } from "../errors.ts";
import { type Format, formatAt, type PgField } from "../values/types.ts";
import type { MessageWriter } from "./writer.ts";

/** The types of the messages that have no fields. */
export const BARE_MESSAGES = {
  parseComplete: "1",
  bindComplete: "2",
  closeComplete: "3",
  noData: "n",
  portalSuspended: "s",
  emptyQuery: "I",
};

export function writeError(out: MessageWriter, severity: "WARNING" | "ERROR" | "FATAL", error: ErrorFields): void {
  const fields = { S: severity, V: severity, C: error.sqlstate, M: error.message, P: error.position, R: error.routine };
  out.message(severity === "WARNING" ? "N" : "E", () => {
    for (const [code, value] of Object.entries(fields)) if (value !== undefined) out.letter(code).string(String(value));
    out.byte(0);
  });
}

/** NoData, for a statement that gives no rows. */
export function writeRowDescription(out: MessageWriter, fields: PgField[] | undefined, formats: Format[]): void {
  if (!fields) return void out.message(BARE_MESSAGES.noData);
  out.message("T", () =>
    out.list(fields, ({ name, oid, size, modifier }, column) => {
      // No table's column is named as the source.
      out.string(name).int32(0).int16(0).int32(oid).int16(size).int32(modifier).int16(formatAt(formats, column));
    }),
  );
}

export function writeParameterDescription(out: MessageWriter, oids: number[]): void {
  out.message("t", () => out.list(oids, (oid) => out.int32(oid)));
}

export function writeCommandComplete(out: MessageWriter, tag: string): void {
  out.message("C", () => out.string(tag));
}

export function writeParameterStatus(out: MessageWriter, name: string, value: string): void {
  out.message("S", () => out.string(name).string(value));
}

/** Idle, in a transaction, or in one that has failed. */
export type TransactionStatus = "I" | "T" | "E";

export function writeReady(out: MessageWriter, status: TransactionStatus): void {
  out.message("Z", () => out.letter(status));
}

// What a client's statement asks for, as plain data that crosses threads.
import type { SqlstateName } from "../errors.ts";

/** A function whose value is the connection's own, such as `current_user` or `current_setting('TimeZone')`. */
export interface SessionCall {
  name: string;
  /** Constants, or the numbers of parameters. */
  args: (string | { parameter: number })[];
}

export interface QueryStatement {
  kind: "query";
  /** What answers it: the engine, or the PostgreSQL that describes the store. */
  target: "cubes" | "catalog";
  /** Its SQL, with a gap for each session call. */
  parts: (string | SessionCall)[];
  /** The number of characters before it in the client's text, for the positions of errors. */
  offset: number;
  /** Asks for the plan in place of the rows. */
  explain?: { analyze: boolean };
}

export type ClientStatement =
  | QueryStatement
  | { kind: "empty" }
  | { kind: "refused"; condition: SqlstateName; message: string }
  | { kind: "begin"; tag: string; isolation?: string }
  | { kind: "commit" | "rollback"; chain: boolean }
  | { kind: "savepoint" | "release" | "rollbackTo"; name: string }
  /** With no value, the setting goes back to its default. */
  | { kind: "set"; tag: string; name: string; value?: string; isLocal: boolean }
  | { kind: "resetAll" | "discardAll" }
  /** Has nothing to do on this server. */
  | { kind: "ignored"; tag: string }
  | { kind: "show"; name: string }
  | { kind: "declare"; name: string; query: QueryStatement; isBinary: boolean; isHeld: boolean }
  | { kind: "fetch" | "move"; name: string; count: number; from: "here" | "start"; onlyLast: boolean }
  /** With no name, all of them. */
  | { kind: "close" | "deallocate"; name?: string }
  | { kind: "prepare"; name: string; query: QueryStatement; oids: number[] }
  | { kind: "execute"; name: string; args: (string | null)[] };

export type StatementOf<Kind extends ClientStatement["kind"]> = ClientStatement & { kind: Kind };

/** The functions and types that only the catalog has, by how their names start. */
export const CATALOG_NAME =
  "pg_|has_\\w+_privilege|format_type|(col|obj|shobj)_description|current_(schemas|setting)|inet_(server|client)_|" +
  "(to_)?reg(class|type|proc|namespace|role|oper|config)|oid\\b|quote_ident";

/** Anything that a plain query of cubes cannot hold. It also matches within quotes, which costs only time. */
const NEEDS_ANALYSIS = new RegExp(
  `;\\s*\\S|\\b(${CATALOG_NAME}|information_schema|current_(?!date|time)|(session_)?user\\b|set_config|` +
    `version"?\\s*[(/-]|(into|insert|update|delete|merge)\\b)`,
  "i",
);

/** Knows most queries at sight, which spares them a second parse and a call to another thread. */
export function plainQuery(sql: string): QueryStatement | undefined {
  const isPlain = /^\s*(select|with)\b/i.test(sql) && !NEEDS_ANALYSIS.test(sql);
  return isPlain ? { kind: "query", target: "cubes", parts: [sql], offset: 0 } : undefined;
}

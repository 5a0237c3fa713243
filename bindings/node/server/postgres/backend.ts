// What a session asks of the threads that answer queries.
import type { ClientStatement, QueryStatement } from "./statements/statement.ts";
import type { Format, Parameter, PgField } from "./values/types.ts";

/** DataRow messages, ready to send. */
export interface RowChunk {
  bytes: Uint8Array;
  count: number;
  isLast: boolean;
}

/** A result that is read once, from its first row on. */
export interface ResultSource {
  fields: PgField[];
  /** Rows that came with the opening. */
  first?: RowChunk;
  /** It may give fewer than `count` rows, or more. */
  fetch(count: number, formats: Format[], signal: AbortSignal): Promise<RowChunk>;
  close(): void;
}

export interface QueryRequest {
  sql: string;
  explain?: QueryStatement["explain"];
  /** By default the newest. */
  version?: number;
  /** How the catalog names the connection. */
  identity: { user: string; database: string };
}

export interface Description {
  /** Of the parameters. */
  oids: number[];
  fields: PgField[];
}

/** The cubes, or the catalog. */
export interface QueryTarget {
  describe(request: QueryRequest, oids: number[], signal: AbortSignal): Promise<Description>;
  /** With `formats`, the first rows may come at once. */
  open(
    request: QueryRequest,
    parameters: Parameter[],
    formats: Format[] | undefined,
    signal: AbortSignal,
  ): Promise<ResultSource>;
}

export interface Backend extends Record<QueryStatement["target"], QueryTarget> {
  analyse(sql: string, signal: AbortSignal): Promise<ClientStatement[]>;
  newestVersion(signal: AbortSignal): Promise<number>;
}

import { MAX_PORTALS, MAX_PREPARED_CHARACTERS, MAX_PREPARED_STATEMENTS } from "../../limits.ts";
import type { Backend } from "../backend.ts";
import { postgresError } from "../errors.ts";
import type { ClientStatement } from "../statements/statement.ts";
import type { Format, Parameter, PgField } from "../values/types.ts";
import type { PortalRows } from "./rows.ts";
import type { Settings } from "./settings.ts";
import { Transaction } from "./transaction.ts";

export interface PreparedStatement {
  statement: ClientStatement;
  /** Of the parameters: as the client declared them and, once it is described, as the statement decides. */
  oids: number[];
  /** What the client was told to expect. */
  fields?: PgField[];
  isDescribed?: boolean;
  /** The length of its SQL. */
  size: number;
}

/** A statement with its parameters, ready to run or running. A cursor is a portal that DECLARE made. */
export interface Portal {
  prepared: PreparedStatement;
  parameters: Parameter[];
  formats: Format[];
  /** Once it has started, if it gives rows. */
  rows?: PortalRows;
  /** Outlives a commit. */
  isHeld?: boolean;
}

export interface Identity {
  user: string;
  database: string;
  /** The number by which the connection is cancelled. */
  pid: number;
}

const named = (name: string): string => JSON.stringify(name);

/** All that one connection remembers. The empty name is that of the unnamed statement or portal, which the next replaces. */
export class Session {
  readonly backend: Backend;
  readonly identity: Identity;
  readonly transaction: Transaction;
  readonly #statements = new Map<string, PreparedStatement>();
  readonly #portals = new Map<string, { portal: Portal; epoch: number }>();
  #preparedSize = 0;
  #firstEpoch = 0;

  constructor(backend: Backend, identity: Identity, settings: Settings) {
    this.backend = backend;
    this.identity = identity;
    this.transaction = new Transaction(settings);
  }

  statement(name: string): PreparedStatement {
    const prepared = this.#statements.get(name);
    if (prepared) return prepared;
    throw postgresError("invalid_sql_statement_name", `prepared statement ${named(name)} does not exist`);
  }

  addStatement(name: string, prepared: PreparedStatement): void {
    if (name === "") this.closeStatement(name);
    if (this.#statements.has(name)) {
      throw postgresError("duplicate_prepared_statement", `prepared statement ${named(name)} already exists`);
    }
    const size = this.#preparedSize + name.length + prepared.size;
    if (this.#statements.size === MAX_PREPARED_STATEMENTS || size > MAX_PREPARED_CHARACTERS) {
      const limit = `${MAX_PREPARED_STATEMENTS} prepared statements, of ${MAX_PREPARED_CHARACTERS} characters in all`;
      throw postgresError("program_limit_exceeded", `A connection may have ${limit}. Deallocate some.`);
    }
    this.#statements.set(name, prepared);
    this.#preparedSize = size;
  }

  closeStatement(name: string): void {
    const prepared = this.#statements.get(name);
    if (prepared) this.#preparedSize -= name.length + prepared.size;
    this.#statements.delete(name);
  }

  closeStatements(): void {
    this.#statements.clear();
    this.#preparedSize = 0;
  }

  portal(name: string): Portal {
    const entry = this.#portals.get(name);
    if (entry) return entry.portal;
    throw postgresError("invalid_cursor_name", `There is no cursor or portal ${named(name)}.`);
  }

  addPortal(name: string, portal: Portal): void {
    if (name === "") this.closePortal(name);
    if (this.#portals.has(name))
      throw postgresError("duplicate_cursor", `There is a cursor or portal ${named(name)} already.`);
    // The unnamed one is always allowed, or no CLOSE could run.
    if (name !== "" && this.#portals.size > MAX_PORTALS) {
      throw postgresError("program_limit_exceeded", `A connection may have ${MAX_PORTALS} cursors open. Close some.`);
    }
    this.#portals.set(name, { portal, epoch: this.transaction.epoch });
  }

  closePortal(name: string): void {
    this.#portals.get(name)?.portal.rows?.close();
    this.#portals.delete(name);
  }

  /** Closes those that were made in an epoch of the transaction or later, by default all. */
  closePortals(since = 0): void {
    for (const [name, { epoch }] of this.#portals) if (epoch >= since) this.closePortal(name);
  }

  /** A portal that has failed cannot go on, since some of its rows may be lost. */
  closeFailed(failed: Portal): void {
    for (const [name, { portal }] of this.#portals) if (portal === failed) this.closePortal(name);
  }

  endTransaction(commits: boolean): void {
    if (!commits) this.closePortals(this.#firstEpoch);
    for (const [name, { portal }] of this.#portals) if (!portal.isHeld) this.closePortal(name);
    this.transaction.end(commits);
    this.#firstEpoch = this.transaction.epoch;
  }
}

// Makes the catalog's PostgreSQL look like the store, to a role that can only read.
import type { PGlite } from "@electric-sql/pglite";
import type { TypedName } from "../../../../src/sql/index.ts";
import { quoteName } from "../../../../src/values/names.ts";
import { MAX_NAME_BYTES } from "../limits.ts";
import type { QueryRequest } from "../postgres/backend.ts";
import { pgTypeOf } from "../postgres/values/types.ts";

export interface MirroredTable {
  name: string;
  columns: TypedName[];
}

const MAX_TABLE_COLUMNS = 1600;
/** Volatile functions that change nothing, and that clients use to describe tables. */
const HARMLESS =
  "^(pg_(relation|table|indexes|total_relation|database)_size|pg_is_in_recovery|pg_partition_(ancestors|tree)|clock_timestamp|random)$";

/** PostgreSQL marks as volatile all that has an effect: files, settings, locks, sleep and signals. */
export const LOCK_DOWN = `
  create role reader;
  do $$ declare f regprocedure; begin
    for f in select oid from pg_proc
      where provolatile = 'v' and proname !~ '${HARMLESS}' or proname ~ '_to_xml|^(txid|pg)_current|^pg_stat_get_backend'
    loop execute format('revoke execute on function %s from public', f); end loop;
  end $$`;

/** PostgreSQL would cut a longer name, and a client that used the stump would not find it. */
const fits = ({ name }: { name: string }): boolean =>
  name !== "" && !name.includes("\0") && Buffer.byteLength(name) <= MAX_NAME_BYTES;

function columnDefinition({ name, type }: TypedName): string {
  const pgType = pgTypeOf(type);
  const modifier = type.kind === "decimal" ? `(${type.precision},${type.scale})` : "";
  return `${quoteName(name)} pg_catalog.${pgType.name}${modifier}${pgType.isArray ? "[]" : ""}`;
}

export class Mirror {
  readonly #db: PGlite;
  readonly #reader: number;
  /** The columns of each table that it has, as SQL. */
  #definitions = new Map<string, string>();
  #names = "";

  private constructor(db: PGlite, reader: number) {
    this.#db = db;
    this.#reader = reader;
  }

  /** Frees every name that a client may give its user or its database. */
  static async of(db: PGlite): Promise<Mirror> {
    await db.exec(
      `update pg_authid set rolname = 'pg_owner' where rolsuper; delete from pg_database where datistemplate`,
    );
    const { rows } = await db.query<{ oid: number }>("select oid from pg_authid where rolname = 'reader'");
    return new Mirror(db, rows[0].oid);
  }

  /** Runs `work` as the reader, under one connection's names, in a transaction that leaves nothing behind. */
  async asReader<Result>(
    tables: MirroredTable[],
    identity: QueryRequest["identity"],
    work: () => Promise<Result>,
  ): Promise<Result> {
    const role = await this.#rename(identity);
    await this.#follow(tables, role);
    await this.#db.exec(`begin read only; set local role ${quoteName(role)}`);
    try {
      return await work();
    } finally {
      await this.#db.exec("rollback");
    }
  }

  /** Gives the reader's name. */
  async #rename({ user, database }: QueryRequest["identity"]): Promise<string> {
    // To SET ROLE, `none` means the superuser.
    const role = fits({ name: user }) && !/^(none$|public$|pg_)/.test(user) ? user : "triecube";
    const names = JSON.stringify([role, database]);
    if (names === this.#names) return role;
    await this.#db.query("update pg_authid set rolname = $1 where oid = $2", [role, this.#reader]);
    await this.#db.query("update pg_database set datname = $1", [database]);
    this.#names = names;
    return role;
  }

  /** A table that has not changed stays, and so keeps the OID by which clients ask about it. */
  async #follow(tables: MirroredTable[], owner: string): Promise<void> {
    const wanted = new Map(
      tables
        .filter(fits)
        .map(({ name, columns }) => [
          `public.${quoteName(name)}`,
          columns.filter(fits).slice(0, MAX_TABLE_COLUMNS).map(columnDefinition).join(", "),
        ]),
    );
    const changed = (from: Map<string, string>, to: Map<string, string>): [string, string][] =>
      [...from].filter(([name, columns]) => to.get(name) !== columns);
    const statements = [
      ...changed(this.#definitions, wanted).map(([name]) => `drop table ${name}`),
      ...changed(wanted, this.#definitions).map(
        ([name, columns]) => `create table ${name} (${columns}); alter table ${name} owner to ${quoteName(owner)}`,
      ),
    ];
    if (statements.length > 0) await this.#db.exec(statements.join(";"));
    this.#definitions = wanted;
  }
}

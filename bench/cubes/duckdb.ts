// DuckDB as a peer, on two threads.
import { rmSync } from "node:fs";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";

export async function openDuckDb(path = ":memory:"): Promise<{ connection: DuckDBConnection; close(): void }> {
  const instance = await DuckDBInstance.create(path, { threads: "2" });
  const connection = await instance.connect();
  return {
    connection,
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

/** Opens an empty database file. */
export function createDuckDb(path: string): ReturnType<typeof openDuckDb> {
  for (const file of [path, `${path}.wal`]) rmSync(file, { force: true });
  return openDuckDb(path);
}

export const loadSql = (csv: string, table = "events"): string =>
  `create table "${table}" as from read_csv('${csv}'); checkpoint`;

/** Makes `numbered.events`: the log with its users and devices as dense integers. */
export const ENCODE_SQL = `
  create schema numbered;
  create table numbered.users as select user_id, (row_number() over () - 1)::integer as id from (select distinct user_id from events);
  create table numbered.devices as select device_id, (row_number() over () - 1)::integer as id from (select distinct device_id from events);
  create table numbered.events as
    select dt, u.id as user_id, d.id as device_id, country, city, platform, channel, event, amount
    from main.events join numbered.users u using (user_id) join numbered.devices d using (device_id) order by dt;
  checkpoint`;

export async function duckRows(connection: DuckDBConnection, sql: string): Promise<unknown[][]> {
  return (await connection.runAndReadAll(sql)).getRows();
}

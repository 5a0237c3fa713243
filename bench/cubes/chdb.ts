// chDB as a peer, on two threads, with one table of bitmaps picked by hand for each query.
import { Session } from "chdb";

const TABLES = {
  by_day: "dt",
  by_country: "dt, country",
  by_source: "dt, platform, channel",
  by_event: "event, country, dt",
};

/** `parquet` holds the log with integer ids. */
export function openChDb(parquet: string): { rows(sql: string): unknown[][]; close(): void } {
  const session = new Session();
  session.query("set max_threads = 2, schema_inference_make_columns_nullable = 0");
  // Rows are few and large, so small granules let a filter skip most of a table.
  for (const [name, keys] of Object.entries(TABLES)) {
    session.query(`
      create table ${name} engine = AggregatingMergeTree order by (${keys}) settings index_granularity = 32 as
      select ${keys}, groupBitmapState(toUInt32(user_id)) as users, groupBitmapState(toUInt32(device_id)) as devices
      from file('${parquet}') group by ${keys}`);
    session.query(`optimize table ${name} final`);
  }
  return { rows: (sql) => JSON.parse(session.query(sql, "JSONCompact")).data, close: () => session.close() };
}

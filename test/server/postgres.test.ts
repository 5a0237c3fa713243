import postgres from "postgres";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { rowsOfDay, SUMMARY_SQL, summaryOf } from "../support/daily-log.ts";
import {
  AS_TEXT,
  brief,
  connectClient,
  firstValue,
  int16,
  int32,
  message,
  ownServer,
  ROWS,
  rawClient,
  startServer,
} from "./support.ts";

const { server } = await startServer({ workers: 2 });
afterAll(() => server.close());

const SERIES = (count) => `select n from generate_series(1, ${count}) as t(n) order by n`;
const SYNC = message("S");
const NONE = int16(0);

async function loggedIn() {
  const raw = await rawClient(server.port);
  onTestFinished(() => void raw.socket.destroy());
  await raw.logIn(server.password);
  return raw;
}

test("answers agree with sets, by both protocols", async () => {
  const client = await connectClient(server);
  const expected = summaryOf(ROWS).map((row) => Object.values(row).map(String));
  for (const how of [{}, { name: "prepared" }, { rows: 2 }]) {
    expect((await client.query({ text: SUMMARY_SQL, rowMode: "array", ...how })).rows).toEqual(expected);
  }
});

test("every type has PostgreSQL's number and text", async () => {
  const client = await connectClient(server, { types: AS_TEXT });
  const text = `select 9007199254740993, -1.50, 1e20::float8, true, date '2026-01-02', timestamp '2026-01-02 03:04:05.5',
    interval '1 day 2 hours', 'é', null, array['a b', null, '"', '', 'null'], array[true], 1 as n, 2 as n`;
  const { fields, rows } = await client.query({ text, rowMode: "array" });
  expect(fields.map(({ dataTypeID }) => dataTypeID)).toEqual([
    20, 1700, 701, 16, 1082, 1114, 1186, 25, 25, 1009, 1000, 20, 20,
  ]);
  expect(fields.slice(-2).map(({ name }) => name)).toEqual(["n", "n"]);
  expect(rows[0].slice(0, 11)).toEqual([
    ...["9007199254740993", "-1.50", "1e+20", "t", "2026-01-02", "2026-01-02 03:04:05.5", "1 day 02:00:00", "é", null],
    ...['{"a b",NULL,"\\"","","null"}', "{t}"],
  ]);
});

test("parameters take the types of their places", async () => {
  const client = await connectClient(server);
  const sql = "select count(*) from events where country = any($1) and dt >= $2 and country <> $3 limit $4";
  const count = ROWS.filter(({ country, dt }) => country !== "US" && dt >= "2023-12-19").length;
  for (const name of [undefined, "named"]) {
    const values = [["DE", "FR", 'x"\\, y'], "2023-12-19 +05", "{", 1];
    expect(await firstValue(client, { text: sql, name }, values)).toBe(String(count));
  }
  const driver = postgres({ host: "127.0.0.1", port: server.port, password: server.password, fetch_types: false });
  onTestFinished(() => driver.end());
  const [row] =
    await driver`select count(*) from events where country in ${driver(["DE", "FR"])} and dt >= ${"2023-12-19"}`;
  expect(row.count).toBe(String(count));
});

test.each([
  ["selec 1", "42601", "1"],
  ["select '😀', nothing from events", "42703", "13"],
  ["set application_name = 'é'; select * from nowhere", "42P01", "43"],
  ["select 1 / (count(*) - 80) from events", "22012"],
  ["insert into events values (1)", "25006"],
  ["with gone as (delete from events returning *) select * from gone", "25006"],
  ["create table t (a int)", "25006"],
  ["listen news", "0A000"],
  ["set nonsense = 1", "42704"],
  ["set client_encoding = 'latin1'", "22023"],
  ["set server_version = '1'", "55P02"],
  ["savepoint a", "25P01"],
  ["fetch 1 from nothing", "34000"],
])("%s fails with %s, and the connection goes on", async (sql, code, position) => {
  const client = await connectClient(server);
  await expect(client.query(sql)).rejects.toMatchObject({ code, ...(position && { position }) });
  expect(await firstValue(client, "select 1")).toBe("1");
});

test("settings belong to one connection, and follow its transactions", async () => {
  const [client, other] = [
    await connectClient(server, { options: "-c statement_timeout=90s" }),
    await connectClient(server),
  ];
  const name = () => firstValue(client, "show application_name");
  await client.query("set application_name = 'it''s'; begin; set local application_name = local; savepoint s");
  await client.query("select set_config('application_name', $1, false)", ["saved"]);
  expect(await name()).toBe("saved");
  await expect(client.query("select nothing")).rejects.toMatchObject({ code: "42703" });
  await expect(name()).rejects.toMatchObject({ code: "25P02" });
  await client.query("rollback to s");
  expect(await name()).toBe("local");
  await client.query("commit");
  expect(await firstValue(client, "select current_setting('application_name')")).toBe("it's");
  expect(await firstValue(other, "show application_name")).toBe("");
  await client.query("set statement_timeout = 120000");
  expect(await firstValue(client, "show statement_timeout")).toBe("2min");
  await client.query("discard all");
  expect([await name(), await firstValue(client, "show statement_timeout")]).toEqual(["", "90s"]);
  const { rows } = await client.query(
    "select current_user, current_database(), current_schema(), count(*) from events",
  );
  expect(rows).toEqual([{ current_user: "ana", current_database: "sales", current_schema: "public", count: "80" }]);
});

test("new commits show, except in a transaction at REPEATABLE READ", async () => {
  const { server, db } = await ownServer({ workers: 2 });
  const [steady, fresh] = [await connectClient(server), await connectClient(server)];
  const counts = () => Promise.all([steady, fresh].map((client) => firstValue(client, "select count(*) from events")));
  await Promise.all([steady.query("begin isolation level repeatable read"), fresh.query("begin")]);
  expect(await counts()).toEqual(["80", "80"]);
  await db.build(rowsOfDay(4));
  expect(await counts()).toEqual(["80", "100"]);
  await steady.query("commit and chain");
  expect(await counts()).toEqual(["100", "100"]);
  await db.build(rowsOfDay(5));
  await db.vacuum({ keep: 0 });
  await expect(counts()).rejects.toMatchObject({ code: "72000" });
});

test("cursors fetch and move forward, and end with their transaction unless they are held", async () => {
  const client = await connectClient(server);
  const fetched = async (how) => (await client.query(`fetch ${how}`)).rows.map(({ n }) => Number(n));
  await client.query(`begin; declare c cursor for ${SERIES(50_000)}; declare h cursor with hold for (${SERIES(3)})`);
  expect([await fetched("2 from c"), await fetched("next c"), await fetched("absolute 6 c")]).toEqual([
    [1, 2],
    [3],
    [6],
  ]);
  expect((await client.query("move 40000 in c")).rowCount).toBe(40_000);
  expect(await fetched("all c")).toEqual(Array.from({ length: 9994 }, (_, i) => 40_007 + i));
  expect(await fetched("1 c")).toEqual([]);
  await client.query("commit");
  await expect(fetched("1 c")).rejects.toMatchObject({ code: "34000" });
  await expect(fetched("prior h")).rejects.toMatchObject({ code: "55000" });
  expect(await fetched("all h")).toEqual([1, 2, 3]);
});

test("PREPARE, EXECUTE, DEALLOCATE and EXPLAIN work as statements", async () => {
  const client = await connectClient(server);
  await client.query("prepare later(date, int) as select $1 + $2 as day");
  expect(await firstValue(client, { text: "execute later('2026-01-31', 1)", types: AS_TEXT })).toBe("2026-02-01");
  await client.query("deallocate later");
  await expect(client.query("execute later")).rejects.toMatchObject({ code: "26000" });
  const { rows } = await client.query("explain select count(*) from events");
  expect(rows.map((row) => row["QUERY PLAN"]).join()).toContain("events");
});

test("a portal is suspended at its limit, and an error passes over messages up to the Sync", async () => {
  const raw = await loggedIn();
  const [parse, bind] = [message("P", "", SERIES(3), NONE), message("B", "p", "", NONE, NONE, NONE)];
  const execute = message("E", "p", int32(2));
  expect(brief(await raw.exchange(parse, bind, execute, execute, SYNC))).toBe("1 2 D D s D C Z");
  expect(brief(await raw.exchange(execute, parse, bind, SYNC))).toBe("34000 Z");
  expect(brief(await raw.exchange(message("P", "", "select 1; select 2", NONE), SYNC))).toBe("42601 Z");
  expect(brief(await raw.exchange(message("Q", "-- ping")))).toBe("I Z");
  expect(brief(await raw.exchange(message("Q", "")))).toBe("I Z");
  expect(brief(await raw.exchange(message("Q", Buffer.of(0xff, 0))))).toBe("22021 Z");
});

test("a client that asks for a later protocol is told to use 3.0", async () => {
  const raw = await rawClient(server.port);
  raw.socket.write(message("", int32((3 << 16) + 2), "user", "ana", "_pq_.extra", "1", ""));
  expect(await raw.next()).toMatchObject({
    type: "v",
    body: Buffer.concat([int32(3 << 16), int32(1), Buffer.from("_pq_.extra\0")]),
  });
  raw.socket.destroy();
});

test("a client that does not read holds back only its own query", async () => {
  const raw = await loggedIn();
  raw.socket
    .pause()
    .write(
      message("Q", "select repeat('x', 1000), n from generate_series(1, 100000) as t(n); set application_name = done"),
    );
  const other = await connectClient(server);
  const before = process.memoryUsage().arrayBuffers;
  for (let i = 0; i < 20; i++) expect(await firstValue(other, "select count(*) from events")).toBe("80");
  await new Promise((resolve) => setTimeout(resolve, 500));
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(40e6);
});

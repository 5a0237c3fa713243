import { afterAll, expect, test } from "vitest";
import { connectClient, firstValue, startServer } from "./support.ts";

const { server, db } = await startServer();
afterAll(() => server.close());

const COLUMNS = `select table_name || '.' || column_name || ' ' || data_type as line from information_schema.columns
  where table_schema = $1 and table_catalog = current_database() order by 1`;

test("the catalog lists cubes and lookups with their types, and follows commits", async () => {
  const client = await connectClient(server);
  const lines = async () => (await client.query(COLUMNS, ["public"])).rows.map(({ line }) => line);
  const events = ["events.amount bigint", "events.country text", "events.dt date", "events.user_id text"];
  expect(await lines()).toEqual(events);
  const oid = await firstValue(client, "select 'events'::regclass::oid");

  const lookups = [{ name: "shops", source: [{ shop: "a", city: "Oslo" }], on: { shop: "shop" } }];
  const model = { name: "pg_sales", dimensions: ["shop", "shops.city", 'odd"; name'], measures: ["price"], lookups };
  await db.build(new File(['shop,price,"odd""; name"\na,1.25,true\n'], "sales.csv"), { model });
  expect(await lines()).toEqual([
    ...events,
    ...[
      'pg_sales.odd"; name boolean',
      "pg_sales.price numeric",
      "pg_sales.shop text",
      "shops.city text",
      "shops.shop text",
    ],
  ]);
  expect(await firstValue(client, "select 'events'::regclass::oid")).toBe(oid);
  expect(await firstValue(client, "select sum(price) from pg_sales")).toBe("1.25");
});

test("it answers for the settings that a connection does not have", async () => {
  const client = await connectClient(server);
  expect(await firstValue(client, "show default_table_access_method")).toBe("heap");
  expect(await firstValue(client, "select current_setting('block_size')")).toBe("8192");
  await expect(client.query("show nonsense")).rejects.toMatchObject({ code: "42704" });
});

test.each(["postgres", "none", "template1", `o'b"rien`])("a user named %s is no superuser", async (user) => {
  const client = await connectClient(server, { user, database: user });
  const sql = "select count(*) from information_schema.tables where table_name = 'events' and table_catalog = $1";
  expect(await firstValue(client, sql, [user])).toBe("1");
  await expect(client.query("select * from pg_authid")).rejects.toMatchObject({ code: "42501" });
});

test.each([
  ["select pg_read_file('PG_VERSION')", "42501"],
  ["select pg_ls_dir('.')", "42501"],
  ["select pg_sleep(1)", "42501"],
  ["select pg_advisory_lock(1)", "42501"],
  ["select pg_notify('a', 'b')", "42501"],
  ["select pg_terminate_backend(1)", "42501"],
  ["select pg_catalog.query_to_xml('select 1', true, true, '')", "42501"],
  ["select * from set_config('role', 'none', false)", "42501"],
  ["select set_config(name, 'none', false) from pg_settings", "0A000"],
  ["with x as (update pg_settings set setting = '1' returning 1) select * from pg_class", "25006"],
  ["select * into t from pg_class", "25006"],
  ["copy (select 1 from pg_class) to 'out'", "0A000"],
  ["select count(*) from events, pg_class", "0A000"],
  ["with events as (select * from events) select count(*) from events, pg_am", "0A000"],
  ["select nothing from pg_class", "42703"],
  ["select repeat('x', 1000000) from pg_class limit 40", "54000"],
])("%s is refused, and the catalog goes on", async (sql, code) => {
  const client = await connectClient(server);
  await expect(client.query(sql)).rejects.toMatchObject({ code });
  expect(await firstValue(client, "select typname from pg_type where oid = $1", [20])).toBe("int8");
});

test("a query that would never end meets its deadline, and holds up no query of cubes", async () => {
  const [slow, other] = [await connectClient(server), await connectClient(server)];
  let isOver = false;
  const endless = slow.query("select count(*) from pg_proc a, pg_proc b, pg_proc c").catch((error) => {
    isOver = true;
    return error.code;
  });
  expect([await firstValue(other, "select count(*) from events"), isOver]).toEqual(["80", false]);
  expect(await endless).toBe("57014");
  expect(await firstValue(other, "select count(*) from pg_tables where tablename = 'events'")).toBe("1");
});

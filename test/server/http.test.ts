import { gzipSync } from "node:zlib";
import { tableFromIPC } from "apache-arrow";
import { afterAll, expect, test } from "vitest";
import { MAX_MESSAGE_BYTES } from "../../bindings/node/server/limits.ts";
import { membersOf, rowsOfDay, SUMMARY_SQL, summaryOf, toCsv } from "../support/daily-log.ts";
import { connectClient, ownServer, ROWS, request, startServer } from "./support.ts";

const ORIGIN = "https://app.example.test";
const { server, db } = await startServer({ allowOrigins: [ORIGIN] });
afterAll(() => server.close());

const ask = (sql, accept, params) => request(server, "query", { json: { sql, params }, headers: accept && { accept } });

test("a query is answered as JSON, CSV or Arrow", async () => {
  expect(await (await ask(SUMMARY_SQL)).json()).toEqual({
    columns: (await db.query(SUMMARY_SQL)).columns,
    rows: summaryOf(ROWS),
  });
  expect(await (await ask("select $1 as a, 2 as b", "text/csv, */*", ["=x"])).text()).toBe("a,b\n'=x,2\n");
  const large = "select n from generate_series(1, 100000) as t(n)";
  const arrow = await ask(large, "application/json;q=0.5, application/vnd.apache.arrow.stream");
  expect(tableFromIPC(await arrow.arrayBuffer()).numRows).toBe(100_000);
  expect((await (await ask(large)).json()).rows.length).toBe(100_000);
  expect((await (await ask("select 1 as a where false")).json()).rows).toEqual([]);
});

test.each(
  [
    ["query", { json: { sql: "selec" } }, 400, "INVALID_SQL"],
    ["query", { json: { sql: "select 1 / (count(*) - 80) from events" } }, 400, "INVALID_SQL"],
    ["query", { json: {} }, 400, "INVALID_ARGUMENT"],
    ["query", { json: { sql: "select 1", parms: [] } }, 400, "INVALID_ARGUMENT"],
    ["query", { method: "POST", body: "select 1" }, 400, "INVALID_ARGUMENT"],
    ["query", { method: "POST", body: '{"sql": "select $1", "params": [9007199254740993]}' }, 400, "INVALID_ARGUMENT"],
    ["query", { json: { sql: "select 1" }, headers: { accept: "image/png" } }, 406, "INVALID_ARGUMENT"],
    ["query", { json: { sql: " ".repeat(MAX_MESSAGE_BYTES) } }, 413, "LIMIT"],
    [
      "query",
      { method: "POST", body: gzipSync(Buffer.alloc(2e7)), headers: { "content-encoding": "gzip" } },
      413,
      "LIMIT",
    ],
    ["query", {}, 405, "INVALID_ARGUMENT"],
    ["store/latest", {}, 404, "NOT_FOUND"],
    ["retention", { json: { cube: "nothing" } }, 404, "NOT_FOUND"],
    ["cubes/events/rows", { method: "POST", body: "a\n1\n" }, 403, "READ_ONLY"],
  ].map((row, i) => [i, ...row]),
)("bad request %i to /%s has its status and code", async (_, path, init, status, code) => {
  const response = await request(server, path, init);
  expect({ status: response.status, ...(await response.json()) }).toMatchObject({
    status,
    code,
    message: expect.any(String),
  });
});

test("only the page and the health check need no password", async () => {
  for (const path of ["query", "info", "history", "members", "cubes/events/rows", "nothing"]) {
    for (const authorization of ["", "Bearer ", "Bearer open"]) {
      expect((await request(server, path, { headers: { authorization } })).status).toBe(401);
    }
  }
  expect(await (await fetch(`${server.url}health`)).json()).toEqual({ status: "ok" });
  expect(await (await fetch(server.url)).text()).toContain("triecube explorer");
});

test("CORS allows only the origins that are named", async () => {
  const allowed = async (origin, method) =>
    (await request(server, "info", { method, headers: { origin } })).headers.get("access-control-allow-origin");
  for (const method of ["OPTIONS", "GET"]) {
    expect([await allowed(ORIGIN, method), await allowed("https://other.example.test", method)]).toEqual([
      ORIGIN,
      null,
    ]);
  }
});

test("info and the analyses answer as the API does", async () => {
  const plain = (value) => JSON.parse(JSON.stringify(value));
  expect((await (await request(server, "info")).json()).cubes).toEqual(plain((await db.info()).cubes));
  for (const [name, json] of [
    ["retention", {}],
    ["rolling", { window: 2 }],
    ["funnel", { steps: ["country = 'DE'", "country = 'FR'"] }],
  ]) {
    expect(await (await request(server, name, { json })).json()).toEqual(plain(await db[name](json)));
  }
  const csv = await (await request(server, "members", { json: {}, headers: { accept: "text/csv" } })).text();
  expect(csv.trim().split("\n").slice(1).sort()).toEqual(membersOf(ROWS));
});

test("posts are acknowledged after their commit, share commits, and count once for a key", async () => {
  const { server, db } = await ownServer({ allowWrites: true, workers: 2 });
  const post = (body, headers, cube = "events") =>
    request(server, `cubes/${cube}/rows`, { method: "POST", body, headers });
  const posts = Array.from({ length: 20 }, (_, seed) => rowsOfDay(4, { seed }));
  const send = async (rows, i) => {
    const body = i % 2 ? toCsv(rows) : rows.map((row) => JSON.stringify(row)).join("\n");
    return (await post(body, { "idempotency-key": `key-${i}` })).json();
  };
  const [bad, ...replies] = await Promise.all([
    post("dt,user_id,country,amount\nsoon,u1,DE,1\n"),
    ...posts.map(send),
    send(posts[0], 0),
  ]);
  expect(bad.status).toBe(400);
  expect(new Set(replies.map(({ version }) => version)).size).toBeLessThan(10);
  expect(await send(posts[3], 3)).toMatchObject({ duplicate: true });
  expect((await db.query(SUMMARY_SQL)).rows).toEqual(summaryOf([...ROWS, ...posts.flat()]));
  expect((await post(toCsv(posts[0]), {}, "nothing")).status).toBe(404);
});

test("the history has no literals or comments, and advise can use it", async () => {
  const { server, db } = await ownServer();
  const client = await connectClient(server);
  await client.query(
    `select date_trunc('month', dt), country || $x$secret$x$, count(distinct user_id) /* secret */ from events
    where country not in ('secret', E'secret\\'') and dt > date '2001-02-03' - interval '4321' day and country <> $1
    group by 1, country || $x$secret$x$ having sum(amount) > 4321.5::numeric(10, 2) order by 1 limit 4321`,
    ["secret"],
  );
  await request(server, "query", { json: { sql: "select count(*) from events where country = 'secret' -- secret" } });
  const text = await (await request(server, "history")).text();
  expect(text).not.toMatch(/secret|2001|4321/);
  const history = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(history).toEqual(await server.history());
  expect(history[1].sql).toBe("select count(*) from events where country = $1");
  expect(await db.advise(history)).toMatchObject({ queries: 2, skipped: [] });
});

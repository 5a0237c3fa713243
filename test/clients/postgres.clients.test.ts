// Each client asks the same of our server and of a real PostgreSQL, and must see the same.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import postgres from "postgres";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { serve } from "../../dist/node.js";
import { startServers } from "./servers.ts";
import { HERE, jdbcDriver, pgxProgram, python, run, superset, supersetEnv } from "./tools.ts";

const QUERIES = readFileSync(join(HERE, "queries.sql"), "utf8").trim().split("\n");
const FILTERED = `select count(distinct user_id), sum(price) from events
  where dt >= $1 and ts < $2 and price > $3 and paid = $4 and country = any($5) limit $6`;
const VALUES = ["2026-01-15", new Date(2026, 2, 1, 12, 30), 10.005, true, ["DE", "US"], 10];
/** A zone that is not the cube's, which no answer may depend on. */
const CLIENT_ENV = { TZ: "Asia/Kolkata", LC_ALL: "C.UTF-8" };

const servers = await startServers();
afterAll(() => servers.stop());

const optionsOf = (env) => ({ host: env.PGHOST, port: Number(env.PGPORT), user: env.PGUSER, password: env.PGPASSWORD });

async function expectSameOutput(program, args, sample) {
  const { ours, real } = await servers.both((env) => run(program, args, { env: { ...env, ...CLIENT_ENV } }));
  expect(real).toContain(sample);
  expect(ours.split("\n")).toEqual(real.split("\n"));
}

test("psql", async () => {
  const commands = ["\\dt", "\\d", "\\d events", "\\d countries", ...QUERIES, "\\set FETCH_COUNT 7", QUERIES[5]];
  const args = ["-X", "-v", "ON_ERROR_STOP=1", ...commands.flatMap((command) => ["-c", command])];
  await expectSameOutput(servers.psql, args, "numeric(12,2)");
});

test("psql and curl over TLS, which is then required", async () => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(servers.folder, name));
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
  await run("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, "-out", cert, "-keyout", key]);
  const tls = { cert: readFileSync(cert, "utf8"), key: readFileSync(key, "utf8") };
  const server = await serve(servers.store, { port: 0, httpPort: 0, tls, workers: 1 });
  onTestFinished(() => server.close());
  const env = { ...servers.envs.ours, PGPORT: String(server.port), PGPASSWORD: server.password, PGSSLROOTCERT: cert };
  const count = (PGSSLMODE) =>
    run(servers.psql, ["-XAtc", "select count(*) from events"], { env: { ...env, PGSSLMODE } });
  expect(await count("verify-full")).toBe("6000\n");
  await expect(count("disable")).rejects.toThrow(/needs TLS/);
  const request = [
    "-H",
    `Authorization: Bearer ${server.password}`,
    "-H",
    "Accept: text/csv",
    "-d",
    '{"sql": "select 1 as a"}',
  ];
  expect(await run("curl", ["-s", "--noproxy", "*", "--cacert", cert, ...request, `${server.url}query`])).toBe(
    "a\n1\n",
  );
});

test("node-postgres", async () => {
  const { ours, real } = await servers.both(async (env) => {
    const client = new pg.Client(optionsOf(env));
    await client.connect();
    const answers = [];
    for (const [i, text] of [...QUERIES, FILTERED].entries()) {
      const values = text === FILTERED ? VALUES : [];
      for (const how of [{}, { name: `q${i}` }, { name: `q${i}` }, { rows: 3 }]) {
        const { fields, rows } = await client.query({ text, values, ...how });
        answers.push({ text, rows, columns: fields.map(({ name, dataTypeID }) => [name, dataTypeID]) });
      }
    }
    await client.end();
    return answers;
  });
  expect(ours).toEqual(real);
});

test("postgres.js", async () => {
  const { ours, real } = await servers.both(async (env) => {
    const sql = postgres({ ...optionsOf(env), max: 2 });
    const answers = await Promise.all(QUERIES.map((text) => sql.unsafe(text, [], { prepare: true })));
    answers.push(await sql.unsafe(FILTERED, VALUES));
    await sql.begin("isolation level repeatable read", async (transaction) => {
      const daily = transaction`select dt, count(distinct user_id) from events where country in ${sql(["DE", "FR"])} group by 1 order by 1`;
      for await (const rows of daily.cursor(25)) answers.push(rows);
    });
    await sql.end();
    return answers.map((rows) => [...rows]);
  });
  expect(ours).toEqual(real);
});

test("psycopg, SQLAlchemy and pandas", async () => {
  await expectSameOutput(await python(), ["python/drivers.py"], "error at 8");
});

test("pgjdbc", async () => {
  await expectSameOutput(
    "java",
    ["-cp", await jdbcDriver(), "java/Jdbc.java"],
    "[events, price, 2, numeric, 12, 2, YES]",
  );
});

test("pgx", async () => {
  await expectSameOutput(await pgxProgram(), [], "true 25006");
});

test("Apache Superset", { timeout: 900_000 }, async () => {
  const { python, home } = await superset();
  const [copy, { envs }] = [join(servers.folder, "superset"), servers];
  cpSync(home, copy, { recursive: true });
  const env = { ...supersetEnv(copy), PGPASSWORD: envs.ours.PGPASSWORD };
  const printed = await run(python, ["python/dashboard.py", envs.ours.PGPORT, envs.real.PGPORT], { env });
  const [ours, real] = JSON.parse(printed.trim().split("\n").at(-1));
  expect([...real.charts.map((months) => months.length), real.preview.rows]).toEqual([3, 3, 1000]);
  expect(ours).toEqual(real);
});

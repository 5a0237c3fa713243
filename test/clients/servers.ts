// Our server and a real PostgreSQL, with the same rows under the same names.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { open } from "../../dist/cube.js";
import { fileSource, fileStore, serve } from "../../dist/node.js";
import { startPostgres } from "../support/postgres.ts";
import { seeded } from "../support/random.ts";
import { run } from "./tools.ts";

const PASSWORD = "pässword 1";
const CITIES = ["Oslo", "São Paulo", "東京", "L'Aquila", '"a, {b} \\ ""c"""', ""];
const TABLES = `
  create table events (ts timestamp, dt date, user_id bigint, country text, city text, paid boolean, price numeric(12,2), score float8);
  create table countries (code text, name text)`;

function eventsCsv() {
  const random = seeded(5433);
  const lines = Array.from({ length: 6000 }, (_, i) => {
    const time = new Date(Date.UTC(2026, 0, 1) + i * 1_290_000 + random.below(1000) * 1000).toISOString();
    const price = random.chance(0.1) ? "" : ((random.below(200_000) - 20_000) / 100).toFixed(2);
    const [ts, dt, user] = [
      time.slice(0, 19).replace("T", " "),
      time.slice(0, 10),
      2n ** 53n + BigInt(random.below(900)),
    ];
    return [
      ts,
      dt,
      user,
      random.pick(["DE", "FR", "US"]),
      random.pick(CITIES),
      random.chance(0.3),
      price,
      random.below(800) / 8,
    ];
  });
  return ["ts,dt,user_id,country,city,paid,price,score", ...lines, ""].join("\n");
}

export async function startServers() {
  const folder = mkdtempSync(join(tmpdir(), "triecube-clients-"));
  const [events, countries] = [join(folder, "events.csv"), join(folder, "countries.csv")];
  writeFileSync(events, eventsCsv());
  writeFileSync(countries, "code,name\nDE,Germany\nFR,France\nUS,United States\n");

  const store = fileStore(join(folder, "store"));
  const model = {
    name: "events",
    time: "ts",
    dimensions: ["dt", "country", "city", "paid", "countries.name"],
    distinct: ["user_id"],
    measures: ["price", "score"],
    types: { price: "decimal(12,2)", score: "double", user_id: "integer" },
    lookups: [{ name: "countries", source: fileSource(countries), on: { country: "code" } }],
  };
  await (await open(store)).build(fileSource(events), { model });
  const ours = await serve(store, { port: 0, httpPort: 0, password: PASSWORD });
  const real = await startPostgres(PASSWORD);
  const copies = Object.entries({ events, countries }).flatMap(([name, path]) => [
    "-c",
    `\\copy ${name} from '${path}' csv header`,
  ]);
  await run(real.psql, ["-X", "-v", "ON_ERROR_STOP=1", "-c", TABLES, ...copies], {
    env: { ...real.env, PGCLIENTENCODING: "UTF8" },
  });

  const envs = { ours: { ...real.env, PGPORT: String(ours.port) }, real: real.env };
  return {
    folder,
    store,
    psql: real.psql,
    envs,
    /** What `ask` gives for our server and for PostgreSQL. It gets libpq's variables. */
    both: async (ask) => ({ ours: await ask(envs.ours), real: await ask(envs.real) }),
    async stop() {
      await Promise.all([ours.close(), real.stop()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

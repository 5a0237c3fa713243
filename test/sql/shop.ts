// A small shop's log, as a cube and as DuckDB's raw rows, and a way to check that the two answer alike.
import { DuckDBInstance } from "@duckdb/node-api";
import { expect } from "vitest";
import { open } from "../../src/database/index.ts";
import { seeded } from "../support/random.ts";

export const COLUMNS = {
  dt: "date",
  ts: "timestamp",
  Country: "text",
  city: "text",
  event: "text",
  渠道: "text",
  level: "integer",
  user_id: "text",
  payer: "text",
  device: "text",
  shop: "text",
  amount: "decimal(9,2)",
  quantity: "integer",
  weight: "double",
};

export const CITIES = [
  { name: "Lyon", region: "south", size: 2 },
  { name: "Nice", region: "south", size: 1 },
  { name: "Lille", region: "north", size: 1 },
  { name: "北京", region: null, size: 9 },
  { name: "Brest", region: "west", size: null },
];

export const REGIONS = [
  { id: "south", climate: "warm" },
  { id: "west", climate: "wet" },
];

export const MODEL = {
  name: "events",
  time: "ts",
  dimensions: ["dt", "Country", "city", "event", "渠道", "level", "shop", "large"],
  distinct: ["user_id", { column: "payer", dictionary: "user_id" }, "device", "shop"],
  measures: ["amount", "quantity", "weight", "revenue", "level"],
  computed: { revenue: "quantity * amount", large: "quantity > 5", doubled: "level * 2" },
  types: COLUMNS,
  lookups: [
    { name: "cities", source: CITIES, on: { city: "name" } },
    { name: "regions", source: REGIONS, on: { "cities.region": "id" } },
  ],
};

function makeRows(count) {
  const random = seeded(6);
  const maybe = (value) => (random.chance(0.1) ? null : value);
  const two = (limit) => String(random.below(limit)).padStart(2, "0");
  return Array.from({ length: count }, () => {
    const day = 25 + random.pick([0, 1, 2, 3, 5, 6, 7, 8, 9, 12, 13, 40]);
    const dt = new Date(Date.UTC(2026, 0, day)).toISOString().slice(0, 10);
    const event = random.pick(["view", "view", "cart", "buy"]);
    const user = `u${random.below(random.chance(0.5) ? 20 : 300)}`;
    return {
      dt,
      ts: `${dt} ${two(24)}:${two(60)}:${two(60)}`,
      Country: maybe(random.pick(["FR", "CN", "US", "", "\u{1f600}", "\uff5e"])),
      city: maybe(random.pick(["Lyon", "Nice", "Lille", "北京", "Atlantis"])),
      event,
      渠道: random.pick(["搜索", "广告"]),
      level: maybe(random.below(7) - 2),
      user_id: event === "view" ? maybe(user) : user,
      payer: event === "buy" ? maybe(`u${random.below(320)}`) : null,
      device: maybe(`d${random.below(90)}`),
      shop: maybe(`s${random.below(9)}`),
      amount: event === "view" ? null : ((random.below(20000) - 2000) / 100).toFixed(2),
      quantity: maybe(random.below(10)),
      weight: maybe(random.below(64) / 8),
    };
  });
}

export const ROWS = makeRows(1500);

const literal = (value) => (value === null ? "null" : `'${value}'`);

async function load(connection, name, types, rows) {
  const columns = Object.entries(types).map(([column, type]) => `"${column}" ${type}`);
  await connection.run(`create table ${name} (${columns})`);
  await connection.run(`insert into ${name} values ${rows.map((row) => `(${Object.values(row).map(literal)})`)}`);
}

/** DuckDB with the shop's tables, set to divide and to sort NULLs as PostgreSQL does. */
export async function openOracle() {
  const connection = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
  await connection.run("set integer_division = true; set default_null_order = 'nulls_last_on_asc_first_on_desc'");
  await load(connection, "raw", COLUMNS, ROWS);
  await load(connection, "cities", { name: "text", region: "text", size: "integer" }, CITIES);
  await load(connection, "regions", { id: "text", climate: "text" }, REGIONS);
  const computed = Object.entries(MODEL.computed).map(([name, sql]) => `${sql} as ${name}`);
  await connection.run(`create view events as select *, ${computed} from raw`);
  return connection;
}

/** The cube, in several segments. */
export async function openShop(store, changes = {}) {
  const db = await open(store);
  const cuts = ["2026-01-01", "2026-01-29", "2026-02-03", "2027-01-01"];
  for (let i = 1; i < cuts.length; i++) {
    const rows = ROWS.filter(({ dt }) => dt >= cuts[i - 1] && dt < cuts[i]);
    await db.build(rows, { model: { ...MODEL, ...changes } });
  }
  return db;
}

/** DuckDB gives large integers and decimals as text, and the two may round a double's last digit differently. */
function comparable(value) {
  if (Array.isArray(value)) return value.map(comparable).sort();
  const isNumber = typeof value === "number" || (typeof value === "string" && /^-?\d*\.?\d+$/.test(value));
  return isNumber ? Number(Number(value).toPrecision(12)) + 0 : value;
}

/** Rows are compared in order if the statement ends with an ORDER BY. */
export async function expectSameRows(result, oracle, sql) {
  const inOrder = /order by [^)]*$/i.test(sql);
  const normal = (rows) => {
    const texts = rows.map((row) => JSON.stringify(row.map(comparable)));
    return inOrder ? texts : texts.sort();
  };
  const expected = (await oracle.runAndReadAll(sql)).getRowsJson();
  expect(normal(result.rows.map((row) => result.columns.map(({ name }) => row[name]))), sql).toEqual(normal(expected));
}

// Quotients that pass through a subquery or an aggregate, against PostgreSQL.
import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { seeded } from "../support/random.ts";

const [postgres, database] = [await PGlite.create(), await open()];
afterAll(() => postgres.close());

const PAIRS = "(select a, b from generate_series(0, 40) x(a), generate_series(1, 40) y(b) where a <= b) pairs";
const USES = [
  "round(p)",
  "floor(p)",
  "round(p, 1)",
  "round(p * 100)",
  "floor(p * 100)",
  "p >= 14.5",
  "p = round(p, 6)",
];

test.each([
  ["a / 200.0 * 100", ""],
  ["case when b > 0 then a::numeric / b end", ""],
  ["avg(a * 0.01)", "group by b"],
  ["sum(a / 100.0)", "group by b"],
  ["sum((a - 20) / 10.0)", "group by b"],
  ["avg(a / 200.0)", "group by b"],
  ["avg(a::numeric / b)", "group by b"],
  ["avg(distinct a / 2 / 10.0) filter (where a > 3)", "group by b"],
  ["sum(a / 100.0) over (partition by b order by a)", ""],
  ["avg(29 / 200.0) over (partition by b order by a rows 6 preceding)", ""],
])("%s rounds and compares as in PostgreSQL", async (quotient, grouping) => {
  const uses = USES.map((use, i) => `(${use})::text as use${i}`);
  const sql = `with t as (select b, ${quotient} as p from ${PAIRS} ${grouping}) select ${uses} from t order by b, p`;
  expect((await database.query(sql)).rows).toEqual((await postgres.query(sql)).rows);
});

test.each([20, 50, 51, 52, 62])("integers of up to %i bits divide and round as in PostgreSQL", async (bits) => {
  const random = seeded(bits);
  const draw = (most) =>
    BigInt.asUintN(1 + random.below(most), (BigInt(random.uint32()) << 32n) | BigInt(random.uint32()));
  const signed = (value) => (random.chance(0.5) ? -value : value);
  const pairs = Array.from({ length: 301 }, (_, i) => {
    const [below, limit] = [draw(bits - 1) + 1n, 2n ** BigInt(bits)];
    // Many are at or beside a whole or a half.
    const near = ((limit - 2n) / below) * below - (i % 2 ? below / 2n : 0n) + BigInt(random.below(3) - 1);
    return `(${i}, ${signed(i % 3 ? near : draw(bits))}::bigint, ${i % 50 ? signed(below) : 0}::bigint)`;
  });
  const uses = (q) => ["a / nullif(b, 0)", "a % nullif(b, 0)", ...["round", "floor", "ceil"].map((f) => `${f}(${q})`)];
  const sql = (q) =>
    `select ${uses(q).map((use, i) => `(${use})::text as use${i}`)} from (values ${pairs}) t(i, a, b) order by i`;
  const expected = await postgres.query(sql("a::numeric(80, 60) / nullif(b, 0)"));
  expect((await database.query(sql("a::numeric(20, 0) / nullif(b, 0)"))).rows).toEqual(expected.rows);
});

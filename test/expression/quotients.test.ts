// Quotients that pass through a subquery or an aggregate, against PostgreSQL.
import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, test } from "vitest";
import { open } from "../../src/database/index.ts";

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

// Random joins on ids. They take different ways through the planner by their shape, and through a join by their size.
import { expect, test } from "vitest";
import { seeded } from "../support/random.ts";
import { expectSameRows, openOracle, openShop } from "./shop.ts";

const [db, oracle] = await Promise.all([openShop(), openOracle()]);
const RUNS = Number(process.env.RUNS ?? 150);

/** A subquery with the columns `id` and `k`, which is text. */
function side({ pick }) {
  const id = pick(["user_id", "user_id", "payer"]);
  const k = pick(["event", "city", "dt::text", "'k'", "coalesce(city, '') || level"]);
  const where = pick([
    "true",
    "level > 1",
    "event = 'buy'",
    `${id} is not null`,
    `${id} like 'u1%'`,
    `${id} in (select payer from events)`,
    "false",
  ]);
  const from = `from events where ${where}`;
  return pick([
    `select ${id} as id, ${k} as k ${from}`,
    `select distinct ${id} as id, ${k} as k ${from}`,
    `select ${id} as id, ${k} as k ${from} group by 1, 2`,
    `select ${id} as id, ${pick(["min", "max"])}(${k}) as k ${from} group by 1`,
    `select ${id} as id, min(${k}) as k ${from} group by 1, 渠道 having min(${k}) < 'w'`,
  ]);
}

function statement(random) {
  const { pick, chance } = random;
  const names = chance(0.3) ? ["a", "b", "c"] : ["a", "b"];
  const joins = names.slice(1).map((name, i) => {
    const other = pick(names.slice(0, i + 1));
    const more = pick(["", "", ` and ${name}.k > ${other}.k`, ` and ${name}.k = ${other}.k`, ` and ${name}.k < 'f'`]);
    return `${pick(["", "left", "right", "full"])} join (${side(random)}) ${name} on ${name}.id = ${other}.id${more}`;
  });
  const one = (make) => pick(make(pick(names)));
  const where = one((t) => ["true", "true", `${t}.id is null`, `${t}.id is not null`, `${t}.k > 'c'`]);
  const key = one((t) => [`${t}.k`, `${t}.k`, `${t}.id is null`, `${t}.k is null`]);
  const aggregate = () =>
    one((t) => [
      `count(distinct ${t}.id)`,
      `count(distinct ${t}.id) filter (where a.k > 'c')`,
      `max(${t}.k)`,
      `count(${t}.id)`,
      "count(*)",
    ]);
  return `select ${key}, ${aggregate()}, ${aggregate()} from (${side(random)}) a ${joins.join(" ")} where ${where} group by 1`;
}

test("a join on ids equals DuckDB's, unless it counts rows that the cube cannot tell apart", async () => {
  let answered = 0;
  for (let seed = 0; seed < RUNS; seed++) {
    const sql = statement(seeded(seed));
    const result = await db.query(sql).catch((error) => error);
    if (result instanceof Error) {
      expect(result, sql).toMatchObject({ code: "UNANSWERABLE" });
      expect(sql).toMatch(/count\((\*|\w\.id)\)/);
      continue;
    }
    answered++;
    await expectSameRows(result, oracle, sql);
  }
  expect(answered).toBeGreaterThan(RUNS / 2);
});

// Seeded statements that may need the rows: relations of an id, a text, a number and a time, nested in each other.
import { either, literal } from "./dialects.ts";
import { scalars } from "./scalars.ts";

export function rowShapes(random, { days, users }, { condition, userTest }) {
  const { below, pick } = random;
  const row = scalars(
    random,
    {
      text: ["city", "event", "device", "shop"],
      integer: ["level", "quantity"],
      exact: ["amount", "price", "revenue"],
      double: ["weight"],
      boolean: ["paid"],
      date: ["dt"],
      timestamp: ["ts"],
    },
    days,
  );
  const ALL = "id, k, n, t";
  const keyOf = (name) => pick([`${name}.id`, `${name}.id`, `${name}.k`, `${name}.n`]);
  const testOf = (name) =>
    pick([
      `${name}.id is ${pick(["", "not "])}null`,
      `${name}.id ${pick(["=", "<>", ">"])} ${literal(pick(users.slice(1)))}`,
      `${name}.id ${pick(["", "not "])}in (select payer from events where ${pick(["payer is not null", "level > 0"])})`,
      `coalesce(${name}.k, '') < 'd'`,
      `${name}.n > ${below(4)}`,
      `${name}.t >= '${pick(days)}${pick(["", " 12:00:00"])}'`,
    ]);

  function leaf() {
    const id = pick(["user_id", "user_id", "payer", "coalesce(payer, user_id)"]);
    const k = pick(["event", "city", "coalesce(city, '')", "device", "'k'"]);
    const n = pick(["level", "level", "quantity", "1"]);
    const t = pick(["ts", "dt::timestamp", "date_trunc('month', dt)::timestamp"]);
    const where = pick(["true", condition(), condition(), userTest(1), row.expression("boolean", 1)]);
    return `select ${id} as id, ${k} as k, ${n} as n, ${t} as t from events e where ${where}`;
  }

  /** Conditions that tie `b` to `a`. Each has an equality, so that results stay small. */
  const ties = () =>
    pick(["b.id = a.id", "b.id = a.id", "b.id = a.id and b.k = a.k", "b.k is not distinct from a.k and b.t = a.t"]) +
    pick(["", "", " and b.t > a.t", " and b.n <> a.n", ` and ${testOf("b")}`, ` and ${testOf("a")}`]);

  function relation(depth) {
    if (depth === 0) return leaf();
    const [a, b] = [`(${relation(depth - 1)}) a`, () => `(${relation(below(depth))}) b`];
    const few = () => `(select distinct on (id, k) ${ALL} from (${relation(0)}) c order by id, k, n, t) b`;
    const extreme = () => pick(["min", "max"]);
    return pick([
      () => `select ${ALL} from ${a} where ${testOf("a")}`,
      () =>
        `select distinct ${pick([ALL, "id, k, length(k) as n, t", "id, 'k' as k, n, t::date::timestamp as t"])} from ${a}`,
      () =>
        `select id, ${extreme()}(k) as k, ${pick(["count(*)", "max(n)", "count(distinct t::date)"])} as n, ${extreme()}(t) as t from ${a} group by id`,
      () =>
        `select id, k, count(*) filter (where ${testOf("a")}) as n, ${extreme()}(t) as t from ${a} group by ${pick(["id, k", "rollup (id, k)"])}`,
      () =>
        `select distinct on (${pick(["id", "k"]).replace(/.+/, (key) => `${key}) ${ALL} from ${a} order by ${key}`)}, t desc, n, k, id`,
      () =>
        `select ${ALL} from ${a} qualify row_number() over (partition by ${keyOf("a")} order by t, n, k, id) ${pick(["= 1", "<= 2"])}`,
      () => `select id, lag(k) over (partition by id order by t, n, k) as k, n, t from ${a}`,
      () => `select id, k, count(*) over (partition by ${keyOf("a")}) as n, t from ${a}`,
      () => `select ${ALL} from ${a} order by ${pick(["t desc, id, k, n", ALL])} limit ${below(40)}`,
      () =>
        `select ${ALL} from ${a} ${pick(["union", "union all", "intersect", "except", "except all"])} select ${ALL} from ${b()}`,
      () =>
        `select ${pick(["a.id", "b.id", "coalesce(a.id, b.id)"])} as id, ${pick(["a.k", "b.k", "coalesce(b.k, '')"])} as k, b.n, a.t from ${a} ${pick(["", "left", "right", "full"])} join ${few()} on ${ties()}`,
      () =>
        `select ${ALL} from ${a} where ${pick(["", "not ", "n > 2 or "])}exists (select 1 from ${b()} where ${ties()})`,
      () => `select ${ALL} from ${a} where k ${pick(["", "not "])}in (select k from ${b()} where b.id = a.id)`,
      () =>
        `select id, k, (select ${pick(["count(*)", "max(b.n)", "count(distinct b.k) + a.n"])} from ${b()} where ${ties()}) as n, t from ${a}`,
      () => `select id, (select k from ${b()} where ${ties()} order by t, k limit 1) as k, n, t from ${a}`,
      () =>
        `select a.id, a.k, l.n, l.t from ${a}, lateral (select count(*) as n, min(b.t) as t from ${b()} where ${ties()}) l`,
      () =>
        `select a.id, l.k, a.n, l.t from ${a} ${pick(["", "left"])} join lateral (select k, t from ${b()} where ${ties()} order by t, k limit 2) l on true`,
    ])();
  }

  function nested() {
    const from = `from (${relation(1 + below(2))}) r`;
    const total = () =>
      pick([
        "count(*)",
        "count(id)",
        "count(distinct id)",
        "count(distinct id)",
        "sum(n)",
        "avg(n)",
        "median(n)",
        "min(t)",
        "max(id)",
        "string_agg(k, '-' order by k)",
        either("count(distinct id, k)", "count(distinct (id, k)) filter (where id is not null and k is not null)"),
      ]);
    const key = pick(["k", "t::date", "id is null", "n > 1", "id"]);
    return {
      sql: pick([`select ${ALL} ${from}`, `select ${key}, ${total()}, ${total()} ${from} group by 1`]),
      ordered: false,
    };
  }

  function ofRows() {
    const [key, number] = [
      row.expression(pick(["text", "integer", "date", "timestamp"]), 1),
      row.expression("exact", below(3)),
    ];
    const ids = pick(["coalesce(user_id::text, device)", "coalesce(device, shop)", "user_id", "device"]);
    const sql = `select ${key} as k, count(*), sum(${number}), count(distinct ${ids}) from events e where ${row.expression("boolean", 1)} group by 1`;
    return { sql, ordered: false };
  }

  return [nested, nested, nested, ofRows];
}
